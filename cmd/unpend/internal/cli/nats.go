package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/notify/bus/embedded"
)

// NATSFlags say how a command reaches the daemon's NATS server.
type NATSFlags struct {
	ConfigFile              string
	url, user, passwordFile string
}

// Register adds the flags.
func (f *NATSFlags) Register(flags *pflag.FlagSet) {
	flags.StringVar(&f.ConfigFile, "config", "", "unpend's config `file` (default: $UNPEND_CONFIG, or none)")
	flags.StringVar(&f.url, "nats-url", "", "the `URL` of the NATS server, embedded or not")
	flags.StringVar(&f.user, "user", "", "the `name` to log in with")
	flags.StringVar(&f.passwordFile, "password-file", "", "the `file` that holds that user's password")
}

// Connect takes the flags' login. Without one, to read what is stored, it prefers that which the daemon has left on
// this machine. That one would show live subscribers a publisher's retries.
func (f *NATSFlags) Connect(cmd *cobra.Command, settings config.NATS, stored bool) (*bus.Reader, error) {
	login, logger := config.Subscriber{User: f.user}, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	switch {
	case (f.user == "") != (f.passwordFile == ""):
		return nil, errors.New("--user and --password-file go together; give both")
	case f.user != "":
		password, err := os.ReadFile(f.passwordFile)
		if err != nil {
			return nil, fmt.Errorf("--password-file: %w", err)
		}
		login.Password = config.Secret(strings.TrimSpace(strings.TrimPrefix(string(password), "\ufeff")))
	case stored && f.url == "":
		// A daemon that was killed leaves its login behind, and another server may have its port by now.
		if local := embedded.LocalLogin(settings); local.User != "" {
			if reader, err := bus.NewReader(settings, "", local, logger); err == nil {
				return reader, nil
			}
		}
	}
	return bus.NewReader(settings, f.url, login, logger)
}

// Since gives the time that the value of --since reaches back to.
func Since(text string) (time.Time, error) {
	age, err := config.ParseDuration(text)
	if err != nil {
		return time.Time{}, fmt.Errorf("--since: %w", err)
	}
	return time.Now().Add(-age), nil
}

// CheckPatterns refuses one that could match nothing.
func CheckPatterns(patterns []string) error {
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q is not a name or a pattern such as 'shop-*'", pattern)
		}
	}
	return nil
}
