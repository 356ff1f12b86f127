package netns

import (
	"net"
	"strings"
	"testing"
)

func TestAnyInterfaceButLoopbackIsRefused(t *testing.T) {
	loopback := net.Interface{Name: "lo", Flags: net.FlagLoopback | net.FlagUp}
	if err := onlyLoopback([]net.Interface{loopback}); err != nil {
		t.Error(err)
	}
	for _, other := range []net.Interface{{Name: "eth0", Flags: net.FlagUp}, {Name: "wlan0"}} {
		if err := onlyLoopback([]net.Interface{loopback, other}); err == nil || !strings.Contains(err.Error(), other.Name) {
			t.Errorf("with %s: got %v", other.Name, err)
		}
	}
}
