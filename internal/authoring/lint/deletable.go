package lint

import (
	"slices"

	"rulec/internal/authoring/probe"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
)

// checkDeletable finds the hard denies that keep a file from being written, while the policy lets it be deleted.
func (l *linter) checkDeletable() {
	// An author who names `delete` knows the difference, and a rule that names `read` is there for secrecy.
	explains := func(line line) bool { return line.isAbout(action.Delete) || line.isAbout(action.Read) }
	for _, r := range l.own {
		if r.Tier != bytecode.HardDeny || slices.ContainsFunc(r.lines, explains) {
			continue
		}
		if line, witness := l.firstDeletable(r); witness != nil {
			l.warn(Deletable, l.at(line.pos, "`write` does not cover deleting, so `%s` lets these files be removed; "+
				"add a `when delete` line with the same path", r.Name), nil, witness)
		}
	}
}

func (l *linter) firstDeletable(r *rule) (line, *example) {
	for _, line := range r.lines {
		if !line.isOnly(action.Write) {
			continue
		}
		for _, m := range membersOf(bytecode.OpPath, line) {
			if m.Form == bytecode.Regexp {
				continue
			}
			if witness := l.slipsPast("rm", probe.Matching(m)); witness != nil {
				return line, witness
			}
		}
	}
	return line{}, nil
}
