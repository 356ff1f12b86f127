package programs

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// marker is written last, so a folder without it is an install that was cut short.
const marker = "installed"

// installation is a folder of the cache that holds programs in its bin.
type installation struct {
	what     string
	prefix   string
	programs []string
	progress io.Writer
}

func (i installation) done() bool {
	_, err := os.Stat(filepath.Join(i.prefix, marker))
	return err == nil && complete(filepath.Join(i.prefix, "bin"), i.programs) == nil
}

// once installs in place, not by a rename, because a conda environment cannot be moved.
func (i installation) once(ctx context.Context, install func() error) error {
	if i.done() {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(i.prefix), 0o755); err != nil {
		return err
	}
	lock := flock.New(i.prefix + ".lock")
	defer lock.Close()
	locked, err := lock.TryLock()
	if err == nil && !locked {
		fmt.Fprintf(i.progress, "Waiting for another process to install %s\n", i.what)
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil || i.done() {
		return err
	}

	if err := os.RemoveAll(i.prefix); err != nil {
		return err
	}
	if err := install(); err != nil {
		return err
	}
	if err := complete(filepath.Join(i.prefix, "bin"), i.programs); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(i.prefix, marker), nil, 0o644)
}

func complete(dir string, programs []string) error {
	var missing []string
	for _, name := range programs {
		if _, err := exec.LookPath(filepath.Join(dir, name)); err != nil {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s lacks %s", dir, strings.Join(missing, ", "))
	}
	return nil
}
