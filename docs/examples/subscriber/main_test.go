package main

import (
	"bufio"
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/notify/bus/bustest"
)

func TestItPrintsEachVerifiedFixOnceAcrossRestarts(t *testing.T) {
	b := bustest.Open(t, bustest.WithSubscriber(t, "robot", "s3cret"))
	for _, name := range []string{"web", "api"} {
		for _, kind := range []event.Kind{event.Classified, event.Opened} {
			if err := b.Publish(t.Context(), bustest.Event(kind, name)); err != nil {
				t.Fatal(err)
			}
		}
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		printed, out := io.Pipe()
		ended := make(chan error)
		go func() {
			err := run(ctx, strings.Replace(b.URL(), "//", "//robot:s3cret@", 1), out)
			out.Close()
			ended <- err
		}()
		line, _ := bufio.NewReader(printed).ReadString('\n')
		stop()
		want := `"shop/Deployment/` + name + `": merge patch of "Node/db-1": ` + "`" + `{"spec":{"unschedulable":false}}` + "`\n"
		if err := <-ended; err != nil || line != want {
			t.Fatalf("got %q and %v, want %q", line, err, want)
		}
	}
}
