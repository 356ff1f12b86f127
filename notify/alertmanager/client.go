package alertmanager

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/unpend/unpend/config"
)

// requestTimeout bounds each request.
const requestTimeout = 10 * time.Second

// StatusError is an answer that is no success.
type StatusError struct {
	Code int
	// Body is the start of it.
	Body string
}

// Error implements error.
func (e *StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d %s: %s", e.Code, http.StatusText(e.Code), e.Body), ": ")
}

// Check sends a server an empty list of alerts, which tries the address, TLS and the login, and changes nothing.
func Check(ctx context.Context, settings config.Alertmanager, address string) error {
	client, err := newClient(settings, address)
	if err != nil {
		return err
	}
	defer client.close()
	return client.post(ctx, []alert{})
}

// client is for one round of requests to one server, so each round reads the certificates as they are then.
type client struct {
	settings config.Alertmanager
	address  string
	http     *http.Client
}

func newClient(settings config.Alertmanager, address string) (*client, error) {
	secure, err := tlsConfig(settings.TLS)
	if err != nil {
		return nil, err
	}
	return &client{settings: settings, address: address, http: &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: secure}, Timeout: requestTimeout,
		// A redirect would turn the post into a GET, which succeeds, as does a login page.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func (c *client) close() { c.http.CloseIdleConnections() }

func tlsConfig(files config.TLS) (*tls.Config, error) {
	secure := &tls.Config{MinVersion: tls.VersionTLS12}
	if files.CAFile != "" {
		authorities, err := os.ReadFile(files.CAFile)
		if secure.RootCAs = x509.NewCertPool(); err == nil && !secure.RootCAs.AppendCertsFromPEM(authorities) {
			err = errors.New("it holds no certificate in PEM")
		}
		if err != nil {
			return nil, fmt.Errorf("alertmanager.tls.caFile: %w", err)
		}
	}
	if files.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(files.CertFile, files.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("alertmanager.tls.certFile and keyFile: %w", err)
		}
		secure.Certificates = []tls.Certificate{certificate}
	}
	return secure, nil
}

func (c *client) post(ctx context.Context, alerts []alert) error {
	body, err := json.Marshal(alerts)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(c.address, "/")+"/api/v2/alerts", bytes.NewReader(body))
	if err != nil {
		return errors.New("alertmanager.url is not a URL")
	}
	request.Header.Set("Content-Type", "application/json")
	if token := c.settings.Token; token != "" {
		request.Header.Set("Authorization", "Bearer "+token.Reveal())
	} else if c.settings.User != "" {
		request.SetBasicAuth(c.settings.User, c.settings.Password.Reveal())
	}
	response, err := c.http.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		// The caller names the server, without the login that its URL may have.
		return failed.Err
	} else if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	const shown = 200
	answer, _ := io.ReadAll(io.LimitReader(response.Body, shown))
	switch status := response.StatusCode; {
	case status/100 == 2:
		return nil
	case status == http.StatusBadRequest:
		return &StatusError{Code: status, Body: strings.TrimSpace(string(answer))}
	default:
		// Any other body may be a proxy's page, which can quote the request's headers.
		return &StatusError{Code: status}
	}
}
