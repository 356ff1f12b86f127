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

// maxFailures tolerates a transient error, and ends the demo soon when Slack keeps failing.
const maxFailures = 2

var deliveries = regexp.MustCompile(`(?m)^unpend_deliveries_total\{kind="(\w+)",result="(\w+)".*\} (\d+)$`)

// destination is a Slack channel or, when it is zero, the terminal.
type destination struct {
	channel string
	env     []string
}

func destinationOf(getenv func(string) string) (destination, error) {
	token, channel := getenv("SLACK_BOT_TOKEN"), cmp.Or(getenv("SLACK_CHANNEL"), getenv("UNPEND_SLACK_CHANNEL"))
	switch {
	case token == "":
		return destination{}, nil
	case channel == "":
		return destination{}, errors.New("SLACK_BOT_TOKEN is set, but no channel; set SLACK_CHANNEL='#alerts', or unset the token to see the alerts here")
	}
	return destination{channel, []string{
		"SLACK_BOT_TOKEN=" + token, "UNPEND_SLACK_CHANNEL=" + channel, "UNPEND_SLACK_API_URL=" + getenv("UNPEND_SLACK_API_URL"),
	}}, nil
}

func (a destination) String() string {
	if a.channel == "" {
		return "this terminal"
	}
	return a.channel + " in Slack"
}

// awaitDeliveries waits until the daemon has delivered this many alerts and follow-ups, and has no edit pending.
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
		case failed > maxFailures:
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
		case kind != "edit" && kind != "details":
			delivered += count
		}
	}
	return delivered, failed
}
