package config

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// pollEvery is how often the files are read, and how long they must stay unchanged before a reload. Polling catches
// every way of replacing a file: inotify stops when a file is deleted, and misses a swapped symlink in its path.
const pollEvery = time.Second

// restartKeys are the keys, and whole sections, that are read only at start-up.
var restartKeys = []string{"cluster", "role", "slack.appTokenFile", "web.listen", "history", "nats", "leaderElection", "http", "log.format"}

// Live holds the settings of a running process, and reloads them when the config file or a secret's file changes.
type Live struct {
	// Logger logs every reload. Set it before Run; nil means slog.Default.
	Logger *slog.Logger

	source   Source
	current  atomic.Pointer[Config]
	failed   atomic.Bool
	requests chan struct{}
	// files is what the last load read, whether or not it succeeded.
	files    fileCache
	wasEmpty bool
}

// NewLive loads the settings as Load does.
func NewLive(source Source) (*Live, error) {
	first := &loader{source: source, files: fileCache{}}
	c, err := first.load()
	if err != nil {
		return nil, err
	}
	l := &Live{source: source, requests: make(chan struct{}, 1), files: first.files, wasEmpty: first.empty}
	l.current.Store(c)
	return l, nil
}

// Current gives the settings in force. Any goroutine may call it.
func (l *Live) Current() *Config { return l.current.Load() }

// Failed reports whether the last reload was refused.
func (l *Live) Failed() bool { return l.failed.Load() }

// Reload asks Run to load the settings now, as for SIGHUP. It does not wait.
func (l *Live) Reload() {
	select {
	case l.requests <- struct{}{}:
	default:
	}
}

// Run polls the files until ctx ends. It calls onChange, which may be nil, after Current has changed.
func (l *Live) Run(ctx context.Context, onChange func(*Config)) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	previous := l.files
	for {
		select {
		case <-ctx.Done():
			return
		case <-l.requests:
			l.reload(l.files.pipes(), onChange)
		case <-ticker.C:
			now := l.files.reread()
			if !maps.Equal(now, l.files) && maps.Equal(now, previous) {
				l.reload(maps.Clone(now), onChange)
			}
			previous = now
		}
	}
}

func (l *Live) reload(files fileCache, onChange func(*Config)) {
	logger := l.Logger
	if logger == nil {
		logger = slog.Default()
	}
	running := l.Current()
	attempt := &loader{source: l.source, files: files, running: running}
	next, err := attempt.load()
	l.files = attempt.files
	// Writing a file in place empties it first, and an empty file is valid: it would drop every route.
	if attempt.empty && !l.wasEmpty {
		err = fmt.Errorf("%s has no settings left; restart to run on the defaults", l.source.File())
	}
	l.failed.Store(err != nil)
	if err != nil {
		logger.Error("the config was not reloaded, and the running one stays in force", "error", err)
		return
	}
	l.wasEmpty = attempt.empty
	changed, kept := keepRestartKeys(running, next)
	if len(kept) > 0 {
		logger.Warn("these settings keep their running values until a restart", "keys", strings.Join(kept, ", "))
	}
	if len(changed) == 0 {
		logger.Info("the config was read again, and nothing in force has changed")
		return
	}
	l.current.Store(next)
	logger.Info("the config was reloaded", "changed", strings.Join(changed, ", "))
	if onChange != nil {
		onChange(next)
	}
}

// keepRestartKeys puts the running values of restartKeys back into next. It gives the keys that
// changed, and those that differ but were kept.
func keepRestartKeys(running, next *Config) (changed, kept []string) {
	differs := func(path string) {
		if needsRestart(path) {
			kept = append(kept, path)
		} else {
			changed = append(changed, path)
		}
	}
	before := map[string]reflect.Value{}
	eachLeaf(running, func(path string, value reflect.Value) { before[path] = value })
	eachLeaf(next, func(path string, value reflect.Value) {
		if !reflect.DeepEqual(value.Interface(), before[path].Interface()) {
			differs(path)
		}
		if needsRestart(path) {
			value.Set(before[path])
		}
	})
	// eachLeaf skips secrets, except those inside list entries, so compare the others here.
	old := fileSettings(running)
	for i, setting := range fileSettings(next) {
		if secretVariables[setting.path] != "" && *setting.secret != *old[i].secret {
			differs(setting.path)
			if needsRestart(setting.path) {
				*setting.secret = *old[i].secret
			}
		}
	}
	slices.Sort(changed)
	slices.Sort(kept)
	return slices.Compact(changed), slices.Compact(kept)
}

func needsRestart(path string) bool {
	section, _, _ := strings.Cut(path, ".")
	return slices.Contains(restartKeys, path) || slices.Contains(restartKeys, section)
}
