package bytecode

import (
	"iter"
	"strings"
)

// ProgramInAnyCase is Program for a name whose case does not matter.
func (f *File) ProgramInAnyCase(name string) (Command, bool) {
	for candidate, ref := range f.entries(f.section(rootPrograms)) {
		if len(candidate) == len(name) && strings.EqualFold(candidate, name) {
			return f.command(ref), true
		}
	}
	return Command{}, false
}

// SpellingsInAnyCase lists the spellings of options that have this prefix, in any case.
func (c *Command) SpellingsInAnyCase(prefix string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for spelling := range c.f.entries(c.body.ref(bodyOptions)) {
			if len(spelling) >= len(prefix) && strings.EqualFold(spelling[:len(prefix)], prefix) && !yield(spelling) {
				return
			}
		}
	}
}

// Implied returns the text that the command implies with a role, or "".
func (c *Command) Implied(role Role) string {
	implies := c.Implies()
	for i := range implies.Len() {
		if usage := implies.At(i); usage.DefaultRole == role {
			return usage.Default
		}
	}
	return ""
}

// Spelling returns a program's name in the case in which rules write it, or else in lower case.
func (x Index) Spelling(program string) string {
	if _, found := x.f.lookUp(x.scopes, program); found {
		return program
	}
	for name := range x.f.entries(x.scopes) {
		if strings.EqualFold(name, program) {
			return name
		}
	}
	return strings.ToLower(program)
}
