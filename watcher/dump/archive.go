package dump

import (
	"bytes"
	"fmt"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// ArchiveError is for a file that has to be unpacked first.
type ArchiveError struct{ File, Command string }

func (e *ArchiveError) Error() string {
	return fmt.Sprintf("%s is an archive, or compressed; unpack it with `%s`, and name what comes out", e.File, e.Command)
}

// archiveHeader reaches past the mark in a tar file.
const archiveHeader = 512

// unpackCommand is empty unless a file starts as an archive does.
func unpackCommand(start []byte, file string) string {
	quoted := shellescape.Quote(file)
	if file == StandardInput {
		quoted = "FILE"
	}
	if bytes.HasPrefix(start, []byte("PK\x03\x04")) {
		return "unzip " + quoted
	}
	if bytes.Contains(start, []byte("\x00ustar")) {
		return "tar -xf " + quoted
	}
	for mark, program := range map[string]string{"\x1f\x8b": "gunzip", "\x28\xb5\x2f\xfd": "unzstd", "\xfd7zXZ": "unxz", "BZh91AY": "bunzip2"} {
		switch {
		case !bytes.HasPrefix(start, []byte(mark)):
		case strings.HasSuffix(file, ".tgz") || strings.Contains(file, ".tar."):
			return "tar -xf " + quoted
		default:
			return program + " " + quoted
		}
	}
	return ""
}
