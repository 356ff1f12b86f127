package fakeslack

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Channel describes a channel. With only a Name, it is public and the bot is in it.
type Channel struct {
	Name       string
	Private    bool
	WithoutBot bool
	Archived   bool
	// Refusal is the code with which an admin's policy refuses the app's posts, such as access_denied.
	Refusal string
}

type channel struct {
	Channel
	id        string
	messages  []*Message
	ephemeral []Message
}

// Content is what a message shows. Blocks and Attachments hold the JSON that was sent: do not change it.
type Content struct {
	Text        string          `json:"text"`
	Blocks      json.RawMessage `json:"blocks,omitempty"`
	Attachments json.RawMessage `json:"attachments,omitempty"`
}

// Metadata is a message's tag.
type Metadata struct {
	EventType    string          `json:"event_type"`
	EventPayload json.RawMessage `json:"event_payload,omitempty"`
}

// Message is a copy of a message as it stands.
type Message struct {
	Content
	Metadata Metadata `json:"metadata,omitzero"`
	TS       string   `json:"ts"`
	// ThreadTS is the parent's TS on a reply, and empty otherwise.
	ThreadTS string `json:"thread_ts,omitempty"`
	BotID    string `json:"bot_id,omitempty"`

	ChannelID   string `json:"-"`
	ChannelName string `json:"-"`
	// Broadcast marks a reply that the channel shows too.
	Broadcast bool      `json:"-"`
	Edits     int       `json:"-"`
	PostedAt  time.Time `json:"-"`
	// OnlyFor is the user who sees an ephemeral message.
	OnlyFor string `json:"-"`

	visibleAt time.Time
}

// SetChannel makes a channel, or changes the one of that name, and gives its ID.
func (s *Slack) SetChannel(settings Channel) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	settings.Name = strings.TrimPrefix(settings.Name, "#")
	c := s.channel(settings.Name)
	if c == nil {
		c = &channel{id: s.nextID("C")}
		s.channels = append(s.channels, c)
	}
	c.Channel = settings
	return c.id
}

// ChannelID gives a channel's ID.
func (s *Slack) ChannelID(channel string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.mustChannel(channel).id
}

// Messages gives the messages of a channel that are not replies, oldest first.
func (s *Slack) Messages(channel string) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.mustChannel(channel).filter(func(m *Message) bool { return m.ThreadTS == "" })
}

// Replies gives the replies to a message, oldest first.
func (s *Slack) Replies(parent Message) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.mustChannel(parent.ChannelID).filter(func(m *Message) bool { return m.ThreadTS == parent.TS })
}

// All gives the messages and replies of every channel, oldest first.
func (s *Slack) All() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	var all []Message
	for _, c := range s.channels {
		all = append(all, c.filter(func(*Message) bool { return true })...)
	}
	slices.SortFunc(all, func(a, b Message) int { return strings.Compare(a.TS, b.TS) })
	return all
}

// IsDetails reports whether the message is the reply that holds an alert's details.
func (m Message) IsDetails() bool { return m.ThreadTS != "" && strings.HasPrefix(m.Text, "Details") }

// Details gives such replies to a message. There should be one.
func (s *Slack) Details(parent Message) []Message {
	return slices.DeleteFunc(s.Replies(parent), func(m Message) bool { return !m.IsDetails() })
}

// FollowUps is Replies without the Details.
func (s *Slack) FollowUps(parent Message) []Message {
	return slices.DeleteFunc(s.Replies(parent), Message.IsDetails)
}

// News is All without the Details.
func (s *Slack) News() []Message { return slices.DeleteFunc(s.All(), Message.IsDetails) }

// Ephemeral gives the messages that single users were shown in a channel, oldest first.
func (s *Slack) Ephemeral(channel string) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.mustChannel(channel).ephemeral)
}

// Delete removes a message, as a workspace admin would.
func (s *Slack) Delete(message Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mustChannel(message.ChannelID).remove(message.TS)
}

// PostAsOtherApp adds a message that the bot did not write, and so cannot edit. As in a real channel, it has
// parts that slack-go cannot decode: an element that is newer than the library, and a field of another type.
func (s *Slack) PostAsOtherApp(channel, text string, metadata Metadata) Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	content := Content{
		Text:        text,
		Blocks:      json.RawMessage(`[{"type":"actions","elements":[{"type":"next_years_picker"}]}]`),
		Attachments: json.RawMessage(`[{"id":"first"}]`),
	}
	return *s.store(s.mustChannel(channel), Message{Content: content, Metadata: metadata, BotID: "B0OTHERAPP"})
}

// store adds a message. A reply to a parent that is gone becomes a message of its own, as it does in Slack.
func (s *Slack) store(c *channel, message Message) *Message {
	switch parent := c.find(message.ThreadTS); {
	case parent == nil:
		message.ThreadTS, message.Broadcast = "", false
	case parent.ThreadTS != "":
		message.ThreadTS = parent.ThreadTS
	}
	s.stamp(c, &message)
	c.messages = append(c.messages, &message)
	return &message
}

func (s *Slack) storeEphemeral(c *channel, user string, content Content) Message {
	message := Message{Content: content, BotID: BotID, OnlyFor: user}
	s.stamp(c, &message)
	c.ephemeral = append(c.ephemeral, message)
	return message
}

func (s *Slack) stamp(c *channel, message *Message) {
	message.TS, message.ChannelID, message.ChannelName, message.PostedAt = s.nextTS(), c.id, c.Name, time.Now()
}

func (s *Slack) channel(nameOrID string) *channel {
	for _, c := range s.channels {
		if c.id == nameOrID || c.Name == strings.TrimPrefix(nameOrID, "#") {
			return c
		}
	}
	return nil
}

// mustChannel panics, so that a misspelt name cannot pass for a quiet channel.
func (s *Slack) mustChannel(nameOrID string) *channel {
	c := s.channel(nameOrID)
	if c == nil {
		panic(fmt.Sprintf("fakeslack: there is no channel %q", nameOrID))
	}
	return c
}

func (c *channel) find(ts string) *Message {
	i, found := slices.BinarySearchFunc(c.messages, ts, func(m *Message, ts string) int { return strings.Compare(m.TS, ts) })
	if !found {
		return nil
	}
	return c.messages[i]
}

func (c *channel) remove(ts string) {
	c.messages = slices.DeleteFunc(c.messages, func(m *Message) bool { return m.TS == ts })
}

func (c *channel) filter(keep func(*Message) bool) []Message {
	var kept []Message
	for _, m := range c.messages {
		if keep(m) {
			kept = append(kept, *m)
		}
	}
	return kept
}
