//go:build integrations && unix

package integrations

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/fakeslack"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/process"
	"github.com/unpend/unpend/test/rig"
	"github.com/unpend/unpend/test/story"
)

func TestThePageInABrowser(t *testing.T) {
	b, ctx := startBrowser(t), t.Context()
	l, err := lab.Start(ctx, lab.Options{})
	b.must(err)
	t.Cleanup(l.Close)
	port, err := process.ReservePort()
	b.must(err)
	t.Cleanup(port.Release)
	page := "http://" + port.Address() + "/"
	r := rig.Start(t, rig.Options{Lab: l, Config: fmt.Sprintf("web: {listen: %q, externalURL: %q}", port.Address(), page)})
	shows := func(text string) {
		t.Helper()
		b.await(fmt.Sprintf("document.body.innerText.includes(%q)", text))
	}
	look := func(name string) {
		backgrounds := map[string]bool{}
		for width, scheme := range map[int]string{1000: "light", 360: "dark"} {
			b.emulate(width, scheme)
			b.screenshot(name + "-" + scheme)
			backgrounds[b.value("getComputedStyle(document.body).backgroundColor")] = true
			if b.value("document.documentElement.scrollWidth > innerWidth") == "true" {
				t.Errorf("%s scrolls sideways at %d pixels", name, width)
			}
		}
		if len(backgrounds) != 2 {
			t.Errorf("%s is the same light and dark", name)
		}
	}

	b.open(page)
	shows("Nothing is stuck")
	b.must(l.Create(ctx, story.Cluster()...))
	for _, c := range story.Cases() {
		b.must(l.Create(ctx, c.Objects...))
	}
	// No one reloads it.
	shows(fmt.Sprint(len(story.Cases()), " open incidents"))
	b.await(`!document.body.innerText.includes("not alerted")`)
	look("now")

	b.tabTo("shop/orders")
	b.press(keyEnter)
	shows("Timeline")
	shows("Nodes, closest first")
	look("incident")
	address := b.value("location.href")
	b.must(lab.Until(ctx, "an alert that links to "+address, func() bool {
		return slices.ContainsFunc(r.Slack.All(), func(m fakeslack.Message) bool {
			return slices.ContainsFunc(m.Live(), func(link string) bool { return strings.Contains(link, address) })
		})
	}))

	b.devTools("Browser.grantPermissions", command{"permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"}})
	b.tabTo("Copy")
	b.press(keyEnter)
	b.await(`navigator.clipboard.readText().then((text) => text.startsWith("kubectl"))`)
	_, err = l.Shell(ctx, b.value("navigator.clipboard.readText()"))
	b.must(err)
	_, err = r.Events.Await(ctx, event.Resolved, "shop", "orders")
	b.must(err)
	shows("Ended as ready")

	b.must(lab.Until(ctx, "the history", func() bool {
		b.open(page + "history?since=7d")
		return b.value(`document.querySelectorAll("svg rect").length`) != "0"
	}))
	shows("1 incident ended")
	look("history")
	if errors := string(b.send("/se/log", command{"type": "browser"})); errors != "[]" {
		t.Errorf("the browser complains: %s", errors)
	}

	b.devTools("Emulation.setScriptExecutionDisabled", command{"value": true})
	b.open(page + "?cause=pvc")
	if text := string(b.devTools("Runtime.evaluate", command{"expression": "document.documentElement.className + document.body.innerText"})); !strings.Contains(text, "1 open incident") ||
		strings.Contains(text, "scripted") {
		t.Errorf("without scripts, the page is %s", text)
	}
	b.devTools("Emulation.setScriptExecutionDisabled", command{"value": false})
	b.open(page)
	b.must(r.Stop(ctx))
	shows("unpend does not answer")
}
