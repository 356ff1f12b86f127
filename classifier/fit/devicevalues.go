package fit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unpend/unpend/classifier/cluster"
)

// maxSampled is how many nodes' devices are looked at for their values.
const maxSampled = 50

// DeviceValues is what the devices of a class have on some nodes.
type DeviceValues struct {
	// Attributes has the sorted values of each attribute and capacity, by its full name: domain/name.
	Attributes map[string][]string
	// Most is the most devices on one node.
	Most int
}

// DeviceValues looks at every device if the class is empty.
func (s *Snapshot) DeviceValues(class string, nodes []*cluster.NodeInfo) DeviceValues {
	x, values := s.inventory(), DeviceValues{Attributes: map[string][]string{}}
	for _, node := range nodes[:min(len(nodes), maxSampled)] {
		apiNode := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}}
		devices := newOffer(s, x.decode(x.poolsOf(node.Name)), apiNode, nil).ofClass(class)
		values.Most = max(values.Most, len(devices))
		for _, device := range devices {
			add := func(name resourcev1.QualifiedName, more ...string) {
				full := string(name)
				if !strings.Contains(full, "/") {
					full = device.driver + "/" + full
				}
				values.Attributes[full] = append(values.Attributes[full], more...)
			}
			for name, attribute := range device.Attributes {
				add(name, textsOf(attribute)...)
			}
			for name, capacity := range device.Capacity {
				add(name, capacity.Value.String())
			}
		}
	}
	for name, all := range values.Attributes {
		values.Attributes[name] = sortedSet(all)
	}
	return values
}

func textsOf(a resourcev1.DeviceAttribute) []string {
	switch {
	case a.IntValue != nil:
		return []string{strconv.FormatInt(*a.IntValue, 10)}
	case a.BoolValue != nil:
		return []string{strconv.FormatBool(*a.BoolValue)}
	case a.StringValue != nil, a.VersionValue != nil:
		return []string{*cmp.Or(a.StringValue, a.VersionValue)}
	default:
		return slices.Concat(a.StringValues, a.VersionValues)
	}
}
