package dump

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/watcher/kinds"
)

var (
	errNoObject = errors.New("this is no Kubernetes object: save objects with `kubectl get -o yaml` or `-o json`; " +
		"for other text, use `unpend parse`")
	errHumanReadable = errors.New("this is what kubectl prints for people, which `unpend parse` reads; " +
		"here, save the objects with `kubectl get -o yaml` or `-o json`")
	errHelmRelease = errors.New("this is what Helm prints about a release, which has more than objects in it; " +
		"use the output of `helm template`, or of `helm get manifest`")
	errTruncated = errors.New("the file was cut short: save it again")
)

var (
	jsonStart = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*(\{\s*"|\]))`)
	// betweenDocuments also matches what comes along when a dump is copied from a terminal or a ticket, and what
	// helm template prints before a chart from a registry.
	betweenDocuments = regexp.MustCompile("^(\\s*(#.*)?$|\\.\\.\\.\\s*$|%YAML|//|```|\\$ |Warning: |No resources found|Pulled: \\S+$|Digest: sha256:)")
	helmPreamble     = regexp.MustCompile(`^(NAME: \S+$|LAST DEPLOYED: |Release ".*" (has been upgraded|does not exist)|(HOOKS|MANIFEST|NOTES):$)`)
	describeOrTable  = regexp.MustCompile(`^\s*(Name: +\S|Events:\s*$|(NAME|NAMESPACE|LAST SEEN) +[A-Z])|nodes are available`)
	kubectlError     = regexp.MustCompile(`^(Error from server|error: |The connection to the server|Unable to connect)`)
)

// The marks around the logs in the output of kubectl cluster-info dump.
const (
	logStart = "==== START logs for "
	logEnd   = "==== END logs for "
)

const byteOrderMark = "\ufeff"

// reader splits files into documents, and those into objects.
type reader struct {
	source
	emit func(Object) error
	// inFolder allows for files that hold no Kubernetes objects, such as a chart's values.
	inFolder bool
	// unfinished holds, by kind, the lists whose last page has not come.
	unfinished map[string]Position
	aliases    aliasBudget

	// passOver, if it is set, gets the error of a file in a folder that is not usable: it has shown no kind that unpend
	// reads, or is a template. The reading then goes on.
	passOver func(file string, err error)
	usable   bool
	// sawList may be nil. It is told the kind of each list.
	sawList func(kind string)
}

func newReader(ctx context.Context, emit func(Object) error) *reader {
	return &reader{unfinished: map[string]Position{}, emit: func(object Object) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return emit(object)
	}}
}

func (r *reader) passesOver() bool { return r.inFolder && r.passOver != nil }

func (r *reader) noteKind(meta metav1.TypeMeta) {
	if kind, known := kinds.ForType(meta); known && !kind.Exclusive {
		r.usable = true
	}
}

func (r *reader) readDocuments() error {
	if start, _ := r.in.Peek(archiveHeader); unpackCommand(start, r.file) != "" {
		return &ArchiveError{r.file, unpackCommand(start, r.file)}
	}
	for {
		line, more := r.peekLine()
		var err error
		switch {
		case !more:
			return r.readError()
		case bytes.HasPrefix(line, []byte(byteOrderMark)):
			_, err = r.in.Discard(len(byteOrderMark))
		case isSeparator(line):
			_, err = r.in.Discard(len("---"))
		case betweenDocuments.Match(line):
			_, err = r.appendLine(nil, r.position())
		case bytes.HasPrefix(line, []byte(logStart)):
			err = r.skipLog()
		case r.atJSON():
			err = r.readJSON()
		case helmPreamble.Match(line) && !r.inFolder:
			err = fmt.Errorf("%s: %w", r.position(), errHelmRelease)
		case describeOrTable.Match(line) && !r.inFolder:
			err = fmt.Errorf("%s: %w", r.position(), errHumanReadable)
		case kubectlError.Match(line):
			err = fmt.Errorf("%s: kubectl failed while it wrote this file: %q", r.position(), line)
		default:
			err = r.readYAML()
		}
		if err != nil {
			return err
		}
	}
}

func (r *reader) atJSON() bool {
	text, _ := r.in.Peek(128) // readError reports a failure.
	return jsonStart.Match(text)
}

func isSeparator(line []byte) bool {
	rest, found := bytes.CutPrefix(line, []byte("---"))
	return found && (len(rest) == 0 || rest[0] == ' ' || rest[0] == '\t')
}

func (r *reader) skipLog() (err error) {
	start := r.position()
	var line []byte
	for !bytes.Contains(line, []byte(logEnd)) {
		if _, more := r.peekLine(); !more {
			return r.truncated(start, "this log")
		}
		line, err = r.appendLine(line[:0], r.position())
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *source) truncated(start Position, what string) error {
	return cmp.Or(s.readError(), fmt.Errorf("%s: %s does not end; %w", start, what, errTruncated))
}
