package program

import (
	"slices"

	"rulec/runtime/pattern"
)

// maxCwds is how many possible folders are followed before the folder counts as unknown.
const maxCwds = 4

// MergeCwds adds more to a list of folders, without changing the list.
func MergeCwds(cwds, more []pattern.Value) []pattern.Value {
	for _, cwd := range more {
		if !slices.Contains(cwds, cwd) && !slices.Contains(cwds, Anywhere) {
			if len(cwds) == maxCwds {
				cwd = Anywhere
			}
			cwds = append(slices.Clip(cwds), cwd)
		}
	}
	return cwds
}

// Cover makes p stand for other as well, and reports whether that changed it.
func (p *Position) Cover(other *Position) (changed bool) {
	before := *p
	p.Cwds, p.Switched = MergeCwds(p.Cwds, other.Cwds), p.Switched || other.Switched
	if p.Branch != other.Branch {
		p.Branch = pattern.Any
	}
	return len(p.Cwds) != len(before.Cwds) || p.Branch != before.Branch || p.Switched != before.Switched
}
