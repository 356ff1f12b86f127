package message

import "github.com/unpend/unpend/classifier/event"

// ChangeLine says what got the workload stuck, and when and by whom as far as that is known.
func ChangeLine(change event.Change) Line {
	line := Line{bold("What changed: "), plain(change.Summary)}
	if !change.At.IsZero() {
		line = append(line, plain(" · "), instant(change.At))
	}
	if change.By != "" {
		line = append(line, plain(" · by "+change.By))
	}
	return line
}
