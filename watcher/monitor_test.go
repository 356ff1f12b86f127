package watcher_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/watcher/kinds"
)

// silentServer has one object of each built-in kind, and watches that never send anything.
// It needs no network, so a synctest bubble can skip through the minutes that these tests take.
type silentServer struct {
	mu        sync.Mutex
	forbidden string
	// onEvents, unless nil, gives the status of a request for events.
	onEvents func(*http.Request) int
	// requests counts by "list pods", "watch pods" and so on.
	requests map[string]int
}

func (s *silentServer) RoundTrip(r *http.Request) (*http.Response, error) {
	if status := s.eventsStatus(r); r.Context().Err() != nil {
		return nil, context.Cause(r.Context())
	} else if status != http.StatusOK {
		return &http.Response{StatusCode: status, Body: http.NoBody}, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	status, body := http.StatusOK, io.NopCloser(strings.NewReader(`{"gitVersion": "v1.34.0"}`))
	switch resource := path.Base(r.URL.Path); {
	case resource == "version":
	case resource == "karpenter.sh":
		status = http.StatusNotFound
	case resource == s.forbidden:
		s.requests["refused "+resource]++
		status = http.StatusForbidden
	case isStreamingList(r):
		status = http.StatusUnprocessableEntity
	case isWatch(r):
		s.requests["watch "+resource]++
		reader, writer := io.Pipe()
		context.AfterFunc(r.Context(), func() { _ = writer.Close() })
		body = reader
	default:
		s.requests["list "+resource]++
		all := kinds.All()
		kind := all[slices.IndexFunc(all, func(kind kinds.Kind) bool { return kind.Resource == resource })]
		body = io.NopCloser(strings.NewReader(fmt.Sprintf(
			`{"apiVersion": %q, "kind": "%sList", "metadata": {"resourceVersion": "1"}, "items": [{"metadata": {"name": "one"}}]}`,
			kind.GroupVersion(), kind.Name)))
	}
	return &http.Response{StatusCode: status, Body: body, Header: http.Header{"Content-Type": {"application/json"}}}, nil
}

func (s *silentServer) eventsStatus(r *http.Request) int {
	s.mu.Lock()
	answer := s.onEvents
	s.mu.Unlock()
	if answer == nil || path.Base(r.URL.Path) != "events" {
		return http.StatusOK
	}
	return answer(r)
}

func (s *silentServer) answerEvents(answer func(*http.Request) int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onEvents = answer
}

func (s *silentServer) forbid(resource string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forbidden = resource
}

func watchSilentServer(t *testing.T) (*watched, *silentServer) {
	server := &silentServer{requests: map[string]int{}}
	return watch(t, &rest.Config{Host: "http://cluster.invalid", Transport: server}), server
}

func TestASilentWatchIsOpenedAgainWithoutAList(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, server := watchSilentServer(t)
		time.Sleep(3 * time.Minute)
		must(t, w.Check())
		w.Close()
		if lists, watches := server.requests["list pods"], server.requests["watch pods"]; lists != 1 || watches != 2 {
			t.Errorf("%d lists and %d watches", lists, watches)
		}
	})
}

func TestTheBackoffStaysAtItsLongestWhileAKindKeepsFailing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, server := watchSilentServer(t)
		server.forbid("pods")
		time.Sleep(time.Hour)
		w.Close()
		if tries, most := server.requests["refused pods"], int(time.Hour/(15*time.Second)); tries > most {
			t.Errorf("%d tries in an hour, want at most %d", tries, most)
		}
	})
}

func TestAnOptionalKindThatIsLostHoldsAlertsUpOnlyForAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, server := watchSilentServer(t)
		server.forbid("storageclasses")
		time.Sleep(3 * time.Minute)
		if w.Fresh() {
			t.Error("fresh right after the right was lost")
		}
		time.Sleep(90 * time.Second)
		must(t, w.Check())
		if len(w.names(cluster.KindStorageClass)) > 0 || !strings.Contains(w.logged(), "no permission to read storageclasses") {
			t.Errorf("the view has %v, and the log is:\n%s", w.names(cluster.KindStorageClass), w.logged())
		}

		server.forbid("")
		time.Sleep(90 * time.Second)
		if len(w.names(cluster.KindStorageClass)) != 1 || !strings.Contains(w.logged(), "can now check") {
			t.Errorf("the view has %v, and the log is:\n%s", w.names(cluster.KindStorageClass), w.logged())
		}

		server.forbid("pods")
		time.Sleep(time.Hour)
		if w.Fresh() {
			t.Error("fresh without pods")
		}
	})
}
