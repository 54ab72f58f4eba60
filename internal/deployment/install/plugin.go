package install

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/client"
	"rulec/internal/support/plainjson"
)

// Clients whose hook is a program of their own language, as OpenCode's is. That file is all rulec's.

// Plugin returns the plugin that starts a hook with these words.
func (t Target) Plugin(words []string) []byte {
	return []byte(strings.Replace(*t.Client.Settings.Plugin, client.PluginHook, plainjson.Text(words), 1))
}

var pluginHookLine = regexp.MustCompile(`(?m)^const hook = (\[.*\])\r?$`)

// PluginWords returns the program and arguments that a plugin starts, or nil if rulec did not write it.
func PluginWords(plugin []byte) (words []string) {
	found := pluginHookLine.FindSubmatch(plugin)
	if found == nil || json.Unmarshal(found[1], &words) != nil || len(words) == 0 || (Hook{Program: words[0]}).check() != nil {
		return nil
	}
	return words
}

func (t Target) editPlugin(old []byte, h *Hook) ([]byte, error) {
	isOthers := len(old) > 0 && PluginWords(old) == nil
	switch {
	case isOthers && h == nil:
		return old, nil
	case isOthers:
		return nil, errors.New("rulec did not write this file; move it away")
	case h == nil:
		return nil, nil
	}
	return t.Plugin(t.Words(*h)), nil
}

// PluginList returns the settings that must name the plugin, or "" where the client finds it by itself.
func (t Target) PluginList() string {
	if t.Scope != client.Managed || t.Client.Settings.PluginList == "" {
		return ""
	}
	return filepath.Join(t.Folder(), t.Client.Settings.PluginList)
}

// listedName is the plugin's path from the settings beside it, which holds below any Root.
func (t Target) listedName() string { return "./" + t.Client.Settings.ManagedFile }

// ListsPlugin reports whether the content of the PluginList names the plugin.
func (t Target) ListsPlugin(settings gjson.Result) bool {
	return slices.ContainsFunc(settings.Get("plugin").Array(), func(name gjson.Result) bool { return name.Str == t.listedName() })
}

func (t Target) editPluginList(old []byte, h *Hook) ([]byte, error) {
	file, err := t.parseJSON(old)
	if err != nil {
		return nil, err
	}
	if list := file.Get("plugin"); list.Exists() && !list.IsArray() {
		return nil, errors.New("plugin is not a list")
	}
	if t.ListsPlugin(file.Get("@this")) == (h != nil) {
		return old, nil
	}
	var plugins []any
	for _, plugin := range file.Get("plugin").Array() {
		if plugin.Str != t.listedName() {
			plugins = append(plugins, json.RawMessage(plugin.Raw))
		}
	}
	if h != nil {
		plugins = append(plugins, t.listedName())
	}
	if len(plugins) > 0 {
		err = file.Set("plugin", plugins)
	} else {
		err = file.Delete("plugin")
	}
	if err != nil || len(file.Get("@this").Map()) == 0 && !file.HasComments() {
		return nil, err
	}
	return file.Bytes(), nil
}
