package notify

import (
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
)

// runner gives a bare pod with a name as the API server generates it.
func (h *harness) runner(prefix string, number int) *incident {
	const alphabet = "bcdfghjklmnpqrstvwxz"
	pod := h.stuck(prefix + "x7k" + string(alphabet[number/20]) + string(alphabet[number%20]))
	pod.Diagnosis.Workload.Kind = "Pod"
	return pod
}

func TestSiblings(t *testing.T) {
	timeline(t, "two at once are one message, and a stranger has its own", func(h *harness) {
		h.runner("runner-", 0).open()
		h.runner("runner-", 1).open()
		h.runner("backup-", 0).open()
		h.pass(settled)
		h.wantText(transcript(h.heads("platform", 2)), "2 workloads are stuck", "shop/backup-x7kbb is stuck")
	})
	timeline(t, "a trickle is two messages, however many come", func(h *harness) {
		for i := range 30 {
			h.runner("runner-", i).open()
			h.pass(settled)
		}
		h.wantText(h.heads("platform", 2)[1].Text, "30 workloads", "29 stuck, 1 more in another alert")
	})
	timeline(t, "so it is when each has ended before the next", func(h *harness) {
		for i := range 12 {
			pod := h.runner("runner-", i).open()
			h.pass(settled)
			pod.end(event.OutcomeCompleted)
			h.pass(2 * time.Minute)
		}
		h.pass(10 * time.Minute)
		h.wantReplies(h.heads("platform", 2)[1], "11 workloads recovered")
	})
	timeline(t, "an obstacle in each one's own spec is the same obstacle, and another is not", func(h *harness) {
		for i, key := range []string{"pod-affinity/shop/Pod/runner-x7kbb", "pod-affinity/shop/Pod/runner-x7kbc", "resource/cpu"} {
			pod := h.runner("runner-", i)
			pod.Diagnosis.GroupKey = key
			pod.open()
		}
		h.pass(settled)
		h.wantText(transcript(h.heads("platform", 2)), "2 workloads are stuck", "runner-x7kbd is stuck")
	})
	timeline(t, "one that ends while it waits joins the others", func(h *harness) {
		h.runner("runner-", 0).open()
		h.runner("runner-", 1).open()
		h.pass(settled)
		h.runner("runner-", 2).open().end(event.OutcomeCompleted)
		h.pass(settled)
		h.wantText(h.only("platform").Text, "2 stuck, 1 completed")
	})
	timeline(t, "they join the storm of their obstacle, where there is one", func(h *harness) {
		h.runner("runner-", 0).behindCordon().open()
		h.runner("runner-", 1).behindCordon().open()
		h.cordoned(9, 0)
		h.pass(settled)
		h.wantText(h.only("platform").Text, "11 workloads")
	})
}
