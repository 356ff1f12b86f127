package dump

import (
	"encoding/json"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// maxListDepth bounds the nesting of Lists, because each level parses all that it holds again.
const maxListDepth = 8

// document is one top-level value: an object, or a list whose items come one by one.
type document struct {
	*reader
	start Position
	// meta is what has been read of the document's own type. In sorted output, the kind comes after the items.
	meta  metav1.TypeMeta
	items int
	// untyped holds the items that have no kind until their list gives its own, as in kubectl cluster-info dump -o yaml.
	untyped []rawItem
	// innerLists counts the Lists, inside the document itself, that are being taken apart.
	innerLists int
}

// rawItem is an item of a list that has yet to be decoded.
type rawItem struct {
	text []byte
	at   Position
}

func isList(kind string) bool { return strings.HasSuffix(kind, "List") }

// startItems reports whether the field "items" holds objects, given the fields that came before it.
func (d *document) startItems(head []byte) bool {
	d.meta, _ = typeOf(head) // finish reports what is wrong with it.
	d.noteKind(metav1.TypeMeta{APIVersion: d.meta.APIVersion, Kind: strings.TrimSuffix(d.meta.Kind, "List")})
	return d.meta.Kind == "" || isList(d.meta.Kind)
}

func (d *document) nextItem() Position {
	d.items++
	return Position{File: d.file, Line: d.line, Item: d.items}
}

func (d *document) addItem(text []byte, at Position) error {
	meta, err := typeOf(text)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", at, err)
	case meta.Kind != "":
		return d.send(Object{TypeMeta: meta, JSON: text, Position: at})
	case d.meta.Kind == "" || d.meta.APIVersion == "":
		d.untyped = append(d.untyped, rawItem{text, at})
		return nil
	default:
		return d.sendAsListed(rawItem{text, at})
	}
}

func (d *document) sendUntyped() error {
	items := d.untyped
	d.untyped = nil
	for _, item := range items {
		if err := d.sendAsListed(item); err != nil {
			return err
		}
	}
	return nil
}

// sendAsListed gives an item the kind that its list implies.
func (d *document) sendAsListed(item rawItem) error {
	meta := metav1.TypeMeta{APIVersion: d.meta.APIVersion, Kind: strings.TrimSuffix(d.meta.Kind, "List")}
	if meta.Kind == "" {
		return fmt.Errorf("%s: the item has no kind, and its list does not say what it holds", item.at)
	}
	return d.send(Object{TypeMeta: meta, JSON: item.text, Position: item.at})
}

func (d *document) send(object Object) error {
	if object.Kind == "List" {
		return d.sendInnerList(object)
	}
	if d.passesOver() && !d.usable && !hasField(object.JSON, "metadata") && object.TypeMeta != snapshotType {
		// Another program's file may have a field called kind.
		return nil
	}
	d.noteKind(object.TypeMeta)
	if err := object.decode(); err != nil {
		return err
	}
	object.list = d.start
	return d.emit(object)
}

func (d *document) sendInnerList(list Object) error {
	d.innerLists++
	defer func() { d.innerLists-- }()
	if d.innerLists >= maxListDepth {
		return fmt.Errorf("%s: Lists are nested deeper than the limit of %d; put the objects in one List",
			list.Position, maxListDepth)
	}
	return d.sendItemsOf(list.JSON, list.Position, nil)
}

// finish takes the rest of the document. If that repeats items that were already added, unsent has the positions of
// those that follow them.
func (d *document) finish(head []byte, unsent ...Position) (err error) {
	d.meta, err = typeOf(head)
	switch {
	case d.meta.Kind == "" && d.items == 0 && d.inFolder && !hasField(head, "metadata"):
		return nil
	case err != nil:
		return fmt.Errorf("%s: %w", d.start, err)
	case d.meta.Kind == "" && d.items == 0 && (d.meta.APIVersion != "" || hasField(head, "metadata")):
		return fmt.Errorf("%s: the object has no kind", d.start)
	case d.meta.Kind == "" && d.items == 0:
		return fmt.Errorf("%s: %w", d.start, errNoObject)
	case !isList(d.meta.Kind) && d.items == 0:
		return d.send(Object{TypeMeta: d.meta, JSON: head, Position: d.start})
	}
	if d.sawList != nil {
		d.sawList(d.meta.Kind)
	}
	if err := d.sendUntyped(); err != nil {
		return err
	}
	return d.sendItemsOf(head, d.start, unsent)
}

// sendItemsOf takes apart a list that was read whole: one inside another, or YAML with anchors or in flow style.
func (d *document) sendItemsOf(text []byte, at Position, unsent []Position) error {
	var list struct {
		Metadata metav1.ListMeta   `json:"metadata"`
		Items    []json.RawMessage `json:"items"`
	}
	if err := json.Unmarshal(text, &list); err != nil {
		return fmt.Errorf("%s: the list is not valid: %w", at, inPlainWords(err))
	}
	delete(d.unfinished, d.meta.Kind)
	if list.Metadata.Continue != "" {
		d.unfinished[d.meta.Kind] = at
	}
	if unsent != nil {
		if len(list.Items) != d.items {
			return fmt.Errorf("%s: the list has `items` twice; put `---` between two lists", at)
		}
		list.Items = list.Items[d.items-len(unsent):]
	}
	for i, item := range list.Items {
		position := Position{at.File, at.Line, i + 1}
		if i < len(unsent) {
			position = unsent[i]
		}
		if err := d.addItem(item, position); err != nil {
			return err
		}
	}
	return d.sendUntyped()
}

func hasField(text []byte, name string) bool {
	var fields map[string]json.RawMessage
	return json.Unmarshal(text, &fields) == nil && fields[name] != nil
}
