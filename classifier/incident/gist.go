package incident

import (
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/event"
)

// gist is what is worth an update when it changes. Free capacity and pod names move all the time, and are not.
type gist struct {
	Cause event.Cause     `json:"cause"`
	State event.State     `json:"state"`
	Pods  event.PodCounts `json:"pods"`
	// Advice and Commands are digests: of what the fixes do, and of their exact text.
	Advice   string `json:"advice"`
	Commands string `json:"commands"`
}

func gistOf(data event.Data) gist {
	diagnosis := data.Diagnosis
	advice := []string{diagnosis.GroupKey, data.Routing.Channel, data.Routing.Mention}
	if autoscaler := diagnosis.Autoscaler; autoscaler != nil && !autoscaler.NodeComing {
		advice = append(advice, autoscaler.Name)
	}
	var verified []bool
	var commands []string
	for _, fix := range diagnosis.Fixes {
		advice = append(advice, withoutParticulars(fix.Title, fix.Nodes, diagnosis.Pods))
		verified = append(verified, fix.Verified)
		// Advice often names a pod to look at, which is no reason to speak again.
		if fix.Verified {
			commands = append(commands, fix.Commands...)
		}
	}
	return gist{
		Cause: diagnosis.Cause, State: data.Incident.State, Pods: data.Incident.Pods,
		Advice: digest(advice, verified), Commands: digest(commands),
	}
}

// withoutParticulars drops the amounts and the names of nodes and pods from a title.
func withoutParticulars(title string, nodes, pods []string) string {
	words := slices.DeleteFunc(strings.Fields(title), func(word string) bool {
		word = strings.Trim(word, `,.:;()"`)
		return strings.ContainsAny(word, "0123456789") || slices.Contains(nodes, word) || slices.Contains(pods, word)
	})
	return strings.Join(words, " ")
}
