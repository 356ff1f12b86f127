package route

import "github.com/unpend/unpend/classifier/event"

// Turn says who has the next step, as one channel sees it. The values are stored.
type Turn string

// The turns.
const (
	TurnTeam   Turn = "team"
	TurnAdmins Turn = "admins"
	// TurnElsewhere is for a team whose incident is with the admins, in another channel.
	TurnElsewhere Turn = "elsewhere"
)

// Call is what an incident or a storm asks of a channel.
type Call struct {
	Turn     Turn     `json:"turn"`
	Down     bool     `json:"down,omitempty"`
	Mentions []string `json:"mentions,omitempty"`
}

// CallAt gives what an incident of some severity asks of the target.
func (t Target) CallAt(severity event.Severity) Call {
	call := Call{Turn: TurnTeam, Down: severity == event.SeverityCritical, Mentions: t.MentionsAt(severity)}
	switch {
	case t.ForAdmins():
		call.Turn = TurnAdmins
	case t.HandedOver():
		call.Turn = TurnElsewhere
	}
	return call
}
