// Package programs finds or installs etcd, kubectl, the Kubernetes control plane, helm, promtool and Karpenter.
package programs

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

const (
	defaultVersion  = "1.34.3"
	folderVariable  = "UNPEND_LAB_BIN"
	versionVariable = "UNPEND_LAB_VERSION"
)

var (
	kubernetesPrograms = []string{"kube-apiserver", "kube-scheduler", "kube-controller-manager", "kubectl"}
	allPrograms        = append([]string{"etcd"}, kubernetesPrograms...)
	versionPattern     = regexp.MustCompile(`1\.\d+\.\d+`)
)

// Set is a folder that holds all the programs.
type Set struct {
	Dir string
	// Version is Kubernetes', such as 1.34.3.
	Version string
}

// Find gives the programs in the folder UNPEND_LAB_BIN; else those in the user's cache, where it first installs
// them from conda-forge or, with no conda, from the official releases. An empty version is UNPEND_LAB_VERSION, or 1.34.3.
func Find(ctx context.Context, version string, progress io.Writer) (Set, error) {
	return finder{releases: officialReleases, os: runtime.GOOS, progress: progress}.find(ctx, version)
}

type finder struct {
	releases releases
	os       string
	progress io.Writer
}

func (f finder) find(ctx context.Context, version string) (Set, error) {
	version = strings.TrimPrefix(cmp.Or(version, os.Getenv(versionVariable)), "v")
	if versionPattern.FindString(version) != version {
		return Set{}, fmt.Errorf("%q is no Kubernetes version: write it in full, such as %s", version, defaultVersion)
	}
	if dir := os.Getenv(folderVariable); dir != "" {
		return fromFolder(ctx, dir, version)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return Set{}, fmt.Errorf("no cache for the lab's programs: %w; or set %s", err, folderVariable)
	}
	version = cmp.Or(version, defaultVersion)
	prefix := filepath.Join(cache, "unpend", "lab", version)
	if err := f.installLab(ctx, prefix, version); err != nil {
		return Set{}, fmt.Errorf("installing Kubernetes %s: %w\nTo use programs of your own, set %s to a folder with %s",
			version, err, folderVariable, strings.Join(allPrograms, ", "))
	}
	return Set{Dir: filepath.Join(prefix, "bin"), Version: version}, nil
}

func fromFolder(ctx context.Context, dir, version string) (Set, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Set{}, err
	}
	if err := complete(dir, allPrograms); err != nil {
		return Set{}, fmt.Errorf("%s: %w; add what is missing, or unset it to have the programs installed", folderVariable, err)
	}
	output, err := exec.CommandContext(ctx, filepath.Join(dir, "kube-apiserver"), "--version").Output()
	if err != nil {
		return Set{}, fmt.Errorf("%s: running kube-apiserver --version: %w", folderVariable, err)
	}
	found := versionPattern.FindString(string(output))
	if found == "" || version != "" && version != found {
		return Set{}, fmt.Errorf("%s holds %s, not %s; unset it to have that installed",
			folderVariable, strings.TrimSpace(string(output)), cmp.Or(version, "a release"))
	}
	return Set{Dir: dir, Version: found}, nil
}

func (f finder) installLab(ctx context.Context, prefix, version string) error {
	into := installation{what: "Kubernetes " + version + " and etcd", prefix: prefix, programs: allPrograms,
		progress: f.progress}
	return into.once(ctx, func() error {
		switch conda := findConda(); {
		case conda != "":
			return into.withConda(ctx, conda, "etcd", "kubernetes-server="+version, "kubernetes-client="+version)
		case f.os == "linux":
			return f.download(ctx, filepath.Join(prefix, "bin"), version)
		default:
			return fmt.Errorf("there is no official control plane for %s: install micromamba, mamba or conda", f.os)
		}
	})
}
