package client

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/support/collect"
	"rulec/runtime"
	"rulec/runtime/tool"
)

// Tool is a client's tool that rules know by another name.
type Tool struct {
	Name, As string
	Fields   []Field
	// Common says that other clients have a tool of this name, which keeps it.
	Common bool
	// adapt, if set, does what Fields cannot. It is given the client's own input.
	adapt func(call *runtime.Call, input tool.Object) error
}

// Field is one that rules expect of a tool. Its value is that of the first of From that has one, or else Default.
type Field struct {
	Name    string
	From    []string
	Default string
}

// rename gives a call the name that rules know, and adds the fields that they expect.
// It leaves an input that is no object for the engine to report.
func rename(tools []Tool, call *runtime.Call) error {
	t, found := collect.Find(tools, func(t Tool) bool { return t.Name == call.Tool })
	if !found {
		return nil
	}
	input, err := tool.ReadObject(call.Input)
	if err != nil {
		return nil //nolint:nilerr // see above
	}
	call.Tool = t.As
	for _, field := range t.Fields {
		value := ""
		for _, name := range field.From {
			value = cmp.Or(value, input.Get(name).Str)
		}
		call.Input = tool.WithField(call.Input, field.Name, cmp.Or(value, field.Default))
	}
	if t.adapt != nil {
		return t.adapt(call, input)
	}
	return nil
}

// ToolInRules returns the name by which rules see a client's tool.
func ToolInRules(name string) string {
	for _, c := range slices.Concat(All, guestsOnly) {
		if t, found := collect.Find(c.Tools, func(t Tool) bool { return t.Name == name && !t.Common }); found {
			return t.As
		}
	}
	return name
}

// without returns an object less one field.
func without(object, name string) string {
	var kept []string
	for key, value := range gjson.Parse(object).ForEach {
		if key.Str != name {
			kept = append(kept, key.Raw+":"+value.Raw)
		}
	}
	return "{" + strings.Join(kept, ",") + "}"
}

// withCommand returns a tool's whole input, with another command.
func withCommand(input, command string) string {
	return tool.WithField(without(input, "command"), "command", command)
}

// searchIn makes a Grep or Glob search several paths.
func searchIn(call *runtime.Call, paths []string) {
	if len(paths) > 0 {
		call.Input = tool.WithField(call.Input, "path", paths[0])
	}
	if len(paths) > 1 {
		call.Input = tool.WithValue(call.Input, tool.MorePaths, "["+strings.Join(collect.Map(paths[1:], tool.Quote), ",")+"]")
	}
}

// texts returns the strings of a list, or a lone one.
func texts(value gjson.Result) []string {
	return collect.Map(value.Array(), gjson.Result.String)
}

// patchHeader returns the line of a patch that names a file, for a tool that rules know only as a patch.
func patchHeader(verb, file string) (string, error) {
	if file == "" || strings.ContainsAny(file, "\r\n") {
		return "", fmt.Errorf("%q is no name of a file", file)
	}
	return "*** " + verb + " File: " + file + "\n", checkPath(file)
}

// checkPaths refuses a file tool's path that the client and the rules may read in different ways.
func checkPaths(call *runtime.Call) error {
	if _, isKnown := tool.Becomes(call.Tool); !isKnown || call.Tool == tool.Shell {
		return nil
	}
	input, _ := tool.ReadObject(call.Input) // the engine reports one that is no object
	for _, field := range [...]string{"file_path", "notebook_path", "path", tool.MorePaths} {
		for _, name := range texts(input.Get(field)) {
			if err := checkPath(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkPath(name string) error {
	first := name[:strings.IndexAny(name+"/", `/\`)]
	if first == "~" || strings.EqualFold(first, "file:") || strings.Contains(name, "\x00") || name != strings.TrimSpace(name) {
		return fmt.Errorf("%q may be taken for another path; give the whole path", name)
	}
	return nil
}

// mcpTool returns the name by which rules know a tool that is called SERVER, a separator and TOOL.
// It returns "" if no server fits. Of several, the longest name does.
func mcpTool(name, separator string, servers []string) string {
	found := ""
	for _, server := range servers {
		if len(server) > len(found) && strings.HasPrefix(name, server+separator) {
			found = server
		}
	}
	if found == "" {
		return ""
	}
	return "mcp__" + found + "__" + name[len(found+separator):]
}
