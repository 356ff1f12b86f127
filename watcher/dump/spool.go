package dump

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
)

// spoolMemory is how much of a list may wait in memory for its kind. The rest waits in a temporary file.
const spoolMemory = 4 << 20

type spooled struct {
	JSON []byte
	At   Position
}

// spool is a queue of items. The zero value is ready, and must be closed.
type spool struct {
	held    []spooled
	size    int
	file    *os.File
	encoder *gob.Encoder
}

func (s *spool) add(item spooled) (err error) {
	if s.size += len(item.JSON); s.size <= spoolMemory {
		s.held = append(s.held, item)
		return nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "unpend-list-"); err != nil {
			return spoolError(err)
		}
		// Where an open file can be removed, not even a crash leaves it behind.
		_ = os.Remove(s.file.Name())
		s.encoder = gob.NewEncoder(s.file)
	}
	return spoolError(s.encoder.Encode(item))
}

// drain hands over every item in order, and leaves the spool empty.
func (s *spool) drain(take func(spooled) error) error {
	full := *s
	*s = spool{}
	defer full.close()
	for _, item := range full.held {
		if err := take(item); err != nil {
			return err
		}
	}
	if full.file == nil {
		return nil
	}
	if _, err := full.file.Seek(0, io.SeekStart); err != nil {
		return spoolError(err)
	}
	for decoder := gob.NewDecoder(bufio.NewReader(full.file)); ; {
		var item spooled
		if err := decoder.Decode(&item); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return spoolError(err)
		}
		if err := take(item); err != nil {
			return err
		}
	}
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("a long list that names its kind last needs a temporary file (see TMPDIR): %w", err)
}
