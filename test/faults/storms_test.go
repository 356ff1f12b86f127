//go:build unix

package faults

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/test/fakeslack"
)

func isStorm(parent fakeslack.Message) bool {
	return strings.HasPrefix(tagOf(parent.Metadata).Subject, "storm/")
}

// A closed storm's Details list its members with their outcomes, and count those that they have no room for.
var (
	listedMember = regexp.MustCompile(`(?m)^• \w+ [\w-]+/([\w-]+): (\w+)$`)
	unlisted     = regexp.MustCompile(`(?m)^• and (\d+) more: `)
)

// stormMembers is the workloads that the storms of one channel list or count.
type stormMembers struct {
	outcomes map[string][]event.Outcome
	unlisted int
}

// checkStorms wants each storm closed with one reply, after any reminders. It gives their members by channel.
func (f *findings) checkStorms(parents []fakeslack.Message, replies map[string][]fakeslack.Message) map[string]*stormMembers {
	members, seen := map[string]*stormMembers{}, map[string]bool{}
	for _, parent := range parents {
		where := "the storm at " + parent.TS + " in #" + parent.ChannelName
		details, thread := f.checkDetails(where, parent, replies[parent.TS])
		for _, m := range append([]fakeslack.Message{parent}, thread...) {
			if id := tagOf(m.Metadata).ID; seen[id] {
				f.add(duplicated, "%s repeats %s", where, id)
			} else {
				seen[id] = true
			}
		}
		ending := slices.IndexFunc(thread, func(m fakeslack.Message) bool { return strings.Contains(tagOf(m.Metadata).ID, "/resolved@") })
		switch {
		case ending < 0, tagOf(parent.Metadata).Open:
			f.add(lost, "%s has not ended: %s", where, parent.Text)
			continue
		case ending < len(thread)-1:
			f.add(outOfOrder, "%s has a reply after its ending", where)
		}
		if members[parent.ChannelName] == nil {
			members[parent.ChannelName] = &stormMembers{outcomes: map[string][]event.Outcome{}}
		}
		in, text := members[parent.ChannelName], parent.PlainText()+"\n"+details.PlainText()
		for _, match := range listedMember.FindAllStringSubmatch(text, -1) {
			in.outcomes[match[1]] = append(in.outcomes[match[1]], event.Outcome(match[2]))
			if event.Outcome(match[2]) == event.OutcomeRemoved && strings.Contains(parent.Text, "Resolved: ") {
				f.add(incorrect, "%s is told as a recovery, and %s was removed", where, match[1])
			}
		}
		if match := unlisted.FindStringSubmatch(text); match != nil {
			more, _ := strconv.Atoi(match[1])
			in.unlisted += more
		}
	}
	return members
}

// checkAlertedOnce wants a workload in exactly one message of a channel: its own, or a storm's.
func (f *findings) checkAlertedOnce(w *workload, channel string, hasOwn bool, members *stormMembers) {
	if members == nil {
		members = &stormMembers{}
	}
	outcomes := members.outcomes[w.name]
	delete(members.outcomes, w.name)
	switch {
	case len(outcomes) > 1, len(outcomes) == 1 && hasOwn:
		f.add(duplicated, "%s is in more than one message in #%s", w.name, channel)
	case len(outcomes) == 1 && outcomes[0] != w.outcome():
		f.add(incorrect, "a storm in #%s says that %s ended as %s", channel, w.name, outcomes[0])
	case len(outcomes) == 1, hasOwn:
	case members.unlisted > 0:
		members.unlisted--
	default:
		f.add(lost, "%s has no message in #%s", w.name, channel)
	}
}
