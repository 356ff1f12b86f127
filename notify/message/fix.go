package message

import (
	"cmp"
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/event"
)

// MaxAlternatives is how many other fixes Details show, and how many workarounds.
const MaxAlternatives = 3

// maxTitle bounds a title in a brief.
const maxTitle = 160

// advice words the fixes and the workarounds of one diagnosis, for one audience.
type advice struct {
	event.Diagnosis
	// withAdmins is their channel, if the reader is a team that need not act.
	withAdmins string
	forAdmins  bool
	// workedOutFor names the workload, in a message about several.
	workedOutFor string
}

func adviceOf(data event.Data, c Context) advice {
	a := advice{Diagnosis: data.Diagnosis, forAdmins: c.ForAdmins}
	if data.MustAct() == event.RoleAdmin {
		a.withAdmins = c.WithAdmins
	}
	return a
}

// addTo puts the first fix in the brief, and the rest in Details.
func (a advice) addTo(d *draft) {
	if len(a.Fixes) == 0 {
		return
	}
	first := a.Fixes[0]
	if a.withAdmins == "" {
		a.addFirst(d, first)
	} else {
		d.add(stays, Document{{Kind: Heading, Line: Line{bold("With the admins in " + a.withAdmins + ": "), plain(clean(first.Title, maxTitle))}}})
		d.details = append(d.details, aboutFix(first)...)
	}
	teamCanPaste := first.AppliedBy == event.RoleTeam && (len(first.Commands) > 0 || first.YAML != "" || first.CommandsOmitted)
	if len(a.Workarounds) > 0 && !teamCanPaste && !a.forAdmins && a.workedOutFor == "" {
		offer := line(bold("Workaround"), plain(", with its price in Details: "+clean(a.Workarounds[0].Title, maxTitle)))
		d.sections = append(d.sections, section{rank: rankWorkaround, blocks: offer, inDetails: true})
	}
	for _, fix := range firstOf(a.Fixes[1:], MaxAlternatives) {
		d.details = append(d.details, a.alternative("Or", fix)...)
	}
	for _, fix := range firstOf(a.Workarounds, MaxAlternatives) {
		d.details = append(d.details, a.alternative("Workaround", fix)...)
	}
}

func (a advice) addFirst(d *draft, fix event.Fix) {
	toleration := a.toleration(fix)
	title := fix.Title
	if toleration != "" && a.Cause == event.CauseTaint && a.workedOutFor == "" {
		// The headline has named the taint.
		title = "add this toleration"
	}
	d.add(stays, Document{{Kind: Heading, Line: Line{bold(a.label(fix) + ": "), plain(clean(title, maxTitle))}}})

	// The detail of a fix that is known to work is background, unless it says what to do with the YAML, or what else
	// a rollback undoes.
	onlyYAML, reverts := fix.YAML != "" && len(fix.Commands) == 0, slices.Contains(fix.Actions, event.ActionRevert)
	if !fix.Verified && fix.Capacity == nil || onlyYAML || reverts || a.byOperator() {
		d.add(rankDetail, line(plain(fix.Detail)))
	} else {
		d.details = append(d.details, aboutFix(fix)...)
	}

	// The warning and the code are one section, so that nobody pastes the one without having seen the other.
	means := section{rank: rankMeans, blocks: warning(fix, keep), instead: line(plain("Read the rest in Details before you act."))}
	if fix.CommandsOmitted {
		means.blocks.add(Paragraph, keep, a.seeExplain("The command")...)
	}
	yaml := Block{Body: cmp.Or(toleration, fix.YAML), DropPriority: dropYAML, Instead: a.seeExplain("The YAML")}
	commands := Block{Body: strings.Join(fix.Commands, "\n"), DropPriority: dropCommands, Instead: a.seeExplain("The command")}
	switch {
	case BelongsInGit(fix, a.Source) != "":
		// The warning has named the source.
		commands.Line = Line{plain(Stopgap)}
		if fix.YAML != "" {
			yaml.Line = Line{plain("To make it last, in Git:")}
			yaml.DropPriority, commands.DropPriority = dropCommands, dropYAML
		}
		means.blocks.addCode(yaml)
	case toleration != "", a.Cause == event.CauseTaint && slices.Contains(fix.Actions, event.ActionTolerate), commands.Body == "", a.byOperator():
		means.blocks.addCode(yaml)
	default:
		yaml.Line = Line{plain("In the manifest:")}
		d.details.addCode(yaml)
	}
	means.blocks.addCode(commands)
	if means.blocks != nil {
		d.sections = append(d.sections, means)
	}
	d.details.addCode(Block{
		Line: Line{plain("To undo the fix:")}, Body: strings.Join(fix.Undo, "\n"), DropPriority: dropUndo, Instead: a.seeExplain("The undo"),
	})
}

