package route

import (
	"fmt"
	"slices"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

// Admins is where the admins hear of an incident, and whom to mention there.
type Admins struct {
	Channel  Destination `json:"channel"`
	Mentions []string    `json:"mentions,omitempty"`
}

// adminsOf gives nil if the next step is the team's, or no matching route has an adminChannel.
func adminsOf(cfg *config.Config, data event.Data) (_ *Admins, reason string) {
	if !hasToken(cfg) || data.MustAct() != event.RoleAdmin {
		return nil, ""
	}
	for i, r := range cfg.Routes {
		if r.AdminChannel == "" || !r.Match.Matches(Subject(data)) {
			continue
		}
		if to, _ := expanded(cfg, r.AdminChannel, Subject(data)); to.IsChannel() {
			mentions, _ := config.ParseMentions(r.AdminMention)
			return &Admins{to, mentions}, fmt.Sprintf("the first fix is an admin's, and routes[%d] has an adminChannel", i)
		}
	}
	return nil, ""
}

// ForAdmins reports whether the admins are told here. The team may share the channel.
func (t Target) ForAdmins() bool { return t.Admins != nil && t.Admins.Channel == t.Destination }

// HandedOver reports whether this is a team's target, and the admins are told elsewhere.
func (t Target) HandedOver() bool { return t.Admins != nil && !t.ForAdmins() && !t.AdminCopy }

// WithAdmins names their channel if the incident is handed over, and is otherwise empty.
func (t Target) WithAdmins() string {
	if !t.HandedOver() {
		return ""
	}
	return t.Admins.Channel.String()
}

// MentionsAt gives whom to mention. A team that need not act is mentioned only if its workload is down.
func (t Target) MentionsAt(severity event.Severity) (mentions []string) {
	if t.ForAdmins() {
		mentions = slices.Clone(t.Admins.Mentions)
	}
	if t.Admins != nil && severity != event.SeverityCritical {
		return mentions
	}
	for _, mention := range t.Mentions {
		if !slices.Contains(mentions, mention) {
			mentions = append(mentions, mention)
		}
	}
	return mentions
}
