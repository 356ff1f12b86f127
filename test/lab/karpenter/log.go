package karpenter

import (
	"bytes"
	"encoding/json"
	"os"
)

// Log shows when Karpenter has had its turn. Its events cannot: it drops repeats, and often sends none.
type Log struct{ Path string }

// Decisions is what Karpenter has done about Pending pods.
type Decisions struct {
	// Passes counts the times that it has begun to place pods. One pass ends, with its claims created, before the next.
	Passes int

	refused     map[string]int
	withoutPool int
}

// Refusals counts the passes in which it found a pod neither a node nor a pool.
func (d Decisions) Refusals(pod string) int { return d.refused[pod] + d.withoutPool }

// Mark gives the log's present end.
func (l Log) Mark() (int, error) {
	text, err := os.ReadFile(l.Path)
	return bytes.LastIndexByte(text, '\n') + 1, err
}

// Since reads the decisions after a mark.
func (l Log) Since(mark int) (Decisions, error) {
	text, err := os.ReadFile(l.Path)
	if err != nil {
		return Decisions{}, err
	}
	d := Decisions{refused: map[string]int{}}
	for line := range bytes.Lines(text[mark:]) {
		var entry struct {
			Controller, Message string
			Pod                 struct{ Name string }
		}
		// The last line may be half written.
		if json.Unmarshal(line, &entry) != nil || entry.Controller != "provisioner" {
			continue
		}
		switch entry.Message {
		case "computing scheduling decision for provisionable pod(s)":
			d.Passes++
		case "could not schedule pod", "ignoring pod":
			d.refused[entry.Pod.Name]++
		case "no dynamic nodepools found":
			d.withoutPool++
		}
	}
	return d, nil
}
