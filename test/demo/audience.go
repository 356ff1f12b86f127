package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/rig"
)

// mostFailures lets a hiccup pass, and ends the demo soon when Slack keeps refusing.
const mostFailures = 2

var deliveries = regexp.MustCompile(`(?m)^unpend_deliveries_total\{kind="(\w+)",result="(\w+)".*\} (\d+)$`)

// audience is a Slack channel or, when it is zero, the terminal.
type audience struct {
	channel string
	env     []string
}

func audienceOf(getenv func(string) string) (audience, error) {
	token, channel := getenv("SLACK_BOT_TOKEN"), cmp.Or(getenv("SLACK_CHANNEL"), getenv("UNPEND_SLACK_CHANNEL"))
	switch {
	case token == "":
		return audience{}, nil
	case channel == "":
		return audience{}, errors.New("SLACK_BOT_TOKEN is set, but no channel; set SLACK_CHANNEL='#alerts', or unset the token to see the alerts here")
	}
	return audience{channel, []string{
		"SLACK_BOT_TOKEN=" + token, "UNPEND_SLACK_CHANNEL=" + channel, "UNPEND_SLACK_API_URL=" + getenv("UNPEND_SLACK_API_URL"),
	}}, nil
}

func (a audience) String() string {
	if a.channel == "" {
		return "this terminal"
	}
	return a.channel + " in Slack"
}

// awaitDeliveries waits until the daemon has delivered so many alerts and follow-ups in all, and owes no edit.
func awaitDeliveries(ctx context.Context, daemon *rig.Daemon, want int) error {
	var refusal error
	err := lab.Eventually(ctx, func() error {
		_, metrics, err := daemon.Get(ctx, "/metrics")
		if err != nil {
			return err
		}
		switch delivered, failed := countDeliveries(metrics); {
		case delivered >= want && strings.Contains(metrics, "\nunpend_delivery_queue_age_seconds 0\n"):
		case strings.Contains(metrics, "\nunpend_slack_auth_ok 0"):
			refusal = errors.New("SLACK_BOT_TOKEN was refused; copy it again from the app's OAuth & Permissions page")
		case failed > mostFailures:
			refusal = errors.New("the messages do not reach Slack; check the channel's name, and invite the app to it")
		default:
			return fmt.Errorf("unpend is still delivering, after %d messages of %d", delivered, want)
		}
		return nil
	})
	return cmp.Or(refusal, err)
}

func countDeliveries(metrics string) (delivered, failed int) {
	for _, sample := range deliveries.FindAllStringSubmatch(metrics, -1) {
		kind, result := sample[1], sample[2]
		count, _ := strconv.Atoi(sample[3]) // the pattern takes only digits
		switch {
		case result == "failed":
			failed += count
		case kind != "edit":
			delivered += count
		}
	}
	return delivered, failed
}
