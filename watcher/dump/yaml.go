package dump

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var (
	itemsKey = regexp.MustCompile(`^["']?items["']?:\s*(#.*)?$`)
	typeKey  = regexp.MustCompile(`^(apiVersion|kind):\s`)
)

// yamlDocument splits a list into its items by their indentation, because YAML libraries read only whole documents.
// An item that is converted alone cannot refer to an anchor outside it, so a small document with anchors is
// converted whole.
type yamlDocument struct {
	document
	// whole is the text so far, until the document turns out to be large, which is over maxObjectSize.
	whole []byte
	large bool
	// head is the text outside the items, and top the indentation of its keys.
	head     []byte
	top      int
	typeKeys []string
	sawItems bool
	inItems  bool
	// bare marks a sequence of objects with no list around it.
	bare       bool
	itemIndent int
	// pending holds the items that have yet to be converted. That is one, unless the document is small and anchored.
	pending []rawItem
	// anchored is set once the head or an item has turned out to define an anchor.
	anchored bool
}

func (r *reader) readYAML() error {
	line, _ := r.peekLine()
	d := &yamlDocument{document: document{reader: r, start: r.position()}, top: indentOf(line), itemIndent: -1}
	d.bare = isEntry(line[d.top:]) && !r.inFolder
	d.inItems = d.bare
	err := d.read(line)
	if err != nil && !errors.Is(err, errStopped) {
		return explainSlip(err, d.whole, d.start)
	}
	return err
}

func (d *yamlDocument) read(line []byte) error {
	for more := true; more; {
		if err := d.readLine(line); err != nil {
			return err
		}
		line, more = d.peekLine()
		more = more && !d.endsBefore(line)
	}
	// kubectl sorts the keys, so a list's kind comes last and shows that all of its items are there.
	if d.inItems && !d.bare && d.meta.Kind == "" && (!d.inFolder || d.meta.APIVersion != "") {
		return d.truncated(d.start, "this list has no `kind: List` after its items, so it")
	}
	if d.mustKeepItems() {
		return d.finishWhole()
	}
	return d.finishByItem()
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }

// isEntry reports whether text starts an element of a block sequence.
func isEntry(text []byte) bool {
	return len(text) > 0 && text[0] == '-' && (len(text) == 1 || text[1] == ' ')
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 || text[0] == '#' }

func (d *yamlDocument) endsBefore(line []byte) bool {
	indent := indentOf(line)
	text := line[indent:]
	if indent > d.top || isEntry(text) || isBlank(text) {
		return false
	}
	// Output that was appended has no separator. It shows as a key after a bare sequence, or one that comes again.
	if d.bare || d.sawItems && indent == d.top && itemsKey.Match(text) {
		return true
	}
	if key := typeKey.FindSubmatch(text); key != nil && indent == d.top {
		return slices.Contains(d.typeKeys, string(key[1]))
	}
	return isSeparator(line) || string(bytes.TrimSpace(line)) == "..." || kubectlError.Match(line) ||
		line[0] == '{' && d.atJSON() ||
		slices.ContainsFunc([]string{logStart, byteOrderMark, "```", "$ "}, func(mark string) bool {
			return bytes.HasPrefix(line, []byte(mark))
		})
}

// readLine takes the next line, of which it is given the start, into the head or an item.
func (d *yamlDocument) readLine(line []byte) error {
	indent := indentOf(line)
	text := line[indent:]
	switch {
	case !d.inItems || isBlank(text):
	case isEntry(text) && (d.itemIndent < 0 || indent == d.itemIndent):
		if !d.mustKeepItems() {
			if err := d.convertPending(); err != nil {
				return err
			}
		}
		d.pending, d.itemIndent = append(d.pending, rawItem{at: d.nextItem()}), indent
	case d.itemIndent < 0 || indent <= d.top:
		d.inItems = false
	}
	if d.inItems && d.itemIndent >= 0 {
		item := &d.pending[len(d.pending)-1]
		return d.takeLine(&item.text, item.at)
	}
	if indent == d.top {
		d.noteKey(text)
	}
	return d.takeLine(&d.head, d.start)
}

