package embedded

import (
	"encoding/json"
	"net"
	"os"
	"path/filepath"

	"github.com/unpend/unpend/config"
)

// The local login lets commands beside the daemon read its state. Its password is new at each start, and lies in the
// data directory: whoever can read it there can read the store's own files too.
const (
	localUser      = "unpend-local"
	localLoginFile = "local-login.json"
)

type localLogin struct {
	// Port tells the server that wrote it from another that a config means.
	Port     string `json:"port"`
	Password string `json:"password"`
}

func (s *Server) localLoginPath() string { return filepath.Join(s.options.StoreDir, localLoginFile) }

func (s *Server) saveLocalLogin() error {
	if s.options.DontListen {
		return nil
	}
	_, port, _ := net.SplitHostPort(s.server.Addr().String())
	text, err := json.Marshal(localLogin{port, s.localPassword})
	if err != nil {
		return err
	}
	// One that a crash left may have been given wider permissions since, as by a volume's fsGroup.
	_ = os.Remove(s.localLoginPath())
	if err := os.WriteFile(s.localLoginPath(), text, 0o600); err != nil {
		return unwritable(s.options.StoreDir, err)
	}
	return nil
}

// LocalLogin gives the login that an unpend with these settings has left on this machine. It is zero if there is none.
func LocalLogin(settings config.NATS) config.Subscriber {
	dir, err := DataDir(settings.DataDir)
	if err != nil || settings.URL != "" {
		return config.Subscriber{}
	}
	var login localLogin
	text, err := os.ReadFile(filepath.Join(dir, localLoginFile))
	if _, port, _ := net.SplitHostPort(settings.Listen); err != nil || json.Unmarshal(text, &login) != nil || login.Port != port {
		return config.Subscriber{}
	}
	return config.Subscriber{User: localUser, Password: config.Secret(login.Password)}
}
