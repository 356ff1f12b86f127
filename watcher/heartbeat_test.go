package watcher

import (
	"bytes"
	"encoding/binary"
	"io"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"github.com/unpend/unpend/test/objects"
)

// watchFrame encodes a node's event as an API server does. Each version has a later heartbeat.
func watchFrame(t *testing.T, change apiwatch.EventType, node *corev1.Node, version int) []byte {
	t.Helper()
	at := metav1.NewTime(time.Unix(int64(version), 0))
	node.ResourceVersion, node.ManagedFields = strconv.Itoa(version), []metav1.ManagedFieldsEntry{{Manager: "kubelet", Time: &at}}
	node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{Type: corev1.NodePIDPressure, LastHeartbeatTime: at})
	raw, err := node.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	envelope, err := (&runtime.Unknown{TypeMeta: runtime.TypeMeta{APIVersion: "v1", Kind: "Node"}, Raw: raw}).Marshal()
	if err != nil {
		t.Fatal(err)
	}
	event := metav1.WatchEvent{Type: string(change), Object: runtime.RawExtension{Raw: append([]byte(protobufPrefix), envelope...)}}
	frame, err := event.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame...)
}

func TestOnlyARepeatOnTheSameWatchBecomesABookmark(t *testing.T) {
	const added, modified, deleted, bookmark = apiwatch.Added, apiwatch.Modified, apiwatch.Deleted, apiwatch.Bookmark
	steps := []struct {
		sent apiwatch.EventType
		node *corev1.Node
		want apiwatch.EventType
	}{
		{modified, objects.Node("a"), modified},
		{modified, objects.Node("b"), modified},
		{modified, objects.Node("a"), bookmark},
		{modified, objects.Node("a", objects.Taint("batch:NoSchedule")), modified},
		{modified, objects.Node("a"), modified},
		{modified, objects.Node("a", objects.Zone("west")), modified},
		{modified, objects.Node("b", objects.NotReady()), modified},
		{modified, objects.Node("b", objects.Allocatable("cpu", "1")), modified},
		{deleted, objects.Node("b", objects.Allocatable("cpu", "1")), deleted},
		{added, objects.Node("b"), added},
		{modified, objects.Node("b", objects.Allocatable("cpu", "1")), modified},
		{modified, objects.Node("a"), modified},
	}
	var body []byte
	var want []string
	for version, step := range steps {
		body = append(body, watchFrame(t, step.sent, step.node, version)...)
		if step.want == bookmark {
			step.node.Name = ""
		}
		want = append(want, string(step.want)+" "+step.node.Name+" "+step.node.ResourceVersion)
	}
	server := &answering{}
	c, err := newClient(&rest.Config{Transport: server}, whatIsTrimmed)
	if err != nil {
		t.Fatal(err)
	}
	// The second watch begins with what the first ended on.
	for range 2 {
		server.response = &http.Response{
			StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(body)),
			Header: http.Header{"Content-Type": {runtime.ContentTypeProtobuf + ";stream=watch"}},
		}
		stream, err := c.watch(t.Context(), source{Kind: Kinds()[1]}, metav1.ListOptions{})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for event := range stream.ResultChan() {
			node := event.Object.(*corev1.Node)
			got = append(got, string(event.Type)+" "+node.Name+" "+node.ResourceVersion)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
