package config

import (
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Print writes the settings as a file that loads again. It leaves out the secrets, and any login in a URL.
func (c *Config) Print(w io.Writer) error {
	public := *c
	public.NATS.URL, _ = PublicServers(c.NATS.URL)
	public.Slack.APIURL, public.Alertmanager.URL = WithoutLogin(c.Slack.APIURL), nil
	for _, address := range c.Alertmanager.Addresses() {
		public.Alertmanager.URL = append(public.Alertmanager.URL, WithoutLogin(address))
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(nodeOf(reflect.ValueOf(public), false)); err != nil {
		return err
	}
	return encoder.Close()
}

// nodeOf omits zero fields inside lists. Outside lists it keeps them, because the default may not be zero.
func nodeOf(value reflect.Value, inList bool) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	value = reflect.Indirect(value)
	switch value.Kind() {
	case reflect.Struct:
		for key, field := range fields(value.Type()) {
			if child := value.FieldByIndex(field.Index); !inList || !child.IsZero() {
				node.Content = append(node.Content, textNode(key), nodeOf(child, inList))
			}
		}
	case reflect.Map:
		labels, _ := reflect.TypeAssert[map[string]string](value)
		for _, key := range slices.Sorted(maps.Keys(labels)) {
			node.Content = append(node.Content, textNode(key), textNode(labels[key]))
		}
	case reflect.Slice:
		node.Kind = yaml.SequenceNode
		if value.Type().Elem().Kind() == reflect.String {
			node.Style = yaml.FlowStyle
		}
		for _, item := range value.Seq2() {
			node.Content = append(node.Content, nodeOf(item, true))
		}
	case reflect.String:
		return textNode(value.String())
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: formatValue(value)}
	}
	return node
}

// textNode is quoted wherever YAML would take the text for anything else.
func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// formatValue is the inverse of parseValue.
func formatValue(value reflect.Value) string {
	switch value.Type() {
	case durationType:
		return FormatDuration(time.Duration(value.Int()))
	case byteSizeType:
		return resource.NewQuantity(value.Int(), resource.BinarySI).String()
	default:
		return fmt.Sprint(value)
	}
}
