package lint

import (
	"strings"

	"rulec/compiler"
	"rulec/runtime/bytecode"
)

// checkGlobSyntax finds the marks of regexps, shells and .gitignore that a glob takes for plain text.
func (l *linter) checkGlobSyntax() {
	seen := map[*bytecode.SetSpec]bool{nil: true}
	for _, r := range l.own {
		for _, line := range r.lines {
			for _, c := range testsOfNames(line) {
				if seen[c.Set] {
					continue
				}
				seen[c.Set] = true
				if why := firstProblem(c, globProblem); why != "" {
					l.warn(NotAGlob, l.at(line.pos, "%s", why), nil, nil)
				}
			}
		}
	}
}

// testsOfNames leaves out the tests of free text, which may well hold such marks.
func testsOfNames(line line) (tests []*compiler.Cond) {
	for _, op := range []bytecode.Op{
		bytecode.OpPath, bytecode.OpSubject, bytecode.OpProgram, bytecode.OpOption, bytecode.OpOperand, bytecode.OpOperandAt,
		bytecode.OpBranch, bytecode.OpTarget, bytecode.OpField, bytecode.OpEnvironment,
	} {
		tests = append(tests, compiler.Tests(op, line.conds...)...)
	}
	return tests
}

func globProblem(m bytecode.Member) string {
	text := m.Text.Glob()
	if m.Form == bytecode.UnderProject {
		text = strings.TrimPrefix(strings.TrimPrefix(text, "/**"), "/")
	}
	switch {
	case strings.Contains(strings.Trim(text, "|"), "|") && !strings.ContainsAny(text, " *"):
		return "`|` is plain text in the glob `" + text + "`; write {a,b} or a list"
	case strings.Contains(text, "[0-9]"), strings.Contains(text, "[a-z]"), strings.Contains(text, "[A-Z]"):
		return "the glob `" + text + "` cannot have a range; write `?`, `*` or a regexp between slashes"
	case strings.HasPrefix(text, "^") && strings.HasSuffix(text, "$"):
		return "`" + text + "` is read as a glob; write a regexp between slashes"
	case strings.HasPrefix(text, "!") && m.Form == bytecode.UnderProject:
		return "`!` is plain text in the glob `" + text + "`; write `and not …`"
	}
	return ""
}
