package tool

import (
	"rulec/internal/support/collect"
	"rulec/runtime/action"
)

// knownTool is a tool whose calls become other actions.
type knownTool struct {
	name  string
	kind  action.Kind // the chief one of those actions
	lower func(*lowering)
}

// knownTools is an array because a map would be built at each start of the hook.
var knownTools = [...]knownTool{
	{Shell, action.Run, (*lowering).command},
	{"Monitor", action.Run, (*lowering).command},
	{"PowerShell", action.Run, (*lowering).powerShell},
	{"apply_patch", action.Write, (*lowering).patch},
	{"view_image", action.Read, func(l *lowering) { l.file(action.Read, "path", "") }},
	{"read_many_files", action.Read, (*lowering).readMany},
	{"web_fetch", action.Fetch, (*lowering).fetchAll},
	{"Read", action.Read, func(l *lowering) { l.file(action.Read, "file_path", "") }},
	{"Write", action.Write, (*lowering).write},
	{"Edit", action.Write, func(l *lowering) { l.edit("file_path", l.input.Get("new_string").Str) }},
	{"MultiEdit", action.Write, (*lowering).multiEdit},
	{"NotebookEdit", action.Write, func(l *lowering) { l.edit("notebook_path", l.input.Get("new_source").Str) }},
	{"Glob", action.List, (*lowering).glob},
	{"Grep", action.Read, (*lowering).grep},
	{"WebFetch", action.Fetch, (*lowering).fetch},
}

func lookUp(name string) (knownTool, bool) {
	return collect.Find(knownTools[:], func(known knownTool) bool { return known.name == name })
}

// Becomes returns the kind of action by which a tool's calls are allowed, or false if that is `tool` itself.
func Becomes(name string) (action.Kind, bool) {
	known, ok := lookUp(name)
	return known.kind, ok
}

// Names lists the tools whose calls become other actions.
func Names() []string {
	return collect.Map(knownTools[:], func(known knownTool) string { return known.name })
}
