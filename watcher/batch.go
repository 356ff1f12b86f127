package watcher

import (
	"bufio"
	"io"
	"net/http"
	"time"

	"golang.org/x/time/rate"
)

const (
	// batchEvery is the most that a change waits on a watch that has been busy for batchAfter reads.
	batchEvery = 20 * time.Millisecond
	batchAfter = 100
	batchBytes = 32 << 10
)

// batchingTransport has a busy watch read in batches. Each read wakes three goroutines and writes a window update,
// which together cost more than decoding the one object that it would bring.
type batchingTransport struct{ next http.RoundTripper }

// RoundTrip implements http.RoundTripper.
func (t batchingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	// Only a plain HTTP/2 body gives all that it has in one read. Any other would always seem to have caught up.
	if err == nil && response.ProtoMajor == 2 && !response.Uncompressed && request.URL.Query().Get("watch") == "true" {
		response.Body = inBatches(response.Body)
	}
	return response, err
}

// WrappedRoundTripper lets client-go reach the transport below.
func (t batchingTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

func inBatches(body io.ReadCloser) io.ReadCloser {
	paced := &pacedReader{from: body, pace: rate.NewLimiter(rate.Every(batchEvery), batchAfter)}
	return struct {
		io.Reader
		io.Closer
	}{bufio.NewReaderSize(paced, batchBytes), body}
}

// pacedReader waits only once it has caught up, so it does not limit how much gets through.
type pacedReader struct {
	from     io.Reader
	pace     *rate.Limiter
	caughtUp bool
}

func (r *pacedReader) Read(into []byte) (int, error) {
	if r.caughtUp {
		time.Sleep(r.pace.Reserve().Delay())
	}
	count, err := r.from.Read(into)
	r.caughtUp = count < len(into)
	return count, err
}
