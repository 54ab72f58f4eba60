package doctor

import (
	"errors"
	"time"

	"rulec/internal/deployment/fleet"
	"rulec/internal/guard/store"
)

// overdue is longer than a laptop sleeps over a holiday weekend.
const overdue = 7 * 24 * time.Hour

// examineFleet looks at the managed layer's seal and its updates.
func (d *doctor) examineFleet(origin store.Origin, hasSources bool) {
	if origin.Managed == "" {
		return
	}
	const seal, update = "have an administrator run `rulec fleet seal`", "have an administrator run `rulec fleet update`"
	switch _, state := store.OpenSeal(origin); {
	case state == store.Stale:
		d.add(Problem, seal, "the managed layer or rulec has changed since the layer was sealed, so each call compiles it, which is slow")
	case state == store.Unsealed && hasSources:
		d.add(Problem, seal, "the managed layer is not sealed, so the hook takes it from a cache that the user can edit")
	}
	source, err := fleet.Source(origin.Managed)
	status := fleet.LastStatus(origin.Managed)
	switch {
	case errors.Is(err, fleet.ErrNotFollowing):
	case err != nil:
		d.add(Problem, "have an administrator mend "+fleet.SourceFile, "%v", err)
	case status.Outcome == "":
		d.add(Problem, update, "the managed layer follows %s, but has never been updated", source)
	case !status.Outcome.Good():
		d.add(Problem, "tell the policy's administrator", "the last update from %s, on %s: %s", source, status.Time.Format(time.DateOnly), status)
	case time.Since(status.Time) > overdue:
		d.add(Problem, update+", and check its timer", "the managed layer has not looked for an update since %s", status.Time.Format(time.DateOnly))
	default:
		d.add(OK, "", "the managed layer follows %s, and is at %s", source, status.Version)
	}
}
