package bytecode

import (
	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// The settings that guide a look at the disk. The first group is written in a `disk` block, and the
// compiler works out the rest from the denies.
const (
	DependenciesSetting  = "disk.dependencies"
	ClutterSetting       = "disk.clutter"
	UnlinkedSetting      = "disk.unlinked"
	MovedSetting         = "disk.moved"
	PlainSetting         = "disk.plain_programs"
	VariableFilesSetting = "variables.files"
	SystemSetting        = "disk.system_folders"
	PackagesSetting      = "disk.package_folders"
	ScriptsSetting       = "disk.scripts"

	// ListsSetting holds the names that `listed_by` is given.
	ListsSetting = "guarded.lists"
	// EveryFileSetting holds the programs, or "" for all, whose read of a file may be denied though no guarded path matches.
	EveryFileSetting = "guarded.every_file"
)

// GuardedSetting names the set of all the paths that the denies on a kind of action ask for.
func GuardedSetting(kind action.Kind) string { return "guarded." + kind.String() }

// MovedSeparator stands between the usual place and the variable in MovedSetting.
const MovedSeparator = " = $"

// IsPlain reports whether a command makes no file but those that its arguments name.
func (f *File) IsPlain(c *action.Command) bool {
	return c.Understood() && c.Genuine() && f.SettingSet(PlainSetting).Match(pattern.Value(c.Program)) == pattern.Yes
}
