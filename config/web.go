package config

import (
	"net"
	"net/url"
)

// Web says where the read-only page is served. It is off without Listen.
type Web struct {
	Listen string `koanf:"listen"`
	// ExternalURL is where people reach it. Alerts link there.
	ExternalURL  string `koanf:"externalURL"`
	PasswordFile string `koanf:"passwordFile"`
	Password     Secret `koanf:"-"`
	// BehindProxy means that something in front of the page does the login.
	BehindProxy bool `koanf:"behindProxy"`
}

// IsLoopback reports whether a host, without its port, is this machine.
func IsLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// OnLoopback reports whether only this machine can reach the page.
func (w Web) OnLoopback() bool {
	host, _, _ := net.SplitHostPort(w.Listen)
	return IsLoopback(host)
}

// Unguarded reports whether other machines could read the page with no login.
func (w Web) Unguarded() bool {
	return w.Listen != "" && !w.OnLoopback() && w.Password == "" && !w.BehindProxy
}

func (c *validator) web(w Web) {
	c.listenAddress("web.listen", w.Listen, "127.0.0.1:8080")
	// The address may hold a password, so no message quotes it.
	parsed, _ := url.Parse(w.ExternalURL)
	c.require(w.ExternalURL == "" || isWebAddress(w.ExternalURL) && parsed.User == nil && parsed.RawQuery+parsed.Fragment == "", "web.externalURL",
		"every alert shows this; write it like https://unpend.example.com, with no login, ? or #")
}
