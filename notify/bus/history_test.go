package bus_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus/bustest"
)

func TestHistoryLeavesRoomForTheBuckets(t *testing.T) {
	for limits, want := range map[string]string{
		"max_streams: 4":  "needs five",
		"max_streams: 5":  "<nil>",
		"max_file: 400MB": "lower history.maxBytes",
		"max_file: 576MB": "<nil>",
		"max_file: 576MB, max_bytes_required: true": "<nil>",
	} {
		b := bustest.Open(t, limitedAccount(t, limits))
		if got := fmt.Sprint(b.ProvisionHistory(t.Context(), config.Default().History)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", limits, got, want)
		}
	}
}
