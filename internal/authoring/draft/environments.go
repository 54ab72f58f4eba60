package draft

import (
	"slices"

	"rulec/runtime"
	"rulec/runtime/action"
)

// touched returns the environments of an action's command that some rule has asked for.
func touched(d *runtime.Decision, a *action.Action) []action.Fact {
	return slices.DeleteFunc(slices.Clone(d.Call.Facts), func(f action.Fact) bool { return f.Command == nil || f.Command != a.Command })
}

// environments keeps a condition to those in which the call was made, since the policy tells them apart.
// It also names one that is not known.
func environments(d *runtime.Decision, a *action.Action) (when, unknown string) {
	for _, fact := range touched(d, a) {
		if fact.Value.Known() {
			when += " and environment " + fact.Name + " " + Pattern(fact.Value)
		} else {
			unknown = fact.Name
		}
	}
	return when, unknown
}
