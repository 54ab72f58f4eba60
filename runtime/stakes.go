package runtime

import (
	"slices"

	"rulec/runtime/action"
	"rulec/runtime/loss"
)

func (g *guide) Fate(a *action.Action) action.Fate { return g.stakes().Fate(a) }

// stakes surveys the call once, when it is first asked about something that it destroys.
func (g *guide) stakes() *loss.Survey {
	if g.survey == nil {
		g.survey = loss.Of(g.call, g.policy)
	}
	return g.survey
}

// AtStake returns the files that the caller must keep a copy of before the call runs, or nil if there are none.
// That is its part where it has set Place.Undo to KeepsCopies, since an allow may rest on it.
func (d *Decision) AtStake() *loss.Survey {
	g, live := d.Call.Guide.(*guide)
	if !live || d.Call.Place.Undo != action.KeepsCopies || !slices.ContainsFunc(d.Call.Actions, (*action.Action).MayDestroy) && !slices.ContainsFunc(d.Confined, Confinement.writes) {
		return nil
	}
	for i := range d.Findings {
		f := &d.Findings[i]
		if a := f.Action; a.Kind == action.Run && a.MayDestroy() && a.Command.Discards == action.Overwrites && !f.readOnly() {
			g.stakes().AddOverwritten(a)
		}
	}
	var checkouts []string
	for _, c := range d.Confined {
		if c.writes() {
			checkouts = append(checkouts, d.Call.Place.CheckoutsOf(c.Actions)...)
		}
	}
	slices.Sort(checkouts)
	for _, dir := range slices.Compact(checkouts) {
		g.stakes().AddUnforeseen(dir)
	}
	return g.stakes()
}

// whyLost says what an action would destroy for good, or is empty.
func (f *Finding) whyLost() string {
	if g, live := f.call.Guide.(*guide); live && g.survey != nil {
		return g.survey.WhyLost(f.Action)
	}
	return ""
}
