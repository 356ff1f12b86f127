package slack

import (
	"context"
	"fmt"
	"strconv"
	"time"

	slackapi "github.com/slack-go/slack"

	"github.com/unpend/unpend/notify/sink"
)

const (
	// eventType marks our messages. Slack allows no dots in it.
	eventType = "unpend_message"
	pageSize  = 200
	// maxPages bounds a search, and so the time that it can hold up its channel.
	maxPages = 10
)

func metadataOf(tag sink.Tag) slackapi.SlackMetadata {
	return slackapi.SlackMetadata{EventType: eventType, EventPayload: map[string]any{
		"id": tag.ID, "subject": tag.Subject, "for": tag.For, "cause": tag.Cause,
		"store": tag.Store, "version": tag.Version, "open": tag.Open,
	}}
}

func tagOf(metadata slackapi.SlackMetadata) sink.Tag {
	text := func(key string) string {
		value, _ := metadata.EventPayload[key].(string)
		return value
	}
	open, _ := metadata.EventPayload["open"].(bool)
	return sink.Tag{
		ID: text("id"), Subject: text("subject"), For: text("for"), Cause: text("cause"),
		Store: text("store"), Version: text("version"), Open: open,
	}
}

// Search shows this bot's tagged messages to visit, until it returns false. A channel is read newest first.
func (c *Client) Search(ctx context.Context, search sink.Search, visit func(sink.Found) bool) error {
	botID, err := c.ownBotID(ctx)
	if err != nil {
		return err
	}
	if search.Channel, err = c.channelID(ctx, search.Channel, 5*time.Second); err != nil {
		return err
	}
	cursor := ""
	for range maxPages {
		var messages []slackapi.Message
		messages, cursor, err = c.page(ctx, search, cursor)
		if sink.FailureOf(err) == sink.Gone && search.Parent != "" {
			// A reply to a deleted parent lands in the channel.
			search.Parent = ""
			return c.Search(ctx, search, visit)
		}
		if err != nil {
			return err
		}
		for _, m := range messages {
			if m.BotID == botID && m.Metadata.EventType == eventType && !visit(foundOf(search, m)) {
				return nil
			}
		}
		if cursor == "" {
			break
		}
	}
	return nil
}

func foundOf(search sink.Search, m slackapi.Message) sink.Found {
	seconds, _ := strconv.ParseFloat(m.Timestamp, 64)
	return sink.Found{
		Receipt:  sink.Receipt{Ref: sink.Ref{Channel: search.Channel, Timestamp: m.Timestamp}, Unthreaded: search.Parent == ""},
		Tag:      tagOf(m.Metadata),
		PostedAt: time.Unix(int64(seconds), 0),
	}
}

func (c *Client) page(ctx context.Context, search sink.Search, cursor string) (messages []slackapi.Message, next string, err error) {
	api, token := c.api()
	oldest := fmt.Sprintf("%d.000000", max(search.Since.Unix(), 0))
	if search.Parent != "" {
		err = c.replies.read(ctx, token, func() (err error) {
			messages, _, next, err = api.GetConversationRepliesContext(ctx, &slackapi.GetConversationRepliesParameters{
				ChannelID: search.Channel, Timestamp: search.Parent, Cursor: cursor, Limit: pageSize, IncludeAllMetadata: true,
			})
			// A thread begins with its parent, so a real first page is never empty.
			if err == nil && messages == nil {
				return errEmptyReply
			}
			return err
		})
		return messages, next, err
	}
	// With oldest alone, Slack may start from the old end.
	latest := fmt.Sprintf("%d.000000", time.Now().AddDate(1, 0, 0).Unix())
	err = c.history.read(ctx, token, func() error {
		page, err := api.GetConversationHistoryContext(ctx, &slackapi.GetConversationHistoryParameters{
			ChannelID: search.Channel, Oldest: oldest, Latest: latest, Cursor: cursor, Limit: pageSize, IncludeAllMetadata: true,
		})
		if err != nil {
			return err
		}
		if !page.Ok {
			return errEmptyReply
		}
		messages, next = page.Messages, page.ResponseMetaData.NextCursor
		return nil
	})
	return messages, next, err
}
