package sink

import "strings"

const replyPrefix = "reply/"

// Tag travels with a message, so that it can be recognised later.
type Tag struct {
	// ID is the incident's or storm's for a thread's head, and the reply's own for a reply.
	ID string
	// Subject is the workload or the obstacle. Unlike ID, it is the same after the store is lost.
	Subject string
	// For is the destination that the message was meant for, even if it fell back to another.
	For   string
	Cause string
	// Store is the ID of the store whose record owns the message.
	Store string
	// Version identifies the content.
	Version string
	// Open is true for the head of a thread that has not ended.
	Open bool
	// These tell our messages from those of another installation, and outlast the store. Older messages lack them.
	Cluster      string
	ClusterID    string
	Installation string
	// HasDetails marks a head whose thread has a Details reply, or is going to.
	HasDetails bool
}

// ForReply turns a head's tag into the tag of one of its replies.
func (t Tag) ForReply(id string) Tag {
	t.ID, t.Subject, t.Open, t.HasDetails = id, replyPrefix+t.Subject, false, false
	return t
}

// IsReply reports whether ForReply made the tag.
func (t Tag) IsReply() bool { return !t.Open && strings.HasPrefix(t.Subject, replyPrefix) }
