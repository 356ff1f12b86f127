// Package logging builds the daemon's logger, and leads client-go's logs into it.
package logging

import (
	"io"
	"log/slog"
	"os"
	"time"

	"github.com/lmittmann/tint"
	"golang.org/x/term"
	"k8s.io/klog/v2"

	"github.com/unpend/unpend/config"
)

// Log is a logger whose level can change.
type Log struct {
	*slog.Logger
	level slog.LevelVar
}

// New gives a logger that writes to out, in colour only if that is a terminal.
func New(out io.Writer, settings config.Log) *Log {
	log := &Log{}
	log.SetLevel(settings.Level)
	if settings.Format == "json" {
		log.Logger = slog.New(slog.NewJSONHandler(out, &slog.HandlerOptions{Level: &log.level, ReplaceAttr: durationAsText}))
		return log
	}
	options := &tint.Options{Level: &log.level, TimeFormat: time.RFC3339, NoColor: true}
	if file, isFile := out.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		options.TimeFormat, options.NoColor = time.TimeOnly, os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb"
	}
	log.Logger = slog.New(tint.NewTextHandler(out, options))
	return log
}

// SetLevel takes a level that config has checked.
func (l *Log) SetLevel(name string) { _ = l.level.UnmarshalText([]byte(name)) }

// CaptureClientGo sends client-go's logs here, for the whole process. Until started reports true, all of them are
// debug messages: a start that fails says why itself.
func (l *Log) CaptureClientGo(started func() bool) {
	klog.SetSlogLogger(slog.New(newLibraryHandler(l.With("from", "client-go").Handler(), started)))
}

// durationAsText gives 1m30s where JSON would have nanoseconds.
func durationAsText(_ []string, attr slog.Attr) slog.Attr {
	if attr.Value.Kind() == slog.KindDuration {
		return slog.String(attr.Key, attr.Value.Duration().String())
	}
	return attr
}
