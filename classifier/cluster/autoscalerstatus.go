package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	// Version 3 compares each key of a mapping with every other, which takes a minute for a megabyte of keys.
	"go.yaml.in/yaml/v2"
)

// MaxStatusSize bounds the text of cluster-autoscaler's status. It is all that a ConfigMap can hold.
const MaxStatusSize = 1 << 20

const (
	// textStatusHeading opens the format of cluster-autoscaler up to 1.29. The time follows it.
	textStatusHeading = "Cluster-autoscaler status at "
	unhealthy         = "Unhealthy"
)

// Stale reports whether the status is too old to be believed. One that has no time is not.
func (s *AutoscalerStatus) Stale(now time.Time) bool {
	return s.Updated != 0 && now.Sub(s.Updated.Time()) > 5*time.Minute
}

// NewAutoscalerStatus parses the ConfigMap's text, in either format. lastUpdated is the annotation that repeats its time.
func NewAutoscalerStatus(text, lastUpdated string) *AutoscalerStatus {
	status, err := parseStatus(text)
	if err != nil {
		status = &AutoscalerStatus{Unreadable: truncateMessage(err.Error())}
	}
	status.Updated = cmp.Or(status.Updated, parseStatusTime(lastUpdated))
	return status
}

func parseStatus(text string) (*AutoscalerStatus, error) {
	if len(text) > MaxStatusSize {
		return nil, fmt.Errorf("it is over the limit of %d bytes", MaxStatusSize)
	}
	if rest, isText := strings.CutPrefix(strings.TrimSpace(text), textStatusHeading); isText {
		return parseTextStatus(rest)
	}
	return parseYAMLStatus(text)
}

// yamlStatus is the format since 1.30.
type yamlStatus struct {
	Time             string `yaml:"time"`
	AutoscalerStatus string `yaml:"autoscalerStatus"`
	ClusterWide      struct {
		Health struct{ Status string }
	} `yaml:"clusterWide"`
	NodeGroups []yamlGroup `yaml:"nodeGroups"`
}

type yamlGroup struct {
	Name   string
	Health struct {
		Status     string
		NodeCounts struct {
			Registered struct{ Total int }
		} `yaml:"nodeCounts"`
		Target  int  `yaml:"cloudProviderTarget"`
		MaxSize *int `yaml:"maxSize"`
	}
	ScaleUp struct {
		Status  string
		Since   string `yaml:"lastTransitionTime"`
		Backoff struct {
			Code    string `yaml:"errorCode"`
			Message string `yaml:"errorMessage"`
		} `yaml:"backoffInfo"`
	} `yaml:"scaleUp"`
}

func parseYAMLStatus(text string) (*AutoscalerStatus, error) {
	var from yamlStatus
	// The library's error is left out: it names Go types, and quotes the text.
	if yaml.Unmarshal([]byte(text), &from) != nil ||
		from.AutoscalerStatus == "" && from.ClusterWide.Health.Status == "" && from.NodeGroups == nil {
		return nil, errors.New("it is in neither of cluster-autoscaler's formats")
	}
	status := &AutoscalerStatus{Updated: parseStatusTime(from.Time), Halted: from.ClusterWide.Health.Status == unhealthy}
	for _, group := range from.NodeGroups {
		health, scaleUp := group.Health, group.ScaleUp
		if health.MaxSize == nil {
			return nil, errNoMaxSize(group.Name)
		}
		cloudError := truncateMessage(cmp.Or(scaleUp.Backoff.Message, scaleUp.Backoff.Code))
		if code := truncateName(scaleUp.Backoff.Code); !strings.Contains(cloudError, code) {
			cloudError = code + ": " + cloudError
		}
		status.Groups = append(status.Groups, NodeGroup{
			Name:   intern(truncateMessage(group.Name)),
			Target: health.Target, Registered: health.NodeCounts.Registered.Total, MaxSize: *health.MaxSize,
			Unhealthy: health.Status == unhealthy,
			ScaleUp:   ScaleUpStatus(intern(truncateName(scaleUp.Status))), Since: parseStatusTime(scaleUp.Since),
			Error: intern(cloudError),
		})
	}
	return status, nil
}

// errNoMaxSize keeps a group of unknown size from passing for one at its maximum of zero.
func errNoMaxSize(group string) error { return fmt.Errorf("the group %.200q has no maxSize", group) }

// parseTextStatus reads what follows the heading. An autoscaler that is starting writes one sentence there.
func parseTextStatus(text string) (*AutoscalerStatus, error) {
	written, body, _ := strings.Cut(text, "\n")
	status := &AutoscalerStatus{Updated: parseStatusTime(strings.TrimRight(written, ":\r "))}
	blocks := strings.Split(body, " Name:")
	status.Halted = newTextBlock(blocks[0]).health.status == unhealthy
	for _, block := range blocks[1:] {
		name, lines, _ := strings.Cut(block, "\n")
		name = strings.TrimSpace(name)
		group := newTextBlock(lines)
		maxSize, found := group.health.counts["maxSize"]
		if !found {
			return nil, errNoMaxSize(name)
		}
		status.Groups = append(status.Groups, NodeGroup{
			Name:   intern(truncateMessage(name)),
			Target: group.health.counts["cloudProviderTarget"], Registered: group.health.counts["registered"], MaxSize: maxSize,
			Unhealthy: group.health.status == unhealthy,
			ScaleUp:   ScaleUpStatus(intern(truncateName(group.scaleUp.status))), Since: group.scaleUp.since,
		})
	}
	return status, nil
}

// textBlock is what the text says of one group, or of the whole cluster.
type textBlock struct{ health, scaleUp textCondition }

// textCondition is a line such as "Health: Healthy (ready=2 (minSize=0, maxSize=5))", with the times below it.
type textCondition struct {
	status string
	counts map[string]int
	since  Timestamp
}

func newTextBlock(text string) textBlock {
	var block textBlock
	var current *textCondition
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		switch key {
		case "Health":
			block.health, current = newTextCondition(value), &block.health
		case "ScaleUp":
			block.scaleUp, current = newTextCondition(value), &block.scaleUp
		case "LastTransitionTime":
			if current != nil {
				current.since = parseStatusTime(value)
			}
		case "LastProbeTime":
		default:
			current = nil
		}
	}
	return block
}

func newTextCondition(text string) textCondition {
	condition := textCondition{counts: map[string]int{}}
	for word := range strings.FieldsSeq(text) {
		name, value, isCount := strings.Cut(strings.Trim(word, "(),"), "=")
		if !isCount {
			condition.status = cmp.Or(condition.status, name)
		} else if count, err := strconv.Atoi(value); err == nil {
			condition.counts[name] = count
		}
	}
	return condition
}

// parseStatusTime reads RFC 3339, or Go's default format with or without the monotonic clock. It gives zero for the rest.
func parseStatusTime(text string) Timestamp {
	const longest = 100
	text = strings.TrimSpace(text[:min(len(text), longest)])
	layout := time.RFC3339
	if fields := strings.Fields(text); len(fields) >= 3 {
		layout, text = "2006-01-02 15:04:05 -0700", strings.Join(fields[:3], " ")
	}
	parsed, _ := time.Parse(layout, text)
	return timestamp(parsed)
}
