// Package slack has the sinks for Slack's channels and incoming webhooks, and all else that is particular to Slack:
// its rate limits, tokens, error codes and Socket Mode.
// A post or an edit is a single attempt. What to send, and when to try again, is the notifier's business.
package slack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	slackapi "github.com/slack-go/slack"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/sink"
)

// Options are for both sinks. Only Config is required.
type Options struct {
	// Config gives the current settings. A new bot token or webhook URL needs no restart.
	Config     func() *config.Config
	Transport  http.RoundTripper
	Logger     *slog.Logger
	Registerer prometheus.Registerer
}

// Client is the sink for channels, which it reaches with the bot token.
type Client struct {
	*pacer
	api       api
	log       *slog.Logger
	auth      *auth
	directory *directory
	history   *history
}

// The notifier finds a sink's abilities at run time, so nothing else would notice a method that no longer fits.
var _ interface {
	sink.Sink
	sink.Editor
	sink.Searcher
	sink.Linker
	sink.Lister
	sink.Pacer
	sink.Runner
	sink.Interactive
} = (*Client)(nil)

// NewClient makes no request.
func NewClient(options Options) *Client {
	api, log := newAPI(options), cmp.Or(options.Logger, slog.Default())
	return &Client{
		pacer: newPacer(), api: api, log: log, auth: newAuth(api, log, options.Registerer),
		directory: newDirectory(api), history: &history{api: api, channels: newReader(), threads: newReader()},
	}
}

// Enabled implements sink.Lister.
func (c *Client) Enabled() bool { return c.api.config().Slack.BotToken != "" }

// Channels implements sink.Lister. It gives the IDs of the unarchived channels that the bot is in.
func (c *Client) Channels(ctx context.Context) ([]string, error) { return c.directory.list(ctx) }

// Link implements sink.Linker. Slack sends this address on to the reader's workspace, so it takes no request.
func (c *Client) Link(ref sink.Ref) string {
	site := config.WithoutLogin(c.api.config().Slack.APIURL)
	link, _ := url.JoinPath(site, "..", "archives", ref.Channel, "p"+strings.ReplaceAll(ref.Timestamp, ".", ""))
	return link
}

// HasButtons implements sink.Interactive. Presses come over Socket Mode, which needs the app token.
func (c *Client) HasButtons() bool { return c.api.config().Slack.AppToken != "" }

// Run implements sink.Runner. It checks the bot token, and serves buttons and /unpend if there is an app token.
// A new app token takes a restart.
func (c *Client) Run(ctx context.Context, responder sink.Responder) {
	var parts sync.WaitGroup
	parts.Go(func() { c.auth.watch(ctx) })
	if c.HasButtons() {
		parts.Go(func() { socket{api: c.api, directory: c.directory, responder: responder, log: c.log}.run(ctx) })
	}
	parts.Wait()
}

// Post implements sink.Sink.
func (c *Client) Post(ctx context.Context, post sink.Post) (sink.Receipt, error) {
	name := post.To.Channel
	target := c.directory.known(name)
	receipt, err := c.postTo(ctx, target, post)
	if sink.FailureOf(err) == sink.Channel && isName(name) {
		// A private channel takes posts by ID alone, and a name can pass to another channel.
		c.directory.forget(name)
		id, lookupErr := c.directory.lookUp(ctx, name, time.Minute)
		failure := sink.FailureOf(lookupErr)
		mayPass := lookupErr != nil && failure != sink.Channel && failure != sink.MissingScope
		switch {
		case lookupErr == nil && id != target && !errors.Is(err, codeNotInChannel):
			receipt, err = c.postTo(ctx, id, post)
		case mayPass && errors.Is(err, codeChannelNotFound):
			// The channel may be private, so this is no reason yet to fall back to another.
			err = &sink.Error{Failure: sink.Unavailable, Err: fmt.Errorf("looking up %s: %w", name, lookupErr)}
		}
	}
	if err == nil {
		c.directory.learn(name, receipt.Ref.Channel)
	}
	c.auth.observe(err)
	c.observe(sink.PostCall, post.To, err)
	return receipt, err
}

func (c *Client) postTo(ctx context.Context, channel string, post sink.Post) (sink.Receipt, error) {
	web, token := c.api.web()
	options := append(contentOptions(post), slackapi.MsgOptionDisableLinkUnfurl(), slackapi.MsgOptionDisableMediaUnfurl())
	if post.Parent != "" {
		options = append(options, slackapi.MsgOptionTS(post.Parent))
	}
	var receipt sink.Receipt
	err := withTag(post.Tag, options, func(options []slackapi.MsgOption) error {
		id, timestamp, stored, err := web.PostMessageWithResponseContext(ctx, channel, options...)
		if err == nil && (id == "" || timestamp == "") {
			return errEmptyReply
		}
		receipt = sink.Receipt{
			Ref:        sink.Ref{Channel: id, Timestamp: timestamp},
			Unthreaded: post.Parent != "" && stored.ThreadTimestamp == "",
		}
		return classify(err, token)
	})
	return receipt, err
}

// Edit implements sink.Editor.
func (c *Client) Edit(ctx context.Context, ref sink.Ref, post sink.Post) error {
	web, token := c.api.web()
	err := withTag(post.Tag, contentOptions(post), func(options []slackapi.MsgOption) error {
		_, timestamp, _, err := web.UpdateMessageContext(ctx, ref.Channel, ref.Timestamp, options...)
		if err == nil && timestamp == "" {
			return errEmptyReply
		}
		return classify(err, token)
	})
	c.auth.observe(err)
	c.observe(sink.EditCall, post.To, err)
	return err
}

func contentOptions(post sink.Post) []slackapi.MsgOption {
	text, blocks := content(post)
	options := []slackapi.MsgOption{slackapi.MsgOptionText(text, false), slackapi.MsgOptionParse(false)}
	if blocks != nil {
		options = append(options, slackapi.MsgOptionBlocks(blocks...))
	}
	return options
}

// withTag sends again without the tag if that is what Slack refuses: an alert matters more than finding it again.
func withTag(tag sink.Tag, options []slackapi.MsgOption, send func([]slackapi.MsgOption) error) error {
	err := send(append([]slackapi.MsgOption{slackapi.MsgOptionMetadata(metadataOf(tag))}, options...))
	if slices.Contains(metadataCodes, codeOf(err)) {
		return send(options)
	}
	return err
}
