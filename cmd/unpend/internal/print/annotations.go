package print

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/watcher/dump"
)

// GitHub's runner decodes these. A property also ends at a comma, and all of them at two colons.
var (
	annotationText     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// annotate prints workflow commands and nothing else, as the runner would obey any line that looked like one.
func annotate(out io.Writer, result CheckResult) error {
	var lines strings.Builder
	add := func(level string, at dump.Position, title, text string) {
		place := ""
		// A line in a pipe is in no file of the pull request.
		if at.File != "" && at.File != dump.StandardInput {
			place = fmt.Sprintf("file=%s,line=%d,", annotationProperty.Replace(filepath.ToSlash(filepath.Clean(at.File))), at.Line)
		}
		fmt.Fprintf(&lines, "::%s %stitle=%s::%s\n", level, place, annotationProperty.Replace(title), annotationText.Replace(text))
	}
	for _, object := range result.Refused {
		add("error", dump.Position{File: object.File, Line: object.Line}, object.Kind+"/"+object.Name+" would be refused", object.Why)
	}
	for _, v := range result.Workloads {
		at, name := result.positions[cluster.Key{Namespace: v.Namespace, Kind: v.Workload.Kind, Name: v.Workload.Name}], v.Workload.String()+" in "+v.Namespace
		if v.Stuck {
			add("error", at, name+": "+stuckTitle(v), annotationOf(*v.Diagnosis))
		}
		for _, warning := range v.Warnings {
			add(map[bool]string{false: "warning", true: "error"}[v.Inconclusive()], at, name, warning)
		}
	}
	for _, field := range result.Misplaced {
		add("error", dump.Position{File: field.File, Line: field.Line}, field.Kind+"/"+field.Name+" has a field that does nothing",
			field.Path+" belongs at "+field.BelongsAt+".")
	}
	if len(result.Workloads) == 0 {
		add("warning", dump.Position{}, "Nothing to check", noWorkloads(result))
	}
	for _, note := range result.Unchecked {
		add("notice", dump.Position{}, "Not checked", note)
	}
	_, err := io.WriteString(out, lines.String())
	return err
}

// annotationOf gives the cause and the first fix.
func annotationOf(d event.Diagnosis) string {
	text := words.AsSentence(d.Summary)
	if len(d.Fixes) > 0 {
		fix := d.Fixes[0]
		text += fmt.Sprintf("\n%s: %s (%s)\n%s", message.FixLabel(fix), fix.Title, message.Qualifier(fix), fix.YAML)
	}
	return strings.TrimSpace(text)
}
