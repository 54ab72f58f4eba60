// Package lint warns of rules that compile but are unlikely to do what their author meant.
//
// The solver proves what holds for every action, and the engine confirms each witness. A witness
// also picks the few rules worth comparing with, so that the work grows with the policy's size
// and not with its square.
package lint

import (
	"fmt"
	"slices"
	"time"

	"rulec/compiler"
	"rulec/grammar"
	"rulec/internal/authoring/golden"
	"rulec/internal/authoring/logic"
	"rulec/runtime"
	"rulec/runtime/bytecode"
)

// The codes of the warnings. Policies name them, so they never change.
const (
	BeatenAllow     = "beaten-allow"
	NeverMatches    = "never-matches"
	Duplicate       = "duplicate"
	IdleOverride    = "idle-override"
	ArbitraryCode   = "arbitrary-code"
	Unused          = "unused"
	Expired         = "expired"
	NoReason        = "no-reason"
	HidesStd        = "hides-std"
	MisspeltProgram = "misspelt-program"
	UnknownCode     = "unknown-code"
	HoldsWithout    = "holds-without"
	LooseOr         = "loose-or"
	BranchForTarget = "branch-for-target"
	OpenHost        = "open-host"
	ShallowPath     = "shallow-path"
	Deletable       = "deletable"
	NotAGlob        = "not-a-glob"
)

// Titles says what each code is about.
var Titles = map[string]string{
	BeatenAllow:     "A deny always beats this allow",
	NeverMatches:    "No action can match this condition",
	Duplicate:       "Another rule or line already says this",
	IdleOverride:    "The allow never matches the same action as the rule that it overrides",
	ArbitraryCode:   "The allow lets an agent run any code",
	Unused:          "Nothing uses this set, condition or template",
	Expired:         "The rule's last day is over",
	NoReason:        "The soft_deny gives no reason",
	HidesStd:        "The name hides one of std",
	MisspeltProgram: "The program's name is one slip away from a described one",
	UnknownCode:     "The comment silences a code that does not exist",
	HoldsWithout:    "The test also holds when its option, variable, field or operand is absent",
	LooseOr:         "One side of the `or` holds for every program",
	BranchForTarget: "The rule on a push tests the current branch, and not the one that is updated",
	OpenHost:        "The allow also fits a stranger's host",
	ShallowPath:     "The deny leaves out what lies below its folder",
	Deletable:       "The files cannot be written, but can be deleted",
	NotAGlob:        "The glob takes this mark for plain text",
}

type linter struct {
	*compiler.Analysis
	engine   *runtime.Engine
	solver   *logic.Solver
	trees    compiler.Trees
	today    string
	own      []*rule
	byName   map[string]*rule
	silences compiler.Silences
	warnings compiler.Diagnostics
	// witnessed counts the exact duplicates that have a witness.
	witnessed int
}

// rule is a rule, with what has been worked out about it so far.
type rule struct {
	*compiler.Rule
	order    int // among the policy's rules
	lines    []line
	examples []example // from its cases
	// Of a long rule, once they are needed:
	apart   *bytecode.File    // each line as a rule, named by its number
	casesOf map[int][]example // the examples that each line matches, by its offset
}

// line is a `when` line, or one side of an `or` at the top of it.
type line struct {
	pos     grammar.Position
	conds   []*compiler.Cond
	formula logic.Formula
}

// Check returns the warnings on a policy's own files, but for those that a comment silences.
// The policy has no errors, and engine is that of its bytecode.
func Check(a *compiler.Analysis, engine *runtime.Engine, now time.Time) compiler.Diagnostics {
	l := &linter{
		Analysis: a, engine: engine, solver: logic.NewSolver(), today: now.UTC().Format(time.DateOnly),
		byName: map[string]*rule{}, silences: a.Silences(), trees: compiler.Trees{},
	}
	for i, r := range a.Rules {
		l.byName[r.Name] = &rule{Rule: r, order: i}
	}
	for _, r := range golden.OwnRules(a.Policy) {
		l.own = append(l.own, l.byName[r.Name])
		l.byName[r.Name].lines = l.linesOf(r)
	}
	l.checkAttributes()
	l.checkNames()
	l.checkPrograms()
	l.checkSilences()
	l.checkConditions()
	l.checkIneffectiveTests()
	l.checkArbitraryCode()
	l.checkHoldsWithout()
	l.checkLooseOr()
	l.checkBranchForTarget()
	l.checkOpenHosts()
	l.checkShallowPaths()
	l.checkDeletable()
	l.checkGlobSyntax()
	return l.warnings.Sorted()
}

func (l *linter) linesOf(r *compiler.Rule) (lines []line) {
	whens := r.Whens()
	for _, when := range whens {
		conds := r.When
		if len(whens) > 1 {
			conds, _ = l.Alternatives(r, when)
		}
		if len(conds) != len(when.Or) {
			lines = append(lines, line{when.Pos, conds, l.solver.Any(conds...)})
			continue
		}
		for i, cond := range conds {
			lines = append(lines, line{when.Or[i].And[0].Pos, conds[i : i+1], l.solver.Any(cond)})
		}
	}
	return lines
}

func (l *linter) at(pos grammar.Position, format string, args ...any) *compiler.Diagnostic {
	return &compiler.Diagnostic{Pos: pos, Message: fmt.Sprintf(format, args...), Line: l.SourceAt(pos).LineAt(pos)}
}

// warn adds a warning. It may have no other place, and no witness.
func (l *linter) warn(code string, d, other *compiler.Diagnostic, witness *example) {
	d.Code, d.Warning, d.Other = code, true, other
	if witness != nil {
		d.Witness = fmt.Sprintf("%s gives %s", witness.Case, witness.decision.Verdict)
	}
	if !l.silences.Cover(d.Pos, code) {
		l.warnings = append(l.warnings, *d)
	}
}

func (r *rule) item(key string) *grammar.RuleItem {
	return r.Decl.Items[slices.IndexFunc(r.Decl.Items, func(item *grammar.RuleItem) bool { return item.Key != nil && item.Key.Text == key })]
}
