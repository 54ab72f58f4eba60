package lint

import (
	"slices"

	"rulec/grammar"
)

// checkBranchForTarget finds `run git push and branch "main"`, which does not say where the push goes.
func (l *linter) checkBranchForTarget() {
	isTarget := func(t *grammar.Term) bool {
		return hasSubject(t, "target") || t.Not != nil && hasSubject(t.Not, "target")
	}
	for _, when := range l.writtenLines() {
		for _, alternative := range when.Or {
			if !slices.ContainsFunc(alternative.And, isPush) || slices.ContainsFunc(alternative.And, isTarget) {
				continue
			}
			for _, t := range alternative.And {
				if hasSubject(t, "branch") {
					l.warn(BranchForTarget, l.at(t.Pos, "`branch` is the one that is checked out, and `git push origin main` "+
						"works from any; write `target` for the branch that a push updates"), nil, nil)
				}
			}
		}
	}
}

func isPush(t *grammar.Term) bool {
	if !hasSubject(t, "run") || len(t.Test.Args) != 2 {
		return false
	}
	program, subcommand := t.Test.Args[0].Value, t.Test.Args[1].Value
	return program != nil && program.Word == "git" && subcommand != nil && subcommand.Word == "push"
}
