package bus

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

// Why a server cannot hold the stream and the buckets. Each is worded to follow the server's name.
const (
	tooOld           = "is too old: unpend needs nats-server 2.11 or later"
	tooFewServers    = "cannot hold %d replicas: add servers or storage, or lower nats.replicas"
	tooLittleStorage = "has too little storage for the stream and the buckets: " +
		"raise its limit, or lower nats.retention.maxBytes or nats.bucketMaxBytes"
	tooFewStreams = "allows this account too few streams: unpend needs three"
)

// APISubjects gives the subjects of JetStream's requests, for advice on permissions.
func APISubjects(domain string) string {
	if domain == "" {
		return "$JS.API.>"
	}
	return "$JS." + domain + ".API.>"
}

// setUpProblem says why the stream and the buckets could not be created, in words that follow the server's name.
func setUpProblem(err error, settings config.NATS) string {
	switch code := errorCode(err); {
	case LacksJetStream(err) && settings.Domain != "":
		return "has no JetStream for this account in the domain " + settings.Domain +
			": check nats.domain, and the leaf node's connection"
	case LacksJetStream(err):
		return "has no JetStream for this account: enable it there or, on a leaf node, set nats.domain"
	case errors.Is(err, jetstream.ErrLimitMarkerTTLNotSupported):
		return tooOld
	case code == codeReplicasNeedPeer, code == codeNoPeers:
		return fmt.Sprintf(tooFewServers, settings.Replicas)
	case code == codeNoStorage, code == codeStreamTooLarge:
		return tooLittleStorage
	case code == codeTooManyStreams:
		return tooFewStreams
	case isTransient(err):
		return "does not answer JetStream requests: check that it has a quorum, and that this user may publish to " +
			APISubjects(settings.Domain)
	default:
		return "refused to set up the stream and the buckets"
	}
}

// CheckAccount predicts, without writing, what would keep Open from creating the stream and the buckets. The problem
// is worded to follow the server's name, and is empty if none is found. A server reports its account's limits but
// not its own, so Open can still fail.
func (r *Reader) CheckAccount(ctx context.Context, settings config.NATS) (problem string, _ error) {
	account, err := r.conn.js.AccountInfo(ctx)
	if err != nil {
		return "", err
	}
	tier, copies, tiered := tierOf(account, settings.Replicas)
	limits := tier.Limits
	sizes, err := r.missingSizes(ctx, settings, limits.MaxBytesRequired)
	if err != nil {
		return "", err
	}
	var needed, largest int64
	for _, size := range sizes {
		needed, largest = needed+size*copies, max(largest, size)
	}
	// With a domain, the connected server may be a lone leaf node of a cluster.
	alone := r.conn.nats.ConnectedClusterName() == "" && settings.Domain == ""
	switch {
	case account.API.Level < 1:
		return tooOld, nil
	case settings.Replicas > 1 && alone, !tiered && len(account.Tiers) > 0:
		return fmt.Sprintf(tooFewServers, settings.Replicas), nil
	case limits.MaxStreams > 0 && tier.Streams+len(sizes) > limits.MaxStreams:
		return tooFewStreams, nil
	case limits.MaxStore >= 0 && int64(tier.ReservedStore)+needed > limits.MaxStore,
		limits.StoreMaxStreamBytes > 0 && largest > limits.StoreMaxStreamBytes:
		return tooLittleStorage, nil
	default:
		return "", nil
	}
}

// tierOf gives the limits that apply, and how many times a stream's size is charged: without tiers, once for each replica.
func tierOf(account *jetstream.AccountInfo, replicas int) (_ jetstream.Tier, copies int64, tiered bool) {
	if tier, tiered := account.Tiers["R"+strconv.Itoa(replicas)]; tiered {
		return tier, 1, true
	}
	return account.Tier, int64(replicas), false
}

// missingSizes gives the bytes that each stream would reserve, of those that do not exist yet.
func (r *Reader) missingSizes(ctx context.Context, settings config.NATS, sizeRequired bool) ([]int64, error) {
	var sizes []int64
	for _, name := range streamNames() {
		switch _, err := r.conn.js.Stream(ctx, name); {
		case err == nil:
		case !errors.Is(err, jetstream.ErrStreamNotFound):
			return nil, err
		case name == event.Stream:
			sizes = append(sizes, int64(settings.Retention.MaxBytes))
		case sizeRequired:
			sizes = append(sizes, int64(settings.BucketMaxBytes))
		default:
			sizes = append(sizes, 0)
		}
	}
	return sizes, nil
}
