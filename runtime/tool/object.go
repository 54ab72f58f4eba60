package tool

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/runtime/action"
)

// Limits on JSON. Real payloads nest a dozen levels, and have a dozen fields at the top.
const (
	// MaxNesting bounds the recursion of whatever reads the JSON.
	MaxNesting = 200
	maxFields  = 10_000
)

// Object is the top level of a JSON object. Reflection would cost more than the rest of the hook.
type Object []action.Field

// ReadObject checks text and reads its top level. An error is worded to follow a subject.
func ReadObject(text string) (Object, error) {
	if nestsTooDeeply(text) {
		return nil, fmt.Errorf("nests past the limit of %d levels", MaxNesting)
	}
	root := gjson.Parse(text)
	if !root.IsObject() || !gjson.Valid(text) {
		return nil, errors.New("is not a JSON object")
	}
	object := make(Object, 0, 12)
	for key, value := range root.ForEach {
		if len(object) == maxFields {
			return nil, fmt.Errorf("has more than the limit of %d fields", maxFields)
		}
		object = append(object, action.Field{Name: key.Str, Value: value})
	}
	return object, nil
}

// Get returns the last value of a key, which is the one that a client acts on.
func (o Object) Get(name string) gjson.Result {
	for _, f := range slices.Backward(o) {
		if f.Name == name {
			return f.Value
		}
	}
	return gjson.Result{}
}

// Set gives a key a value that is written as JSON.
func (o *Object) Set(name, value string) {
	*o = append(*o, action.Field{Name: name, Value: gjson.Parse(value)})
}

// Quote returns text as a JSON string.
func Quote(text string) string { return string(gjson.AppendJSONString(nil, text)) }

// Input returns the input of a tool that has one field.
func Input(name, value string) string { return "{" + Quote(name) + ":" + Quote(value) + "}" }

// WithField adds a field to the end of a JSON object, where it overrides any other of its name.
func WithField(object, name, value string) string { return WithValue(object, name, Quote(value)) }

// WithValue is WithField for a value that is written as JSON.
func WithValue(object, name, value string) string {
	open := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(object), "}"))
	if open != "{" {
		open += ","
	}
	return open + Quote(name) + ":" + value + "}"
}

func nestsTooDeeply(text string) bool {
	if strings.Count(text, "[")+strings.Count(text, "{") <= MaxNesting {
		return false
	}
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= MaxNesting; i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return depth > MaxNesting
}
