package cli

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/unpend/unpend/classifier/cluster"
	"github.com/unpend/unpend/classifier/fit"
	"github.com/unpend/unpend/classifier/plan/whatif"
	"github.com/unpend/unpend/classifier/words"
)

// Scenario is whatif's arguments, before the cluster is read.
type Scenario struct {
	verb     whatif.Verb
	edit     whatif.Edit
	names    []string
	selector labels.Selector
}

// ParseScenario takes nodes' names or a selector, and after them a taint or a label.
func ParseScenario(verb whatif.Verb, args []string, selector string) (s Scenario, err error) {
	s = Scenario{verb: verb, names: args}
	if parse := map[whatif.Verb]func(string) (whatif.Edit, error){whatif.Taint: whatif.ParseTaint, whatif.Label: whatif.ParseLabel}[verb]; parse != nil {
		if len(args) == 0 {
			return s, fmt.Errorf("name the nodes, and then the %s", verb)
		}
		if s.edit, err = parse(args[len(args)-1]); err != nil {
			return s, err
		}
		s.names = args[:len(args)-1]
	}
	// kubectl taint and kubectl label have the kind before the names.
	if len(s.names) > 0 && (s.names[0] == "node" || s.names[0] == "nodes") && (len(s.names) > 1 || selector != "") {
		s.names = s.names[1:]
	}
	switch {
	case len(s.names) == 0 && selector == "":
		return s, errors.New("name the nodes, or select them with -l")
	case len(s.names) > 0 && selector != "":
		return s, errors.New("give either the nodes' names or -l, not both")
	case selector != "":
		if s.selector, err = labels.Parse(selector); err != nil {
			return s, fmt.Errorf("-l %q is no label selector: %w", selector, err)
		}
	}
	return s, nil
}

// Resolve finds the nodes. It fails where a slip would otherwise be called safe.
func (s Scenario) Resolve(view *cluster.View) (whatif.Scenario, error) {
	scenario, named := whatif.Scenario{Verb: s.verb, Edit: s.edit}, map[string]bool{}
	for _, name := range s.names {
		name = strings.TrimPrefix(name, "node/")
		if named[name] = true; view.Node(name) == nil {
			return scenario, noSuchNode(view, name)
		}
	}
	for _, node := range view.Nodes() {
		if named[node.Name] || s.selector != nil && s.selector.Matches(labels.Set(node.Labels)) {
			scenario.Nodes = append(scenario.Nodes, node)
		}
	}
	switch {
	case scenario.Nodes == nil:
		return scenario, fmt.Errorf("no node matches %s; see their labels with: kubectl get nodes --show-labels", s.selector)
	case s.edit.Remove && scenario.ChangesNothing():
		return scenario, fmt.Errorf("none of those nodes has the %s %s", s.verb, s.edit)
	}
	if s.verb == whatif.Lose && s.selector != nil {
		if requirements, _ := s.selector.Requirements(); len(requirements) == 1 && fit.IsZoneLabel(requirements[0].Key()) {
			scenario.DownZone, _ = s.selector.RequiresExactMatch(requirements[0].Key())
		}
	}
	return scenario, nil
}

func noSuchNode(view *cluster.View, name string) error {
	var names []string
	for _, node := range view.Nodes() {
		names = append(names, node.Name)
	}
	if meant, found := words.Meant(name, names); found {
		return fmt.Errorf("there is no node %q; did you mean %s?", name, meant)
	}
	return fmt.Errorf("there is no node %q; list them with: kubectl get nodes", name)
}
