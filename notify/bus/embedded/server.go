// Package embedded runs a nats-server inside the process, with its accounts and its data directory.
package embedded

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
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

// Server is a nats-server inside this process.
type Server struct {
	server  *server.Server
	options *server.Options
	lock    *flock.Flock
	log     *serverLog
	// password is for the process's own users. It is new at each start, and is never stored.
	password string
	// localPassword is for the local login.
	localPassword string
}

// Start locks the data directory, and returns once the server takes connections.
func Start(ctx context.Context, settings config.NATS, logger *slog.Logger) (_ *Server, err error) {
	s := &Server{password: rand.Text(), localPassword: rand.Text()}
	if s.options, err = serverOptions(settings, s.password); err != nil {
		return nil, err
	}
	addLocalUser(s.options, s.localPassword)
	if s.options.StoreDir, s.lock, err = lockDataDir(settings.DataDir); err != nil {
		return nil, err
	}
	s.log = newServerLog(logger, s.options.StoreDir, settings.Listen)
	if err := s.start(ctx); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Server) start(ctx context.Context) (err error) {
	if s.server, err = server.NewServer(s.options); err != nil {
		return fmt.Errorf("cannot set up the embedded NATS server: %w", err)
	}
	s.server.SetLoggerV2(s.log, false, false, false)
	s.server.Start()
	for s.log.failure() == nil && ctx.Err() == nil {
		if s.server.ReadyForConnections(50 * time.Millisecond) {
			s.log.serving.Store(true)
			break
		}
	}
	if err := errors.Join(s.log.failure(), ctx.Err()); err != nil {
		return err
	}
	return s.saveLocalLogin()
}

// Stop shuts the server down, and unlocks the data directory.
func (s *Server) Stop() {
	if s.server != nil {
		s.server.Shutdown()
		s.server.WaitForShutdown()
	}
	// One that stays is good for nothing.
	_ = os.Remove(s.localLoginPath())
	// The lock ends with the process in any case.
	_ = s.lock.Unlock()
}

// Alive ends at the first failure that the server cannot recover from, such as a full disk. That failure is its cause.
func (s *Server) Alive() context.Context { return s.log.alive }

// Connect gives an in-process connection to the account that holds the state.
func (s *Server) Connect() (*nats.Conn, error) { return s.connectAs(daemonUser) }

func (s *Server) connectAs(user string) (*nats.Conn, error) {
	return nats.Connect("", nats.InProcessServer(s.server), nats.UserInfo(user, s.password), nats.Name("unpend"),
		nats.Timeout(time.Minute), nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond),
		nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { s.log.Warnf("%v", err) }))
}

// URL says where clients connect. It is empty if the server has no port.
func (s *Server) URL() string {
	if s.options.DontListen {
		return ""
	}
	return s.server.ClientURL()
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
	pair := &server.TLSConfigOpts{CertFile: files.CertFile, KeyFile: files.KeyFile}
	options.TLSConfig, err = server.GenTLSConfig(pair)
	if err != nil {
		return fmt.Errorf("nats.tls.certFile and keyFile must be a certificate and its key: %w", err)
	}
	return nil
}
