package bytecode

import (
	"slices"
	"strings"
)

// FieldRole says what a field of an MCP tool's input is.
type FieldRole uint8

// The roles. docs/tools.md explains each.
const (
	FieldText FieldRole = iota
	FieldNone
	FieldRead
	FieldList
	FieldWrite
	FieldEdit
	FieldDelete
	FieldUpload
	FieldPath
	FieldCwd
	FieldContent
	FieldFetch
	FieldSend
	FieldSQL
	FieldShell
	FieldCode
	fieldRoleCount
)

// FieldRoleNames holds the name of each FieldRole in the language.
var FieldRoleNames = [fieldRoleCount]string{
	"text", "none", "read", "list", "write", "edit", "delete", "upload", "path", "cwd", "content", "fetch", "send", "sql", "shell", "code",
}

// OnPath reports whether the role's values are paths.
func (r FieldRole) OnPath() bool { return r >= FieldRead && r <= FieldCwd }

// OtherFields is the name that stands for the fields which a description does not name.
const OtherFields = "*"

// Tool is one description of an MCP tool. Several may hold for a call.
type Tool struct {
	Server, Name string
	Guards       []Guard
	Fields       []ToolField
	Implies      []ToolField // Name is the fixed text
	Runs         [][]string  // the words of commands, with places for fields
}

// Guard asks for a field to have one of some values, or with "*" any.
type Guard struct {
	Field  string
	Values []string
}

// ToolField gives a role to the field at a dotted path.
type ToolField struct {
	Name      string
	Role      FieldRole
	Recursive bool
}

// The prefixes of the settings that hold tools, by their folded names, and the names of each server.
const (
	toolSetting   = "tool."
	serverSetting = "server."
)

// ToolSetting returns the key under which the descriptions of a tool are kept.
func ToolSetting(name string) string { return toolSetting + Fold(name) }

// ServerSetting returns the key of the names under which a server counts as itself.
func ServerSetting(server string) string { return serverSetting + server }

// Fold gives one spelling to the names that differ only in case, hyphens and underscores.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// A description is kept as rows of cells. The first cell says what the row is.
const (
	rowTool    = "tool"
	rowGuard   = "with"
	rowField   = "field"
	rowImplies = "implies"
	rowRuns    = "runs"
	cellBreak  = "\t"
	recursive  = "recursive"
)

// Rows encodes the description as values of a setting. No text in it may hold a tab.
func (t *Tool) Rows() (rows []string) {
	add := func(kind, first string, rest ...string) {
		rows = append(rows, strings.Join(append([]string{kind, first}, rest...), cellBreak))
	}
	addFields := func(kind string, fields []ToolField) {
		for _, field := range fields {
			if field.Recursive {
				add(kind, field.Name, FieldRoleNames[field.Role], recursive)
			} else {
				add(kind, field.Name, FieldRoleNames[field.Role])
			}
		}
	}
	add(rowTool, t.Server, t.Name)
	for _, guard := range t.Guards {
		add(rowGuard, guard.Field, guard.Values...)
	}
	addFields(rowField, t.Fields)
	addFields(rowImplies, t.Implies)
	for _, words := range t.Runs {
		add(rowRuns, words[0], words[1:]...)
	}
	return rows
}

// Tools returns the descriptions of the tools that have this name, in any spelling and on any server.
func (f *File) Tools(name string) []Tool { return ToolsIn(f.Setting(ToolSetting(name))) }

// ToolsIn decodes the values of a tool's setting.
func ToolsIn(rows []string) (tools []Tool) {
	for _, row := range rows {
		cells := strings.Split(row, cellBreak)
		if cells[0] == rowTool {
			tools = append(tools, Tool{Server: cells[1], Name: cells[2]})
			continue
		}
		switch t := &tools[len(tools)-1]; cells[0] {
		case rowGuard:
			t.Guards = append(t.Guards, Guard{cells[1], cells[2:]})
		case rowField:
			t.Fields = append(t.Fields, toolField(cells[1:]))
		case rowImplies:
			t.Implies = append(t.Implies, toolField(cells[1:]))
		case rowRuns:
			t.Runs = append(t.Runs, cells[1:])
		}
	}
	return tools
}

func toolField(cells []string) ToolField {
	role := slices.Index(FieldRoleNames[:], cells[1])
	if role < 0 {
		panic(ErrDamaged)
	}
	return ToolField{cells[0], FieldRole(role), len(cells) > 2}
}

// Place is where a field goes in a word of a tool's command: `{name}`, `{name?}` or `{name=value}`.
type Place struct {
	Field    string
	Optional bool
	// Equals, if set, is the value that the field must have for the word to be given. The place is then left empty.
	Equals string
}

// CutPlace splits a word at its first place.
func CutPlace(word string) (before string, place Place, after string, found bool) {
	before, rest, _ := strings.Cut(word, "{")
	inside, after, found := strings.Cut(rest, "}")
	if !found {
		return word, Place{}, "", false
	}
	inside, place.Equals, _ = strings.Cut(inside, "=")
	place.Field, place.Optional = strings.CutSuffix(inside, "?")
	return before, place, after, true
}
