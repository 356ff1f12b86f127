package embedded

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/nats-io/nats-server/v2/server"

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
	for _, subscriber := range subscribers {
		if subscriber.User == "" || subscriber.Password == "" {
			return nil, fmt.Errorf("nats.subscribers: %q needs both a user and a passwordFile that is not empty",
				subscriber.User)
		}
		if findUser(options, subscriber.User) != nil || subscriber.User == localUser {
			return nil, fmt.Errorf("nats.subscribers: the user %q is taken: choose another name", subscriber.User)
		}
		login := *findUser(options, subscriberUser)
		login.Username, login.Password = subscriber.User, subscriber.Password.Reveal()
		options.Users = append(options.Users, &login)
	}
	return options, nil
}

// addLocalUser adds a login to the account that holds the state, with no more than a subscriber's permissions.
func addLocalUser(options *server.Options, password string) {
	login := *findUser(options, subscriberUser)
	login.Username, login.Password, login.Account = localUser, password, findUser(options, daemonUser).Account
	options.Users = append(options.Users, &login)
}

func findUser(options *server.Options, name string) *server.User {
	if at := slices.IndexFunc(options.Users, func(u *server.User) bool { return u.Username == name }); at >= 0 {
		return options.Users[at]
	}
	return nil
}
