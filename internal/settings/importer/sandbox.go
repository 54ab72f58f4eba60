package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/compiler"
	"rulec/grammar"
	"rulec/internal/authoring/draft"
	"rulec/internal/authoring/probe"
	"rulec/internal/settings/native"
	"rulec/internal/support/shellquote"
	"rulec/runtime"
	"rulec/runtime/pattern"
)

// leftOutOfSandbox says why a key of the `sandbox` block has no place in a policy.
var leftOutOfSandbox = [...][2]string{
	{"enabled", "rulec's own sandbox does not start inside the client's, so turn one of them off"},
	{"filesystem.allowRead", "an exception is not carried over, so the denies around it apply in full"},
	{"filesystem.allowWrite", "to let builds write there, add `profile build { writes […] }`"},
	{"network.allowedDomains", "rulec's profiles have all of the network or none; to allow a host, write a rule on `fetch` or `send`"},
	{"excludedCommands", "it allows nothing; to run a command outside rulec's sandbox, write `allow NAME unconfined`"},
}

// sandbox turns what the client's sandbox withholds into denies, which rulec's sandbox holds too. It names every other key.
func (im *importer) sandbox(file *native.Settings, seen map[string]bool) {
	block, scope := file.Get("sandbox"), native.ScopeOf(file.Name)
	read := map[string]bool{}
	each := func(key string, add func(text string, value gjson.Result)) {
		read[key] = true
		for _, value := range block.Get(key).Array() {
			text := cmp.Or(value.Str, value.Get("path").Str, value.Get("name").Str)
			if text == "" || !pattern.Value(text).Known() {
				im.remarks = append(im.remarks, fmt.Sprintf("%s: left out an item of sandbox.%s: it names nothing", file.Name, key))
			} else if !seen[key+text] {
				seen[key+text] = true
				add(text, value)
			}
		}
	}
	for _, list := range []struct {
		key, tool string
		tier      native.Tier
	}{
		{"filesystem.denyRead", native.Read, native.Deny}, {"filesystem.denyWrite", native.Edit, native.Deny},
		{"filesystem.deny", native.Read, native.Deny}, {"filesystem.ask", native.Read, native.Ask},
		{"credentials.files", native.Read, native.Deny},
	} {
		each(list.key, func(path string, value gjson.Result) {
			tool := list.tool
			if value.Get("access").Str == "write" {
				tool = native.Edit
			}
			im.read(&item{Entry: native.New(tool, entryPath(path)), tier: list.tier, file: file.Name}, scope)
		})
	}
	deny := func(text, group string, example compiler.Call, whens ...string) {
		im.items = append(im.items, &item{
			Entry: native.Entry{Text: text}, tier: native.Deny, file: file.Name, group: group,
			examples: []compiler.Call{example}, translations: []translation{{whens: whens}},
		})
	}
	each("network.deniedDomains", func(host string, _ gjson.Result) {
		glob := draft.Pattern(pattern.Wildcards(strings.ToLower(host), pattern.Any, false))
		example := probe.ToolCall(native.WebFetch, "url", "https://"+strings.ReplaceAll(host, "*", probe.Filler)+"/")
		deny(host, "hosts", example, "fetch "+glob, "send "+glob)
	})
	each("credentials.envVars", func(name string, _ gjson.Result) {
		deny(name, "variables", compiler.Call{Command: "printenv " + shellquote.Word(name)}, "variable "+grammar.Quote(pattern.Escape(name)))
	})
	for _, key := range keysOf(block) {
		cause := "it is a setting of the client, and belongs where it is"
		if i := slices.IndexFunc(leftOutOfSandbox[:], func(known [2]string) bool { return known[0] == key }); i >= 0 {
			cause = leftOutOfSandbox[i][1]
		}
		if !read[key] {
			im.remarks = append(im.remarks, fmt.Sprintf("%s: left out sandbox.%s: %s", file.Name, native.OneLine(runtime.Redact(key)), cause))
		}
	}
}

// entryPath rewrites a path of the sandbox, where one slash is the root, as an entry has it, where one slash is the settings' folder.
func entryPath(path string) string {
	switch {
	case path == "~":
		return "~/**"
	case path == "." || path == "./":
		return "/**"
	case path[0] == '~':
		return path
	case path[0] == '/':
		return "//" + strings.TrimLeft(path, "/")
	}
	return "/" + strings.TrimPrefix(path, "./")
}

// keysOf lists the keys of the block and of the objects in it, but for those that are off or empty.
func keysOf(block gjson.Result) (keys []string) {
	if !block.IsObject() {
		return nil
	}
	for key, value := range block.ForEach {
		for _, inner := range keysOf(value) {
			keys = append(keys, key.Str+"."+inner)
		}
		if !value.IsObject() && value.Type != gjson.False && len(value.Array()) > 0 {
			keys = append(keys, key.Str)
		}
	}
	return keys
}
