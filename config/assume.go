package config

import "fmt"

// AssumedSecret is a placeholder for a secret that is configured but was not read.
const AssumedSecret Secret = "assumed"

// LoadAssumingSecrets reads no secret, and gives AssumedSecret for each one that has a file named or its variable set.
// Routing depends on which secrets there are, and people try a config on machines that lack them.
func LoadAssumingSecrets(source Source) (*Config, error) {
	source.SkipSecrets = true
	l := &loader{source: source, files: fileCache{}}
	c, err := l.load()
	if err != nil {
		return nil, err
	}
	if source.RefuseEmpty && l.empty {
		return nil, fmt.Errorf("%s has no settings; to pass a file through kubectl exec, add -i", source.File())
	}
	for _, setting := range fileSettings(c) {
		*setting.name = l.absolute(setting.path, *setting.name)
	}
	AssumeSecrets(c, source)
	return c, nil
}

// AssumeSecrets does the same for those secrets that a load has skipped.
func AssumeSecrets(c *Config, source Source) {
	variables := source.variables()
	for _, setting := range fileSettings(c) {
		variable, hasVariable := secretVariables[setting.path]
		if setting.secret != nil && *setting.secret == "" && (*setting.name != "" || hasVariable && variables[variable] != "") {
			*setting.secret = AssumedSecret
		}
	}
}
