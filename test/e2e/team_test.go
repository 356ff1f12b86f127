//go:build unix

package e2e

import (
	"testing"

	"github.com/unpend/unpend/test/fakeslack"
	"github.com/unpend/unpend/test/lab"
	"github.com/unpend/unpend/test/objects"
	"github.com/unpend/unpend/test/rig"
)

// team is one scenario's share of a cluster and a daemon: a namespace, a channel and a pool of nodes, all of its name.
// Its workload is the Deployment web.
type team struct {
	*rig.Rig
	t    *testing.T
	lab  *lab.Lab
	name string
}

func newTeam(t *testing.T, l *lab.Lab, r *rig.Rig, name string) team {
	t.Helper()
	r.Slack.SetChannel(fakeslack.Channel{Name: name})
	must(t, l.Create(t.Context(), objects.Namespace(name, objects.Annotation(channelAnnotation, "#"+name))))
	return team{r, t, l, name}
}

// scenario gives the test of one team, to pass to concurrently.
func scenario(l *lab.Lab, r *rig.Rig, name string, test func(*testing.T, team)) func(*testing.T) {
	return func(t *testing.T) { test(t, newTeam(t, l, r, name)) }
}

func (s team) create(all ...objects.Object) {
	s.t.Helper()
	must(s.t, s.lab.Create(s.t.Context(), all...))
}

func (s team) node(options ...objects.Option) objects.Object {
	return objects.Node(s.name, append(options, objects.Label("pool", s.name))...)
}

func (s team) web(options ...objects.Option) objects.Object {
	return objects.Deployment(s.name, "web", append(options, objects.NodeSelector("pool", s.name))...)
}

func (s team) kubectl(arguments string) {
	s.t.Helper()
	shell(s.t, s.lab, "kubectl -n "+s.name+" "+arguments)
}

// awaitAlert waits for the alert, whose first line must have these parts.
func (s team) awaitAlert(parts ...string) fakeslack.Message {
	s.t.Helper()
	alert := awaitMessage(s.t, s.Slack, s.name, s.name+"/web")
	wantText(s.t, firstLine(alert), parts...)
	return alert
}

// awaitRecovery waits for the follow-up, which must be the only message since the alert.
func (s team) awaitRecovery(alert fakeslack.Message) {
	s.t.Helper()
	awaitReply(s.t, s.Slack, alert, "Resolved", "is Ready")
	wantMessages(s.t, messagesAbout(s.Slack, s.name+"/web"), 2)
}
