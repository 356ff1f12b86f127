package bus

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/unpend/unpend/config"
)

// These follow the name of a server that cannot take the stream and the buckets.
const (
	tooOld           = "is too old: unpend needs nats-server 2.11 or later"
	tooFewServers    = "cannot hold %d replicas: add servers or storage, or lower nats.replicas"
	tooLittleStorage = "has too little storage for the stream: raise its limit, or lower nats.retention.maxBytes"
)

// JetStream's error codes that the client library does not name.
const (
	codeNoPeers          jetstream.ErrorCode = 10005
	codeUnavailable      jetstream.ErrorCode = 10008
	codeNoStorage        jetstream.ErrorCode = 10047
	codeReplicasNeedPeer jetstream.ErrorCode = 10074
)

func errorCode(err error) jetstream.ErrorCode {
	if apiErr, ok := errors.AsType[*jetstream.APIError](err); ok {
		return apiErr.ErrorCode
	}
	return 0
}

// LacksJetStream reports whether err means that JetStream is off, on the server or for the account.
func LacksJetStream(err error) bool {
	return errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) ||
		errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount)
}

func isPassing(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) || errorCode(err) == codeUnavailable || errorCode(err) == codeNoPeers
}

func (b *Bus) explainSetUp(err error) error {
	var problem string
	switch code := errorCode(err); {
	case LacksJetStream(err):
		problem = "has no JetStream for this account: enable it there"
	case errors.Is(err, jetstream.ErrLimitMarkerTTLNotSupported):
		problem = tooOld
	case code == codeReplicasNeedPeer, code == codeNoPeers:
		problem = fmt.Sprintf(tooFewServers, b.settings.Replicas)
	case code == codeNoStorage:
		problem = tooLittleStorage
	case isPassing(err):
		problem = "does not answer JetStream requests: check that it has a quorum, and that this user may publish to $JS.API.>"
	default:
		problem = "refused to set up the stream and the buckets"
	}
	return fmt.Errorf("NATS at %s %s (%w)", b.URL(), problem, err)
}

// Unfitness foresees, without a write, what would keep a first start from creating the stream. The words follow the
// server's name, and are empty if nothing shows. A server tells its account's limits, but not its own.
func (r *Reader) Unfitness(ctx context.Context, settings config.NATS) (string, error) {
	account, err := r.js.AccountInfo(ctx)
	if err != nil {
		return "", err
	}
	needed := int64(settings.Retention.MaxBytes)
	tier, tiered := account.Tiers["R"+strconv.Itoa(settings.Replicas)]
	if !tiered {
		// Only an account without tiers is charged for each replica.
		tier, needed = account.Tier, needed*int64(settings.Replicas)
	}
	switch limits := tier.Limits; {
	case account.API.Level < 1:
		return tooOld, nil
	case settings.Replicas > 1 && r.conn.ConnectedClusterName() == "", !tiered && len(account.Tiers) > 0:
		return fmt.Sprintf(tooFewServers, settings.Replicas), nil
	case limits.MaxStore >= 0 && int64(tier.ReservedStore)+needed > limits.MaxStore,
		limits.StoreMaxStreamBytes > 0 && int64(settings.Retention.MaxBytes) > limits.StoreMaxStreamBytes:
		return tooLittleStorage, nil
	default:
		return "", nil
	}
}
