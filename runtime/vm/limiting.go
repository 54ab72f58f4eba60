package vm

import (
	"slices"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// onlyOptions reports whether each option of a command has one of these spellings, which stand between blanks.
func onlyOptions(c *action.Command, spellings string) pattern.Truth {
	for i := range c.Options {
		named := false
		for spelling := range strings.FieldsSeq(spellings) {
			named = named || c.Options[i].Is(spelling)
		}
		if !named {
			return pattern.No
		}
	}
	return unlessLoose(c, true)
}

// namesVariables reports whether a command is in doubt only for variables that stand in names, between blanks.
// One that is run by its path has a script action besides, which needs an allow of its own.
func namesVariables(c *action.Command, names string) bool {
	if names == "" || len(c.Unsafe) == 0 || c.Altered.Cause != action.UnsafeVariable && c.Altered.Cause != action.RunByPath {
		return false
	}
	named := strings.Fields(names)
	return !slices.ContainsFunc(c.Unsafe, func(name string) bool { return !slices.Contains(named, name) })
}
