package cluster

import (
	"bytes"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Write is what managedFields shows of the last edit to a field. At is when that manager last changed any of its
// fields, and is zero for an edit through the scale subresource.
type Write struct {
	By string
	At Timestamp
}

// The fields whose managers the view keeps, as managedFields spells them.
const (
	fieldUnschedulable = `"f:unschedulable"`
	fieldTaints        = `"f:taints"`
	fieldReplicas      = `"f:replicas"`
	fieldTemplate      = `"f:template"`
	fieldSpec          = `"f:spec"`
	fieldHard          = `"f:hard"`
	// A workload's selector cannot be changed, so its manager is the one that created the workload.
	fieldSelector = `"f:selector"`
)

// owns reports whether an entry has a field of the spec. Before 1.22 a status has no entry of its own, and the time of
// an entry that includes it says nothing about the spec.
func owns(entry *metav1.ManagedFieldsEntry, field string) bool {
	return entry.FieldsV1 != nil && entry.Subresource != "status" &&
		bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(field)) &&
		!bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:status"`))
}

// writesOf puts the creator's write first, as times in whole seconds may not tell it from the next one.
func writesOf(meta *metav1.ObjectMeta, field string) []Write {
	var writes []Write
	for i := range meta.ManagedFields {
		entry := &meta.ManagedFields[i]
		if !owns(entry, field) {
			continue
		}
		at := len(writes)
		if owns(entry, fieldSelector) {
			at = 0
		}
		writes = slices.Insert(writes, at, Write{By: managerOf(entry), At: optionalTimestamp(entry.Time)})
	}
	return writes
}

// managerOf is empty for the names that the API server makes up when it knows of no manager.
func managerOf(entry *metav1.ManagedFieldsEntry) string {
	if entry.Manager == "unknown" || entry.Manager == "before-first-apply" {
		return ""
	}
	return intern(truncateName(entry.Manager))
}

func lastWrite(meta *metav1.ObjectMeta, field string) Write {
	var last Write
	for _, write := range writesOf(meta, field) {
		if write.At >= last.At {
			last = write
		}
	}
	return last
}

// TrimManagedFields keeps what the view reads of managedFields.
func TrimManagedFields(entries []metav1.ManagedFieldsEntry) []metav1.ManagedFieldsEntry {
	var kept []metav1.ManagedFieldsEntry
	for i := range entries {
		var fields []string
		for _, field := range []string{fieldHard, fieldReplicas, fieldSelector, fieldTaints, fieldTemplate, fieldUnschedulable} {
			if owns(&entries[i], field) {
				fields = append(fields, field+":{}")
			}
		}
		if fields != nil {
			kept = append(kept, metav1.ManagedFieldsEntry{
				Manager: entries[i].Manager, Time: entries[i].Time,
				FieldsV1: metav1.NewFieldsV1(`{"f:spec":{` + strings.Join(fields, ",") + `}}`),
			})
		}
	}
	return kept
}
