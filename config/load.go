package config

import (
	"fmt"
	"strings"

	"github.com/knadh/koanf/providers/confmap"
	"github.com/knadh/koanf/v2"
	"github.com/spf13/pflag"
)

// Source says where the settings come from. The zero Source gives the defaults.
type Source struct {
	// Flags is a parsed set that AddFlags has filled, or nil.
	Flags *pflag.FlagSet
	// Environ is as os.Environ gives it.
	Environ []string
	// SkipSecrets is for a command that uses neither Slack nor NATS, and so must not fail over their secrets.
	SkipSecrets bool
	// SkipSlackSecrets is for a command that uses NATS alone.
	SkipSlackSecrets bool
	// RefuseEmpty is for LoadAssumingSecrets, where an empty file would silently stand for the defaults.
	RefuseEmpty bool
}

// File gives the config file's name, or nothing when there is none.
func (s Source) File() string {
	if name, given := flagValue(s.Flags, fileFlag); given {
		return name
	}
	return s.variables()[fileVariable]
}

// variables gives the environment by name. Empty variables count as unset, because templates write them for unset values.
func (s Source) variables() map[string]string {
	variables := map[string]string{}
	for _, entry := range s.Environ {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = strings.TrimSpace(value)
		if variables[name] == "" {
			delete(variables, name)
		}
	}
	return variables
}

// Load reads and checks the settings and their secrets. An error is one line, and never holds a secret.
func Load(source Source) (*Config, error) {
	return (&loader{source: source, files: fileCache{}}).load()
}

// loader loads the settings once, and records which files it read and where each key was set.
type loader struct {
	source  Source
	files   fileCache
	origins origins
	// running is the config in use, when this is a reload.
	running *Config
	// empty is set by load when the file has no settings.
	empty bool
}

func (l *loader) load() (*Config, error) {
	l.origins = origins{}
	settings := koanf.New(".")
	if err := l.applyFile(settings); err != nil {
		return nil, err
	}
	if err := applyVariables(settings, l.source.variables(), l.origins); err != nil {
		return nil, err
	}
	if err := applyFlags(settings, l.source.Flags, l.origins); err != nil {
		return nil, err
	}
	c := Default()
	if settings.Exists("noise.siblings.labels") {
		// Decoding would write a shorter list over the start of the default one.
		c.Noise.Siblings.Labels = nil
	}
	if err := settings.Unmarshal("", c); err != nil {
		return nil, fmt.Errorf("cannot decode the settings: %w", err)
	}
	if err := validate(c, l.origins); err != nil {
		return nil, err
	}
	if l.source.SkipSecrets {
		return c, nil
	}
	if err := l.readSecrets(c); err != nil {
		return nil, err
	}
	return c, nil
}

func (l *loader) applyFile(settings *koanf.Koanf) error {
	name := l.source.File()
	if name == "" {
		return nil
	}
	text, err := l.files.read(name)
	if err != nil {
		return fmt.Errorf("cannot read the config file %s: %w; check --config and %s", name, err, fileVariable)
	}
	values, err := decodeFile(name, text, l.origins)
	if err != nil {
		return err
	}
	l.empty = len(values) == 0
	return settings.Load(confmap.Provider(values, ""), nil)
}
