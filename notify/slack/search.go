package slack

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	slackapi "github.com/slack-go/slack"

	"github.com/unpend/unpend/notify/sink"
)

const (
	// eventType marks our messages. Slack allows no dots in it.
	eventType = "unpend_message"
	pageSize  = 200
	// maxPages bounds an ordinary search, and so the time that it can hold up its channel.
	maxPages = 10
)

func metadataOf(tag sink.Tag) slackapi.SlackMetadata {
	return slackapi.SlackMetadata{EventType: eventType, EventPayload: map[string]any{
		"id": tag.ID, "subject": tag.Subject, "for": tag.For, "cause": tag.Cause,
		"store": tag.Store, "version": tag.Version, "open": tag.Open,
		"cluster": tag.Cluster, "cluster_id": tag.ClusterID, "installation": tag.Installation, "details": tag.HasDetails,
	}}
}

// tagPayload reads what metadataOf writes.
type tagPayload struct {
	ID           string `json:"id"`
	Subject      string `json:"subject"`
	For          string `json:"for"`
	Cause        string `json:"cause"`
	Store        string `json:"store"`
	Version      string `json:"version"`
	Open         bool   `json:"open"`
	Cluster      string `json:"cluster"`
	ClusterID    string `json:"cluster_id"`
	Installation string `json:"installation"`
	HasDetails   bool   `json:"details"`
}

// Search implements sink.Searcher. It shows only the messages that this bot posted.
func (c *Client) Search(ctx context.Context, search sink.Search, visit func(sink.Found) bool) error {
	err := c.search(ctx, search, visit)
	if err != nil {
		// A token that may read need not be able to post, so a search that works proves nothing.
		c.auth.observe(err)
	}
	return err
}

func (c *Client) search(ctx context.Context, search sink.Search, visit func(sink.Found) bool) error {
	botID, err := c.auth.ownBotID(ctx)
	if err != nil {
		return err
	}
	search.Channel, err = c.directory.lookUp(ctx, search.Channel, 5*time.Second)
	if err != nil {
		return err
	}
	cursor := ""
	for pages := 0; pages < maxPages || search.Exhaustive; pages++ {
		page, err := c.history.page(ctx, search, cursor)
		if sink.FailureOf(err) == sink.Gone && search.Parent != "" {
			// A reply to a deleted parent lands in the channel.
			search.Parent = ""
			return c.search(ctx, search, visit)
		}
		if err != nil {
			return err
		}
		for _, m := range page.Messages {
			var tag tagPayload
			if m.BotID != botID || m.Metadata.EventType != eventType || json.Unmarshal(m.Metadata.Payload, &tag) != nil {
				continue
			}
			if !visit(foundOf(search, m, sink.Tag(tag))) {
				return nil
			}
		}
		cursor = page.Metadata.NextCursor
		if cursor == "" {
			break
		}
	}
	return nil
}

func foundOf(search sink.Search, m historyMessage, tag sink.Tag) sink.Found {
	seconds, _ := strconv.ParseFloat(m.Timestamp, 64)
	ref := sink.Ref{Channel: search.Channel, Timestamp: m.Timestamp}
	return sink.Found{
		Receipt:  sink.Receipt{Ref: ref, Unthreaded: search.Parent == ""},
		Tag:      tag,
		PostedAt: time.Unix(int64(seconds), 0),
		Headline: headlineOf(m.Text),
	}
}
