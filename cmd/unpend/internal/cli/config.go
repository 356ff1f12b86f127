package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/unpend/unpend/config"
)

// ConfigSource gives the command's flags and the environment as a source of settings.
func ConfigSource(cmd *cobra.Command) config.Source {
	return config.Source{Flags: cmd.Flags(), Environ: os.Environ()}
}

// LoadNamedConfig loads the settings, and takes an argument as --config. The file is empty if none was read.
func LoadNamedConfig(cmd *cobra.Command, args []string) (_ *config.Config, file string, _ error) {
	if len(args) == 1 {
		if cmd.Flags().Changed("config") {
			return nil, "", fmt.Errorf("both %s and --config name a file; give one", args[0])
		}
		if err := cmd.Flags().Set("config", args[0]); err != nil {
			return nil, "", err
		}
	}
	source := ConfigSource(cmd)
	cfg, err := config.Load(source)
	return cfg, source.File(), err
}

// RegisterAdviceConfig adds the --config that LoadAdviceConfig reads.
func RegisterAdviceConfig(flags *pflag.FlagSet) {
	flags.String("config", "", "config `file`, for its taints and advice settings (default: $UNPEND_CONFIG, or none)")
}

// LoadAdviceConfig skips the secrets, so that neither a Slack token in the shell nor an absent one fails the command.
func LoadAdviceConfig(cmd *cobra.Command) (*config.Config, error) {
	source := ConfigSource(cmd)
	source.SkipSecrets = true
	return config.Load(source)
}

// LoadForReading is for a command that only reads from NATS. It needs no Slack token, and takes one that is named to
// be there, so that routes lead where the daemon's do.
func LoadForReading(source config.Source) (*config.Config, error) {
	source.SkipSlackSecrets = true
	cfg, err := config.Load(source)
	if err == nil {
		config.AssumeSecrets(cfg, source)
	}
	return cfg, err
}

// FileSource has no flags, and needs no cluster name. An empty file means $UNPEND_CONFIG, or none.
func FileSource(file string) config.Source {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	config.AddFlags(flags)
	// Both are strings, so neither can fail.
	_ = flags.Set("cluster", "any")
	if file != "" {
		_ = flags.Set("config", file)
	}
	return config.Source{Flags: flags, Environ: os.Environ()}
}
