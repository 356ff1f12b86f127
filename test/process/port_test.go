package process

import (
	"net"
	"testing"
)

func TestAPortIsNotHandedOutWhileReservedOrInUse(t *testing.T) {
	port, err := ReservePort()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := reserve(port.Address()); err == nil {
		t.Error("a reserved port was reserved again")
	}
	server, err := net.Listen("tcp", port.Address())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	port.Release()
	if _, err := reserve(port.Address()); err == nil {
		t.Error("a port in use was reserved")
	}
}
