// Package textfile opens the text that people hand to a command, however their system saved it.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Open streams the file, or stdin for "-", as UTF-8. It drops a byte order mark, and decodes UTF-16 that has one.
func Open(path string, stdin io.Reader) (io.ReadCloser, error) {
	source := io.NopCloser(stdin)
	if path != Stdin {
		file, err := os.Open(path)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, err)
		}
		source = file
	}
	return struct {
		io.Reader
		io.Closer
	}{transform.NewReader(source, unicode.BOMOverride(transform.Nop)), source}, nil
}

// Name gives the path as an error should name it.
func Name(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}
