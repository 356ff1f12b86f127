package notify

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
	"github.com/unpend/unpend/notify/sink"
	"github.com/unpend/unpend/notify/state"
)

var (
	errOver      = errors.New("this alert is over, or belongs to another unpend that shares the Slack app")
	errStoreDown = errors.New("unpend cannot reach its store; try again shortly")
)

// responder acts on buttons and on /unpend, for any sink that has them.
type responder struct {
	config func() *config.Config
	store  *state.Store
	log    *slog.Logger
}

// Press implements sink.Responder. It only changes the record, from which the edit of the alert follows.
func (rs *responder) Press(ctx context.Context, press sink.Press) error {
	at, ok := state.ParseAddress(press.Value)
	if !ok {
		return errOver
	}
	var over bool
	_, err := rs.store.Update(ctx, at.Key, func(r *state.Record) state.Action {
		over = !isCurrent(r, at.Thread, press.On)
		if over {
			return state.Leave
		}
		ack, now := &r.Threads[at.Thread].Ack, time.Now()
		switch {
		case press.Action == message.Acknowledge && ack.AcknowledgedBy == "":
			ack.AcknowledgedBy, ack.AcknowledgedAt = press.User, now
		case press.Action == message.Snooze:
			ack.SnoozedBy, ack.SnoozedUntil = press.User, now.Add(rs.config().Slack.SnoozeFor)
		default:
			return state.Leave
		}
		r.Threads[at.Thread].Touch()
		r.ChangedAt = now
		return state.Write
	})
	switch {
	case err != nil:
		rs.log.Warn("cannot record a button press", "error", err)
		return errStoreDown
	case over:
		return errOver
	}
	rs.log.Info("a button was pressed", "action", string(press.Action), "user", press.User, "record", at.Key)
	return nil
}

// isCurrent reports whether the message is the head of an open thread. A later storm may have taken an old one's key.
func isCurrent(r *state.Record, thread int, on sink.Ref) bool {
	return thread < len(r.Threads) && !r.Ended() && (!r.Threads[thread].Posted || r.Threads[thread].Ref == on)
}

// Answer implements sink.Responder. In the default channel it lists all open incidents, and elsewhere the channel's.
func (rs *responder) Answer(command sink.Command) message.Message {
	entries := rs.store.Index().All()
	filter, answer := strings.TrimSpace(command.Text), rs.identify(command, entries)
	if strings.ContainsAny(filter, " \t\n") || strings.Count(filter, "/") > 2 {
		return answer.Usage()
	}
	everything := command.TypedIn(route.Default(rs.config()).Destination.Channel)
	var items []message.Item
	listed := map[string]bool{}
	for _, e := range entries {
		if e.IsStorm() || listed[e.Key] || e.IsResolved() || !selects(filter, e.Item) {
			continue
		}
		if everything || command.TypedIn(e.To.Channel) || command.TypedIn(e.Ref.Channel) {
			listed[e.Key], items = true, append(items, e.Item)
		}
	}
	scope := "for this channel"
	if everything {
		scope = "in all channels"
	}
	if filter != "" {
		scope = "under " + filter + " " + scope
	}
	return answer.Listing(items, scope)
}

// identify names the cluster that this process watches, and any other that it has incidents from.
func (rs *responder) identify(command sink.Command, entries []*state.Entry) message.Responder {
	r, clusters := message.Responder{Command: command.Name}, map[string]bool{}
	if cfg := rs.config(); cfg.Role == config.RoleNotifier {
		r.Notifier = cfg.Cluster
	} else {
		clusters[cfg.Cluster] = true
	}
	for _, e := range entries {
		if !e.IsStorm() {
			clusters[e.Item.Cluster] = true
		}
	}
	r.Clusters = slices.Sorted(maps.Keys(clusters))
	return r
}

// selects takes namespace, namespace/name or namespace/kind/name.
func selects(filter string, item message.Item) bool {
	namespace, workload, _ := strings.Cut(filter, "/")
	return filter == "" || namespace == item.Namespace &&
		(workload == "" || workload == item.Workload.Name || strings.EqualFold(workload, item.Workload.String()))
}
