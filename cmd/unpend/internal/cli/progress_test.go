package cli

import (
	"strings"
	"testing"
	"time"
)

func TestProgressShowsOnlyForLongWorkAndLeavesNothingBehind(t *testing.T) {
	var out strings.Builder
	began := time.Now()
	line := progressLine{out: &out, drawn: began}
	line.show("quick", began.Add(progressInterval/2))
	line.show("10 of 100", began.Add(progressInterval))
	line.show("1 of 2", began.Add(2*progressInterval))
	line.clear()
	if want := "\r10 of 100\r1 of 2   \r         \r"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}
