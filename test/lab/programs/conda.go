package programs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/unpend/unpend/test/process"
)

const progressEvery = 10 * time.Second

func findConda() string {
	// A shell set up for conda may have it as a function only, with the program named in a variable.
	for _, name := range []string{"micromamba", "mamba", "conda", os.Getenv("MAMBA_EXE"), os.Getenv("CONDA_EXE")} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func (f finder) installWithConda(ctx context.Context, conda, prefix, version string) error {
	fmt.Fprintf(f.progress, "Installing Kubernetes %s and etcd from conda-forge with %s, once, into %s\n", version, filepath.Base(conda), prefix)
	install, err := process.Start(exec.CommandContext(ctx, conda, "create", "--yes", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge", "etcd", "kubernetes-server="+version, "kubernetes-client="+version), prefix+".log")
	if err != nil {
		return err
	}
	for start := time.Now(); install.Running(); {
		select {
		case <-install.Done():
		case <-time.After(progressEvery):
			fmt.Fprintf(f.progress, "  still installing after %s (see %s.log)\n", time.Since(start).Round(time.Second), prefix)
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if status, _ := install.Wait(ctx); status != 0 {
		return install.Ended()
	}
	return nil
}
