package replay

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"rulec/internal/deployment/fleet"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/history/collected"
	"rulec/internal/support/visible"
)

// Machine is what the latest events of one host say.
type Machine struct {
	Name     string    `json:"name"`
	LastSeen time.Time `json:"last_seen,omitzero"`
	Version  string    `json:"policy_version,omitempty"`
	// Old says that another machine is on a later version.
	Old        bool    `json:"old_policy"`
	LastUpdate *Update `json:"last_update,omitempty"`

	versionSeen time.Time
}

// Update is an attempt to update a machine's policy.
type Update struct {
	Time    time.Time     `json:"time,omitzero"`
	Outcome fleet.Outcome `json:"outcome"`
	// Refused says that the machine did not take what it was offered, or could not fetch it.
	Refused bool   `json:"refused"`
	Commit  string `json:"commit,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// NeedsAttention reports whether the machine is on an old policy, or refused its last update.
func (m *Machine) NeedsAttention() bool { return m.Old || m.LastUpdate != nil && m.LastUpdate.Refused }

// machines holds machines by their names.
type machines map[string]*Machine

// note takes events in any order, since a laptop sends its own when it is next online.
func (all machines) note(e *collected.Event) {
	m := all[e.Machine]
	if m == nil {
		m = &Machine{Name: nameOf(e.Machine)}
		all[e.Machine] = m
	}
	if e.Time.After(m.LastSeen) {
		m.LastSeen = e.Time
	}
	hadPolicy := e.Policy != "" || e.PolicyVersion != ""
	if hadPolicy && !e.Time.Before(m.versionSeen) {
		m.Version, m.versionSeen = e.PolicyVersion, e.Time
	}
	if e.DecidedBy == decisionlog.ByUpdate && (m.LastUpdate == nil || !e.Time.Before(m.LastUpdate.Time)) {
		outcome := fleet.Outcome(nameOf(e.Outcome))
		reason := strings.ReplaceAll(e.Reason, "\n", " ")
		m.LastUpdate = &Update{e.Time, outcome, !outcome.Good(), visible.Clipped(e.Commit, maxName), visible.Clipped(reason, maxSubject)}
	}
}

// sorted returns the machines by name, and the latest version that any is on.
func (all machines) sorted() (list []*Machine, newest string) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		m := all[name]
		m.Version = visible.Clipped(m.Version, maxName)
		list = append(list, m)
		if compareVersions(m.Version, newest) > 0 {
			newest = m.Version
		}
	}
	for _, m := range list {
		m.Old = versionNumber(m.Version) < versionNumber(newest)
	}
	return list, newest
}

func compareVersions(a, b string) int {
	return cmp.Or(cmp.Compare(versionNumber(a), versionNumber(b)), cmp.Compare(a, b))
}

// versionNumber returns the count of commits with which a version starts, or 0.
func versionNumber(version string) int {
	count, _, _ := strings.Cut(version, "-")
	number, _ := strconv.Atoi(count)
	return number
}
