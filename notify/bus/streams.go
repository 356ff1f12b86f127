package bus

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

const (
	incidentsBucket     = "unpend-incidents"
	notificationsBucket = "unpend-notifications"
	// bucketStreamPrefix turns a bucket's name into the name of the stream behind it.
	bucketStreamPrefix = "KV_"

	// liveSubjects repeats each event once it is stored, so live subscribers never see a publisher's retry.
	liveSubjects = "unpend-live.v1.>"
	allEvents    = event.SubjectPrefix + ".>"

	duplicateWindow = 2 * time.Minute
	// markerTTL is how long a deleted key's marker stays, for watchers and mirrors to see.
	markerTTL = time.Hour
	// setUpTimeout covers a NATS cluster that is electing its leaders.
	setUpTimeout = 20 * time.Second
)

// provisioner creates the stream and the buckets, at the start and again if they vanish.
type provisioner struct {
	js       jetstream.JetStream
	settings config.NATS
	logger   *slog.Logger

	repairing sync.Mutex
}

func (p *provisioner) streamConfig() jetstream.StreamConfig {
	return p.withRetention(jetstream.StreamConfig{
		Name:        event.Stream,
		Description: "unpend's incident events",
		Subjects:    []string{allEvents},
		Storage:     jetstream.FileStorage,
		Replicas:    p.settings.Replicas,
		RePublish:   &jetstream.RePublish{Source: allEvents, Destination: liveSubjects},
	})
}

func (p *provisioner) withRetention(stream jetstream.StreamConfig) jetstream.StreamConfig {
	stream.MaxAge = p.settings.Retention.MaxAge
	stream.MaxBytes = int64(p.settings.Retention.MaxBytes)
	stream.Duplicates = duplicateWindow
	if stream.MaxAge > 0 {
		stream.Duplicates = min(duplicateWindow, stream.MaxAge)
	}
	return stream
}

// provision creates what is missing, and applies the settings to what is there.
func (p *provisioner) provision(ctx context.Context) error {
	if _, err := p.createMissing(ctx); err != nil {
		return err
	}
	for _, name := range streamNames() {
		if err := p.applySettings(ctx, name); err != nil {
			return err
		}
		if name != event.Stream {
			p.growBucket(ctx, name)
		}
	}
	return nil
}

// adjustOptional applies the settings to a bucket that may as well stay as it is.
func (p *provisioner) adjustOptional(ctx context.Context, name string) {
	if err := p.applySettings(ctx, name); err != nil {
		p.logger.Warn("cannot apply nats.replicas to a bucket, so it stays as it is", "stream", name, "error", err)
		return
	}
	p.growBucket(ctx, name)
}

// retrySetUp calls attempt until it succeeds, fails for good, or has failed for setUpTimeout. It gives the last error.
func retrySetUp(ctx context.Context, attempt func(context.Context) error) (err error) {
	deadline := time.Now().Add(setUpTimeout)
	// The poll's own error would only say that the context has ended.
	_ = wait.PollUntilContextCancel(ctx, 250*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, 2*requestTimeout)
		defer cancel()
		err = attempt(ctx)
		return !isTransient(err) || time.Now().After(deadline), nil
	})
	return err
}

func streamNames() []string {
	return []string{event.Stream, bucketStreamPrefix + incidentsBucket, bucketStreamPrefix + notificationsBucket}
}

// applySettings leaves an operator's other choices alone. It never lowers the replicas: many clusters may share
// the stream, and one of them left at the default must not cost the others their redundancy.
func (p *provisioner) applySettings(ctx context.Context, name string) error {
	stream, err := p.js.Stream(ctx, name)
	if err != nil {
		return err
	}
	have := stream.CachedInfo().Config
	want := have
	if name == event.Stream {
		want = p.withRetention(want)
	}
	want.Replicas = max(have.Replicas, p.settings.Replicas)
	if want.Replicas == have.Replicas && want.MaxAge == have.MaxAge && want.MaxBytes == have.MaxBytes {
		return nil
	}
	_, err = p.js.UpdateStream(ctx, want)
	return err
}

// growBucket raises a bucket's size, if it has one. It never lowers it: NATS would evict open incidents to fit.
func (p *provisioner) growBucket(ctx context.Context, name string) {
	stream, err := p.js.Stream(ctx, name)
	if err == nil {
		want := stream.CachedInfo().Config
		if want.MaxBytes <= 0 || want.MaxBytes >= int64(p.settings.BucketMaxBytes) {
			return
		}
		want.MaxBytes = int64(p.settings.BucketMaxBytes)
		_, err = p.js.UpdateStream(ctx, want)
	}
	if err != nil {
		p.logger.Warn("cannot raise a bucket to nats.bucketMaxBytes, so it keeps its size", "stream", name, "error", err)
	}
}

// repair is called after a failed request. It reports whether it recreated something, so that a retry may succeed.
func (p *provisioner) repair(ctx context.Context) bool {
	// One repair serves every caller: the others fail now, and find it done when they try again.
	if !p.repairing.TryLock() {
		return false
	}
	defer p.repairing.Unlock()
	recreated, _ := p.recreateMissing(ctx)
	return recreated
}

// recreateMissing brings back a stream or bucket that has vanished.
func (p *provisioner) recreateMissing(ctx context.Context) (recreated bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	created, err := p.createMissing(ctx)
	if len(created) > 0 {
		p.logger.Warn("streams had vanished from NATS, and were created again", "streams", created)
	}
	return len(created) > 0, err
}

func (p *provisioner) createMissing(ctx context.Context) (created []string, err error) {
	for _, name := range streamNames() {
		_, err := p.js.Stream(ctx, name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			err = p.create(ctx, name)
			if err == nil {
				created = append(created, name)
			}
		}
		// Another process may have created it meanwhile.
		if err != nil && !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) && !errors.Is(err, jetstream.ErrBucketExists) {
			return created, err
		}
	}
	return created, nil
}

func (p *provisioner) create(ctx context.Context, name string) (err error) {
	if name == event.Stream {
		_, err = p.js.CreateStream(ctx, p.streamConfig())
		return err
	}
	return p.createBucket(ctx, name[len(bucketStreamPrefix):], 0)
}

// createBucket makes a bucket whose values expire after keepFor, unless that is zero.
func (p *provisioner) createBucket(ctx context.Context, name string, keepFor time.Duration) error {
	bucket := jetstream.KeyValueConfig{
		Bucket:         name,
		TTL:            keepFor,
		Storage:        jetstream.FileStorage,
		Replicas:       p.settings.Replicas,
		LimitMarkerTTL: markerTTL,
	}
	// A size reserves storage and can run out, so a bucket gets one only where it must. When full, it refuses writes.
	_, err := p.js.CreateKeyValue(ctx, bucket)
	if errorCode(err) == codeMaxBytesRequired {
		bucket.MaxBytes = int64(p.settings.BucketMaxBytes)
		_, err = p.js.CreateKeyValue(ctx, bucket)
	}
	return err
}
