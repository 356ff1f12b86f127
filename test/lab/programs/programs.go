// Package programs finds or installs etcd, kubectl and the Kubernetes control plane.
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
	"time"

	"github.com/gofrs/flock"
)

const (
	defaultVersion  = "1.34.3"
	folderVariable  = "UNPEND_LAB_BIN"
	versionVariable = "UNPEND_LAB_VERSION"
	// marker is written last, so a folder without it is an install that was cut short.
	marker = "installed"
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
	if !installed(prefix) {
		if err := f.installOnce(ctx, prefix, version); err != nil {
			return Set{}, fmt.Errorf("installing Kubernetes %s: %w\nTo use programs of your own, set %s to a folder with %s",
				version, err, folderVariable, strings.Join(allPrograms, ", "))
		}
	}
	return Set{Dir: filepath.Join(prefix, "bin"), Version: version}, nil
}

func fromFolder(ctx context.Context, dir, version string) (Set, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Set{}, err
	}
	if err := complete(dir); err != nil {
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

func complete(dir string) error {
	var missing []string
	for _, name := range allPrograms {
		if _, err := exec.LookPath(filepath.Join(dir, name)); err != nil {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s lacks %s", dir, strings.Join(missing, ", "))
	}
	return nil
}

func installed(prefix string) bool {
	_, err := os.Stat(filepath.Join(prefix, marker))
	return err == nil && complete(filepath.Join(prefix, "bin")) == nil
}

// installOnce installs in place, not by a rename, because a conda environment cannot be moved.
func (f finder) installOnce(ctx context.Context, prefix, version string) error {
	if err := os.MkdirAll(filepath.Dir(prefix), 0o755); err != nil {
		return err
	}
	lock := flock.New(prefix + ".lock")
	defer lock.Close()
	locked, err := lock.TryLock()
	if err == nil && !locked {
		fmt.Fprintf(f.progress, "Waiting for another process to install Kubernetes %s\n", version)
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil || installed(prefix) {
		return err
	}

	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	switch conda := findConda(); {
	case conda != "":
		err = f.installWithConda(ctx, conda, prefix, version)
	case f.os == "linux":
		err = f.download(ctx, filepath.Join(prefix, "bin"), version)
	default:
		err = fmt.Errorf("there is no official control plane for %s: install micromamba, mamba or conda", f.os)
	}
	if err != nil {
		return err
	}
	if err := complete(filepath.Join(prefix, "bin")); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(prefix, marker), nil, 0o644)
}
