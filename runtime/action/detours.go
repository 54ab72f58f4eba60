package action

import (
	"slices"

	"rulec/runtime/pattern"
)

// addUsualSpellings shows the denies an action under the name by which they know its file, where a link or
// a variable has put that file elsewhere.
func (c *Call) addUsualSpellings(a Action) {
	if c.Guide == nil || !a.Local() || a.Kind != Read && a.Kind != Write && a.Kind != Delete || pattern.Floats(a.Subject) {
		return
	}
	a.Standing = max(a.Standing, Incidental)
	for _, detour := range c.Guide.Detours(a.Kind) {
		if c.addUsual(a, detour) {
			continue
		}
		if a.Subject.Known() {
			c.addUsualBelow(a, detour)
			continue
		}
		if pattern.MatchPath(pattern.Value(detour.Real)+"/"+pattern.Deep, a.Subject) == pattern.No &&
			pattern.MatchPath(a.Subject+"/"+pattern.Deep, pattern.Value(detour.Real)) == pattern.No {
			continue
		}
		for _, match := range c.Glob(a.Subject).Matches {
			named := a
			named.Subject = c.Place.Spelling(match)
			if !c.addUsual(named, detour) {
				c.addUsualBelow(named, detour)
			}
			if c.Full() {
				break
			}
		}
	}
}

// addUsual reports whether the action lies within the detour.
func (c *Call) addUsual(a Action, detour Detour) bool {
	rest, inside := pattern.Within(a.Subject, detour.Real)
	if !inside {
		return false
	}
	a.Subject = pattern.Value(detour.Usual) + rest
	// A project that lies behind the link is the project under this spelling too.
	for _, root := range c.Roots.Project {
		below, behind := pattern.Within(pattern.Value(root), detour.Real)
		if usual := detour.Usual + string(below); behind && !slices.Contains(c.Roots.Project, usual) {
			c.Roots.Project = append(c.Roots.Project, usual)
		}
	}
	// Any other spelling would only look like a path outside the project.
	if c.Guide.Guards(a.Kind, a.Subject, a.Recursive) != pattern.No {
		c.addResolved(a)
	}
	return true
}

// addUsualBelow covers a recursive action on a folder above the detour.
func (c *Call) addUsualBelow(a Action, detour Detour) {
	if !a.Recursive || !pattern.Inside(detour.Real, string(a.Subject)) {
		return
	}
	dir := a.Subject
	if a.Kind != Read {
		a.Subject = pattern.Value(detour.Real)
		if c.Guide.Guards(a.Kind, pattern.Value(detour.Usual), false) == pattern.Yes {
			a.Standing = Guessed
		}
		c.addUsual(a, detour)
		return
	}
	look := c.Place.Toward(pattern.Value(detour.Real)+"/"+pattern.Deep, a.Skip)
	a.Standing, a.Recursive, a.Skip = Guessed, false, nil
	c.Place.Disk.Walk(dir, look, func(file string) bool {
		a.Subject = c.Place.Spelling(file)
		c.addUsual(a, detour)
		return !c.Full()
	})
}