func (d *yamlDocument) noteKey(line []byte) {
	if key := typeKey.FindSubmatch(line); key != nil {
		d.typeKeys = append(d.typeKeys, string(key[1]))
		if string(key[1]) == "kind" && len(d.typeKeys) > 1 {
			d.noteKind(metav1.TypeMeta{Kind: string(bytes.TrimSpace(line[len(key[0]):]))})
		}
	} else if !d.sawItems && itemsKey.Match(line) {
		// The head is converted again at the end, which reports its errors and charges for its aliases.
		budget := d.aliases
		head, _ := toJSON(d.head, &budget)
		d.inItems, d.sawItems, d.anchored = d.startItems(head), true, definesAnchor(d.head)
		// An anchor before the kind shows that a person wrote this, so it may be no list at all, such as a chart's values.
		if d.anchored && d.meta.Kind == "" {
			d.inItems = false
		}
	}
}

// takeLine appends the next line to the head or an item, which starts at start.
func (d *yamlDocument) takeLine(to *[]byte, start Position) error {
	text, err := d.appendLine(*to, start)
	if err != nil {
		return err
	}
	if !d.large {
		d.whole = append(d.whole, text[len(*to):]...)
	}
	if len(d.whole) > maxObjectSize {
		d.whole, d.large = nil, true
	}
	*to = text
	return nil
}

// mustKeepItems is called at the end of each item, and reports whether the document is to be converted whole.
func (d *yamlDocument) mustKeepItems() bool {
	if len(d.pending) == 0 {
		return false
	}
	d.anchored = d.anchored || definesAnchor(d.pending[len(d.pending)-1].text)
	return d.anchored && !d.large
}

func (d *yamlDocument) convertPending() error {
	for _, item := range d.pending {
		list, err := toJSON(item.text, &d.aliases)
		if err != nil {
			return d.withAnchorHint(yamlError(item.at, err), item.text)
		}
		// The item's text is a sequence of one element.
		if err := d.addItem(list[1:len(list)-1], item.at); err != nil {
			return err
		}
	}
	d.pending = nil
	return nil
}

// withAnchorHint adds the limit to an error that may come from an alias whose anchor is outside the item.
func (d *yamlDocument) withAnchorHint(err error, item []byte) error {
	if !d.anchored || !bytes.Contains(item, []byte("*")) {
		return err
	}
	return fmt.Errorf("%w; in a list over the limit of %d MiB, an alias must be in the same item as its anchor: "+
		"save the list as JSON, or without anchors", err, maxObjectSize>>20)
}

func (d *yamlDocument) finishByItem() error {
	if err := d.convertPending(); err != nil {
		return err
	}
	if d.bare && len(bytes.TrimSpace(d.head)) == 0 {
		return d.finish([]byte(`{"kind":"List"}`))
	}
	head, err := toJSON(d.head, &d.aliases)
	if err != nil {
		_, refused := errors.AsType[*refusedYAML](err)
		if !refused && len(d.typeKeys) == 0 && !bytes.Contains(d.head, []byte("kind:")) {
			return fmt.Errorf("%s: %w", d.start, errNoObject)
		}
		return yamlError(d.start, err)
	}
	if string(head) == "null" {
		return nil
	}
	return d.finish(head)
}

func (d *yamlDocument) finishWhole() error {
	converted, err := toJSON(d.whole, &d.aliases)
	if err != nil {
		return yamlError(d.start, err)
	}
	if d.bare {
		converted = fmt.Appendf(nil, `{"kind":"List","items":%s}`, converted)
	}
	var unsent []Position
	for _, item := range d.pending {
		unsent = append(unsent, item.at)
	}
	return d.finish(converted, unsent...)
}