func (a advice) byOperator() bool {
	return a.Source != nil && a.Source.Manager == event.ManagerOperator
}

// toleration is empty for a fix that does more, and for an operator's resource, in which the path matters.
func (a advice) toleration(fix event.Fix) string {
	if a.byOperator() || slices.ContainsFunc(fix.Actions, func(action event.Action) bool { return action != event.ActionTolerate }) {
		return ""
	}
	return compactTolerations(fix.YAML)
}

// label gives "Fix, verified" or the like.
func (a advice) label(fix event.Fix) string {
	label := FixLabel(fix)
	if fix.AppliedBy == event.RoleAdmin && !a.forAdmins {
		label += " for an admin"
	}
	switch {
	case a.workedOutFor != "":
		// It was simulated for one workload, and not for all of them at once.
		return label + ", worked out for " + a.workedOutFor
	case fix.Verified:
		return label + ", verified"
	case fix.Capacity != nil:
		return label + ", simulated"
	default:
		return label
	}
}

// alternative gives up its code before its warning.
func (a advice) alternative(label string, fix event.Fix) (doc Document) {
	doc.add(Heading, dropListed, bold(label+": "), plain(fix.Title), plain(" ("+Qualifier(fix)+")"))
	if fix.Detail != "" {
		doc.add(Paragraph, dropAlternative, plain(fix.Detail))
	}
	doc = append(doc, warning(fix, dropListed)...)
	if fix.AppliedBy == event.RoleAdmin && a.withAdmins != "" {
		return doc
	}
	doc.addCode(Block{Body: cmp.Or(strings.Join(fix.Commands, "\n"), fix.YAML), DropPriority: dropAlternative})
	doc.addCode(Block{Line: Line{plain("To undo:")}, Body: strings.Join(fix.Undo, "\n"), DropPriority: dropAlternative})
	return doc
}

func aboutFix(fix event.Fix) Document {
	if fix.Detail == "" {
		return nil
	}
	return line(bold("About the fix: "), plain(fix.Detail))
}

func warning(fix event.Fix, dropPriority int) (doc Document) {
	if fix.Warning != "" {
		doc.add(Paragraph, dropPriority, bold("Warning: "), plain(fix.Warning))
	}
	return doc
}

func (a advice) seeExplain(what string) Line {
	return Line{plain(what + " cannot be shown whole here. Get it from "), explainCommand(a.Diagnosis)}
}

// FixLabel names the first fix: only what a simulation bears out is called a fix.
func FixLabel(fix event.Fix) string {
	if fix.Verified || fix.Capacity != nil {
		return "Fix"
	}
	return "Next step"
}

// Qualifier says how far a fix was tried, and who can apply it.
func Qualifier(fix event.Fix) string {
	who := "for your team"
	if fix.AppliedBy == event.RoleAdmin {
		who = "for a cluster admin"
	}
	switch {
	case fix.Verified:
		return "verified, " + who
	case fix.Capacity != nil:
		return "simulated, " + who
	default:
		return "advice, " + who
	}
}
