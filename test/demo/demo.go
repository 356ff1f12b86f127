package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/process"
	"github.com/unpend/unpend/test/rig"
	"github.com/unpend/unpend/test/story"
)

const settings = "{cluster: demo, noise: {pendingFor: 2s}, web: {listen: %q}}"

// demo is a cluster, the daemon that watches it, and where the alerts go.
type demo struct {
	narrator
	destination destination
	lab         *lab.Lab
	daemon      *rig.Daemon
	events      *rig.Subscriber
	// delivered counts the messages that have reached the destination.
	delivered int
}

// run starts the cluster and the daemon, runs every case and cleans up. The daemon prints its alerts on out too.
func run(ctx context.Context, out *os.File, getenv func(string) string, keep bool) (err error) {
	d := &demo{narrator: newNarrator(out, getenv)}
	if d.destination, err = destinationOf(getenv); err != nil {
		return err
	}
	d.heading("unpend tells a team why its pods are Pending, and how to free them")
	d.say("The scheduler, the controllers and unpend here are the real programs.\nThe nodes are stand-ins: no container runs.")
	d.aside("Building unpend")
	if _, err := rig.Binary(); err != nil {
		return err
	}
	if d.lab, err = lab.Start(ctx, lab.Options{Progress: d.narrator}); err != nil {
		return err
	}
	defer d.lab.Close()
	if err := d.lab.Create(ctx, story.Cluster()...); err != nil {
		return err
	}
	page, err := process.ReservePort()
	if err != nil {
		return err
	}
	defer page.Release()
	if d.daemon, err = rig.NewDaemon(rig.Options{Lab: d.lab, Config: fmt.Sprintf(settings, page.Address()), Env: d.destination.env,
		Stdout: out}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.daemon.Close()) }()
	if err := d.daemon.Start(ctx); err != nil {
		return err
	}
	if d.events, err = rig.Subscribe(d.daemon.NATSURL); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.events.Close()) }()
	if err := d.runCases(ctx); err != nil {
		return fmt.Errorf("%w\n\nunpend's log:\n%s", err, d.daemon.Log())
	}
	if keep {
		return d.stayUp(ctx, page.Address())
	}
	return d.daemon.Stop(ctx)
}

// stayUp leaves one workload stuck, so that the page has something to show.
func (d *demo) stayUp(ctx context.Context, page string) error {
	stuck := story.Case{Namespace: "shop", Name: "reports"}
	d.heading("One more workload asks for more than any node has, and stays stuck")
	if err := d.lab.Create(ctx, objects.Deployment(stuck.Namespace, stuck.Name, objects.Request("cpu", "64"))); err != nil {
		return err
	}
	if _, err := d.awaitMessage(ctx, event.Opened, stuck); err != nil {
		return err
	}
	d.heading("The page is at http://" + page + "/")
	d.say("Ctrl-C stops everything. Until then, try this in another terminal:")
	d.block("go run ./cmd/unpend report --config " + d.daemon.ConfigPath)
	<-ctx.Done()
	return nil
}

func (d *demo) runCases(ctx context.Context) error {
	d.say("The cluster has five nodes:")
	d.block(story.ClusterSummary)
	d.say("unpend is watching it, and its alerts go to " + d.destination.String() + ".\nIt waits 2s before it alerts here, and a minute by default.")
	began, cases := time.Now(), story.Cases()
	for i, storyCase := range cases {
		d.heading(fmt.Sprintf("%d of %d: %s", i+1, len(cases), storyCase.Cause))
		if err := d.runCase(ctx, storyCase); err != nil {
			return fmt.Errorf("%s/%s: %w", storyCase.Namespace, storyCase.Name, err)
		}
	}
	d.heading(fmt.Sprintf("%d workloads stuck, explained and freed in %s", len(cases), time.Since(began).Round(time.Second)))
	d.say(fmt.Sprintf("Automation got the same story as %d events on NATS. Next:", len(d.events.Events())))
	next := "make run    watch the cluster of your current kubeconfig, which unpend only reads"
	if d.destination.channel == "" {
		next += "\nSLACK_BOT_TOKEN=xoxb-… SLACK_CHANNEL='#alerts' make demo    see this in Slack (docs/slack.md)"
	}
	d.block(next)
	return nil
}

func (d *demo) runCase(ctx context.Context, storyCase story.Case) error {
	d.say(storyCase.Description)
	if err := d.lab.Create(ctx, storyCase.Objects...); err != nil {
		return err
	}
	opened, err := d.awaitMessage(ctx, event.Opened, storyCase)
	if err != nil {
		return err
	}
	d.echo(message.Incident(opened, message.Context{}).Brief)
	if err := d.applyFix(ctx, storyCase, opened.Diagnosis); err != nil {
		return err
	}
	resolved, err := d.awaitMessage(ctx, event.Resolved, storyCase)
	if err != nil {
		return err
	}
	d.echo(message.Ending(resolved))
	if outcome := resolved.Incident.Outcome; outcome != event.OutcomeReady {
		return fmt.Errorf("it ended as %s, and not as ready", outcome)
	}
	return nil
}

// applyFix does what the alert says.
func (d *demo) applyFix(ctx context.Context, storyCase story.Case, diagnosis event.Diagnosis) error {
	fix := diagnosis.Fixes[0]
	commands, who := []string(fix.Commands), "The team"
	if fix.AppliedBy == event.RoleAdmin {
		who = "An admin"
	}
	switch {
	case diagnosis.Cause != storyCase.Cause:
		return fmt.Errorf("unpend blames %s, and not %s", diagnosis.Cause, storyCase.Cause)
	case storyCase.Advice != nil && storyCase.Advice.Title == fix.Title:
		d.say(who + " follows the advice:")
		commands = storyCase.Advice.Commands
	case !fix.Verified:
		return fmt.Errorf("the leading fix is not verified: %s", fix.Title)
	default:
		d.say(who + " pastes the command:")
	}
	for _, command := range commands {
		d.command(command)
		output, err := d.lab.Shell(ctx, command)
		if err != nil {
			return err
		}
		d.output(output)
	}
	return nil
}

// awaitMessage waits for an event, and for the message that it leads to.
func (d *demo) awaitMessage(ctx context.Context, kind event.Kind, storyCase story.Case) (event.Data, error) {
	received, err := d.events.Await(ctx, kind, storyCase.Namespace, storyCase.Name)
	if err != nil {
		return event.Data{}, err
	}
	d.delivered++
	return received.Data, awaitDeliveries(ctx, d.daemon, d.delivered)
}

// echo shows the first line of a message that went to Slack. One for the terminal is there already.
func (d *demo) echo(m message.Message) {
	if d.destination.channel != "" {
		d.say("In " + d.destination.channel + ":")
		d.block(m.Headline.String())
	}
}
