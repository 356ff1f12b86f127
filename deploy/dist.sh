#!/usr/bin/env bash
# Run by make dist, which sets VERSION, PLATFORMS and HELM and passes go build's flags. dist/ is replaced at the end.
set -euo pipefail

[[ $VERSION =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] ||
  { echo "VERSION is '$VERSION', but the chart needs one like v1.2.3 or v1.2.3-rc.1" >&2; exit 2; }
[[ $PLATFORMS != *windows* ]] || command -v zip >/dev/null ||
  { echo "zip is missing: install it, or leave windows out of PLATFORMS" >&2; exit 2; }

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/dist"
"$HELM" package deploy/chart --version "${VERSION#v}" --app-version "$VERSION" --destination "$work/dist" >/dev/null

for platform in $PLATFORMS; do
  os=${platform%/*} arch=${platform#*/}
  name=unpend_${VERSION#v}_${os}_$arch
  echo "Building $name"
  mkdir "$work/$name"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build "$@" -o "$work/$name/" ./cmd/unpend
  cp LICENSE docs/config.example.yaml docs/config.schema.json deploy/slack-app-manifest.yaml "$work/$name/"
  if [ "$os" = windows ]; then
    (cd "$work" && zip -qr "dist/$name.zip" "$name")
  else
    COPYFILE_DISABLE=1 tar -czf "$work/dist/$name.tar.gz" -C "$work" "$name"
  fi
done

sum=(sha256sum)
command -v sha256sum >/dev/null || sum=(shasum -a 256)
(cd "$work/dist" && "${sum[@]}" unpend* >SHA256SUMS)
rm -rf dist
mv "$work/dist" dist
ls dist
