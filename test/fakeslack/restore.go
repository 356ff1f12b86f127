package fakeslack

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Restore puts a saved message of another workspace into a channel, under its old TS. Restore the oldest first.
func (s *Slack) Restore(channel string, message Message) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	micros, err := strconv.ParseInt(strings.Replace(message.TS, ".", "", 1), 10, 64)
	if err != nil || micros <= s.lastTS {
		return fmt.Errorf("fakeslack: %q is not a timestamp after the newest message's", message.TS)
	}
	c := s.mustChannel(channel)
	message.ChannelID, message.ChannelName, message.PostedAt = c.id, c.Name, time.UnixMicro(micros)
	s.lastTS, c.messages = micros, append(c.messages, &message)
	return nil
}
