//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/rig"
)

func TestAPoolsLastNodeOutlastsARestart(t *testing.T) {
	l, ctx := sharedLab.Empty(t), t.Context()
	const poolLabel = "eks.amazonaws.com/nodegroup"
	must(t, l.Create(ctx, objects.Node("general-1", objects.Label(poolLabel, "general")),
		objects.Node("batch-1", objects.Label(poolLabel, "batch"), objects.Taint("workload=batch:NoSchedule"))))
	shell(t, l, "kubectl -n kube-system create configmap cluster-autoscaler-status "+
		"--from-literal=status='nodeGroups: [{name: batch, health: {maxSize: 3}}]'")
	defer shell(t, l, "kubectl -n kube-system delete configmap cluster-autoscaler-status")
	server, err := rig.StartNATS(ctx, 1)
	must(t, err)
	t.Cleanup(server.Close)
	conn, err := nats.Connect(server.URL())
	must(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	must(t, err)
	r := rig.Start(t, rig.Options{Lab: l, NATS: server})
	var bucket jetstream.KeyValue
	must(t, lab.Eventually(ctx, func() (err error) {
		if bucket, err = js.KeyValue(ctx, "unpend-pools"); err == nil {
			_, err = bucket.Get(ctx, "lab.batch.=")
		}
		return err
	}))

	r.Kill()
	shell(t, l, "kubectl delete node batch-1")
	_, err = bucket.PutString(ctx, "lab.corrupt.=", "{")
	must(t, err)
	must(t, r.Start(ctx))
	must(t, l.Create(ctx, objects.Deployment("shop", "web", objects.NodeSelector(poolLabel, "batch"))))
	opened, err := r.Events.Await(ctx, event.Opened, "shop", "web")
	must(t, err)
	if diagnosis := opened.Data.Diagnosis; diagnosis.Cause != event.CauseTaint || !strings.Contains(diagnosis.Summary, "workload=batch") {
		t.Errorf("the cause is %s: %s", diagnosis.Cause, diagnosis.Summary)
	}
}
