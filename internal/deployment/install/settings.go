package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"rulec/internal/settings/jsonfile"
	"rulec/internal/support/plainjson"
)

type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []Handler `json:"hooks"`
}

// editSettings registers h in a JSON file, or with nil takes the hook out. It returns nil if nothing is left.
func (t Target) editSettings(old []byte, h *Hook) ([]byte, error) {
	file, err := t.parseJSON(old)
	if err != nil {
		return nil, err
	}
	if hooks := file.Get("hooks"); hooks.Exists() && !hooks.IsObject() {
		return nil, errors.New("hooks is not an object")
	}
	var events []string
	wanted, changed := map[string]any{}, false
	if h != nil && t.Client.Settings.Flat {
		changed, err = addVersion(file)
		if err != nil {
			return nil, err
		}
	}
	for _, event := range t.Client.Hooks {
		events = append(events, event.Name)
		if h != nil && t.Client.Settings.Flat {
			wanted[event.Name] = t.Handler(*h, event)
		} else if h != nil {
			wanted[event.Name] = group{event.Matcher, []Handler{t.Handler(*h, event)}}
		}
	}
	for event, groups := range file.Get("hooks").ForEach {
		if groups.IsArray() && plainWord.MatchString(event.Str) && !slices.Contains(events, event.Str) {
			events = append(events, event.Str)
		}
	}
	for _, event := range events {
		edited, err := t.editEvent(file, "hooks."+event, wanted[event])
		if err != nil {
			return nil, err
		}
		changed = changed || edited
	}
	if h == nil {
		return t.tidy(file, old, changed)
	}
	for _, lock := range t.Locks() {
		if file.Get(lock.Key).Value() != lock.Value {
			changed = true
			if err := file.Set(lock.Key, lock.Value); err != nil {
				return nil, err
			}
		}
	}
	if !changed {
		return old, nil
	}
	return file.Bytes(), nil
}

// editEvent leaves an event with the wanted group or handler, if any, as rulec's only one. A group that was
// all rulec's keeps its place, since Codex trusts other hooks by their position.
func (t Target) editEvent(file *jsonfile.File, path string, wanted any) (changed bool, err error) {
	old := file.Get(path)
	if old.Exists() && !old.IsArray() {
		return false, fmt.Errorf("%s is not a list", path)
	}
	var groups []any
	for _, g := range old.Array() {
		rest, removed := t.withoutOurs(g)
		switch {
		case !removed || rest.Get("hooks.#").Int() > 0:
			changed, groups = changed || removed, append(groups, json.RawMessage(rest.Raw))
		case wanted != nil:
			same := reflect.DeepEqual(g.Value(), gjson.Parse(plainjson.Text(wanted)).Value())
			changed, groups, wanted = changed || !same, append(groups, wanted), nil
		default:
			changed = true
		}
	}
	if wanted != nil {
		changed, groups = true, append(groups, wanted)
	}
	switch {
	case !changed:
		return false, nil
	case len(groups) == 0:
		return true, file.Delete(path)
	}
	return true, file.Set(path, groups)
}

func (t Target) withoutOurs(g gjson.Result) (rest gjson.Result, removed bool) {
	if t.Client.Settings.Flat {
		return g, isOurs(g)
	}
	text := g.Raw
	for i, handler := range slices.Backward(g.Get("hooks").Array()) {
		if isOurs(handler) {
			text, _ = sjson.Delete(text, fmt.Sprint("hooks.", i)) // it was just found there
			removed = true
		}
	}
	return gjson.Parse(text), removed
}

// tidy ends an uninstall. The locks go only with the whole file, since in another's file they may be theirs.
func (t Target) tidy(file *jsonfile.File, old []byte, changed bool) ([]byte, error) {
	if !changed {
		return old, nil
	}
	if t.Client.Settings.Flat {
		return tidyFlat(file), nil
	}
	if len(file.Get("hooks").Map()) == 0 {
		if err := file.Delete("hooks"); err != nil {
			return nil, err
		}
	}
	left := leaves(file.Get("@this"))
	for _, lock := range t.Locks() {
		if value := file.Get(lock.Key); value.Value() == lock.Value || lock.StopsOtherHooks() && value.Exists() {
			left--
		}
	}
	if (left == 0 || len(file.Get("@this").Map()) == 0) && !file.HasComments() {
		return nil, nil
	}
	return file.Bytes(), nil
}

// leaves counts the values in a tree of objects.
func leaves(value gjson.Result) (n int) {
	if value.IsObject() {
		for _, child := range value.ForEach {
			n += leaves(child)
		}
	}
	return max(n, 1)
}
