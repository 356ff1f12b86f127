package lab

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const (
	folderPattern = "unpend-lab-*"
	lockFile      = "lock"
)

// folder holds a lab's files, and is locked for as long as the lab's process lives.
type folder struct {
	path string
	lock *flock.Flock
}

// newFolder also removes the folders of labs that were killed, since etcd's alone take over 100 MB.
func newFolder(parent string) (*folder, error) {
	locks, _ := filepath.Glob(filepath.Join(parent, folderPattern, lockFile))
	for _, path := range locks {
		abandoned := folder{path: filepath.Dir(path), lock: flock.New(path, flock.SetFlag(os.O_RDONLY))}
		if free, _ := abandoned.lock.TryLock(); free {
			abandoned.remove()
		}
	}

	path, err := os.MkdirTemp(parent, folderPattern)
	if err != nil {
		return nil, err
	}
	// The file gets its name once it is locked, so that no one takes a new folder for an abandoned one.
	f := &folder{path: path, lock: flock.New(filepath.Join(path, "new"))}
	if err = f.lock.Lock(); err == nil {
		err = os.Rename(f.lock.Path(), filepath.Join(path, lockFile))
	}
	if err != nil {
		f.remove()
		return nil, err
	}
	return f, nil
}

func (f *folder) remove() {
	_ = os.RemoveAll(f.path)
	_ = f.lock.Close()
}
