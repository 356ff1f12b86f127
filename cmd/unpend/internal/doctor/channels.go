package doctor

import (
	"context"
	"strings"

	slackapi "github.com/slack-go/slack"
)

// listing is as much of the workspace's list of channels as has been needed so far.
type listing struct {
	byName map[string]*slackapi.Channel
	cursor string
	ended  bool
	err    error
}

func (w *workspace) checkChannel(ctx context.Context, s *section, channel, name string) {
	found, err := w.find(ctx, channel)
	invite := "In that channel, type: /invite @" + w.bot
	switch {
	case refusalCode(err) == "missing_scope":
		s.note("%s cannot be looked up with this token's scopes: try it with `--test-alert --to '%s'`", name, channel)
	case err != nil:
		w.failed(s, name, err, "Check that the app is installed in the channel's workspace.")
	case found == nil && w.lacks("groups:read"):
		s.problem("%s does not exist, or is private", name)
		s.mend("Correct the name. For a private channel, invite the bot, and give its ID or add the scope groups:read.")
	case found == nil:
		s.problem("%s does not exist, or is private and the bot is not in it", name)
		s.mend("Correct the name, or in that channel type: /invite @" + w.bot)
	case found.IsArchived:
		s.problem("%s is archived", name)
		s.mend("Unarchive it and invite the bot again, or name another channel.")
	case found.IsMember:
		s.ok("%s has the bot in it", name)
	case w.scopes != nil && !w.lacks("chat:write.public"):
		s.warning("%s lacks the bot, which can post there but cannot look for a post whose answer is lost", name)
		s.mend(invite)
	default:
		s.problem("%s lacks the bot", name)
		s.mend(invite)
	}
}

// find gives nil for a channel that the bot cannot see.
func (w *workspace) find(ctx context.Context, channel string) (found *slackapi.Channel, _ error) {
	name, isName := strings.CutPrefix(channel, "#")
	if !isName {
		err := w.call(ctx, func() (err error) {
			found, err = w.api.GetConversationInfoContext(ctx, &slackapi.GetConversationInfoInput{ChannelID: channel})
			return err
		})
		if refusalCode(err) == "channel_not_found" {
			return nil, nil
		}
		return found, err
	}
	l := &w.listing
	for l.byName[name] == nil && !l.ended && l.err == nil {
		l.err = w.call(ctx, func() error { return w.listPage(ctx) })
	}
	if found = l.byName[name]; found != nil {
		return found, nil
	}
	return nil, l.err
}

func (w *workspace) listPage(ctx context.Context) error {
	l, types := &w.listing, []string{"public_channel"}
	if !w.lacks("groups:read") {
		types = append(types, "private_channel")
	}
	channels, next, err := w.api.GetConversationsContext(ctx, &slackapi.GetConversationsParameters{Cursor: l.cursor, Limit: 999, Types: types})
	if err != nil {
		return err
	}
	if l.byName == nil {
		l.byName = map[string]*slackapi.Channel{}
	}
	for _, channel := range channels {
		l.byName[channel.Name] = &channel
	}
	l.cursor, l.ended = next, next == ""
	return nil
}
