package bus

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/unpend/unpend/config"
)

// dial connects to settings.URL. Once connected, it reconnects for ever.
func dial(settings config.NATS, logger *slog.Logger, extra ...nats.Option) (*nats.Conn, error) {
	address, valid := config.PublicServers(settings.URL)
	if !valid {
		// The URL may hold a password, so it is not quoted.
		return nil, errors.New("the NATS URL is not of the form nats://host:4222 " +
			"(in a password, percent-encode any of / ? # , % @)")
	}
	options, err := credentials(settings)
	if err != nil {
		return nil, err
	}
	options = append(options,
		nats.Name("unpend"),
		nats.Timeout(requestTimeout),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(500*time.Millisecond),
		nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(requestTimeout),
		// No buffering: a write held through an outage could land long after its sender has given up on it.
		nats.ReconnectBufSize(-1),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			logger.Warn("lost the connection to NATS; reconnecting", "url", address, "error", err)
		}),
		nats.ReconnectHandler(func(*nats.Conn) { logger.Info("connected to NATS again", "url", address) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			// A user may be denied these for good. The request fails too, which is reported once.
			if !strings.Contains(err.Error(), poolsBucket) && !strings.Contains(err.Error(), historySubjects) {
				logger.Warn("NATS reported a problem", "error", err)
			}
		}),
	)
	conn, err := nats.Connect(settings.URL, append(options, extra...)...)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to NATS at %s: %w; %s", address, err, connectAdvice(err))
	}
	return conn, nil
}

func credentials(settings config.NATS) ([]nats.Option, error) {
	var options []nats.Option
	if settings.CredsFile != "" {
		options = append(options, nats.UserCredentials(settings.CredsFile))
	}
	if settings.NKeyFile != "" {
		option, err := nats.NkeyOptionFromSeed(settings.NKeyFile)
		if err != nil {
			return nil, fmt.Errorf("nats.nkeyFile %s must hold a user's NKey seed: %w", settings.NKeyFile, err)
		}
		options = append(options, option)
	}
	if settings.Token != "" {
		options = append(options, nats.Token(settings.Token.Reveal()))
	}
	if settings.TLS.CAFile != "" {
		options = append(options, nats.RootCAs(settings.TLS.CAFile))
	}
	if settings.TLS.CertFile != "" || settings.TLS.KeyFile != "" {
		options = append(options, nats.ClientCert(settings.TLS.CertFile, settings.TLS.KeyFile))
	}
	return options, nil
}

// connectAdvice reads the text of the error, as the client library wraps few of its TLS and login failures.
func connectAdvice(err error) string {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	text := strings.ToLower(err.Error())
	switch {
	case untrusted:
		return "set nats.tls.caFile to the authority that signed its certificate"
	case strings.Contains(text, "tls"), strings.Contains(text, "certificate"), strings.Contains(text, "rootca"):
		return "check the files under nats.tls"
	case strings.Contains(text, "authoriz"), strings.Contains(text, "authentic"), strings.Contains(text, "jwt"),
		strings.Contains(text, "nkey"):
		return "check the login: nats.credsFile, nats.nkeyFile, nats.tokenFile, or the user and password"
	default:
		return "check the address, and that the server is running"
	}
}
