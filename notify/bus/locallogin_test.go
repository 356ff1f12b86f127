package bus_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus/bustest"
	"github.com/unpend/unpend/notify/bus/embedded"
)

func TestTheLocalLoginCannotPublishAndEndsWithTheServer(t *testing.T) {
	settings := bustest.Settings(t)
	settings.Listen = "127.0.0.1:0"
	b := bustest.Open(t, settings)
	if embedded.LocalLogin(settings) != (config.Subscriber{}) {
		t.Error("it is offered for a server on another port")
	}
	settings.Listen = strings.TrimPrefix(b.URL(), "nats://")
	login, problems := embedded.LocalLogin(settings), make(chan error, 1)
	conn := must(nats.Connect(b.URL(), nats.UserInfo(login.User, login.Password.Reveal()),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { problems <- err })))
	defer conn.Close()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	for _, subject := range []string{"unpend.v1.lab.opened.taint.shop.1", "$KV.unpend-incidents.x", "$JS.API.STREAM.PURGE.UNPEND"} {
		check(conn.Publish(subject, nil))
		select {
		case err := <-problems:
			if !errors.Is(err, nats.ErrPermissionViolation) {
				t.Errorf("%s: %v", subject, err)
			}
		case <-ctx.Done():
			t.Fatalf("%s was not refused", subject)
		}
	}
	if b.Close(); embedded.LocalLogin(settings) != (config.Subscriber{}) {
		t.Error("it outlasts the server")
	}
}
