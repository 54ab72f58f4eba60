// Package jsonfile edits a JSON object that a person keeps, and leaves the rest of its text as it is.
package jsonfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const bom = "\ufeff"

// File is a JSON object. Paths into it are keys joined by dots, as gjson reads them.
type File struct {
	text      string
	indent    string
	bom, crlf bool
	commented *hujson.Value // the file as it came, if that is not plain JSON
}

var firstIndent = regexp.MustCompile(`\n([ \t]+)"`)

// Parse reads a file's content. One that is blank is an empty object.
func Parse(data []byte) (*File, error) { return parse(data, false) }

func parse(data []byte, comments bool) (*File, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	f := &File{indent: "  ", bom: bytes.HasPrefix(data, []byte(bom)), crlf: bytes.Contains(decoded, []byte("\r\n"))}
	f.text = strings.ReplaceAll(string(decoded), "\r\n", "\n")
	if strings.TrimSpace(f.text) == "" {
		f.text = "{}\n"
	}
	if comments {
		if err := f.setCommentsAside(); err != nil {
			return nil, err
		}
	}
	var syntax *json.SyntaxError
	if err := json.Unmarshal([]byte(f.text), new(json.RawMessage)); errors.As(err, &syntax) {
		return nil, fmt.Errorf("line %d: not valid JSON, which has no comments or trailing commas: %w", f.line(int(syntax.Offset)-1), err)
	}
	root := gjson.Parse(f.text)
	if !root.IsObject() {
		return nil, errors.New("not a JSON object")
	}
	if found := firstIndent.FindStringSubmatch(f.text); found != nil {
		f.indent = found[1]
	}
	return f, repeatedKey(root)
}

func (f *File) line(offset int) int { return strings.Count(f.text[:max(offset, 0)], "\n") + 1 }

// repeatedKey refuses what readers disagree on: an edit could change the value that a client ignores.
func repeatedKey(value gjson.Result) error {
	seen := map[string]bool{}
	for key, child := range value.ForEach {
		if value.IsObject() && seen[key.Str] {
			return fmt.Errorf("the key %q stands twice in one object", key.Str)
		}
		seen[key.Str] = true
		if child.Type == gjson.JSON {
			if err := repeatedKey(child); err != nil {
				return err
			}
		}
	}
	return nil
}

// Get returns the value at a path.
func (f *File) Get(path string) gjson.Result { return gjson.Get(f.text, path) }

// Set replaces the value at a path, or adds it at the end of its object.
func (f *File) Set(path string, value any) error {
	depth, parent := strings.Count(path, "."), "@this"
	key := path[strings.LastIndexByte(path, '.')+1:]
	if depth > 0 {
		parent = strings.TrimSuffix(path, "."+key)
	}
	object := f.Get(parent)
	if !object.Exists() {
		return f.Set(parent, map[string]any{key: value})
	} else if !object.IsObject() {
		return fmt.Errorf("%s is not an object", parent)
	}
	var encoded strings.Builder
	encoder, margin := json.NewEncoder(&encoded), strings.Repeat(f.indent, depth)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(margin+f.indent, f.indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	raw := strings.TrimSpace(encoded.String())
	if f.Get(path).Exists() {
		return f.replace(path, raw)
	}
	members := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(object.Raw), "}"))
	if members != "{" {
		members += ","
	}
	grown := fmt.Sprintf("%s\n%s%q: %s\n%s}", members, margin+f.indent, key, raw, margin)
	if depth == 0 {
		f.text = grown + "\n"
		return nil
	}
	return f.replace(parent, grown)
}

func (f *File) replace(path, raw string) error {
	text, err := sjson.SetRaw(f.text, path, raw)
	f.text = cmp.Or(text, f.text)
	return err
}

// Delete removes the value at a path, if there is one.
func (f *File) Delete(path string) error {
	text, err := sjson.Delete(f.text, path)
	f.text = cmp.Or(text, f.text)
	return err
}

// Bytes returns the content in UTF-8, with the line ends that it came with.
func (f *File) Bytes() []byte {
	text := f.withComments()
	if f.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if f.bom {
		text = bom + text
	}
	return []byte(text)
}
