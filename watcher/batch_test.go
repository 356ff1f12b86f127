package watcher

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

type answering struct{ response *http.Response }

func (a answering) RoundTrip(*http.Request) (*http.Response, error) { return a.response, nil }

// The clock is synctest's, and moves only while the reader waits.
func TestOnlyABusyWatchThatHasCaughtUpWaits(t *testing.T) {
	const watch, busy = "/api/v1/pods?watch=true", batchAfter + 11
	asItComes := func(from io.Reader) io.Reader { return from }
	for _, c := range []struct {
		name, path string
		response   http.Response
		size       int
		arrives    func(io.Reader) io.Reader
		waits      time.Duration
	}{
		{"a busy watch", watch, http.Response{ProtoMajor: 2}, busy, iotest.OneByteReader, 11 * batchEvery},
		{"a short burst", watch, http.Response{ProtoMajor: 2}, batchAfter, iotest.OneByteReader, 0},
		{"a watch that is behind", watch, http.Response{ProtoMajor: 2}, busy * batchBytes, asItComes, 0},
		{"a watch over HTTP/1", watch, http.Response{ProtoMajor: 1}, busy, iotest.OneByteReader, 0},
		{"a compressed watch", watch, http.Response{ProtoMajor: 2, Uncompressed: true}, busy, iotest.OneByteReader, 0},
		{"a list", "/api/v1/pods", http.Response{ProtoMajor: 2}, busy, iotest.OneByteReader, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				sent, began := bytes.Repeat([]byte("x"), c.size), time.Now()
				c.response.Body = io.NopCloser(c.arrives(bytes.NewReader(sent)))
				response, err := batchingTransport{answering{&c.response}}.RoundTrip(httptest.NewRequestWithContext(t.Context(), http.MethodGet, c.path, nil))
				if err != nil {
					t.Fatal(err)
				}
				defer response.Body.Close()
				got, err := io.ReadAll(iotest.OneByteReader(response.Body))
				if err != nil || !bytes.Equal(got, sent) {
					t.Errorf("read %d of %d bytes: %v", len(got), len(sent), err)
				}
				if waited := time.Since(began).Round(time.Millisecond); waited != c.waits {
					t.Errorf("waited %s, want %s", waited, c.waits)
				}
			})
		})
	}
}
