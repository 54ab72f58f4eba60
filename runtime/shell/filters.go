package shell

import (
	"path"
	"strings"

	"rulec/runtime/argv"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// skips returns what the program leaves out of a recursive read.
func (c *invocation) skips() *pattern.Skip {
	if c.skip == nil {
		c.skip = &pattern.Skip{
			Hidden:       c.Traits.Has(bytecode.SkipsHidden) && !c.Traits.Has(bytecode.Hidden) && !c.command.Loose,
			Ignored:      c.Traits.Has(bytecode.SkipsIgnored) && !c.Traits.Has(bytecode.Ignored) && !c.command.Loose,
			FollowsLinks: c.Traits.Has(bytecode.FollowsLinks) || c.command.Loose,
		}
	}
	return c.skip
}

func (c *invocation) narrow(b *argv.Binding) {
	skip := c.skips()
	text, negated := string(b.Value), false
	if b.Role == bytecode.RoleFilter {
		text, negated = strings.CutPrefix(text, "!")
	}
	includes := b.Role == bytecode.RoleInclude || b.Role == bytecode.RoleFilter && !negated
	if includes {
		globs, ok := pattern.Alternatives(text, maxUnrolled)
		if !ok {
			globs = []string{"*"}
		}
		for _, glob := range globs {
			skip.Include = append(skip.Include, pattern.Wildcards(path.Base(glob), pattern.Name, true))
		}
		return
	}
	name := strings.TrimPrefix(text, "**/")
	folderOnly := b.Role == bytecode.RoleExcludeFolder
	if b.Role == bytecode.RoleFilter && strings.HasPrefix(text, "**/") {
		name, folderOnly = strings.CutSuffix(name, "/**")
	}
	// An exclusion that is not fully understood excludes nothing, but still counts as one.
	glob := pattern.Wildcards(name, pattern.Name, false)
	if !b.Value.Known() || strings.ContainsAny(name, `/[{\`) || b.Role != bytecode.RoleFilter && name != text {
		glob = "/"
	}
	if !folderOnly {
		skip.Files = append(skip.Files, glob)
	}
	if b.Role != bytecode.RoleExclude {
		skip.Folders = append(skip.Folders, glob)
	}
}
