package draft

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/support/collect"
	"rulec/runtime/pattern"
	"rulec/runtime/tool"
)

// tool returns the condition on a tool, such as one of an MCP server. One that only looks or writes prose may get
// any input. For the others the rule keeps to the fields that say what is done, and to what.
func (dr *drafter) tool() (form, error) {
	a := dr.Action
	name := string(a.Subject)
	_, own, _ := strings.Cut(strings.TrimPrefix(name, "mcp__"), "__")
	f := form{when: "tool " + Pattern(name), tool: name, input: "{}"}
	if a.SQL == "read" {
		f.when += ` and sql "read"`
		f.input = tool.Input("sql", "select 1")
		return f, nil
	}
	matters := a.SQL != "" || GraveWords.In(own) || LauncherWords.In(own) && !RoutineVerbs.In(own) || dr.denied
	keeps := a.SQL != "" || destroyingWords.In(own)
	fields := map[string][]gjson.Result{}
	gatherFields(fields, "", gjson.Parse(dr.decision.Call.Input))
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		last := field[strings.LastIndexByte(field, '.')+1:]
		isProse := (namesProse(last) || last == "content" || last == "prompt") && a.SQL == "" && !LauncherWords.In(own)
		if isProse || !matters && !selectors.Has(field) {
			continue
		}
		var patterns []string
		var example string
		for _, given := range fields[field] {
			v, ok := widen(given.String(), leeway{numbers: !keeps && trackedThings.In(field), tracked: !keeps})
			if site := siteOf(given.Str); site != "" && !matters {
				v, ok = value{Pattern(pattern.Value(site) + pattern.Any), site}, true
			}
			if !ok {
				return form{}, errCredential
			}
			patterns, example = collect.AppendNew(patterns, v.pattern), v.example
		}
		f.when += " and field " + quotedName(field) + " " + oneOf(patterns)
		if last == field {
			f.input = tool.WithField(f.input, field, example)
		}
	}
	return f, nil
}

// siteOf returns a web address without its path, or "" for any other text.
func siteOf(text string) string {
	address, err := url.Parse(text)
	if err != nil || !strings.HasPrefix(address.Scheme, "http") || address.Host == "" || address.User != nil || address.Path == "" {
		return ""
	}
	return address.Scheme + "://" + address.Host + "/"
}

// gatherFields finds the plain values of an input, by the names that `field` takes.
func gatherFields(fields map[string][]gjson.Result, name string, v gjson.Result) {
	switch {
	case v.IsArray():
		for _, item := range v.ForEach {
			gatherFields(fields, name, item)
		}
	case v.IsObject():
		for key, item := range v.ForEach {
			if key.Str != "" && !strings.Contains(key.Str, ".") {
				gatherFields(fields, strings.TrimPrefix(name+"."+key.Str, "."), item)
			}
		}
	case v.Type != gjson.Null && name != "":
		fields[name] = append(fields[name], v)
	}
}
