package install

import (
	"path/filepath"

	"github.com/tidwall/gjson"

	"rulec/internal/settings/jsonfile"
	"rulec/internal/support/bounded"
	"rulec/internal/support/plainjson"
)

// Read returns one of the client's settings files, in JSON or TOML, as JSON.
func (t Target) Read(path string) (gjson.Result, error) {
	data, err := bounded.ReadFile(path, bounded.MaxFile)
	if err != nil {
		return gjson.Result{}, err
	}
	if filepath.Ext(path) == ".toml" {
		tree, err := decodeTOML(data)
		return gjson.Parse(plainjson.Text(tree)), err
	}
	file, err := t.parseJSON(data)
	if err != nil {
		return gjson.Result{}, err
	}
	return file.Get("@this"), nil
}

func (t Target) parseJSON(data []byte) (*jsonfile.File, error) {
	if t.Client.Settings.Comments {
		return jsonfile.ParseWithComments(data)
	}
	return jsonfile.Parse(data)
}

// Entry is one handler in a client's hooks, with its position.
type Entry struct {
	Event, Matcher string
	Group, Index   int
	Handler        gjson.Result
	Ours           bool
}

// Entries lists the handlers in the value of `hooks`.
func Entries(hooks gjson.Result) (entries []Entry) {
	for event, groups := range hooks.ForEach {
		for i, g := range groups.Array() {
			for j, handler := range g.Get("hooks").Array() {
				entries = append(entries, Entry{event.Str, g.Get("matcher").Str, i, j, handler, isOurs(handler)})
			}
		}
	}
	return entries
}
