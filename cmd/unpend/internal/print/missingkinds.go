package print

import (
	"io"
	"strings"

	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/terminal"
	"github.com/unpend/unpend/watcher"
)

// MissingKinds warns of the kinds that could not be read from the cluster.
func MissingKinds(out io.Writer, kinds []watcher.MissingKind) error {
	var doc message.Document
	var forbidden []string
	outcome := "What depends on them is not checked."
	for _, missing := range kinds {
		switch {
		case missing.Err != nil:
			doc.Paragraph(message.ToneCaution, 0, "unpend "+missing.String()+".")
		case missing.Unserved:
		case missing.Namespace != "":
			forbidden = append(forbidden, missing.Kind.Resource+" outside "+missing.Namespace)
		case missing.Kind.Exclusive:
			forbidden = append(forbidden, "the "+missing.Kind.Name+" "+missing.Kind.Only.Namespace+"/"+missing.Kind.Only.Name)
		default:
			forbidden = append(forbidden, missing.Kind.Resource)
		}
		if missing.Kind.Required {
			outcome = "Diagnoses fall back on the scheduler's message, and no fix is verified."
		}
	}
	if len(forbidden) > 0 {
		doc.Paragraph(message.ToneCaution, 0, "You may not list "+strings.Join(forbidden, ", ")+". "+outcome)
	}
	return terminal.Print(out, doc)
}

// PassedOver warns of the files in a dump's folder that could not be read.
func PassedOver(out io.Writer, errs []error) error {
	var doc message.Document
	if len(errs) > 0 {
		doc.Paragraph(message.ToneMuted, 0, "Passed over "+words.Count(len(errs), "file")+" in which unpend found no object that it reads. "+
			words.Pick(len(errs), "", "The first is ")+errs[0].Error()+".")
	}
	return terminal.Print(out, doc)
}
