package config

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"
)

// schema is the part of JSON Schema that the settings need.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Type        string             `json:"type,omitempty"`
	Default     json.RawMessage    `json:"default,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Minimum     int                `json:"minimum,omitempty"`
	Maximum     int                `json:"maximum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Additional  json.RawMessage    `json:"additionalProperties,omitempty"`
	Definitions map[string]*schema `json:"definitions,omitempty"`
}

var constraints = map[string]schema{
	"cluster":               {Pattern: clusterForm.String()},
	"role":                  {Enum: roles},
	"log.level":             {Enum: logLevels},
	"log.format":            {Enum: logFormats},
	"match.causes[]":        {Enum: causes},
	"match.severities[]":    {Enum: severities},
	"match.clusters[]":      {Pattern: namePattern.String()},
	"match.namespaces[]":    {Pattern: namePattern.String()},
	"namespaces.include[]":  {Pattern: namePattern.String()},
	"namespaces.exclude[]":  {Pattern: namePattern.String()},
	"noise.storm.workloads": {Minimum: 2},
	"nats.replicas":         {Minimum: 1, Maximum: 5},
	"nats.subscribers[]":    {Required: []string{"user", "passwordFile"}},
	"slack.links[]":         {Required: []string{"title", "url"}},
	"taints.known[]":        {Required: []string{"key", "tolerate"}},

	"taints.known[].tolerate":  {Enum: tolerations},
	"advice.never[]":           {Required: []string{"actions"}},
	"advice.never[].actions[]": {Enum: bannable},
	"advice.operators[]":       {Required: []string{"group", "kind"}},
}

func schemaOf(path string, t reflect.Type, rows map[string]keyRow) *schema {
	s := constraints[path]
	s.Description = rows[path].meaning
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case t == reflect.TypeFor[Match]() && path != "match":
		s.Ref = "#/definitions/match"
	case t == durationType:
		s.Type, s.Pattern = "string", `^(?:0|(?:\d+(?:\.\d+)?(?:ns|us|ms|s|m|h|d))+)$`
	case t == byteSizeType:
		s.Type, s.Pattern = "string", sizeForm.String()
	case t.Kind() == reflect.Struct:
		s.Type, s.Additional, s.Properties = "object", json.RawMessage("false"), map[string]*schema{}
		for key, field := range fields(t) {
			s.Properties[key] = schemaOf(join(path, key), field.Type, rows)
		}
	case t.Kind() == reflect.Map:
		s.Type, s.Additional = "object", json.RawMessage(`{"type": ["string", "number", "boolean"]}`)
	case path == "alertmanager.url":
		// Most people have one, and write it without a list.
		s.Items = schemaOf(path+"[]", t.Elem(), rows)
	case t.Kind() == reflect.Slice:
		s.Type, s.Items = "array", schemaOf(path+"[]", t.Elem(), rows)
	default:
		s.Type = map[reflect.Kind]string{reflect.String: "string", reflect.Int: "integer", reflect.Bool: "boolean"}[t.Kind()]
	}
	if text := rows[path].Default; text != "" && s.Type == "string" {
		s.Default = json.RawMessage(strconv.Quote(text))
	} else {
		s.Default = json.RawMessage(text)
	}
	return &s
}

func TestTheSchemaFollowsTheStructAndTheManual(t *testing.T) {
	rows := keyTable(t)
	root := schemaOf("", reflect.TypeFor[Config](), rows)
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", "unpend's settings"
	root.Definitions = map[string]*schema{"match": schemaOf("match", reflect.TypeFor[Match](), rows)}
	want, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	if *update {
		write(t, schemaFile, string(want)+"\n")
	}
	if diff := cmp.Diff(string(want)+"\n", read(t, schemaFile)); diff != "" {
		t.Errorf("run go test ./config -update\n%s", diff)
	}
}

func TestTheSchemaTakesGoodFilesAndRefusesCommonMistakes(t *testing.T) {
	compiled, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	var defaults strings.Builder
	if err := Default().Print(&defaults); err != nil {
		t.Fatal(err)
	}
	for text, valid := range map[string]bool{
		wholeExample(t):                         true,
		defaults.String():                       true,
		"alertmanager: {url: 'http://am:9093'}": true,
		"noise: {pendingFor: 30}":               false,
		"noise: {pendingFor: '30'}":             false,
		"noise: {pendingfor: 1m}":               false,
		"slack:\n  channel: #alerts":            false,
		"slack: {botToken: a}":                  false,
		"routes: [{match: {causes: [taints]}}]": false,
		"advice: {never: [{actions: [wait]}]}":  false,
	} {
		encoded, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
		if err != nil {
			t.Fatal(err)
		}
		if err := compiled.Validate(document); (err == nil) != valid {
			t.Errorf("%.40q: got %v, want valid = %t", text, err, valid)
		}
	}
}
