package notify

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/test/fakeslack"
)

var crashSeeds = flag.Int("crash-seeds", 6, "how many seeds TestCrashAtAnyStep tries")

var errCut = errors.New("cut off")

// dice is a seeded source for several goroutines.
type dice struct {
	mu     sync.Mutex
	source *rand.Rand
}

func (d *dice) roll(sides int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.source.IntN(sides)
}

// mortal is one process's way to the store and to Slack. It can die just before or just after any call,
// and from then on nothing that the process does has an effect.
type mortal struct {
	w     *world
	dice  *dice
	calm  *atomic.Bool
	dead  atomic.Bool
	death chan struct{}
}

func (m *mortal) step(call func() error) error {
	survives := func() bool {
		if !m.calm.Load() && m.dice.roll(60) == 0 && !m.dead.Swap(true) {
			close(m.death)
		}
		return !m.dead.Load()
	}
	if !survives() {
		return errCut
	}
	if err := call(); err != nil {
		return err
	}
	// An answer can also be lost while the process lives on.
	if !survives() || !m.calm.Load() && m.dice.roll(30) == 0 {
		return errCut
	}
	return nil
}

func (m *mortal) Get(ctx context.Context, key string) (r record, revision uint64, err error) {
	err = m.step(func() error { r, revision, err = m.w.bucket.Get(ctx, key); return err })
	return r, revision, err
}

func (m *mortal) Put(ctx context.Context, key string, r record, revision uint64) (next uint64, err error) {
	// This lets the other notifier in between the read and the write.
	runtime.Gosched()
	err = m.step(func() error { next, err = m.w.bucket.Put(ctx, key, r, revision); return err })
	return next, err
}

func (m *mortal) Delete(ctx context.Context, key string, revision uint64) error {
	return m.step(func() error { return m.w.bucket.Delete(ctx, key, revision) })
}

func (m *mortal) Revision(ctx context.Context) (revision uint64, err error) {
	err = m.step(func() error { revision, err = m.w.bucket.Revision(ctx); return err })
	return revision, err
}

func (m *mortal) Each(ctx context.Context, prefix string, visit func(string, record, uint64) error) error {
	return m.step(func() error { return m.w.bucket.Each(ctx, prefix, visit) })
}

func (m *mortal) RoundTrip(request *http.Request) (response *http.Response, err error) {
	err = m.step(func() error { response, err = m.w.slack.Client().Transport.RoundTrip(request); return err }) //nolint:bodyclose // The caller's.
	if err != nil {
		return nil, err
	}
	return response, nil
}

// keepRestarting runs a notifier until ctx ends, and starts a new one after each death.
func (w *world) keepRestarting(ctx context.Context, d *dice, calm *atomic.Bool, deaths *atomic.Int64) {
	for ctx.Err() == nil {
		m := &mortal{w: w, dice: d, calm: calm, death: make(chan struct{})}
		p := w.launch(m, m)
		select {
		case <-m.death:
			deaths.Add(1)
			w.stream.redeliver(d.roll(4))
		case <-ctx.Done():
		}
		p.stop()
		sleep(ctx, time.Duration(d.roll(3000))*time.Millisecond)
	}
}

func slackFault(d *dice) *fakeslack.Fault {
	faults := []fakeslack.Fault{
		{Status: 429, RetryAfter: 2 * time.Second}, {Status: 500}, {Status: 503, Stored: true, VisibleAfter: 3 * time.Second},
		{Error: "internal_error", Stored: true}, {Hang: true}, {Hang: true, Stored: true}, {Reset: true, Stored: true},
		{Body: "{}"}, {Delay: 15 * time.Second},
	}
	if pick := d.roll(8 * len(faults)); pick < len(faults) {
		return &faults[pick]
	}
	return nil
}

// overtaken is a bucket in which a rival acts between one read and the write that follows it.
type overtaken struct {
	*memoryBucket
	rival func(next record)
}

func (o overtaken) Put(ctx context.Context, key string, r record, revision uint64) (uint64, error) {
	o.rival(r)
	return o.memoryBucket.Put(ctx, key, r, revision)
}

