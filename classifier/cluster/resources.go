package cluster

import (
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Resources is a short list of amounts, sorted by name. Amounts of zero are left out.
type Resources []Amount

// Amount is a quantity as the scheduler counts it: millicores for CPU, whole units for everything else.
// Incident records store it under these names.
type Amount struct {
	Name  corev1.ResourceName `json:"Name"`
	Value int64               `json:"Value"`
}

// NewResources converts a resource list.
func NewResources(list corev1.ResourceList) Resources {
	if len(list) == 0 {
		return nil
	}
	amounts := make(Resources, 0, len(list))
	for name, quantity := range list {
		if amount := NewAmount(name, quantity); amount.Value != 0 {
			amounts = append(amounts, amount)
		}
	}
	slices.SortFunc(amounts, compareAmounts)
	return amounts
}

// NewAmount converts a quantity, rounding up as the scheduler does. It stops at MaxAmount.
func NewAmount(name corev1.ResourceName, quantity resource.Quantity) Amount {
	if name == corev1.ResourceCPU {
		return Amount{corev1.ResourceCPU, scaledValue(&quantity, resource.Milli)}
	}
	// Using the constant's string makes later comparisons of the name a pointer check.
	for _, common := range commonResources {
		if name == common {
			return Amount{common, scaledValue(&quantity, 0)}
		}
	}
	return Amount{name, scaledValue(&quantity, 0)}
}

func scaledValue(quantity *resource.Quantity, scale resource.Scale) int64 {
	if exceeds(quantity, MaxAmount*math.Pow10(int(scale))) {
		return int64(quantity.Sign()) * MaxAmount
	}
	return saturate(quantity.ScaledValue(scale))
}

func saturate(value int64) int64 { return max(-MaxAmount, min(value, MaxAmount)) }

// Sum adds two amounts' values. It stops at MaxAmount, so a running total cannot overflow.
func Sum(a, b int64) int64 { return saturate(a + b) }

// saturatingProduct stops at twice MaxAmount, beyond which any sum with it is capped anyway.
func saturatingProduct(value, times int64) int64 {
	if product := float64(value) * float64(times); math.Abs(product) > 2*MaxAmount {
		return int64(math.Copysign(2*MaxAmount, product))
	}
	return value * times
}

func compareAmounts(a, b Amount) int { return strings.Compare(string(a.Name), string(b.Name)) }

// Quantity converts the amount back, in the units that people write for its resource.
func (a Amount) Quantity() resource.Quantity {
	inBytes := a.Name == corev1.ResourceMemory || strings.HasSuffix(string(a.Name), "storage") ||
		strings.HasPrefix(string(a.Name), corev1.ResourceHugePagesPrefix)
	switch {
	case a.Name == corev1.ResourceCPU:
		return *resource.NewMilliQuantity(a.Value, resource.DecimalSI)
	case a.Value%1e9 == 0 && a.Value%(1<<30) != 0:
		// 2048G is a whole number of Mi too.
		return *resource.NewQuantity(a.Value, resource.DecimalSI)
	case inBytes && (a.Value%(1<<20) == 0 || a.Value%1024 == 0 && a.Value%1e6 != 0):
		return *resource.NewQuantity(a.Value, resource.BinarySI)
	default:
		return *resource.NewQuantity(a.Value, resource.DecimalSI)
	}
}

// String prints the amount as Kubernetes does: 800m, 3Gi.
func (a Amount) String() string {
	quantity := a.Quantity()
	return quantity.String()
}

// Get gives the amount of one resource.
func (r Resources) Get(name corev1.ResourceName) int64 {
	for _, amount := range r {
		if amount.Name == name {
			return amount.Value
		}
	}
	return 0
}

// Add adds other, times a factor, in place. Like append, it returns the result. Sums stop at MaxAmount.
func (r Resources) Add(other Resources, times int64) Resources {
	if len(r) == 0 {
		r = slices.Grow(r, len(other))
	}
	for _, amount := range other {
		at, found := slices.BinarySearchFunc(r, amount, compareAmounts)
		if !found {
			r = slices.Insert(r, at, Amount{Name: amount.Name})
		}
		r[at].Value = Sum(r[at].Value, saturatingProduct(amount.Value, times))
		if r[at].Value == 0 {
			r = slices.Delete(r, at, at+1)
		}
	}
	return r
}

// Covers reports whether there is at least as much of everything as is wanted.
func (r Resources) Covers(wanted Resources) bool {
	return !slices.ContainsFunc(wanted, func(amount Amount) bool { return r.Get(amount.Name) < amount.Value })
}

// IsExtended reports whether a resource is one that a device plugin, a DRA driver or an admin defines.
func IsExtended(name corev1.ResourceName) bool { return strings.Contains(string(name), "/") }
