package fakeslack

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// User is a member of the workspace.
type User struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
}

type named struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
}

type click struct {
	Type string `json:"type"`
	User struct {
		User
		Username string `json:"username"`
	} `json:"user"`
	Team      named `json:"team"`
	Channel   named `json:"channel"`
	Container struct {
		Type      string `json:"type"`
		MessageTS string `json:"message_ts"`
		ChannelID string `json:"channel_id"`
	} `json:"container"`
	Message     wireMessage `json:"message"`
	ResponseURL string      `json:"response_url"`
	TriggerID   string      `json:"trigger_id"`
	Actions     []action    `json:"actions"`
}

type action struct {
	Type     string `json:"type"`
	ActionID string `json:"action_id"`
	BlockID  string `json:"block_id"`
	Value    string `json:"value,omitempty"`
	ActionTS string `json:"action_ts"`
}

// Press presses a button, chosen by its action ID or its label, and waits for the app's ack. The button is taken
// from the given copy of the message, so an old copy stands for a screen that has not caught up.
func (s *Slack) Press(ctx context.Context, user User, message Message, button string) error {
	buttons := message.Buttons()
	i := slices.IndexFunc(buttons, func(b Button) bool { return b.ActionID == button || b.Label == button })
	if i < 0 {
		return fmt.Errorf("the message has no button %q, only %v", button, buttons)
	}
	_, err := s.deliver(ctx, frame{Type: "interactive", Payload: mustJSON(s.click(user, message, buttons[i]))})
	return err
}

func (s *Slack) click(user User, message Message, button Button) click {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.mustChannel(message.ChannelID)
	p := click{
		Type: "block_actions", Team: named{ID: teamID}, Channel: named{c.id, c.Name}, Message: c.wire(message),
		ResponseURL: s.newResponseURL(c, user.ID, message.TS), TriggerID: s.nextID(""),
		// Slack makes up the IDs that the app left out.
		Actions: []action{{"button", cmp.Or(button.ActionID, s.nextID("a")), cmp.Or(button.BlockID, s.nextID("b")), button.Value, s.nextTS()}},
	}
	p.User.User, p.User.Username = user, user.Name
	p.Container.Type, p.Container.MessageTS, p.Container.ChannelID = "message", message.TS, c.id
	return p
}

// Command types a line such as "/unpend shop" in a channel, and gives the answer that the app's ack carries: the
// zero Message if it carries none. An answer sent to the response URL shows in Ephemeral or Messages.
func (s *Slack) Command(ctx context.Context, user User, channel, line string) (Message, error) {
	c, fields := s.command(user, channel, line)
	answer, err := s.deliver(ctx, frame{Type: "slash_commands", Payload: mustJSON(fields), AcceptsResponse: true})
	if err != nil || len(answer) == 0 || string(answer) == "null" {
		return Message{}, err
	}
	p, refusal := readPayload(answer)
	if refusal != nil {
		return Message{}, refusal
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.respond(c, user.ID, p), nil
}

func (s *Slack) command(user User, channel, line string) (*channel, map[string]string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.mustChannel(channel)
	command, text, _ := strings.Cut(line, " ")
	return c, map[string]string{
		"command": command, "text": text, "user_id": user.ID, "user_name": user.Name,
		"channel_id": c.id, "channel_name": c.Name, "team_id": teamID, "api_app_id": appID,
		"response_url": s.newResponseURL(c, user.ID, ""), "trigger_id": s.nextID(""),
	}
}
