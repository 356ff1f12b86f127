//go:build integrations && unix

package integrations

import (
	"bytes"
	"context"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/unpend/unpend/classifier"
	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/plan"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/watcher"
	"github.com/unpend/unpend/watcher/dump"
)

// reading is the cluster as unpend's commands read it.
type reading struct {
	view    *cluster.View
	options classifier.Options
	// snapshot gives the same answers with --snapshot or -f.
	snapshot bytes.Buffer
}

func newReading(ctx context.Context, s *site, now time.Time) (r *reading, err error) {
	r = &reading{options: classifier.NewOptions(config.Default(), now)}
	r.options.ShowOtherNamespaces = true
	snapshot := dump.NewSnapshot(&r.snapshot)
	if r.view, _, err = watcher.Load(ctx, s.lab.Config, "", snapshot.Add); err != nil {
		return nil, err
	}
	return r, snapshot.Finish(r.view, now)
}

// check is unpend check.
func (r *reading) check(c *scenario) plan.Verdict {
	return plan.Check(r.view, plan.Input{Objects: []runtime.Object{c.workload}}, r.options).Verdicts[0]
}

// explain is unpend explain.
func (r *reading) explain(c *scenario) (diagnosis event.Diagnosis, stuck bool) {
	options := r.options
	options.SkipGracePeriod = true
	return classifier.Diagnose(r.view, c.key(), options)
}
