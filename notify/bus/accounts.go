package bus

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

//go:embed accounts.conf
var accountsConfig string

// The users in accounts.conf.
const (
	daemonUser     = "unpend-daemon"
	mirrorUser     = "unpend-mirror"
	liveUser       = "unpend-live"
	subscriberUser = "unpend-subscriber"
)

// accountOptions gives accounts.conf's own users the process's password, and adds a login for each subscriber.
func accountOptions(subscribers []config.Subscriber, password string) (*server.Options, error) {
	var passwords strings.Builder
	for _, name := range []string{"DAEMON", "MIRROR", "LIVE", "SUBSCRIBER"} {
		fmt.Fprintf(&passwords, "%s_PASSWORD: %q\n", name, password)
	}
	options := &server.Options{}
	if err := options.ProcessConfigString(passwords.String() + accountsConfig); err != nil {
		return nil, fmt.Errorf("set up the embedded NATS server's accounts: %w", err)
	}
	find := func(name string) int {
		return slices.IndexFunc(options.Users, func(u *server.User) bool { return u.Username == name })
	}
	for _, subscriber := range subscribers {
		if subscriber.User == "" || subscriber.Password == "" {
			return nil, fmt.Errorf("nats.subscribers: %q needs both a user and a passwordFile that is not empty", subscriber.User)
		}
		if find(subscriber.User) >= 0 {
			return nil, fmt.Errorf("nats.subscribers: the user %q is taken: choose another name", subscriber.User)
		}
		login := *options.Users[find(subscriberUser)]
		login.Username, login.Password = subscriber.User, subscriber.Password.Reveal()
		options.Users = append(options.Users, &login)
	}
	return options, nil
}

// setUpMirrors gives the subscribers' account its copies of the stream and of the open incidents, under the same names.
func (b *Bus) setUpMirrors(ctx context.Context) error {
	conn, err := b.server.connect(mirrorUser)
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	for _, name := range []string{event.Stream, bucketStreamPrefix + incidentsBucket} {
		origin, err := b.js.Stream(ctx, name)
		if err == nil {
			err = mirror(ctx, js, origin.CachedInfo())
		}
		if err != nil {
			return fmt.Errorf("mirror %s for nats.subscribers: %w", name, err)
		}
	}
	return nil
}

func mirror(ctx context.Context, js jetstream.JetStream, origin *jetstream.StreamInfo) error {
	const originKey = "unpend.dev/origin-created"
	name, born := origin.Config.Name, origin.Created.UTC().Format(time.RFC3339Nano)
	// A mirror of an earlier stream of this name would wait for sequence numbers that are far off.
	existing, err := js.Stream(ctx, name)
	if err == nil && existing.CachedInfo().Config.Metadata[originKey] != born {
		err = js.DeleteStream(ctx, name)
	}
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	_, err = js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name: name,
		Mirror: &jetstream.StreamSource{
			Name:     name,
			External: &jetstream.ExternalStream{APIPrefix: "unpend-origin", DeliverPrefix: "unpend-mirror"},
		},
		Storage:           jetstream.FileStorage,
		MaxAge:            origin.Config.MaxAge,
		MaxBytes:          origin.Config.MaxBytes,
		MaxMsgsPerSubject: origin.Config.MaxMsgsPerSubject,
		MaxConsumers:      256,
		AllowRollup:       origin.Config.AllowRollup,
		AllowMsgTTL:       origin.Config.AllowMsgTTL,
		AllowDirect:       true,
		DenyDelete:        true,
		Metadata:          map[string]string{originKey: born},
	})
	return err
}
