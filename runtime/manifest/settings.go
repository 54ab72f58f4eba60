package manifest

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Settings is a tool's own configuration file.
type Settings struct{ root *node }

// YAMLSettings reads YAML or JSON, and reports whether it was understood.
func YAMLSettings(text string) (Settings, bool) {
	root, ok := parseYAML(text)
	return Settings{root}, ok
}

// JSONSettings reads JSON, and reports whether it was understood. An empty file has no settings.
func JSONSettings(text string) (Settings, bool) {
	return Settings{parseJSON(text)}, gjson.Valid(text) || strings.TrimSpace(text) == ""
}

// Found is what a file has at some keys.
type Found struct {
	Text string
	// Listed says that the keys led through a member of a list, which is there even if Text is empty.
	Listed bool
	// Ambiguous says that programs may differ on it: a key is there twice or in another case, or the value is no text.
	Ambiguous bool
}

// At follows keys down. In a list, a key picks the member with that `name`.
func (s Settings) At(keys []string) (found Found) {
	n := s.root
	for _, key := range keys {
		if n == nil {
			return found
		}
		parent := n
		n = nil
		for _, child := range parent.children {
			name := child.key
			if !parent.isMap {
				name = child.get("name").str()
			}
			if name == key || parent.isMap && strings.EqualFold(name, key) {
				found.Ambiguous = found.Ambiguous || n != nil || name != key
				found.Listed = found.Listed || !parent.isMap
				n = child
			}
		}
	}
	if n != nil {
		found.Text = n.text
		found.Ambiguous = found.Ambiguous || len(n.children) > 0 || n.text == "null" || n.text == "~"
	}
	return found
}
