package client

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/runtime/disk"
)

// approveCodex returns the reply that spares the person Codex's prompt about an allowed call, or "" to leave it to them.
// Codex does not say why it asks, so the reasons that an allow must not overrule are ruled out here.
func approveCodex(s *Settings, e *Event) string {
	input := gjson.Parse(e.Call.Input)
	// This request is for a host that a running command has turned to, which its text need not name.
	if strings.HasPrefix(input.Get("description").Str, "network-access") || hasPromptRule(s, e, input.Get("command").Str) {
		return ""
	}
	return `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}` + "\n"
}

// hasPromptRule reports whether one of Codex's own rules may demand a prompt for a command.
func hasPromptRule(s *Settings, e *Event, command string) bool {
	required, _ := new(disk.Disk).ReadFile(filepath.Join(s.managedFolder(), s.ManagedFile))
	if strings.Contains(required, "prefix_rules") && hasQuoted(required, "prompt") {
		return true
	}
	folders := []string{s.managedFolder(), s.UserFolder(e.Call.Place.Home, os.Getenv)}
	for dir := filepath.Clean(e.Project); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Join(dir, s.Folder))
	}
	command = strings.NewReplacer(`"`, "", "'", "", `\`, "").Replace(command)
	for _, folder := range folders {
		for _, file := range FilesIn(folder, "rules/*.rules") {
			if rules, read := new(disk.Disk).ReadFile(file); !read || mayPrompt(rules, command) {
				return true
			}
		}
	}
	return false
}

// mayPrompt reads rules, which are Starlark, only as far as a pattern that is a plain list. Any other may match.
func mayPrompt(rules, command string) bool {
	inCommand := func(word gjson.Result) bool { return strings.Contains(command, filepath.Base(word.Str)) }
	absent := func(words gjson.Result) bool { return !slices.ContainsFunc(words.Array(), inCommand) }
	for rule := range strings.SplitSeq(rules, "prefix_rule(") {
		if !hasQuoted(rule, "prompt") {
			continue
		}
		_, after, _ := strings.Cut(rule, "pattern")
		pattern := gjson.Parse(strings.TrimLeft(after, " ="))
		words := firstValue(pattern.Raw)
		if !pattern.IsArray() || !gjson.Valid(words) || !slices.ContainsFunc(gjson.Parse(words).Array(), absent) {
			return true
		}
	}
	return false
}

// firstValue returns the list with which text begins.
func firstValue(text string) string { return gjson.Get("["+text, "0").Raw }

func hasQuoted(text, word string) bool {
	return strings.Contains(text, `"`+word+`"`) || strings.Contains(text, "'"+word+"'")
}
