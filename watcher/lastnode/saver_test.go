package lastnode_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/watcher/lastnode"
)

func TestAPoolThatEmptiesWhileTheDaemonIsDownIsRemembered(t *testing.T) {
	inWorld(t, func(w *world) {
		w.setNodes(node("a", "batch", batchTaint), node("b", "general"), node("c", "general"), node("d", "training", gpu))
		w.stop()
		w.setNodes(node("b", "general"), node("c", "general"), node("e", "general"), node("f", "training"))
		w.start()
		w.expect("batch/ a workload=batch:NoSchedule", "general/ b", "training/ d")
		if w.writes != 3 {
			t.Errorf("%d writes, want one for each pool", w.writes)
		}
	})
}

func TestNodesComeAndGoWithFewWrites(t *testing.T) {
	inWorld(t, func(w *world) {
		steady := node("steady", "p")
		w.setNodes(steady)
		for i := range 100 {
			w.setNodes(steady, node(fmt.Sprint("n", i), "p"))
		}
		if w.writes != 1 {
			t.Errorf("%d writes while one node stayed", w.writes)
		}
		for i := range 100 {
			w.setNodes(node(fmt.Sprint("n", i), "p"))
		}
		w.pass(10 * time.Minute)
		if name := w.stored["p/"].Node.Name; w.writes > 7 || name != "n99" {
			t.Errorf("%d writes while none stayed, and the store has %s", w.writes, name)
		}
	})
}

func TestAStoreThatRefusesIsReportedOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.change(func() { w.refuse = func(string) error { return errors.New("too few streams") } })
		w.setNodes(node("a", "p"))
		w.setNodes()
		w.pass(3 * time.Hour)
		w.expect("p/ a")
		if log := w.log.String(); strings.Count(log, "\n") != 1 || !strings.Contains(log, "too few streams") {
			t.Errorf("the log is:\n%s", log)
		}
		w.change(func() { w.refuse = nil })
		w.pass(10 * time.Minute)
		w.expectStored("p/")
	})
}

type tooLarge struct{ error }

func (tooLarge) Permanent() bool { return true }

func TestARecordThatIsTooLargeHoldsUpNoOther(t *testing.T) {
	inWorld(t, func(w *world) {
		w.change(func() {
			w.refuse = func(pool string) error {
				return map[string]error{"large": tooLarge{errors.New("too large")}}[pool]
			}
		})
		w.setNodes(node("a", "large"))
		w.pass(3 * time.Hour)
		w.setNodes(node("a", "large"), node("b", "small"))
		w.expectStored("small/")
		if log := w.log.String(); strings.Count(log, "\n") != 1 {
			t.Errorf("the log is:\n%s", log)
		}
	})
}

func TestALostStoreIsFilledAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		w.setNodes(node("a", "p"))
		w.setNodes()
		w.change(func() { clear(w.stored) })
		w.pass(time.Hour)
		w.expectStored("p/")
	})
}

func TestHiddenTaintValuesAreNotStored(t *testing.T) {
	inWorld(t, func(w *world) {
		w.setNodes(node("a", "batch", batchTaint), node("b", "general"))
		w.change(func() { w.settings = &config.Config{Taints: config.Taints{HideValues: true}} })
		w.setNodes()
		w.expect("batch/ a workload=batch:NoSchedule", "general/ b")
		w.expectStored("general/")
	})
}

func TestStoredRecordsThatMakeNoSense(t *testing.T) {
	inWorld(t, func(w *world) {
		w.stop()
		w.stored["/"] = lastnode.Record{}
		w.stored["p/"] = lastnode.Record{Pool: "p", Seen: time.Now()}
		w.stored["q/"] = lastnode.Record{
			Pool: "q", Seen: time.Now().AddDate(9, 0, 0), Node: lastnode.Node{Name: "a", Labels: map[string]string{poolLabel: "q"}},
		}
		w.start()
		w.expect("q/ a")
		w.expectStored("q/")
		if seen := w.stored["q/"].Seen; seen.After(time.Now()) {
			t.Errorf("it was seen at %s", seen)
		}
	})
}
