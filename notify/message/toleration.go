package message

import "go.yaml.in/yaml/v3"

// toleration has the fields in the order in which people write them.
type toleration struct {
	Key      string `yaml:"key,omitempty"`
	Operator string `yaml:"operator,omitempty"`
	Value    string `yaml:"value,omitempty"`
	Effect   string `yaml:"effect,omitempty"`
	Seconds  *int64 `yaml:"tolerationSeconds,omitempty"`
}

// compactTolerations gives a manifest's tolerations on a line each, without the path to the pod's spec.
// It is empty for a manifest that has anything else.
func compactTolerations(manifest string) string {
	var document yaml.Node
	if yaml.Unmarshal([]byte(manifest), &document) != nil || len(document.Content) == 0 {
		return ""
	}
	key, node := "", document.Content[0]
	for node.Kind == yaml.MappingNode && len(node.Content) == 2 {
		key, node = node.Content[0].Value, node.Content[1]
	}
	var tolerations []toleration
	if key != "tolerations" || node.Decode(&tolerations) != nil {
		return ""
	}
	text := "tolerations:\n"
	for _, t := range tolerations {
		if t.Operator == "Equal" {
			t.Operator = ""
		}
		var item yaml.Node
		_ = item.Encode(t) // Strings and a number always encode.
		item.Style = yaml.FlowStyle
		encoded, _ := yaml.Marshal(&item)
		text += "- " + string(encoded)
	}
	return text
}
