package runtime

import (
	"slices"
	"sync"

	"rulec/runtime/bytecode"
)

// Under returns the engine bound by the managed layer that sealed was compiled from. It is for a policy from
// a cache that the user can edit: whatever that holds, it gets no further than the user's own layer could.
func (e *Engine) Under(sealed *bytecode.File) (bound *Engine, err error) {
	defer bytecode.Recover(&err)
	e.policy.Govern(sealed, sealed.Setting(bytecode.ClosedSetting))
	bound = &Engine{policy: e.policy, floors: sync.OnceValue(func() []*bytecode.File {
		floors := sealed.Nested(bytecode.SealedFloorSetting)
		copied := func(floor *bytecode.File) bool { return len(floors) > 0 && floor.Hash() == floors[0].Hash() }
		return append(slices.DeleteFunc(e.policy.Floors(), copied), floors...)
	})}
	if len(sealed.Setting(bytecode.TightenSetting)) > 0 {
		bound.ceiling = New(sealed)
	}
	return bound, nil
}

// consultOthers puts a decided call to the policies that the layers hold besides floors.
func (e *Engine) consultOthers(call Call, d *Decision) (_ *Decision, err error) {
	defer bytecode.Recover(&err)
	if e.ceiling != nil {
		other, err := e.ceiling.Decide(call)
		if err != nil || other.Verdict > d.Verdict {
			return other, err
		}
	}
	if d.Verdict == Allow {
		return d, nil
	}
	for _, proposed := range e.policy.Nested(bytecode.ProposedSetting) {
		// It only explains, so a failure here leaves the verdict as it is.
		if other, err := New(proposed).Decide(call); err == nil && other.Verdict < d.Verdict {
			d.Waiting = e.policy.Setting(bytecode.WaitingSetting)[0]
		}
	}
	return d, nil
}
