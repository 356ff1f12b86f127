package slack

import (
	"context"
	"strings"
	"sync"
	"time"

	slackapi "github.com/slack-go/slack"

	"github.com/unpend/unpend/notify/sink"
)

// directory maps channel names to IDs, which every method but chat.postMessage needs.
type directory struct {
	mu  sync.Mutex
	ids map[string]string

	// turn is held while listing, and guards the fields below it.
	turn     chan struct{}
	reader   *reader
	cursor   string
	listedAt time.Time
}

func newDirectory() *directory {
	return &directory{ids: map[string]string{}, turn: make(chan struct{}, 1), reader: newReader(tier2)}
}

func isName(channel string) bool { return strings.HasPrefix(channel, "#") }

// known gives the channel's ID or, failing that, what it was given.
func (d *directory) known(channel string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if id, ok := d.ids[channel]; ok {
		return id
	}
	return channel
}

func (d *directory) learn(name, id string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ids[name] = id
}

func (d *directory) forget(name string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.ids, name)
}

// channelID finds a channel that the bot is in. It believes a listing of up to maxAge that lacks the name.
func (c *Client) channelID(ctx context.Context, channel string, maxAge time.Duration) (string, error) {
	d := c.directory
	if id := d.known(channel); !isName(id) {
		return id, nil
	}
	select {
	case d.turn <- struct{}{}:
		defer func() { <-d.turn }()
	case <-ctx.Done():
		return "", &sink.Error{Failure: sink.Unavailable, Code: "the channels are still being listed"}
	}
	for isName(d.known(channel)) {
		if time.Since(d.listedAt) < maxAge {
			return "", &sink.Error{Failure: sink.Channel, Code: "channel_not_found"}
		}
		if err := c.listNextPage(ctx); err != nil {
			return "", err
		}
	}
	return d.known(channel), nil
}

// listNextPage keeps its cursor between calls: a large workspace takes longer to list than one caller can wait.
func (c *Client) listNextPage(ctx context.Context) error {
	d := c.directory
	api, token := c.api()
	list := func(types ...string) error {
		return d.reader.read(ctx, token, func() error {
			channels, next, err := api.GetConversationsContext(ctx, &slackapi.GetConversationsParameters{
				Cursor: d.cursor, ExcludeArchived: true, Limit: 999, Types: types,
			})
			if err != nil {
				return err
			}
			if channels == nil {
				return errEmptyReply
			}
			for _, channel := range channels {
				if channel.IsMember {
					d.learn("#"+channel.Name, channel.ID)
				}
			}
			if d.cursor = next; next == "" {
				d.listedAt = time.Now()
			}
			return nil
		})
	}
	err := list("public_channel", "private_channel")
	if sink.FailureOf(err) == sink.Blind {
		err = list("public_channel")
	}
	if err != nil && err.Error() == "invalid_cursor" {
		d.cursor = ""
	}
	return err
}
