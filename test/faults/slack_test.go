//go:build unix

package faults

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"path"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/fakeslack"
)

// slackFaults stay within the guarantee's limits: a post that was stored shows before the last look for it.
var slackFaults = []fakeslack.Fault{
	{Status: http.StatusTooManyRequests, RetryAfter: time.Second},
	{Status: http.StatusInternalServerError},
	{Status: http.StatusBadGateway, Stored: true},
	{Status: http.StatusServiceUnavailable, Stored: true, VisibleAfter: 3 * time.Second},
	{Error: "internal_error", Stored: true},
	{Error: "service_unavailable"},
	{Body: "<html>Try again</html>", Stored: true},
	{Body: "{}"},
	{Reset: true},
	{Reset: true, Stored: true},
	{Hang: true},
	{Hang: true, Stored: true},
}

// upsetSlack fails one call in ten until the run is calm, and withholds the answer to a call that a kill is aimed at.
func (c *campaign) upsetSlack(random *rand.Rand) {
	moments := map[string]moment{"chat.postMessage": atPost, "chat.update": atEdit}
	c.slack.ChooseFaults(func(call fakeslack.Call) *fakeslack.Fault {
		c.overhear(call)
		switch {
		case c.calm.Load():
			return nil
		case c.offer(moments[call.Method]):
			return oneOf(random, &fakeslack.Fault{Hang: true, Stored: true}, &fakeslack.Fault{Hang: true}, &fakeslack.Fault{Delay: 2 * time.Second})
		case random.IntN(10) == 0:
			c.tally.add("failed Slack calls")
			return new(oneOf(random, slackFaults...))
		default:
			return nil
		}
	})
}

// overhear learns from Slack of the starts and ends that the live subscription has missed.
func (w *world) overhear(call fakeslack.Call) {
	var metadata fakeslack.Metadata
	if json.Unmarshal([]byte(call.Args.Get("metadata")), &metadata) != nil {
		return
	}
	about := tagOf(metadata)
	w.hear(path.Base(about.Subject), event.Opened)
	if !about.Open && !call.Args.Has("thread_ts") {
		w.hear(path.Base(about.Subject), event.Resolved)
	}
}
