package process

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

// Port is a loopback TCP port that stays free while the server on it restarts. It lies below the ports that the
// kernel hands out, and a UDP socket of the same number tells other tests' processes that it is taken.
type Port struct{ claim net.PacketConn }

// ReservePort finds a free port.
func ReservePort() (Port, error) {
	const lowest, count, tries = 15000, 15000, 100
	var err error
	for range tries {
		var port Port
		if port, err = reserve(net.JoinHostPort("127.0.0.1", strconv.Itoa(lowest+rand.N(count)))); err == nil {
			return port, nil
		}
	}
	return Port{}, fmt.Errorf("no free loopback port: %w", err)
}

func reserve(address string) (Port, error) {
	claim, err := net.ListenPacket("udp", address)
	if err != nil {
		return Port{}, err
	}
	trial, err := net.Listen("tcp", address)
	if err != nil {
		_ = claim.Close()
		return Port{}, err
	}
	_ = trial.Close()
	return Port{claim}, nil
}

// Number gives the port's number.
func (p Port) Number() int { return p.claim.LocalAddr().(*net.UDPAddr).Port }

// Address gives 127.0.0.1:number.
func (p Port) Address() string { return p.claim.LocalAddr().String() }

// Release lets others have the port. The zero Port holds none.
func (p Port) Release() {
	if p.claim != nil {
		_ = p.claim.Close()
	}
}
