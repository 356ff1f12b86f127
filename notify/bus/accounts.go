package bus

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
)

//go:embed accounts.conf
var accountsConfig string

// The embedded server's own users.
const (
	daemonUser    = "unpend-daemon"
	mirrorUser    = "unpend-mirror"
	anonymousUser = "unpend-anonymous"
)

// subscriberPermissions allow reading and consumers. They leave out the creation of streams and the imported
// API, since either could point a delivery at the subjects of the UNPEND account.
func subscriberPermissions() *server.Permissions {
	return &server.Permissions{
		Publish: &server.SubjectPermission{Allow: []string{
			"$JS.API.INFO", "$JS.API.STREAM.NAMES", "$JS.API.STREAM.LIST", "$JS.API.STREAM.INFO.*",
			"$JS.API.STREAM.MSG.GET.*", "$JS.API.DIRECT.GET.>", "$JS.API.CONSUMER.>", "$JS.ACK.>", "$JS.FC.>",
		}},
		Subscribe: &server.SubjectPermission{Allow: []string{allEvents, "_INBOX.>"}},
	}
}

func addUsers(options *server.Options, subscribers []config.Subscriber, password string, loopback bool) error {
	accounts := map[string]*server.Account{}
	for _, account := range options.Accounts {
		accounts[account.Name] = account
	}
	options.Users = []*server.User{
		{Username: daemonUser, Password: password, Account: accounts["UNPEND"]},
		{Username: mirrorUser, Password: password, Account: accounts["SUBSCRIBERS"]},
	}
	if loopback {
		options.NoAuthUser = anonymousUser
		options.Users = append(options.Users, &server.User{
			Username: anonymousUser, Account: accounts["LIVE"],
			Permissions: &server.Permissions{Publish: &server.SubjectPermission{Deny: []string{">"}}},
		})
	}
	for _, subscriber := range subscribers {
		if subscriber.User == "" || subscriber.Password == "" {
			return fmt.Errorf("nats.subscribers: %q needs both a user and a passwordFile that is not empty", subscriber.User)
		}
		if slices.ContainsFunc(options.Users, func(u *server.User) bool { return u.Username == subscriber.User }) {
			return fmt.Errorf("nats.subscribers: the user %q is taken: choose another name", subscriber.User)
		}
		options.Users = append(options.Users, &server.User{
			Username: subscriber.User, Password: subscriber.Password.Reveal(),
			Account: accounts["SUBSCRIBERS"], Permissions: subscriberPermissions(),
		})
	}
	return nil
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
