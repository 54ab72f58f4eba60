package suggest

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"rulec/compiler"
	"rulec/internal/authoring/draft"
	"rulec/internal/authoring/probe"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/disk"
)

// trial is a policy of nothing but the clauses, each a rule of its own. It judges the actions
// that the real policy found, so that one may be bytecode, or several layers.
type trial struct {
	policy  *runtime.Engine
	engine  *runtime.Engine
	clauses []clause
	banned  []bool
}

// newTrial also returns the rules of the clauses. One that does not compile has none, and so saves nothing.
func newTrial(policy *runtime.Engine, clauses []clause) (*trial, []*compiler.Rule, error) {
	var rules []draft.Rule
	for i, c := range clauses {
		rules = append(rules, ruleOf(fmt.Sprint("c", i), c))
	}
	compiled, err := draft.CompileSound("", rules)
	if err != nil {
		return nil, nil, err
	}
	return &trial{policy, compiled.Engine(), clauses, make([]bool, len(clauses))}, compiled.Rules, nil
}

// position returns the clause of one of a trial's rules, or of the rule that guards its script.
func position(rule string) int {
	n, _ := strconv.Atoi(strings.TrimSuffix(rule[1:], "_edit")) // newTrial named it
	return n
}

// effect is what the clauses would do to one call. It names them by position.
type effect struct {
	verdict runtime.Verdict
	// needs holds, for each action that no rule allows, the clauses that would. It is nil if one has none.
	needs [][]int
	// matched are the clauses that match any action, and crossed those that match one that a deny matches.
	matched, crossed []int
	// edited are the clauses whose script the call changes, which would become a soft case.
	edited []int
}

func (t *trial) try(call runtime.Call) (e effect, err error) {
	d, err := t.policy.Decide(call)
	if err != nil {
		return e, err
	}
	tried, err := t.engine.DecideActions(d.Call)
	if err != nil {
		return e, err
	}
	e.verdict = d.Verdict
	covered := d.Verdict == runtime.Unknown
	for i := range d.Call.Actions { // both decisions begin with a finding for each action
		f := &d.Findings[i]
		var allowing []int
		for _, m := range tried.Findings[i].Matches {
			if n := position(m.Rule.Name()); m.Rule.Tier() == bytecode.Allow {
				allowing = append(allowing, n)
			} else if !slices.Contains(e.edited, n) {
				e.edited = append(e.edited, n)
			}
		}
		e.matched = append(e.matched, allowing...)
		if f.Verdict == runtime.Unknown {
			e.needs, covered = append(e.needs, allowing), covered && len(allowing) > 0
		}
		if f.Verdict > runtime.Unknown {
			e.crossed = append(e.crossed, allowing...)
			// An allow of a script or task would lift the denies on what is found inside it.
			for a := f.Action; a.Standing == action.Inner && a.Parent != nil; a = a.Parent {
				for _, m := range tried.Findings[a.Parent.Index].Matches {
					e.crossed = append(e.crossed, position(m.Rule.Name()))
				}
			}
		}
	}
	if !covered || len(e.edited) > 0 {
		e.needs = nil
	}
	return e, nil
}

func (t *trial) ban(clauses []int) {
	for _, n := range clauses {
		t.banned[n] = true
	}
}

// banFalseClaims bans the clauses that would fail their own tests, or whose example a deny matches.
func (t *trial) banFalseClaims(own []*compiler.Rule) error {
	for _, rule := range own {
		n := position(rule.Name)
		for _, c := range rule.Cases {
			e, err := t.try(probe.Call(c))
			if err != nil {
				return err
			}
			if slices.Contains(e.matched, n) != c.Matches || c.Matches && e.verdict > runtime.Unknown {
				t.banned[n] = true
			}
		}
	}
	return nil
}

// banAgainstCases bans the clauses that would allow a call which the policy's authors have a test for.
func (t *trial) banAgainstCases(rules []*compiler.Rule) error {
	for _, rule := range rules {
		for _, c := range rule.Cases {
			e, err := t.try(probe.Call(c))
			if err != nil {
				return err
			}
			t.ban(slices.Concat(e.needs...))
			t.ban(e.crossed)
		}
	}
	return nil
}

// lookInside bans the scripts and tasks of a call inside which a deny matches, if its project is on this machine.
func (t *trial) lookInside(call runtime.Call) error {
	if _, err := os.Stat(call.Place.Cwd); err != nil {
		return nil
	}
	call.Place.Disk = &disk.Disk{}
	e, err := t.try(call)
	t.ban(e.crossed)
	return err
}