func TestTwoNotifiers(t *testing.T) {
	timeline(t, "what one records and leaves unsent, the other soon sends", func(w *world) {
		rival := newNotifier(w.options(), w.bucket, nil, nil)
		w.pass(settled + sweepRetry)
		w.publish = func(e event.Event) {
			if err := rival.receive(w.Context(), e); err != nil {
				w.Fatal(err)
			}
		}
		w.stuck("web").open()
		w.pass(settled)
		w.only("platform")
	})
	timeline(t, "one that is alone does not take its own writes for another's", func(w *world) {
		w.pass(settled + sweepRetry)
		_, listings := w.bucket.usage()
		web := w.stuck("web").open()
		w.pass(settled)
		web.recover()
		w.pass(settled)
		if _, later := w.bucket.usage(); later != listings {
			w.Errorf("it listed the bucket %d times", later-listings)
		}
	})
	timeline(t, "one that is overtaken as it writes its intent does not post", func(w *world) {
		web := w.stuck("web").open()
		w.pass(settled)
		w.stop()
		var once sync.Once
		w.launch(overtaken{w.bucket, func(next record) {
			if next.Threads[0].Intent != nil {
				once.Do(func() {
					w.launch(w.bucket, w.slack.Client().Transport)
					time.Sleep(time.Second)
				})
			}
		}}, w.slack.Client().Transport)
		web.recover()
		w.pass(settled)
		w.wantReplies(w.only("platform"), "is Ready")
	})
}

func TestCrashAtAnyStep(t *testing.T) {
	var deaths atomic.Int64
	for seed := range uint64(*crashSeeds) {
		notifiers := 1 + int(seed%2)
		t.Run(fmt.Sprintf("seed %d with %d notifiers", seed, notifiers), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t, fakeslack.New("platform", "shop", "admins"))
				w.configure(func(c *config.Config) { c.Noise.Storm.Window = 5 * time.Minute })
				w.start()
				w.pass(time.Second)
				w.stop()

				d, calm := &dice{source: rand.New(rand.NewPCG(seed, 0))}, &atomic.Bool{}
				w.slack.ChooseFaults(func(fakeslack.Call) *fakeslack.Fault { return slackFault(d) })
				ctx, cancel := context.WithCancel(t.Context())
				var running sync.WaitGroup
				defer running.Wait()
				defer cancel()
				for range notifiers {
					running.Go(func() { w.keepRestarting(ctx, d, calm, &deaths) })
				}

				want := w.liveThroughIncidents(d)
				calm.Store(true)
				w.slack.ChooseFaults(nil)
				w.pass(5 * time.Minute)
				w.checkDelivery(want)
			})
		})
	}
	t.Logf("%d deaths over %d seeds", deaths.Load(), *crashSeeds)
	if deaths.Load() < int64(*crashSeeds) {
		t.Errorf("only %d deaths: the test proves little", deaths.Load())
	}
}

// liveThroughIncidents gives, for a phrase of each thread's last head, a phrase of each of its replies.
func (w *world) liveThroughIncidents(d *dice) map[string][]string {
	var singles []*incident
	for i := range 6 {
		singles = append(singles, w.stuck(fmt.Sprint("web-", i)).to([]string{"shop", "admins", "nowhere"}[i%3]).open())
	}
	storm := w.cordoned(12, 0)
	w.pass(20 * time.Minute)

	want := map[string][]string{"12 workloads recovered": {"12 workloads recovered"}}
	for round := range 4 {
		for _, one := range singles {
			head := one.Diagnosis.Workload.Name + " is Ready"
			switch pick := d.roll(4); {
			case round == 3:
				one.recover()
				want[head] = append(want[head], "is Ready")
			case pick == 0:
				one.count(round, 1).emit(event.Reminder)
				want[head] = append(want[head], "still stuck")
			case pick == 1:
				one.count(round, 2).runOutOf(fmt.Sprint("gpu-", round))
				want[head] = append(want[head], fmt.Sprint("new reason: no node has enough gpu-", round))
			case pick == 2:
				one.schedule().stall()
				want[head] = append(want[head], "ImagePullBackOff")
			}
			w.pass(time.Duration(d.roll(20)) * time.Second)
		}
		each(storm[round*3:][:3], (*incident).recover)
	}
	w.pass(5 * time.Minute)
	return want
}

func (w *world) checkDelivery(want map[string][]string) {
	heads := slices.Concat(w.slack.Messages("platform"), w.slack.Messages("shop"), w.slack.Messages("admins"))
	if len(heads) != len(want) {
		w.Fatalf("%d threads, want %d:\n%s", len(heads), len(want), transcript(heads))
	}
	for phrase, replies := range want {
		at := slices.IndexFunc(heads, mentions(phrase))
		if at < 0 {
			w.Fatalf("no head says %q:\n%s", phrase, transcript(heads))
		}
		w.wantReplies(heads[at], replies...)
	}
}
