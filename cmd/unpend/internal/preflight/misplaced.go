package preflight

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/watcher/dump"
)

// Misplaced is a scheduling field where Kubernetes does not look for it.
type Misplaced struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Path  string `json:"path"`
	Right string `json:"belongsAt"`
}

// String says where the field is and where it belongs.
func (m Misplaced) String() string {
	return fmt.Sprintf("%s:%d: %s/%s has %s, where it does nothing. It belongs at %s.", m.File, m.Line, m.Kind, m.Name, m.Path, m.Right)
}

var schedulingFields = []string{"tolerations", "nodeSelector", "affinity", "topologySpreadConstraints"}

// freeForm names the maps whose keys are the author's own.
var freeForm = []string{"labels", "annotations", "matchLabels", "managedFields", "volumeAttributes", "nodeSelector", "affinity"}

func misplaced(object dump.Object, w workload) []Misplaced {
	var found []Misplaced
	var walk func(value json.RawMessage, path string)
	walk = func(value json.RawMessage, path string) {
		var items []json.RawMessage
		if json.Unmarshal(value, &items) == nil {
			for i, item := range items {
				walk(item, path+"["+strconv.Itoa(i)+"]")
			}
		}
		var fields map[string]json.RawMessage
		if json.Unmarshal(value, &fields) != nil {
			return
		}
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			at := strings.TrimPrefix(path+"."+name, ".")
			// A misspelling does as little as a wrong level.
			field, _ := words.Meant(name, schedulingFields)
			if slices.Contains(schedulingFields, name) {
				field = name
			}
			right := strings.Join(append(slices.Clone(w.specPath), field), ".")
			if field != "" && at != right {
				found = append(found, Misplaced{object.Position.File, object.Position.Line, w.kind, w.meta.Name, at, right})
			} else if !slices.Contains(freeForm, name) {
				walk(fields[name], at)
			}
		}
	}
	walk(object.JSON, "")
	return found
}
