package program

import (
	"fmt"
	"slices"

	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/internal/argv"
	"rulec/runtime/pattern"
	"rulec/runtime/vm"
)

const (
	// maxLookWork bounds the work of looking through, which has its own budget to leave room for the call's commands.
	maxLookWork = 4 * maxWork
	// maxLookActions does the same for actions.
	maxLookActions = action.MaxActions * 3 / 4
	// crowded is the number of actions from which those that were found by looking through are kept only if they matter.
	crowded = action.MaxActions / 5
)

// looking is the state of looking through scripts and tasks.
type looking struct {
	Standing action.Standing // new actions count no more than this
	parent   *action.Action  // what is being looked through
	running  []pattern.Value // the scripts being looked through
	lookWork int
	cutShort *action.Action // the latest parent that could not be looked through to the end
	// snippets are the tasks that have been lowered, each with what stands for its output.
	snippets  map[string]string
	downloads [][]*action.Action // the origins of those outputs that come from the network
	skimmed   []pattern.Value    // the long scripts that have been read
	// witnesses holds, for each rule, an action that was kept because the rule matches it.
	witnesses map[bytecode.Rule]*action.Action
}

// LookThrough runs lower for denies alone. Its actions belong to parent.
func (r *Recorder) LookThrough(parent *action.Action, standing action.Standing, lower func() Stream) Stream {
	savedStanding, savedParent := r.Standing, r.parent
	r.Standing = max(r.Standing, standing)
	if r.parent == nil {
		r.parent, r.witnesses, r.skimmed = parent, nil, nil
	}
	out := r.Shell.Subshell(func() Stream { return r.Nested(lower) })
	r.Standing, r.parent = savedStanding, savedParent
	return out.OriginOnly()
}

func (r *Recorder) spendLooking(work int) bool {
	r.lookWork += work
	switch {
	case r.lookWork > maxLookWork:
		r.StopLooking("its scripts and tasks expand past the limit on work")
	case len(r.Call.Actions) >= maxLookActions:
		r.StopLooking(fmt.Sprintf("its scripts and tasks bring it past the limit of %d actions", maxLookActions))
	default:
		return true
	}
	return false
}

// PastLimit adds an opaque action for what a limit keeps from being read. Unlike others, it counts within a script too.
func (r *Recorder) PastLimit(why string) *action.Action {
	r.StopLooking(why)
	return r.Opaque(why)
}

// StopLooking makes what is being looked through opaque. Guesses are left alone: their command is in doubt already.
func (r *Recorder) StopLooking(why string) {
	if r.Standing != action.Inner || r.cutShort == r.parent {
		return
	}
	r.cutShort = r.parent
	a := r.NewAction(action.Opaque, pattern.Value(pattern.Value(why).String()))
	a.Standing = action.Plain
	r.Call.Add(a)
}

// DropHarmless makes room in a long look, by dropping the actions from first on that cannot change the verdict.
// So the number of harmless commands in a build does not decide whether its last one is seen.
func (r *Recorder) DropHarmless(first int) {
	if r.Standing >= action.Inner && len(r.Call.Actions) >= crowded {
		r.keepOnly(first, func(a *action.Action) bool { return a.Standing < action.Inner || carriesCode(a) || r.matters(a) })
	}
}

// keepOnly drops the other actions from first on.
func (r *Recorder) keepOnly(first int, keep func(*action.Action) bool) {
	if r.Call.Full() {
		return
	}
	kept := r.Call.Actions[:first]
	var wanted action.Visited
	for _, a := range r.Call.Actions[first:] {
		if keep(a) {
			wanted.Add(a)
		}
	}
	for _, a := range r.Call.Actions[first:] {
		if isNew := wanted.Add(a); isNew {
			a.Index = action.MaxActions // it may still be another's origin, and must not pass for one that is kept
		} else {
			a.Index, kept = int32(len(kept)), append(kept, a)
		}
	}
	r.Call.Actions = kept
}

// carriesCode reports whether a later command may run what an action leaves behind.
func carriesCode(a *action.Action) bool {
	return a.Kind == action.Write && (a.Content != "" && a.Content.Known() || FromNetwork(a.From))
}

// matters reports whether a deny matches an action for certain, or it is the first that a hold does.
func (r *Recorder) matters(a *action.Action) (matters bool) {
	matcher := vm.New(r.Policy, r.Call)
	if a.Kind == action.Opaque {
		return len(matcher.ByOrigin(a, matcher.Append(nil, a))) > 0
	}
	matches := slices.DeleteFunc(matcher.Append(nil, a), func(m vm.Match) bool { return m.Truth != pattern.Yes })
	for _, m := range matches {
		switch m.Rule.Tier() {
		case bytecode.Allow:
		case bytecode.Hold:
			if r.witnesses[m.Rule] == nil {
				collect.Put(&r.witnesses, m.Rule, a)
			}
			matters = matters || r.witnesses[m.Rule] == a
		default:
			matters = matters || a.Loss != action.LosesNothing || !m.Rule.Has(bytecode.Standard) || m.Rule.Tier() != bytecode.SoftDeny
		}
	}
	return matters
}

// FromNetwork reports whether any of some actions is a download, or has its data from one.
func FromNetwork(sources []*action.Action) bool {
	return action.FlowsFrom(sources, func(a *action.Action) bool { return a.Kind == action.Fetch || a.Kind == action.Send })
}

// MaxSalvaged bounds the shell code that is read again after it was not understood.
const MaxSalvaged = 64 << 10

// Bounded returns the text of shell code, cut to MaxSize.
func (r *Recorder) Bounded(code argv.Word) string {
	if len(code.Value) > MaxSize {
		r.PastLimit(fmt.Sprintf("the command is longer than the limit of %d bytes", MaxSize))
	}
	return string(code.Value[:min(len(code.Value), MaxSize)])
}

// CodeFrom records where known shell code came from, so that rules can see it.
func (r *Recorder) CodeFrom(code argv.Word) {
	a := r.NewAction(action.Code, code.Value)
	a.From, a.Standing, a.Language = code.From, max(a.Standing, action.Incidental), "shell"
	r.Call.Add(a)
}
