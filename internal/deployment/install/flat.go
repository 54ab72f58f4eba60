package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/tidwall/gjson"

	"rulec/internal/support/plainjson"
)

// Files that list each event's handlers with no groups around them, as those of Copilot and Cursor do.

// Entries lists the handlers in the value of `hooks`, as this client reads it.
func (t Target) Entries(hooks gjson.Result) (entries []Entry) {
	if !t.Client.Settings.Flat {
		return Entries(hooks)
	}
	for event, handlers := range hooks.ForEach {
		for i, handler := range handlers.Array() {
			entries = append(entries, Entry{Event: event.Str, Matcher: handler.Get("matcher").Str, Index: i, Handler: handler, Ours: isOurs(handler)})
		}
	}
	return entries
}

func isOurs(handler gjson.Result) bool {
	_, ours := ProgramOf(handler.Get("command").Str)
	return ours
}

// editFlat registers h, or with nil takes the hook out. It returns nil if nothing is left.
func (t Target) editFlat(old []byte, h *Hook) ([]byte, error) {
	file, err := t.parseJSON(old)
	if err != nil {
		return nil, err
	}
	if hooks := file.Get("hooks"); hooks.Exists() && !hooks.IsObject() {
		return nil, errors.New("hooks is not an object")
	}
	version := file.Get("version")
	changed := h != nil && !version.Exists()
	if changed {
		err = file.Set("version", 1)
	} else if h != nil && version.Raw != "1" {
		err = fmt.Errorf("its version is %s, and rulec knows only 1", version.Raw)
	}
	if err != nil {
		return nil, err
	}
	var events []string
	wanted := map[string]*Handler{}
	for _, event := range t.Client.Hooks {
		events = append(events, event.Name)
		if h != nil {
			wanted[event.Name] = new(t.Handler(*h, event))
		}
	}
	for _, entry := range t.Entries(file.Get("hooks")) {
		if entry.Ours && plainWord.MatchString(entry.Event) && !slices.Contains(events, entry.Event) {
			events = append(events, entry.Event)
		}
	}
	for _, event := range events {
		path := "hooks." + event
		if list := file.Get(path); list.Exists() && !list.IsArray() {
			return nil, fmt.Errorf("%s is not a list", path)
		}
		handlers, edited := withOnly(file.Get(path).Array(), wanted[event])
		if edited && len(handlers) == 0 {
			err = file.Delete(path)
		} else if edited {
			err = file.Set(path, handlers)
		}
		if err != nil {
			return nil, err
		}
		changed = changed || edited
	}
	if !changed {
		return old, nil
	}
	others := file.Get("@this").Map()
	delete(others, "version")
	delete(others, "hooks")
	if len(others) == 0 && len(file.Get("hooks").Map()) == 0 && !file.HasComments() {
		return nil, nil
	}
	return file.Bytes(), nil
}

// withOnly returns an event's handlers with the wanted one, if any, in place of rulec's.
func withOnly(old []gjson.Result, wanted *Handler) (handlers []any, changed bool) {
	for _, handler := range old {
		switch {
		case !isOurs(handler):
			handlers = append(handlers, json.RawMessage(handler.Raw))
		case wanted != nil:
			changed = changed || !reflect.DeepEqual(handler.Value(), gjson.Parse(plainjson.Text(wanted)).Value())
			handlers, wanted = append(handlers, wanted), nil
		default:
			changed = true
		}
	}
	if wanted != nil {
		return append(handlers, wanted), true
	}
	return handlers, changed
}
