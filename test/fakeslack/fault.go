package fakeslack

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// Forever is the Fault.Times that keeps a fault until it is removed.
const Forever = -1

// Fault makes calls go wrong. Set at most one of Status, Error, Body, Hang and Reset.
type Fault struct {
	// Method and Channel choose the calls. Empty means any.
	Method  string
	Channel string
	// Times is how many calls it hits. Zero means one.
	Times int

	// Status answers with this HTTP status. A 429 carries RetryAfter, if that is set.
	Status     int
	RetryAfter time.Duration
	// Error answers with this code, such as internal_error: under HTTP 200, or from a webhook under Status or 400.
	Error string
	// Body answers HTTP 200 with this text, such as {} or a proxy's HTML.
	Body string
	// Hang gives no answer until the caller gives up.
	Hang bool
	// Reset drops the connection.
	Reset bool
	// Stored lets the call take effect before it fails.
	Stored bool

	// Delay holds the call before it takes effect, which it then does even if the caller has gone.
	Delay time.Duration
	// VisibleAfter keeps a posted message out of conversations.history and .replies for this long.
	VisibleAfter time.Duration
}

// Inject queues a fault. A call is hit by the first one that matches it.
func (s *Slack) Inject(fault Fault) (remove func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fault.Times = cmp.Or(fault.Times, 1)
	s.faults = append(s.faults, &fault)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.removeFault(&fault)
	}
}

// ChooseFaults asks choose about each call that no injected fault hits; a nil answer lets it through, and a nil
// choose ends this. It runs under the workspace's lock: it needs no lock of its own, and must not call the workspace.
func (s *Slack) ChooseFaults(choose func(Call) *Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chooser = choose
}

func (s *Slack) takeFault(call Call) Fault {
	for _, f := range s.faults {
		if f.Method != "" && f.Method != call.Method || f.Channel != "" && s.channelName(f.Channel) != call.Channel {
			continue
		}
		if f.Times--; f.Times == 0 {
			s.removeFault(f)
		}
		return *f
	}
	if s.chooser != nil {
		if f := s.chooser(call); f != nil {
			return *f
		}
	}
	return Fault{}
}

func (s *Slack) removeFault(fault *Fault) {
	s.faults = slices.DeleteFunc(s.faults, func(f *Fault) bool { return f == fault })
}

// answer gives what the fault puts in place of Slack's own answer, if anything.
func (f Fault) answer(method string) (answer, bool) {
	switch {
	case f.Hang:
		return answer{outcome: "hang"}, true
	case f.Reset:
		return answer{outcome: "reset"}, true
	case f.Status == http.StatusTooManyRequests:
		return tooManyRequests(f.RetryAfter), true
	case f.Error != "" && method == Webhook:
		return textAnswer(cmp.Or(f.Status, http.StatusBadRequest), f.Error), true
	case f.Error != "":
		return jsonAnswer(status{Error: f.Error}), true
	case f.Status != 0:
		return answer{status: f.Status, body: []byte(http.StatusText(f.Status)), outcome: "HTTP " + strconv.Itoa(f.Status)}, true
	case f.Body != "":
		return answer{body: []byte(f.Body), outcome: "garbled"}, true
	}
	return answer{}, false
}
