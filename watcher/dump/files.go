package dump

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Opener opens a file, or standard input for "-", as UTF-8.
type Opener func(path string) (io.ReadCloser, error)

// errStopped unwinds the reader when the caller wants no more objects.
var errStopped = errors.New("stopped")

// Objects yields the objects of files, of the .yaml, .yml and .json files below folders, and of standard input
// for "-". Lists are split into their items. An error comes last, and means that the objects are incomplete.
func Objects(ctx context.Context, paths []string, open Opener) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		r := newReader(ctx, func(object Object) error {
			if !yield(object, nil) {
				return errStopped
			}
			return nil
		})
		if err := r.readPaths(paths, open); err != nil && !errors.Is(err, errStopped) {
			yield(Object{}, err)
		}
	}
}

func (r *reader) readPaths(paths []string, open Opener) error {
	for _, path := range paths {
		files := []string{path}
		info, err := os.Stat(path)
		r.inFolder = err == nil && info.IsDir() && path != "-"
		if r.inFolder {
			files, err = filesBelow(path)
			if err != nil {
				return err
			}
		}
		for _, file := range files {
			r.usable = false
			switch err := r.readFile(file, open); {
			case err == nil:
			case r.passesOver() && (!r.usable || errors.Is(err, errUnrendered)) && !errors.Is(err, context.Canceled):
				r.passOver(file, err)
			default:
				return err
			}
		}
	}
	if kinds := slices.Sorted(maps.Keys(r.unfinished)); len(kinds) > 0 {
		return fmt.Errorf("%s: this %s is one page of a longer list (it has metadata.continue): "+
			"save it again without a limit", r.unfinished[kinds[0]], kinds[0])
	}
	return nil
}

func (r *reader) readFile(path string, open Opener) error {
	file, err := open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	r.source = newSource(nameOf(path), file)
	return r.readDocuments()
}

// StandardInput is the File of a Position in it.
const StandardInput = "standard input"

func nameOf(path string) string {
	if path == "-" {
		return StandardInput
	}
	return path
}

var extensions = []string{".yaml", ".yml", ".json"}

func filesBelow(folder string) ([]string, error) {
	var files []string
	// Unlike filepath.WalkDir, this follows a folder that is itself a link.
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		hidden := err == nil && path != "." && strings.HasPrefix(entry.Name(), ".")
		switch {
		case err != nil:
			return fmt.Errorf("reading the folder %s: %w", folder, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		// Reading a pipe or a device might never end.
		case !hidden && entry.Type()&^fs.ModeSymlink == 0 && slices.Contains(extensions, strings.ToLower(filepath.Ext(path))):
			files = append(files, filepath.Join(folder, path))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("the folder %s has no .yaml, .yml or .json file", folder)
	}
	return files, err
}
