package native

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/support/spell"
	"rulec/runtime"
	"rulec/runtime/tool"
)

// Stray is an item that looks like a permission, under a key that the client does not read.
type Stray struct {
	Key  string // safe to print
	Text string
	// Meant are the entries that the item evidently stands for, in the list Tier. There are none if that is unclear.
	Meant []Entry
	Tier  Tier
}

// Tightens reports whether the item was evidently meant as an ask or a deny.
func (s *Stray) Tightens() bool { return len(s.Meant) > 0 && s.Tier != Allow }

// Shown returns the item without any credential.
func (s *Stray) Shown() string { return OneLine((&Entry{Text: s.Text}).Redacted()) }

// The words of which people make up keys.
const (
	denyWords    = "deny denied denies denylist block blocked blocklist blacklist disallow disallowed forbid forbidden never ignore ignored"
	askWords     = "ask asks confirm confirmation approval"
	allowWords   = "allow allows allowed allowlist whitelist approve approved"
	editWords    = "write writes writing edit edits modify"
	readWords    = "read reads reading"
	fileWords    = "file files filesystem path paths directory directories folders"
	commandWords = "bash shell command commands"
	hostWords    = "domain domains host hosts network web url urls"
	plainWords   = "permissions tool tools rule rules list pattern patterns security access always auto require requires"
	allKeyWords  = denyWords + " " + askWords + " " + allowWords + " " + editWords + " " + readWords + " " + fileWords + " " +
		commandWords + " " + hostWords + " " + plainWords
)

// Strays returns the permissions that stand under ignored or misspelt keys, in the order of the file.
func (s *Settings) Strays() (strays []Stray) {
	for key, value := range s.Get("@this").ForEach {
		// These hold text of any kind. The sandbox block has its own reader.
		if !among("hooks env mcpServers autoMode sandbox pluginConfigs rulec", key.Str) {
			strays = appendStrays(strays, []string{key.Str}, value)
		}
	}
	return strays
}

func appendStrays(strays []Stray, keys []string, value gjson.Result) []Stray {
	if len(keys) == 2 && keys[0] == "permissions" {
		isList := among("allow ask deny", keys[1]) && value.IsArray()
		if isList || among("additionalDirectories defaultMode disableBypassPermissionsMode disableAutoMode", keys[1]) {
			return strays
		}
	}
	switch {
	case value.IsArray():
		for _, item := range value.Array() {
			strays = appendStrays(strays, keys, item)
		}
	case value.IsObject():
		for key, child := range value.ForEach {
			if among("allow ask deny", child.Str) && key.Str != "defaultMode" { // {"rm *": "deny"}
				strays = appendStray(strays, keys, append(keyWords(keys), child.Str), key.Str)
			} else {
				strays = appendStrays(strays, append(slices.Clip(keys), key.Str), child)
			}
		}
	case strings.TrimSpace(value.Str) != "":
		return appendStray(strays, keys, keyWords(keys), value.Str)
	}
	return strays
}

func appendStray(strays []Stray, keys, words []string, text string) []Stray {
	stray := Stray{Key: OneLine(runtime.Redact(strings.Join(keys, "."))), Text: text}
	tier, hasTier := tierOf(words)
	entry, isEntry := asEntry(text)
	// Any other word may change the sense, as `except` or `comment` does.
	plain := !slices.ContainsFunc(words, func(word string) bool { return !among(allKeyWords, word) })
	switch {
	case hasTier && plain && isEntry:
		stray.Tier, stray.Meant = tier, []Entry{entry}
	case hasTier && plain:
		stray.Tier, stray.Meant = tier, meantEntries(tier, words, strings.TrimSpace(text))
	case slices.ContainsFunc(words, func(word string) bool { return among("comment comments description note notes reason", word) }):
		return strays
	case !slices.Contains(words, "permissions") && (!hasTier || !isEntry):
		return strays
	}
	return append(strays, stray)
}

func among(list, word string) bool { return word != "" && slices.Contains(strings.Fields(list), word) }

// keyWords splits keys such as "deniedPaths" and "always_ask" into words, and mends the misspelt ones.
func keyWords(keys []string) (words []string) {
	for _, word := range tool.WordsOf(strings.Join(keys, " ")) {
		candidates := []string{"permissions"}
		if slices.Contains(words, "permissions") { // elsewhere, too many words are near these short ones
			candidates = []string{"allow", "ask", "deny", "denied"}
		}
		if meant := spell.Nearest(word, candidates); meant != "" && meant[0] == word[0] && !among(allKeyWords, word) {
			word = meant
		}
		words = append(words, word)
	}
	return words
}

// tierOf returns the list that the innermost of the words names.
func tierOf(words []string) (Tier, bool) {
	for _, word := range slices.Backward(words) {
		for tier, list := range [...]string{Allow: allowWords, Ask: askWords, Deny: denyWords} {
			if among(list, word) {
				return Tier(tier), true
			}
		}
	}
	return Allow, false
}

// asEntry reads a text that is written as an entry, such as `Bash(rm *)` or `WebSearch`.
func asEntry(text string) (Entry, bool) {
	e, err := Parse(strings.TrimSpace(text))
	isTool := slices.Contains(tool.Names(), e.Tool) || among("WebSearch Agent Skill", e.Tool) || strings.HasPrefix(e.Tool, "mcp__")
	return e, err == nil && (isTool || strings.HasSuffix(e.Text, ")"))
}

// meantEntries makes entries of a bare path, command or host. The key says which it is, or else its form does.
func meantEntries(tier Tier, words []string, text string) (meant []Entry) {
	says := func(list string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return among(list, word) })
	}
	add := func(tool, content string) {
		if e := New(tool, content); e.Tool != "" {
			meant = append(meant, e)
		}
	}
	onFiles := says(fileWords + " ignore ignored " + readWords + " " + editWords)
	switch {
	case says(commandWords), !onFiles && strings.Contains(text, " "):
		if !strings.HasSuffix(text, "*") {
			text += " *"
		}
		add(Bash, text)
	case says(hostWords):
		host := strings.TrimPrefix(strings.TrimPrefix(text, "https://"), "http://")
		add(WebFetch, "domain:"+strings.TrimSuffix(host, "/"))
	case says(editWords) && !says(readWords):
		add(Edit, text)
	case onFiles, strings.ContainsAny(text, "/."):
		add(Read, text)
		if tier == Ask && !says(readWords) { // only a deny of reading covers edits too
			add(Edit, text)
		}
	}
	return meant
}
