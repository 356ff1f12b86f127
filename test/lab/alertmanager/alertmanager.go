// Package alertmanager runs the real Alertmanager on loopback, with a receiver that keeps what it is sent.
package alertmanager

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/bcrypt"
	"k8s.io/client-go/util/cert"

	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/process"
)

// The login of a secure server.
const (
	User     = "unpend"
	Password = "correct-horse"
)

// Alert is one as a receiver gets it.
type Alert struct {
	// Status is firing or resolved.
	Status      string
	Labels      map[string]string
	Annotations map[string]string
}

// Server is an Alertmanager that passes each alert on at once.
type Server struct {
	URL string
	// CertFile and KeyFile are set for a secure server. The certificate is its own authority, and a client's too.
	CertFile, KeyFile string

	t       testing.TB
	args    []string
	dir     string
	address string
	process *process.Process

	mu       sync.Mutex
	received []Alert
}

// New prepares a server that ends with the test. A secure one wants TLS, a client's certificate and the login.
func New(t testing.TB, secure bool) *Server {
	t.Helper()
	s := &Server{t: t, dir: t.TempDir()}
	port, err := process.ReservePort()
	s.must(err)
	t.Cleanup(port.Release)
	receiver := httptest.NewServer(http.HandlerFunc(s.receive))
	t.Cleanup(receiver.Close)
	t.Cleanup(s.Stop)

	settings := s.write("alertmanager.yaml", fmt.Appendf(nil, `
route: {receiver: test, group_by: ["..."], group_wait: 0s, group_interval: 1s}
receivers: [{name: test, webhook_configs: [{url: %q}]}]`, receiver.URL))
	s.address, s.URL = port.Address(), "http://"+port.Address()
	// With no address for its cluster, it listens on loopback alone.
	s.args = []string{"--config.file=" + settings, "--storage.path=" + s.dir, "--web.listen-address=" + s.address, "--cluster.listen-address="}
	if secure {
		s.secure()
	}
	return s
}

func (s *Server) secure() {
	certPEM, keyPEM, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	s.must(err)
	hash, err := bcrypt.GenerateFromPassword([]byte(Password), bcrypt.MinCost)
	s.must(err)
	s.CertFile, s.KeyFile, s.URL = s.write("tls.crt", certPEM), s.write("tls.key", keyPEM), "https://"+s.address
	s.args = append(s.args, "--web.config.file="+s.write("web.yaml", fmt.Appendf(nil, `
tls_server_config: {cert_file: %q, key_file: %q, client_auth_type: RequireAnyClientCert}
basic_auth_users: {%s: %q}`, s.CertFile, s.KeyFile, User, hash)))
}

// Start returns once it takes connections. It has no alerts then.
func (s *Server) Start() {
	s.t.Helper()
	program, err := exec.LookPath("prometheus-alertmanager")
	if err != nil {
		s.t.Fatalf("%v: install the Debian package of that name, or put Alertmanager on the PATH under it", err)
	}
	s.process, err = process.Start(exec.Command(program, s.args...), filepath.Join(s.dir, "log"))
	s.must(err)
	s.must(lab.Eventually(s.t.Context(), func() error {
		if !s.process.Running() {
			s.t.Fatal(s.process.Ended())
		}
		connection, err := net.Dial("tcp", s.address)
		if err == nil {
			return connection.Close()
		}
		return err
	}))
}

// Stop kills it.
func (s *Server) Stop() {
	if s.process != nil {
		s.process.Kill()
	}
}

// Await waits until the receiver has had an alert with this status and these labels, as NAME=value, and gives the last.
func (s *Server) Await(status string, labels ...string) (found Alert) {
	s.t.Helper()
	s.must(lab.Eventually(s.t.Context(), func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, found = range slices.Backward(s.received) {
			if found.Status == status && !slices.ContainsFunc(labels, func(label string) bool {
				name, value, _ := strings.Cut(label, "=")
				return found.Labels[name] != value
			}) {
				return nil
			}
		}
		return fmt.Errorf("no alert is %s with %q among %v", status, labels, s.received)
	}))
	return found
}

func (s *Server) receive(w http.ResponseWriter, r *http.Request) {
	var notification struct{ Alerts []Alert }
	if err := json.NewDecoder(r.Body).Decode(&notification); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.received = append(s.received, notification.Alerts...)
}

func (s *Server) write(name string, content []byte) string {
	path := filepath.Join(s.dir, name)
	s.must(os.WriteFile(path, content, 0o600))
	return path
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
