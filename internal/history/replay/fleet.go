package replay

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"
	"time"

	"rulec/internal/guard/decisionlog"
	"rulec/internal/history/collected"
	"rulec/internal/support/visible"
	"rulec/runtime"
)

// Fleet is what the hooks did, by the events that a Collector has gathered.
type Fleet struct {
	Counts
	// Duplicates counts the events that had arrived before. Failures counts those that an error settled, and
	// NotEnforced the calls in shadow mode.
	Duplicates  int `json:"duplicates"`
	Failures    int `json:"failures"`
	NotEnforced int `json:"not_enforced"`

	Days         []*Group `json:"days"`
	Rules        []*Group `json:"rules"`
	Repositories []*Group `json:"repositories"`
	People       []*Group `json:"people"`
	Versions     []*Group `json:"policy_versions"`

	// Newest is the latest version of the policy that some machine is on.
	Newest   string     `json:"newest_policy_version,omitempty"`
	Machines []*Machine `json:"machines"`
}

// Counts says what became of some calls.
type Counts struct {
	Calls    int      `json:"calls"`
	Verdicts Verdicts `json:"verdicts"`
	// What the client was told.
	Allowed      int `json:"allowed"`
	LeftToClient int `json:"left_to_client"`
	Asked        int `json:"asked"`
	Refused      int `json:"refused"`
	// What people answered. ApprovalRate is the share of approvals, and nil if no answer is known.
	Approved     int      `json:"approved"`
	Declined     int      `json:"declined"`
	ApprovalRate *float64 `json:"approval_rate"`
}

// Group is the calls that share a day, rule, repository, person or version of the policy.
type Group struct {
	Name string `json:"name"`
	Counts
}

// The names of the groups for events that have no value, and for values past maxKeys.
const (
	noName     = "(none)"
	otherNames = "(others)"
)

const maxName = 200

func (c *Counts) add(e *collected.Event) {
	if e.DecidedBy == decisionlog.ByPerson {
		c.addAnswer(e.Outcome == decisionlog.Allowed)
		return
	}
	c.Calls++
	c.Verdicts[verdictNamed(e.Verdict, runtime.Unknown)]++
	switch {
	case e.Shadow:
		c.LeftToClient++
	case e.Outcome == decisionlog.Allowed:
		c.Allowed++
	case e.Outcome == decisionlog.Asked:
		c.Asked++
	case e.Outcome == decisionlog.Denied:
		c.Refused++
	default:
		c.LeftToClient++
	}
}

func (c *Counts) addAnswer(approved bool) {
	if approved {
		c.Approved++
	} else {
		c.Declined++
	}
	c.ApprovalRate = new(float64(c.Approved) / float64(c.Approved+c.Declined))
}

func verdictNamed(name string, otherwise runtime.Verdict) runtime.Verdict {
	for _, verdict := range runtime.Verdicts {
		if verdict.String() == name {
			return verdict
		}
	}
	return otherwise
}

// groups holds groups by the value that their events share.
type groups map[string]*Group

func (g groups) add(value string, e *collected.Event) {
	if g[value] == nil && len(g) >= maxKeys {
		value = otherNames
	}
	if g[value] == nil {
		g[value] = &Group{nameOf(value), Counts{Verdicts: newVerdicts()}}
	}
	g[value].add(e)
}

func nameOf(value string) string { return cmp.Or(visible.Clipped(value, maxName), noName) }

func (g groups) sorted(order func(a, b *Group) int) []*Group {
	all := slices.AppendSeq([]*Group{}, maps.Values(g))
	slices.SortFunc(all, func(a, b *Group) int { return cmp.Or(order(a, b), cmp.Compare(a.Name, b.Name)) })
	return all
}

func mostStoppedFirst(a, b *Group) int {
	return cmp.Or((b.Asked+b.Refused)-(a.Asked+a.Refused), b.Calls-a.Calls)
}

// fleetCounter gathers a Fleet.
type fleetCounter struct {
	Fleet
	since                                       time.Time
	seed                                        maphash.Seed
	seen                                        map[fingerprint]struct{}
	days, rules, repositories, people, versions groups
	machines                                    machines
}

func newFleetCounter(since time.Time) *fleetCounter {
	return &fleetCounter{
		Fleet: Fleet{Counts: Counts{Verdicts: newVerdicts()}}, since: since, seed: maphash.MakeSeed(), seen: map[fingerprint]struct{}{},
		days: groups{}, rules: groups{}, repositories: groups{}, people: groups{}, versions: groups{}, machines: machines{},
	}
}

// add counts an event, and reports whether it is a new call.
func (f *fleetCounter) add(e *collected.Event) bool {
	f.machines.note(e) // at any age: a machine that refused an update last month may still be stuck
	if !e.Time.IsZero() && e.Time.Before(f.since) || f.isDuplicate(e) {
		return false
	}
	if e.DecidedBy == decisionlog.ByFailure {
		f.Failures++
	}
	if e.Tool == "" {
		return false
	}
	if e.Shadow {
		f.NotEnforced++
	}
	f.Counts.add(e)
	f.days.add(dayOf(e.Time), e)
	f.repositories.add(e.Repository, e)
	f.people.add(e.Person, e)
	f.versions.add(e.PolicyVersion, e)
	for _, rule := range e.Rules {
		f.rules.add(rule, e)
	}
	if len(e.Rules) == 0 {
		f.rules.add("", e)
	}
	return e.DecidedBy != decisionlog.ByPerson
}

func (f *fleetCounter) isDuplicate(e *collected.Event) bool {
	if e.ID == "" {
		return false
	}
	id := fingerprintOf(f.seed, e.ID)
	_, seen := f.seen[id]
	if seen {
		f.Duplicates++
	}
	f.seen[id] = struct{}{}
	return seen
}

// result returns nil if there were no events.
func (f *fleetCounter) result() *Fleet {
	if len(f.machines) == 0 {
		return nil
	}
	fleet := f.Fleet
	fleet.Days = f.days.sorted(func(a, b *Group) int { return cmp.Compare(b.Name, a.Name) })
	fleet.Rules = f.rules.sorted(mostStoppedFirst)
	fleet.Repositories = f.repositories.sorted(mostStoppedFirst)
	fleet.People = f.people.sorted(mostStoppedFirst)
	fleet.Versions = f.versions.sorted(func(a, b *Group) int { return compareVersions(b.Name, a.Name) })
	fleet.Machines, fleet.Newest = f.machines.sorted()
	return &fleet
}
