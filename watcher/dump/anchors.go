package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
)

var (
	anchorDefinition = regexp.MustCompile(`[:-] +&([\w-]+)\s`)
	anchorUse        = regexp.MustCompile(`[ \[]\*([\w-]+)`)
)

// anchors keeps the items of a YAML list that later items may refer to. kubectl writes none; PyYAML and people do.
type anchors struct {
	// definedBy gives the text of the item that defines an anchor, after the items that it refers to itself.
	definedBy map[string][]byte
	size      int
}

// convertItem turns one element of a block sequence into JSON.
func (a *anchors) convertItem(item []byte) ([]byte, error) {
	text := item
	list, err := toJSON(text)
	if err != nil && strings.Contains(err.Error(), "unknown anchor") {
		for _, use := range anchorUse.FindAllSubmatch(item, -1) {
			if earlier := a.definedBy[string(use[1])]; len(text) <= maxObjectSize && !bytes.Contains(text, earlier) {
				text = slices.Concat(earlier, text)
			}
		}
		list, err = toJSON(text)
	}
	if err != nil {
		return nil, err
	}
	a.remember(item, text)
	if len(text) == len(item) && list[0] == '[' {
		return list[1 : len(list)-1], nil
	}
	var items []json.RawMessage
	if json.Unmarshal(list, &items) != nil || len(items) == 0 {
		return nil, errors.New("expected an item of a list")
	}
	return items[len(items)-1], nil
}

func (a *anchors) remember(item, withEarlier []byte) {
	if a.size > maxObjectSize || !bytes.Contains(item, []byte(" &")) {
		return
	}
	var kept []byte
	for _, definition := range anchorDefinition.FindAllSubmatch(item, -1) {
		if kept == nil {
			kept, a.size = bytes.Clone(withEarlier), a.size+len(withEarlier)
		}
		if a.definedBy == nil {
			a.definedBy = map[string][]byte{}
		}
		a.definedBy[string(definition[1])] = kept
	}
}
