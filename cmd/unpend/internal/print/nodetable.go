package print

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/classifier/rules"
	"github.com/unpend/unpend/classifier/words"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/terminal"
)

const (
	maxNodeGroups = 10
	// namesWidth is the most that the first column takes in order to name more than one node.
	namesWidth = 32
)

// addNodeTable adds a row for each group of nodes, and a column for each cause that any of them fails on.
func addNodeTable(doc *message.Document, groups []event.NodeGroup, totalNodes int) {
	if len(groups) == 0 {
		return
	}
	shown := groups[:min(len(groups), maxNodeGroups)]
	causes := failedCauses(shown)
	doc.Heading(message.ToneNone, "Nodes, closest first")
	if len(causes) == 0 {
		*doc = append(*doc, nodeList(shown, causes)...)
	} else {
		doc.Add(message.Block{Kind: message.Table, Rows: nodeRows(shown, causes), Narrow: nodeList(shown, causes)})
	}
	left := totalNodes
	for _, group := range shown {
		left -= group.NodeCount
	}
	if len(groups) > len(shown) && left > 0 {
		doc.Paragraph(message.ToneMuted, 1,
			fmt.Sprintf("%s of the %d nodes, none of them closer", words.AndMore(left), totalNodes))
	}
}

func failedCauses(groups []event.NodeGroup) []event.Cause {
	var causes []event.Cause
	for _, group := range groups {
		for _, failure := range group.Failures {
			if !slices.Contains(causes, failure.Cause) {
				causes = append(causes, failure.Cause)
			}
		}
	}
	slices.SortStableFunc(causes, rules.Compare)
	return causes
}

func subjects(group event.NodeGroup, cause event.Cause) []string {
	var found []string
	for _, failure := range group.Failures {
		if failure.Cause == cause {
			found = append(found, cmp.Or(failure.Subject, "fails"))
		}
	}
	return found
}

func groupName(group event.NodeGroup) string {
	if group.NewNode {
		return newNodeOf(group.Pool)
	}
	if group.Pool != "" {
		return nodesOfPools(group.NodeCount, group.Pool)
	}
	if len(group.Nodes) == 0 {
		return words.Count(group.NodeCount, "node")
	}
	names := len(group.Nodes)
	for names > 1 && terminal.Width(words.List(group.Nodes, group.NodeCount, names)) > namesWidth {
		names--
	}
	return words.List(group.Nodes, group.NodeCount, names)
}

// nodeRows gives the header and the rows of the table. A group with two failures of one cause takes two rows.
func nodeRows(groups []event.NodeGroup, causes []event.Cause) [][]message.Cell {
	header := []message.Cell{{Text: "NODE", Tone: message.ToneMuted}}
	for _, cause := range causes {
		header = append(header, message.Cell{Text: strings.ToUpper(string(cause)), Tone: message.ToneMuted})
	}
	rows := [][]message.Cell{header}
	passes := slices.Repeat([]message.Cell{{Text: "ok", Tone: message.ToneGood}}, len(causes))
	for _, group := range groups {
		first := len(rows)
		rows = append(rows, append([]message.Cell{{Text: groupName(group)}}, passes...))
		for column, cause := range causes {
			for i, subject := range subjects(group, cause) {
				if first+i == len(rows) {
					rows = append(rows, make([]message.Cell, len(header)))
				}
				rows[first+i][1+column] = message.Cell{Text: subject, Tone: message.ToneBad}
			}
		}
	}
	return rows
}

func nodeList(groups []event.NodeGroup, causes []event.Cause) message.Document {
	var doc message.Document
	for _, group := range groups {
		doc.Paragraph(message.ToneNone, 1, groupName(group))
		if len(group.Failures) == 0 {
			doc.Paragraph(message.ToneGood, 2, "passes every filter")
		}
		for _, cause := range causes {
			if failed := subjects(group, cause); len(failed) > 0 {
				doc.Paragraph(message.ToneBad, 2, string(cause)+": "+strings.Join(failed, ", "))
			}
		}
	}
	return doc
}
