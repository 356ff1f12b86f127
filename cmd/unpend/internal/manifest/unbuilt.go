package manifest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

const (
	kustomizeGroup = "kustomize.config.k8s.io"
	chartFile      = "Chart.yaml"
)

var kustomizationFiles = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// checkBuilt refuses a chart and a kustomization. Their files are not what gets applied, and some may pass for it.
func (m *Manifest) checkBuilt(paths []string) error {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || path == "-" {
			continue
		}
		if info.IsDir() {
			err = findUnbuilt(path)
		} else if err = unbuilt(path, filepath.Dir(path)); err == nil && slices.ContainsFunc(kustomizationFiles, func(name string) bool {
			_, absent := os.Stat(filepath.Join(filepath.Dir(path), name))
			return absent == nil
		}) {
			m.Unchecked = append(m.Unchecked, path+" was taken as it stands, without the kustomization beside it. If it is a patch, or gets one, run: "+kustomizePipe(filepath.Dir(path)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findUnbuilt prefers what is nearest the top, and of kustomizations one that is no base or component.
func findUnbuilt(folder string) error {
	var found []string
	// Reading the manifests reports a folder that cannot be walked.
	_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case unbuilt(path, "") != nil:
			found = append(found, path)
		}
		return nil
	})
	if found == nil {
		return nil
	}
	rank := func(path string) int {
		return 10*(strings.Count(path, "base")+strings.Count(path, "component")) + strings.Count(path, "/")
	}
	file := filepath.Join(folder, slices.MinFunc(found, func(a, b string) int { return rank(a) - rank(b) }))
	return unbuilt(file, filepath.Dir(file))
}

func unbuilt(file, folder string) error {
	switch name := filepath.Base(file); {
	case name == chartFile:
		return fmt.Errorf("%s is a Helm chart, whose templates must be rendered first; add your other flags to: %s", folder, helmPipe(folder))
	case slices.Contains(kustomizationFiles, name):
		return unbuiltKustomization(file, folder)
	default:
		return nil
	}
}

func unbuiltKustomization(file, folder string) error {
	return fmt.Errorf("%s is a kustomization, which must be built first; add your other flags to: %s", file, kustomizePipe(folder))
}

func kustomizePipe(folder string) string {
	return "kubectl kustomize " + shellescape.Quote(folder) + " | unpend check -f -"
}

func helmPipe(chart string) string {
	// Helm takes a bare name/name for a chart in a repository.
	if filepath.IsLocal(chart) && chart != "." {
		chart = "./" + filepath.ToSlash(filepath.Clean(chart))
	}
	return "helm template RELEASE " + shellescape.Quote(chart) + " | unpend check -f -"
}
