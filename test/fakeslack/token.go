package fakeslack

import (
	"slices"
	"strings"
)

type token struct {
	scopes  []string
	revoked bool
}

// SetToken makes a token valid with exactly these scopes: a new one, a revoked one, or BotToken with other rights.
// One that starts with xapp- is an app-level token.
func (s *Slack) SetToken(value string, scopes ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tokens[value] = &token{scopes: scopes}
}

// Revoke makes a known token answer token_revoked until restore is called.
func (s *Slack) Revoke(value string) (restore func()) {
	set := func(revoked bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.tokens[value].revoked = revoked
	}
	set(true)
	return func() { set(false) }
}

func (s *Slack) authenticate(value string, appLevel bool) (*token, *Refusal) {
	t := s.tokens[value]
	switch {
	case value == "":
		return nil, &Refusal{Code: "not_authed"}
	case t == nil:
		return nil, &Refusal{Code: "invalid_auth"}
	case t.revoked:
		return nil, &Refusal{Code: "token_revoked"}
	case strings.HasPrefix(value, "xapp-") != appLevel:
		return nil, &Refusal{Code: "not_allowed_token_type"}
	}
	return t, nil
}

func (t *token) require(scope string) *Refusal {
	if scope == "" || slices.Contains(t.scopes, scope) {
		return nil
	}
	return &Refusal{Code: "missing_scope", needed: scope}
}

// scope names the right to read a channel: channels:history for a public one, groups:history for a private one.
func (c *channel) scope(right string) string {
	if c.Private {
		return "groups:" + right
	}
	return "channels:" + right
}
