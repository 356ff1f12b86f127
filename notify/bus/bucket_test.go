package bus_test

import (
	"errors"
	"fmt"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/notify/bus/bustest"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func TestAWriteNeedsTheCurrentRevision(t *testing.T) {
	checkCompareAndSet(t, bustest.New(t).Incidents())
}

func checkCompareAndSet(t *testing.T, bucket *bus.Bucket) {
	t.Helper()
	ctx := t.Context()
	first := must(bucket.Put(ctx, "a", []byte("1"), 0))
	second := must(bucket.Put(ctx, "a", []byte("2"), first))
	for _, stale := range []uint64{0, first} {
		if _, err := bucket.Put(ctx, "a", []byte("lost"), stale); !errors.Is(err, bus.ErrConflict) {
			t.Errorf("Put at revision %d: %v", stale, err)
		}
	}
	if err := bucket.Delete(ctx, "a", first); !errors.Is(err, bus.ErrConflict) {
		t.Errorf("Delete at an old revision: %v", err)
	}
	check(bucket.Delete(ctx, "a", 0))
	check(bucket.Delete(ctx, "a", second))
	if _, err := bucket.Put(ctx, "a", []byte("lost"), second); !errors.Is(err, bus.ErrConflict) {
		t.Errorf("Put over a deletion that the writer has not seen: %v", err)
	}
}

func TestADeletedKeyIsAbsentAndCanBeCreatedAgain(t *testing.T) {
	ctx, bucket := t.Context(), bustest.New(t).Notifications()
	check(bucket.Delete(ctx, "a", must(bucket.Put(ctx, "a", []byte("1"), 0))))
	if value, revision, err := bucket.Get(ctx, "a"); value != nil || revision != 0 || err != nil {
		t.Errorf("Get = %q, %d, %v", value, revision, err)
	}
	want := must(bucket.Put(ctx, "a", []byte("2"), 0))
	if value, revision, err := bucket.Get(ctx, "a"); string(value) != "2" || revision != want || err != nil {
		t.Errorf("Get = %q, %d, %v", value, revision, err)
	}
}

func TestEachVisitsTheLiveKeysBelowAPrefix(t *testing.T) {
	ctx, records := t.Context(), bus.NewRecords[int](bustest.New(t).Incidents(), 1)
	want := map[string]int{}
	for i := range 600 {
		key := "prod." + strconv.Itoa(i)
		revision := must(records.Put(ctx, key, i, 0))
		if i%3 == 2 {
			check(records.Delete(ctx, key, revision))
		} else {
			want[key] = i
		}
	}
	must(records.Put(ctx, "prod-2.1", 1, 0))
	list := func(prefix string) map[string]int {
		got := map[string]int{}
		check(records.Each(ctx, prefix, func(key string, record int, _ uint64) error {
			got[key] = record
			return nil
		}))
		return got
	}
	if diff := cmp.Diff(want, list("prod")); diff != "" {
		t.Error(diff)
	}
	if all, none := len(list("")), len(list("staging")); all != len(want)+1 || none != 0 {
		t.Errorf("%d keys in all, and %d of another cluster", all, none)
	}
}

func TestANewerRecordIsRefusedAndKept(t *testing.T) {
	ctx, bucket := t.Context(), bustest.New(t).Incidents()
	older, newer := bus.NewRecords[int](bucket, 1), bus.NewRecords[[]string](bucket, 2)
	must(newer.Put(ctx, "a", []string{"kept"}, 0))

	_, revision, err := older.Get(ctx, "a")
	if !errors.Is(err, bus.ErrNewerFormat) {
		t.Errorf("Get: %v", err)
	}
	if err := older.Each(ctx, "", func(string, int, uint64) error { return nil }); !errors.Is(err, bus.ErrNewerFormat) {
		t.Errorf("Each: %v", err)
	}
	if _, err := older.Put(ctx, "a", 1, revision); !errors.Is(err, bus.ErrConflict) {
		t.Errorf("Put: %v", err)
	}
	check(older.Delete(ctx, "a", revision))
	if got, _, err := newer.Get(ctx, "a"); err != nil || !cmp.Equal(got, []string{"kept"}) {
		t.Errorf("the record is now %v, %v", got, err)
	}
}

func TestAnyPartsMakeALegalKeyOfTheirOwn(t *testing.T) {
	ctx, bucket := t.Context(), bustest.New(t).Incidents()
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("a.=2E#*> é")), 0, 4, -1), 1, 3).Draw(t, "parts")
		owner, _, err := bucket.Get(ctx, bus.Key(parts...))
		if err != nil {
			t.Fatal(err)
		}
		name := fmt.Sprintf("%q", parts)
		if owner == nil {
			must(bucket.Put(ctx, bus.Key(parts...), []byte(name), 0))
		} else if string(owner) != name {
			t.Fatalf("%q shares its key with %s", parts, owner)
		}
	})
}

func TestTheBucketsRevisionCountsWritesAndDeletions(t *testing.T) {
	ctx, bucket := t.Context(), bustest.New(t).Notifications()
	first := must(bucket.Put(ctx, "a", []byte("1"), 0))
	if _, err := bucket.Put(ctx, "a", []byte("2"), 0); !errors.Is(err, bus.ErrConflict) {
		t.Fatalf("want a conflict, got %v", err)
	}
	check(bucket.Delete(ctx, "a", first))
	must(bucket.Put(ctx, "a", []byte("3"), 0))
	if revision := must(bucket.Revision(ctx)); revision != 3 {
		t.Errorf("the revision is %d after two writes and a deletion", revision)
	}
}
