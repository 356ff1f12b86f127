package event

import (
	"bytes"
	"encoding/json"
)

// MaxNames caps every list of pod or node names. The count beside such a list is exact.
const MaxNames = 10

// List is a slice that is written as [] and never as null, so that subscribers need no check for it.
type List[T any] []T

// MarshalJSON implements json.Marshaler.
func (l List[T]) MarshalJSON() ([]byte, error) {
	if len(l) == 0 {
		return []byte("[]"), nil
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	// The caller's encoder escapes < and > if it was asked to; it cannot take our escapes back.
	encoder.SetEscapeHTML(false)
	err := encoder.Encode([]T(l))
	return out.Bytes(), err
}
