//go:build integrations && unix

package integrations

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/process"
)

// browser is a headless Chromium, driven over WebDriver.
type browser struct {
	t       *testing.T
	session string
}

// command is the body of a request, whose shape depends on its path.
type command map[string]any

func startBrowser(t *testing.T) *browser {
	b := &browser{t: t}
	chromium, err := exec.LookPath("chromium")
	b.must(err)
	port, err := process.ReservePort()
	b.must(err)
	t.Cleanup(port.Release)
	driver := exec.Command("chromedriver", "--port="+strconv.Itoa(port.Number()))
	driver.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	b.must(driver.Start())
	profile := t.TempDir()
	t.Cleanup(func() {
		// The browser is in the driver's group.
		_ = syscall.Kill(-driver.Process.Pid, syscall.SIGKILL)
		_ = driver.Wait()
	})
	b.session = "http://" + port.Address()
	b.must(lab.Until(t.Context(), "chromedriver", func() bool {
		answer, err := http.Get(b.session + "/status")
		return err == nil && answer.Body.Close() == nil
	}))
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars", "--user-data-dir=" + profile,
	}
	if os.Geteuid() == 0 {
		// Chromium refuses to start as root with its sandbox.
		flags = append(flags, "--no-sandbox")
	}
	var started struct{ SessionID string }
	b.must(json.Unmarshal(b.send("/session", command{"capabilities": command{"alwaysMatch": command{
		"goog:chromeOptions": command{"binary": chromium, "args": flags}, "goog:loggingPrefs": command{"browser": "SEVERE"},
	}}}), &started))
	b.session += "/session/" + started.SessionID
	t.Cleanup(func() {
		// Once this is answered, nothing writes to the profile any more.
		request, _ := http.NewRequest(http.MethodDelete, b.session, nil)
		if answer, err := http.DefaultClient.Do(request); err == nil {
			answer.Body.Close()
		}
	})
	return b
}

func (b *browser) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) send(path string, body command) json.RawMessage {
	b.t.Helper()
	encoded, err := json.Marshal(body)
	b.must(err)
	answer, err := http.Post(b.session+path, "application/json", bytes.NewReader(encoded))
	b.must(err)
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	b.must(err)
	var result struct{ Value json.RawMessage }
	if json.Unmarshal(text, &result) != nil || answer.StatusCode != http.StatusOK {
		b.t.Fatalf("%s %s: %s", path, encoded, text)
	}
	return result.Value
}

func (b *browser) devTools(method string, parameters command) json.RawMessage {
	b.t.Helper()
	return b.send("/goog/cdp/execute", command{"cmd": method, "params": parameters})
}

func (b *browser) open(url string) { b.send("/url", command{"url": url}) }

// value gives an expression as text. It may be a promise.
func (b *browser) value(expression string) (text string) {
	b.t.Helper()
	b.must(json.Unmarshal(b.send("/execute/sync", command{"script": "return Promise.resolve(" + expression + ").then(String)", "args": []string{}}), &text))
	return text
}

func (b *browser) await(expression string) {
	b.t.Helper()
	b.must(lab.Until(b.t.Context(), expression, func() bool { return b.value(expression) == "true" }))
}

// WebDriver's codes for keys.
const (
	keyTab   = "\ue004"
	keyEnter = "\ue007"
)

func (b *browser) press(key string) {
	b.send("/actions", command{"actions": []command{{"type": "key", "id": "keys", "actions": []command{{"type": "keyDown", "value": key}, {"type": "keyUp", "value": key}}}}})
}

// tabTo moves the focus, by keyboard alone, to an element with some text.
func (b *browser) tabTo(text string) {
	b.t.Helper()
	for range 40 {
		if b.press(keyTab); b.value("document.activeElement.textContent") == text {
			return
		}
	}
	b.t.Fatalf("the keyboard does not reach %q", text)
}

func (b *browser) emulate(width int, scheme string) {
	b.devTools("Emulation.setDeviceMetricsOverride", command{"width": width, "height": 700, "deviceScaleFactor": 1, "mobile": false})
	b.devTools("Emulation.setEmulatedMedia", command{"features": []command{{"name": "prefers-color-scheme", "value": scheme}}})
}

// screenshot saves the whole page among the test's artifacts.
func (b *browser) screenshot(name string) {
	var picture struct{ Data []byte }
	b.must(json.Unmarshal(b.devTools("Page.captureScreenshot", command{"captureBeyondViewport": true}), &picture))
	b.must(os.WriteFile(filepath.Join(b.t.ArtifactDir(), name+".png"), picture.Data, 0o644))
}
