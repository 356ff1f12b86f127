package kinds

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/unpend/unpend/classifier/cluster"
)

// Kubernetes' library computes a quantity in full, and 1e100000000 has that many digits. Real ones have under 20.
const (
	maxQuantityLength   = 100
	maxQuantityExponent = 100
)

// checkQuantities refuses an object that has a quantity over the limits. It must come before decoding, because
// parsing such a quantity is already slow. The same text in a field of another type is fine.
func checkQuantities(text []byte, objectType reflect.Type) error {
	if !hasOversizedValue(text) {
		return nil
	}
	return badQuantity(text, objectType)
}

// badQuantity names the first quantity that is over the limits or does not parse. The library's error names neither
// the field nor the value.
func badQuantity(text []byte, objectType reflect.Type) error {
	fields := cachedOnlyQuantities(objectType)
	if fields == nil {
		return nil
	}
	err := kubejson.Unmarshal(text, reflect.New(fields).Interface())
	// Any other error is left for the real decoding to report.
	found, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok || found.Type != quantityType:
		return nil
	case isOversized([]byte(found.Value)):
		return fmt.Errorf("%s: the quantity %.30q is over the limit of %d characters, or of an exponent of %d either way",
			found.Field, found.Value, maxQuantityLength, maxQuantityExponent)
	}
	// The decoder's path leaves out the keys of maps.
	if key := regexp.MustCompile(`"([\w./-]+)"\s*:\s*"` + regexp.QuoteMeta(strings.ToValidUTF8(found.Value, "")) + `"`).FindSubmatch(text); key != nil &&
		!strings.HasSuffix(found.Field, "."+string(key[1])) {
		found.Field += "." + string(key[1])
	}
	return fmt.Errorf("%s is %.60q, which is no quantity: %s", found.Field, found.Value, quantityAdvice(found.Value))
}

var everydayUnit = regexp.MustCompile(`(?i)^([0-9.]+) *([KMGT])i?B?$`)

func quantityAdvice(value string) string {
	if found := everydayUnit.FindStringSubmatch(value); found != nil {
		return "write " + found[1] + strings.ToUpper(found[2]) + "i"
	}
	return "write a number with one of the suffixes m, k, M, G, T, Ki, Mi, Gi and Ti, or with none"
}

// hasOversizedValue spares nearly all objects a second decoding.
func hasOversizedValue(text []byte) bool {
	start := 0
	for i, c := range text {
		switch c {
		case '"', ':', ',', '[', ']', '}':
			if isOversized(text[start:i]) {
				return true
			}
			start = i + 1
		}
	}
	return false
}

// isOversized is false for text that is no quantity at all, which the library refuses at once.
func isOversized(text []byte) bool {
	if len(text) < len("e101") {
		return false
	}
	text = bytes.TrimSpace(text)
	suffix := bytes.TrimLeft(text, "+-.0123456789")
	if len(bytes.TrimLeft(suffix, "+-0123456789eEinumkKMGTP")) > 0 {
		return false
	}
	if len(text) > maxQuantityLength {
		return true
	}
	if len(suffix) == 0 || suffix[0] != 'e' && suffix[0] != 'E' {
		return false
	}
	exponent, _ := strconv.Atoi(string(suffix[1:])) // It gives the nearest int for too many digits, and 0 for Ei.
	return exponent > maxQuantityExponent || exponent < -maxQuantityExponent
}

var quantityType = reflect.TypeFor[resource.Quantity]()

// quantityCheck stands in for a resource.Quantity.
type quantityCheck struct{}

// UnmarshalJSON gives the one type of error to which the decoder adds the field's path.
func (*quantityCheck) UnmarshalJSON(text []byte) error {
	text = bytes.Trim(text, `"`)
	if isOversized(text) || new(resource.Quantity).UnmarshalJSON(text) != nil {
		return &json.UnmarshalTypeError{Type: quantityType, Value: string(text)}
	}
	return nil
}

// quantityFields holds the result of onlyQuantities for each type of object.
var quantityFields sync.Map

func cachedOnlyQuantities(objectType reflect.Type) reflect.Type {
	cached, found := quantityFields.Load(objectType)
	if !found {
		cached = onlyQuantities(objectType)
		quantityFields.Store(objectType, cached)
	}
	fields, _ := cached.(reflect.Type)
	return fields
}

// onlyQuantities gives a type with just the fields that lead to a quantity, or nil if none does. Deriving it from the
// API's types means that a field which Kubernetes adds is checked too.
func onlyQuantities(t reflect.Type) reflect.Type {
	if t == quantityType || t == reflect.TypeFor[cluster.WrittenQuantity]() {
		return reflect.TypeFor[quantityCheck]()
	}
	switch t.Kind() {
	case reflect.Pointer:
		return onlyQuantities(t.Elem())
	case reflect.Slice:
		if element := onlyQuantities(t.Elem()); element != nil {
			return reflect.SliceOf(element)
		}
	case reflect.Map:
		if element := onlyQuantities(t.Elem()); element != nil {
			return reflect.MapOf(t.Key(), element)
		}
	case reflect.Struct:
		if fields := fieldsWithQuantities(t); len(fields) > 0 {
			return reflect.StructOf(fields)
		}
	}
	return nil
}

func fieldsWithQuantities(t reflect.Type) []reflect.StructField {
	var fields []reflect.StructField
	for field := range t.Fields() {
		if !field.IsExported() {
			continue
		}
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" {
			fields = append(fields, fieldsWithQuantities(field.Type)...)
		} else if kept := onlyQuantities(field.Type); kept != nil {
			fields = append(fields, reflect.StructField{Name: field.Name, Type: kept, Tag: field.Tag})
		}
	}
	return fields
}
