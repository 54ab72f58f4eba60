// Package plainjson writes JSON for people and programs to read, without the escapes that only HTML needs.
package plainjson

import (
	"encoding/json"
	"strings"
)

// Text returns value as one line of JSON. It panics on what JSON cannot hold, which is the caller's mistake.
// A string in this form is also a TOML string.
func Text(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// File returns value as the content of a file: indented, and with a line end. It panics as Text does.
// It keeps the escapes for HTML, so that a file which is written again does not change.
func File(value any) []byte {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		panic(err)
	}
	return append(text, '\n')
}
