package state

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/unpend/unpend/classifier/event"
	"github.com/unpend/unpend/config"
	"github.com/unpend/unpend/notify/bus"
	"github.com/unpend/unpend/notify/message"
	"github.com/unpend/unpend/notify/route"
)

// Everything that this file makes is stored in records, tags or buttons. If one of these names changed, an upgrade
// would edit or repost the open messages.

// OriginKey is the key of the record that holds the Origin.
const OriginKey = "origin"

const (
	incidentKeys = "incident"
	stormKeys    = "storm"
	// maxGroupBytes bounds a group's name, which each thread stores.
	maxGroupBytes = 4096
)

// IncidentKey gives the key of an incident's record.
func IncidentKey(incident event.Incident) string {
	return bus.Key(incidentKeys, incident.Cluster, incident.ID)
}

// StormKey gives the key of a storm's record. The slot tells apart the storms of one group at one destination.
func StormKey(to route.Destination, group, slot string) string {
	return bus.Key(stormKeys, digest(DestinationID(to), group), slot)
}

// StormID gives the ID of the storm that starts at that key and time.
func StormID(key string, startedAt time.Time) string {
	return fmt.Sprintf("%s@%d", key, startedAt.UnixMilli())
}

// StormKeyOf gives the key that StormID was given.
func StormKeyOf(id string) string {
	key, _, _ := strings.Cut(id, "@")
	return key
}

// Address names a thread: its record's key and its position in Threads.
type Address struct {
	Key    string
	Thread int
}

// String gives the value that the thread's buttons carry.
func (a Address) String() string { return a.Key + "/" + strconv.Itoa(a.Thread) }

// ParseAddress reads what String wrote. The text comes from outside, so it may name only an incident or a storm.
func ParseAddress(text string) (_ Address, ok bool) {
	key, number, _ := strings.Cut(text, "/")
	thread, err := strconv.Atoi(number)
	hasThreads := strings.HasPrefix(key, incidentKeys+".") || strings.HasPrefix(key, stormKeys+".")
	return Address{key, thread}, err == nil && thread >= 0 && hasThreads
}

// GroupOf names what blocks the workload now. Incidents of one group can share a storm, which never spans clusters.
func GroupOf(data event.Data) string {
	incident := data.Incident
	group := incident.Cluster + "/stuck/" + cmp.Or(data.Diagnosis.GroupKey, incident.ID)
	if incident.State == event.StateStalled {
		group = incident.Cluster + "/stalled/" + FaultReason(incident)
	}
	if len(group) > maxGroupBytes {
		return digest(group)
	}
	return group
}

// A cluster's name has no colon, so these begin no other group.
const (
	adminGroups   = "admins:"
	siblingGroups = "siblings:"
)

// adminGroup is one obstacle, as the admins see it. Each pool that is full takes a fix of its own.
func adminGroup(data event.Data) string {
	if d := data.Diagnosis; d.Cause == event.CauseResource && d.Pool != "" {
		return adminGroups + GroupOf(data) + "/" + digest(d.Pool)
	}
	return adminGroups + GroupOf(data)
}

// IsAdminGroup reports whether a group's storms are for the admins.
func IsAdminGroup(group string) bool { return strings.HasPrefix(group, adminGroups) }

// SpansNodes reports whether a group is of a state that any node can be in, so that it can stand for several obstacles.
func SpansNodes(group string) bool {
	_, key, _ := strings.Cut(group, "/stuck/")
	cause, _, _ := strings.Cut(key, "/")
	return cause == string(event.CauseCordon) || cause == string(event.CauseNodeUnhealthy)
}

// siblingGroup is a family behind one obstacle. The group of an obstacle in a workload's own spec names the workload,
// and its siblings have the same spec.
func siblingGroup(family, group string, item message.Item) string {
	return siblingGroups + digest(family, strings.Replace(group, item.Namespace+"/"+item.Workload.String(), "", 1))
}

// FaultReason gives what a stalled incident is grouped by, such as ImagePullBackOff.
func FaultReason(incident event.Incident) string {
	if incident.Fault == nil {
		return "no reported fault"
	}
	return incident.Fault.Reason
}

// BacklogGroup is the group of the cluster's incidents that got stuck well before we heard of them.
func BacklogGroup(cluster string) string { return cluster + "/backlog" }

// StormSubject gives the subject in a storm's tag. It is a digest, since a group's name can be long.
func StormSubject(group string) string { return "storm/" + digest(group) }

// ParseSubject reads what Record.Subject wrote. It reports false for a storm's subject.
func ParseSubject(subject string) (cluster, namespace string, workload event.Workload, ok bool) {
	parts := strings.SplitN(subject, "/", 4)
	if len(parts) < 4 {
		return "", "", event.Workload{}, false
	}
	return parts[0], parts[1], event.Workload{Kind: parts[2], Name: parts[3]}, true
}

// DestinationID names a destination in a tag. It is a digest, since everybody in the channel can read tags.
func DestinationID(d route.Destination) string { return digest(d.Channel, d.Webhook) }

// InstallationID tells apart installations that watch one cluster. A storm names no namespace that a watcher could
// be asked about, so for a storm the watched namespaces count too.
func InstallationID(cfg *config.Config, isStorm bool) string {
	parts := []string{DestinationID(route.Default(cfg).Destination)}
	if isStorm {
		parts = append(parts, strings.Join(cfg.Namespaces.Include, ","), strings.Join(cfg.Namespaces.Exclude, ","))
	}
	return digest(parts...)
}

// Version identifies what a head shows: it is edited when this changes. The version covers the tag's Open too,
// because a head can have its final text before its record has ended.
func Version(head message.Message, open bool) string {
	encoded, _ := json.Marshal(head) // Strings, and times from JSON, always encode.
	if open {
		return digest(string(encoded))
	}
	return digest(string(encoded), "closed")
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:10])
}
