package bus

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/unpend/unpend/config"
)

// noQuota lifts the server's own disk quota, which follows the free space at start and would refuse a stream
// that is already there. The streams' retention bounds the disk instead.
const noQuota = 1 << 50

// embedded is a nats-server inside this process.
type embedded struct {
	server  *server.Server
	options *server.Options
	lock    *flock.Flock
	log     *serverLog
	// password is that of the process's own users. It is new at each start, and is never written down.
	password string
}

func startEmbedded(ctx context.Context, settings config.NATS, logger *slog.Logger) (_ *embedded, err error) {
	e := &embedded{password: rand.Text()}
	if e.options, err = serverOptions(settings, e.password); err != nil {
		return nil, err
	}
	if e.options.StoreDir, e.lock, err = claimDataDir(settings.DataDir); err != nil {
		return nil, err
	}
	e.log = newServerLog(logger, e.options.StoreDir, settings.Listen)
	if err := e.start(ctx); err != nil {
		e.stop()
		return nil, err
	}
	return e, nil
}

func (e *embedded) start(ctx context.Context) (err error) {
	if e.server, err = server.NewServer(e.options); err != nil {
		return fmt.Errorf("cannot set up the embedded NATS server: %w", err)
	}
	e.server.SetLoggerV2(e.log, false, false, false)
	e.server.Start()
	for e.log.fault() == nil && ctx.Err() == nil {
		if e.server.ReadyForConnections(50 * time.Millisecond) {
			e.log.serving.Store(true)
			break
		}
	}
	return errors.Join(e.log.fault(), ctx.Err())
}

func (e *embedded) stop() {
	if e.server != nil {
		e.server.Shutdown()
		e.server.WaitForShutdown()
	}
	// The lock ends with the process in any case.
	_ = e.lock.Unlock()
}

func (e *embedded) connect(user string) (*nats.Conn, error) {
	return nats.Connect("", nats.InProcessServer(e.server), nats.UserInfo(user, e.password), nats.Name("unpend"),
		nats.Timeout(time.Minute), nats.MaxReconnects(-1), nats.ReconnectWait(firstRetry), nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { e.log.Warnf("%v", err) }))
}

func (e *embedded) url() string {
	if e.options.DontListen {
		return ""
	}
	return e.server.ClientURL()
}

func serverOptions(settings config.NATS, password string) (*server.Options, error) {
	options, err := accountOptions(settings.Subscribers, password)
	if err != nil {
		return nil, err
	}
	options.ServerName = "unpend"
	options.NoSigs = true
	options.JetStream = true
	options.JetStreamMaxStore = noQuota
	options.SyncAlways = true

	loopback, err := setAddress(options, settings.Listen)
	if err != nil {
		return nil, err
	}
	if loopback {
		options.NoAuthUser = liveUser
	} else if len(settings.Subscribers) == 0 {
		return nil, fmt.Errorf("nats.listen %s can be reached from other machines, so it needs credentials: "+
			"add nats.subscribers, or listen on 127.0.0.1", settings.Listen)
	}
	return options, setTLS(options, settings.TLS)
}

func setAddress(options *server.Options, listen string) (loopback bool, err error) {
	if listen == "" {
		options.DontListen = true
		return true, nil
	}
	host, portText, _ := net.SplitHostPort(listen)
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return false, fmt.Errorf("nats.listen %q is not a host and port, such as 127.0.0.1:4222", listen)
	}
	if host == "localhost" {
		host = "127.0.0.1"
	}
	options.Host, options.Port = host, int(port)
	if port == 0 {
		options.Port = server.RANDOM_PORT
	}
	return net.ParseIP(host).IsLoopback(), nil
}

func setTLS(options *server.Options, files config.TLS) (err error) {
	if files.CertFile == "" && files.KeyFile == "" {
		return nil
	}
	options.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{CertFile: files.CertFile, KeyFile: files.KeyFile})
	if err != nil {
		return fmt.Errorf("nats.tls.certFile and keyFile must be a certificate and its key: %w", err)
	}
	return nil
}
