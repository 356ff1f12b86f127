package classifier

import (
	"cmp"
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/rules"
	"github.com/unpend/unpend/classifier/schedmsg"
	"github.com/unpend/unpend/classifier/words"
)

// divideSummary fills in Headline and Why. The fixes must be known.
func (d *draft) divideSummary(lead rules.Finding) {
	brief := lead.Brief
	if refusal := d.autoscalersReason(); refusal != "" {
		brief = rules.Brief{Headline: refusal, Rest: lead.MainClause()}
	}
	if brief.Headline == "" && len(lead.Asides) == 0 {
		return
	}
	rest := lead.Asides
	if brief.Rest != "" && (!brief.RestIsFix || !slices.Contains(d.Fixes[0].Actions, event.ActionCorrect)) {
		rest = slices.Concat([]string{brief.Rest}, rest)
	}
	d.Headline = cmp.Or(brief.Headline, lead.MainClause())
	if len(rest) > 0 {
		d.Why = words.AsSentence(strings.Join(rest, "; "))
	}
}

// autoscalersReason is for a pod that only lacks a new node, where no object shows the pool that refuses it one.
func (d *draft) autoscalersReason() string {
	a := d.Autoscaler
	if a == nil || a.NodeComing || len(d.home.Pools.Closest) > 0 || !slices.Contains(d.Fixes[0].Actions, event.ActionAddCapacity) {
		return ""
	}
	// More nodes of the same kind would not help a pod that needs another kind.
	if c := d.Fixes[0].Capacity; c != nil && len(c.Allocatable)+len(c.Labels) > 0 {
		return ""
	}
	for _, clause := range schedmsg.Parse(a.Message).Clauses {
		if clause.Reason == schedmsg.ReasonPoolLimit || clause.Reason == schedmsg.ReasonScaleUpFailed {
			return a.Name + " adds no node: " + clause.Text
		}
	}
	return ""
}
