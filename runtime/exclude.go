package runtime

import (
	"path"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// howToExclude names the argument that would keep a recursive read away from what a rule protects.
func (d *Decision) howToExclude(f *Finding, rule bytecode.Rule) string {
	if a := f.Action; a.Kind == action.Read && a.Parent != nil && a.Standing == action.Plain { // see doubtUnseen
		return "It reaches more files than rulec looks at. Name a narrower folder, or only the kinds of file that you need."
	}
	read, folder := f.Action, false
	var name string
	if parent := read.Parent; parent != nil && parent.Kind == action.Read && parent.Recursive {
		read, name = parent, path.Base(read.Subject.String())
	} else if read.Kind == action.Read && read.Recursive && read.Subject.Known() && f.Truth(rule) == pattern.Maybe {
		name, folder = d.protectedName(read, rule)
	} else {
		return ""
	}
	if read.Command != nil && read.Command.SharesFiles {
		return "A container would get it. For a build, list it in .dockerignore. For a mount, name a narrower folder."
	}
	if flag := d.excludingFlag(read, name, folder); flag != "" && name != "" {
		return "Add " + flag + " to leave it out, or name a narrower folder."
	}
	return "Name a narrower folder."
}

// protectedName returns the last fixed name of a pattern of the rule that lies below a read.
func (d *Decision) protectedName(read *action.Action, rule bytecode.Rule) (name string, folder bool) {
	for _, code := range rule.Clauses() {
		for pc := range code.Len() {
			in := code.At(pc)
			if in.Op() != bytecode.OpPath {
				continue
			}
			for member := range in.Set().Members() {
				for _, root := range member.Roots(d.Call) {
					rest, below := pattern.Within(pattern.Value(root)+member.Text, string(read.Subject))
					fixed := rest.Prefix()
					if !rest.Known() {
						fixed = fixed[:max(0, strings.LastIndexByte(fixed, '/'))]
					}
					if below && fixed != "" && member.Form != bytecode.Regexp {
						return path.Base(fixed), !rest.Known()
					}
				}
			}
		}
	}
	return "", false
}

func (d *Decision) excludingFlag(read *action.Action, name string, folder bool) string {
	if read.Command == nil {
		return `the glob "!` + name + `"`
	}
	for _, level := range d.Levels(read.Command) {
		for option := range level.OptionsStarting("-") {
			if option.Usages.Len() == 0 {
				continue
			}
			usage := option.Usages.At(0)
			spelling := option.Spellings[strings.LastIndexByte(option.Spellings, ' ')+1:]
			switch role := usage.Role(0); {
			case role == bytecode.RoleFilter:
				return spelling + " '!" + name + "'"
			case role == bytecode.RoleExclude && !folder, role == bytecode.RoleExcludeFolder && folder:
				return spelling + " '" + name + "'"
			}
		}
	}
	return ""
}
