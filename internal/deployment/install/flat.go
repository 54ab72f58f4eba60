package install

import (
	"fmt"

	"github.com/tidwall/gjson"

	"rulec/internal/settings/jsonfile"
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

// addVersion gives a file the version without which the client passes over it, and reports whether it lacked one.
func addVersion(file *jsonfile.File) (added bool, err error) {
	version := file.Get("version")
	if !version.Exists() {
		return true, file.Set("version", 1)
	}
	if version.Raw != "1" {
		return false, fmt.Errorf("its version is %s, and rulec knows only 1", version.Raw)
	}
	return false, nil
}

// tidyFlat ends an uninstall. It returns nil if only the version is left.
func tidyFlat(file *jsonfile.File) []byte {
	others := file.Get("@this").Map()
	delete(others, "version")
	delete(others, "hooks")
	if len(others) == 0 && len(file.Get("hooks").Map()) == 0 && !file.HasComments() {
		return nil
	}
	return file.Bytes()
}
