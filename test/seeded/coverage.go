package seeded

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Coverage counts what a run has exercised, so that a run that covers too little fails. The zero value is empty, and
// safe for concurrent use.
type Coverage struct {
	mu     sync.Mutex
	counts map[string]int
}

// Add counts each name once more.
func (c *Coverage) Add(names ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts == nil {
		c.counts = map[string]int{}
	}
	for _, name := range names {
		c.counts[name]++
	}
}

// Missing gives those of the names that were never counted.
func (c *Coverage) Missing(wanted ...string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return c.counts[name] > 0 })
}

// String gives a line for each name.
func (c *Coverage) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(c.counts)) {
		fmt.Fprintf(&text, "%7d  %s\n", c.counts[name], name)
	}
	return text.String()
}
