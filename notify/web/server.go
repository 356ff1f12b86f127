// Package web serves a read-only page of the open and the ended incidents, from NATS alone.
package web

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/notify/message"
)

const contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Options are a page's parts. All are required.
type Options struct {
	Bus    *bus.Bus
	Config func() *config.Config
	// Describe gives the cause, the fixes and the evidence of a diagnosis.
	Describe func(event.Diagnosis) message.Document
	Logger   *slog.Logger
}

// Server serves the page until it is closed.
type Server struct {
	http     *http.Server
	listener net.Listener
}

// Serve listens on web.listen.
func Serve(options Options) (*Server, error) {
	address := options.Config().Web.Listen
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot serve the page: %w; stop what holds that port, or set web.listen to another", err)
	}
	s := &Server{listener: listener, http: &http.Server{
		Handler: NewHandler(options), ReadHeaderTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10, ErrorLog: slog.NewLogLogger(options.Logger.Handler(), slog.LevelWarn),
	}}
	go func() {
		if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			options.Logger.Error("the page has stopped", "error", err)
		}
	}()
	return s, nil
}

// URL says where the page is.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/" }

// Close stops the server at once.
func (s *Server) Close() { _ = s.http.Close() }

// site has the handlers. Its paths are all at one level and its links relative, so a proxy may give it any prefix.
type site struct {
	Options
	open  *openList
	ended *endedList
}

// NewHandler gives the page with its guards.
func NewHandler(options Options) http.Handler {
	s := &site{Options: options, open: newOpenList(options.Bus), ended: newEndedList(options.Bus)}
	mux := http.NewServeMux()
	mux.Handle("/{$}", s.page(s.now))
	mux.Handle("/incident", s.page(s.incident))
	mux.Handle("/history", s.page(s.history))
	for _, name := range []string{"page.css", "page.js", "icon.svg"} {
		mux.HandleFunc("/"+name, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, assets, "assets/"+name) })
	}
	mux.Handle("/", s.page(func(context.Context, url.Values) (view, error) {
		return view{}, problem{http.StatusNotFound, "There is no such page."}
	}))
	return s.guard(mux)
}

func (s *site) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header, settings := w.Header(), s.Config().Web
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		switch {
		case settings.Unguarded():
			// A reload can take the password away while the address stays.
			http.Error(w, "The page has no password any more. Set one, or restart unpend.", http.StatusForbidden)
		case settings.OnLoopback() && !isOwnHost(r.Host, settings):
			http.Error(w, "The page answers only as localhost, or at the host of web.externalURL.", http.StatusMisdirectedRequest)
		case settings.Password != "" && !hasPassword(r, settings.Password):
			header.Set("WWW-Authenticate", `Basic realm="unpend", charset="UTF-8"`)
			http.Error(w, "Log in with the page's password, under any name.", http.StatusUnauthorized)
		case r.Method != http.MethodGet:
			header.Set("Allow", http.MethodGet)
			http.Error(w, "The page is read-only.", http.StatusMethodNotAllowed)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isOwnHost keeps out another site whose name was made to resolve to this machine.
func isOwnHost(hostAndPort string, settings config.Web) bool {
	host := strings.ToLower((&url.URL{Host: hostAndPort}).Hostname())
	external, err := url.Parse(settings.ExternalURL)
	return config.IsLoopback(host) || err == nil && host != "" && strings.EqualFold(host, external.Hostname())
}

func hasPassword(r *http.Request, password config.Secret) bool {
	_, given, _ := r.BasicAuth()
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(password.Reveal()))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
