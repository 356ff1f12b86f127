package config

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileBytes is also the most that a ConfigMap holds.
const maxFileBytes = 1 << 20

// snapshot holds, by name, the files that one load has read. Comparing two tells whether to load again.
type snapshot map[string]fileState

type fileState struct {
	text    string
	problem string
	// stream marks a pipe, as in --config <(...), which can be read only once.
	stream bool
}

func (s snapshot) read(name string) (string, error) {
	state, ok := s[name]
	if !ok {
		state = readState(name)
		s[name] = state
	}
	if state.problem != "" {
		return "", errors.New(state.problem)
	}
	return state.text, nil
}

// again reads the same files as they are now.
func (s snapshot) again() snapshot {
	now := s.streams()
	for name := range s {
		if _, kept := now[name]; !kept {
			now[name] = readState(name)
		}
	}
	return now
}

func (s snapshot) streams() snapshot {
	kept := snapshot{}
	for name, state := range s {
		if state.stream {
			kept[name] = state
		}
	}
	return kept
}

func readState(name string) fileState {
	file, err := os.Open(name)
	if err != nil {
		return failedRead(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return failedRead(err)
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	switch {
	case err != nil:
		return failedRead(err)
	case len(data) > maxFileBytes:
		return fileState{problem: "it is over the limit of 1 MiB"}
	case strings.ContainsRune(string(data), 0):
		return fileState{problem: "it is not UTF-8 text"}
	}
	return fileState{text: string(data), stream: !info.Mode().IsRegular()}
}

// failedRead drops the file's name, which the caller gives if it is safe to.
func failedRead(err error) fileState {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fileState{problem: err.Error()}
}
