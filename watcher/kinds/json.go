package kinds

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// maxObjectValues bounds what an object takes once it is decoded, where {} can become a struct of 400 bytes.
const maxObjectValues = 100_000

// DecodeJSON decodes an object of the kind. Like the API server, it matches field names by case and ignores unknown ones.
func (k Kind) DecodeJSON(text []byte) (runtime.Object, error) {
	object := k.New()
	if err := unmarshalWithinLimits(text, object); err != nil {
		return nil, err
	}
	object.GetObjectKind().SetGroupVersionKind(k.GroupVersionKind())
	return object, nil
}

// Ignores reports whether an object of the kind in a file is to be treated as one of an unknown kind.
func (k Kind) Ignores(text []byte) bool {
	if !k.Exclusive {
		return false
	}
	var object struct {
		Metadata struct {
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
		} `json:"metadata"`
	}
	return kubejson.Unmarshal(text, &object) != nil ||
		object.Metadata.Namespace != k.Only.Namespace || object.Metadata.Name != k.Only.Name
}

// unmarshalWithinLimits first refuses an object that would cost far more to decode than its size suggests.
func unmarshalWithinLimits(text []byte, into any) error {
	if err := checkValueCount(text); err != nil {
		return err
	}
	if err := checkQuantities(text, reflect.TypeOf(into)); err != nil {
		return err
	}
	err := kubejson.Unmarshal(text, into)
	if errors.Is(err, resource.ErrFormatWrong) || errors.Is(err, resource.ErrSuffix) || errors.Is(err, resource.ErrNumeric) {
		return cmp.Or(badQuantity(text, reflect.TypeOf(into)), err)
	}
	return err
}

// checkValueCount counts keys, values, mappings and lists.
func checkValueCount(text []byte) error {
	// Each takes a byte and a separator, so nearly all objects are too short to need counting.
	if len(text) < 2*maxObjectValues {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	for count := 0; count <= maxObjectValues; {
		token, err := decoder.Token()
		if err != nil {
			return nil // The text has ended, or has an error that decoding will report.
		}
		if token != json.Delim('}') && token != json.Delim(']') {
			count++
		}
	}
	return fmt.Errorf("it is over the limit of %d keys and values", maxObjectValues)
}
