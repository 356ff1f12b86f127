package dump

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

var (
	itemsKey  = regexp.MustCompile(`^["']?items["']?:\s*(#.*)?$`)
	typeKey   = regexp.MustCompile(`^(apiVersion|kind):\s`)
	errorLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
)

// yamlDocument cuts the items out of a list by their indentation, as YAML libraries read only whole documents.
type yamlDocument struct {
	document
	// head is the text outside the items, and top the indentation of its keys.
	head     []byte
	top      int
	typeKeys []string
	sawItems bool
	inItems  bool
	// bare marks a sequence of objects with no list around it.
	bare       bool
	item       []byte
	itemAt     Position
	itemIndent int
	anchors    anchors
}

func (r *reader) readYAML() error {
	line, _ := r.ahead()
	d := &yamlDocument{document: document{reader: r, start: r.position()}, top: indentOf(line), itemIndent: -1}
	defer d.untyped.close()
	d.bare = isEntry(line[d.top:]) && !r.inFolder
	d.inItems = d.bare
	for more := true; more; {
		if err := d.readLine(line); err != nil {
			return err
		}
		line, more = r.ahead()
		more = more && !d.endsBefore(line)
	}
	return d.finishYAML()
}

func indentOf(line []byte) int {
	indent := 0
	for indent < len(line) && line[indent] == ' ' {
		indent++
	}
	return indent
}

// isEntry reports whether text starts an element of a block sequence.
func isEntry(text []byte) bool {
	return len(text) > 0 && text[0] == '-' && (len(text) == 1 || text[1] == ' ')
}

func (d *yamlDocument) endsBefore(line []byte) bool {
	indent := indentOf(line)
	if indent > d.top || isEntry(line[indent:]) {
		return false
	}
	// The output of one kubectl get appended to another has no separator, so its keys come a second time.
	if key := typeKey.FindSubmatch(line[indent:]); key != nil && indent == d.top {
		return slices.Contains(d.typeKeys, string(key[1]))
	}
	return isSeparator(line) || string(bytes.TrimSpace(line)) == "..." || kubectlError.Match(line) ||
		indent == 0 && len(line) > 0 && d.atJSON() && line[0] == '{' ||
		slices.ContainsFunc([]string{logStart, byteOrderMark, "```", "$ "}, func(mark string) bool {
			return bytes.HasPrefix(line, []byte(mark))
		})
}

// readLine takes the line of which the start is given, into the head or an item.
func (d *yamlDocument) readLine(line []byte) (err error) {
	indent := indentOf(line)
	text := line[indent:]
	blank := len(bytes.TrimSpace(text)) == 0 || text[0] == '#'
	switch {
	case !d.inItems || blank:
	case isEntry(text) && (d.itemIndent < 0 || indent == d.itemIndent):
		if err := d.flushItem(); err != nil {
			return err
		}
		d.itemAt, d.itemIndent = d.nextItem(), indent
	case d.itemIndent < 0 || indent <= d.top:
		if err := d.flushItem(); err != nil {
			return err
		}
		d.inItems = false
	}
	if d.inItems && d.itemIndent >= 0 {
		d.item, err = d.appendLine(d.item, d.itemAt)
		return err
	}
	if indent == d.top {
		if key := typeKey.FindSubmatch(text); key != nil {
			d.typeKeys = append(d.typeKeys, string(key[1]))
		} else if !d.sawItems && itemsKey.Match(text) {
			head, _ := toJSON(d.head) // finishYAML reports what is wrong with it.
			d.inItems, d.sawItems = d.startItems(head), true
		}
	}
	d.head, err = d.appendLine(d.head, d.start)
	return err
}

func (d *yamlDocument) flushItem() error {
	if len(d.item) == 0 {
		return nil
	}
	text, err := d.anchors.convertItem(d.item)
	if err != nil {
		return yamlError(d.itemAt, err)
	}
	d.item = d.item[:0]
	return d.addItem(text, d.itemAt)
}

func (d *yamlDocument) finishYAML() error {
	// kubectl sorts the keys, so a list's kind is the proof that all of its items are there.
	if d.inItems && !d.bare && d.meta.Kind == "" && (!d.inFolder || d.meta.APIVersion != "") {
		return d.truncated(d.start, "this list has no `kind: List` after its items, so it")
	}
	if err := d.flushItem(); err != nil {
		return err
	}
	if d.bare && len(bytes.TrimSpace(d.head)) == 0 {
		return d.finish([]byte(`{"kind":"List"}`))
	}
	head, err := toJSON(d.head)
	if err != nil {
		if len(d.typeKeys) == 0 && !bytes.Contains(d.head, []byte("kind:")) {
			return fmt.Errorf("%s: %w", d.start, errNoObject)
		}
		return yamlError(d.start, err)
	}
	if string(head) == "null" {
		return nil
	}
	return d.finish(head)
}

// yamlError moves the library's line number, which counts from the text that it was given, into the position.
func yamlError(start Position, err error) error {
	message := err.Error()
	if match := errorLine.FindStringSubmatch(message); match != nil {
		if line, err := strconv.Atoi(match[1]); err == nil {
			start.Line += line - 1
		}
		message = message[len(match[0]):]
	}
	return fmt.Errorf("%s: not valid YAML: %s", start, message)
}
