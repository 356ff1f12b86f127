package bus_test

import (
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/notify/bus/bustest"
)

func poolsOf(b *bus.Bus, cluster string) *bus.PoolRecords[string] {
	return bus.NewPoolRecords[string](b, cluster, 1, 48*time.Hour)
}

func expectPools(t *testing.T, records *bus.PoolRecords[string], want ...string) {
	t.Helper()
	if got := slices.Sorted(slices.Values(must(records.All(t.Context())))); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPoolRecords(t *testing.T) {
	ctx, settings := t.Context(), limitedAccount(t, "max_bytes_required: true")
	b, js := bustest.Open(t, settings), connect(t, settings.URL, "", "").js
	east, west := poolsOf(b, "prod"), poolsOf(b, "prod-west")
	expectPools(t, east)
	if _, err := js.KeyValue(ctx, "unpend-pools"); !errors.Is(err, jetstream.ErrBucketNotFound) {
		t.Errorf("before the first write: %v", err)
	}

	check(east.Put(ctx, "batch.v2", "", "old"))
	check(east.Put(ctx, "batch.v2", "", "new"))
	check(east.Put(ctx, "general", "a", "deleted"))
	check(east.Delete(ctx, "general", "a"))
	check(west.Put(ctx, "batch.v2", "", "west"))
	bucket := must(js.KeyValue(ctx, "unpend-pools"))
	must(bucket.PutString(ctx, "prod.corrupt.a", "{"))
	must(bucket.PutString(ctx, "prod.newer.a", `{"format": 2, "record": "newer"}`))
	expectPools(t, poolsOf(b, "prod"), "new")
	expectPools(t, west, "west")
	if kept := must(bucket.Status(ctx)).TTL(); kept != 48*time.Hour {
		t.Errorf("records are kept for %s", kept)
	}

	check(js.DeleteKeyValue(ctx, "unpend-pools"))
	expectPools(t, east)
	check(east.Put(ctx, "general", "a", "again"))
	expectPools(t, east, "again")
}

func TestPoolRecordsNeverTakeTheRoomOfAnotherBucket(t *testing.T) {
	ctx, settings := t.Context(), limitedAccount(t, "max_streams: 3")
	b := bustest.Open(t, settings)
	check(connect(t, settings.URL, "", "").js.DeleteKeyValue(ctx, "unpend-incidents"))
	if err := poolsOf(b, "prod").Put(ctx, "batch", "", "node"); err == nil || !strings.Contains(err.Error(), "maximum number of streams") {
		t.Errorf("got %v", err)
	}
	check(b.Check(ctx))
	checkCompareAndSet(t, b.Incidents())
}

func TestAUserWhoIsDeniedThePoolsBucketFillsNoLog(t *testing.T) {
	server := startServer(t, `authorization {users [{user: team, permissions {publish {deny: "$KV.unpend-pools.>"}}}]}, no_auth_user: team`)
	var log strings.Builder
	b := must(bus.Open(t.Context(), external(server.ClientURL()), slog.New(slog.NewTextHandler(&log, nil))))
	defer b.Close()
	if err := poolsOf(b, "prod").Put(t.Context(), "batch", "", "node"); err == nil || log.Len() > 0 {
		t.Errorf("got %v, and the log is:\n%s", err, log.String())
	}
	check(b.Check(t.Context()))
}
