package suggest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"rulec/internal/authoring/draft"
	"rulec/internal/history"
	"rulec/internal/support/collect"
	"rulec/runtime"
)

// minApprovals is how often a person must have said yes before that counts as a habit.
const minApprovals = 2

// habit is a kind of soft-denied call that a person keeps approving, with the rules that `rulec allow` drafts for it.
type habit struct {
	rules    []draft.Rule
	approved int
	declined bool
}

// habits returns the kinds of call that were approved often enough and never declined, the most frequent first.
func habits(policy *runtime.Engine, h *history.History, atLeast int) ([]*habit, error) {
	answers, err := h.Answers()
	if err != nil || len(answers) == 0 {
		return nil, err
	}
	byKind, counted := map[string]*habit{}, map[string]bool{}
	again := *h
	again.Progress = nil
	_, err = history.Scan(&again, func(call *history.Call) ([]draft.Rule, error) {
		if _, answered := answers[call.ID]; !answered || call.ID == "" {
			return nil, nil
		}
		d, err := policy.Decide(call.Call)
		if err != nil || d.Verdict != runtime.SoftDeny || d.Shadow > runtime.SoftDeny {
			return nil, err
		}
		rules, _ := draft.Allow(policy, call.Call) // where no rule can be drafted, none is suggested
		return rules, nil
	}, func(call *history.Call, rules []draft.Rule) {
		if len(rules) == 0 || counted[call.ID] { // the log and a transcript may both have it
			return
		}
		counted[call.ID] = true
		kind := strings.Join(collect.Map(rules, kindOf), "\n")
		if byKind[kind] == nil {
			byKind[kind] = &habit{rules: rules}
		}
		if answers[call.ID] {
			byKind[kind].approved++
		} else {
			byKind[kind].declined = true
		}
	})
	// A kind that was declined as part of a longer call is no habit either.
	declined := map[string]bool{}
	for _, one := range byKind {
		for _, rule := range one.rules {
			declined[kindOf(rule)] = declined[kindOf(rule)] || one.declined && len(rule.Overrides) > 0
		}
	}
	found := collect.Map(slices.Sorted(maps.Keys(byKind)), func(kind string) *habit { return byKind[kind] })
	found = slices.DeleteFunc(found, func(one *habit) bool {
		return one.approved < max(atLeast, minApprovals) || slices.ContainsFunc(one.rules, func(r draft.Rule) bool { return declined[kindOf(r)] })
	})
	slices.SortStableFunc(found, func(a, b *habit) int { return cmp.Compare(b.approved, a.approved) })
	return found, err
}

// kindOf is the same for the rules of two calls that differ only in what the rules leave open.
func kindOf(rule draft.Rule) string {
	return strings.Join(slices.Concat(rule.Overrides, rule.Whens), "\n")
}
