package bytecode

import (
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// PathQuery is a cleaned path to compare with a set.
type PathQuery struct {
	Path      pattern.Value
	Recursive bool
	Skip      *pattern.Skip
}

var fileSystemRoot = []string{""}

// Roots returns the folders to which a path glob is relative.
func (m Member) Roots(call *action.Call) []string {
	switch m.Form {
	case UnderProject:
		return call.Roots.Project
	case UnderTemp:
		return call.Roots.Temp
	case UnderHome:
		return call.Roots.Home
	}
	return fileSystemRoot
}

// firstName returns a key for the first name of a path or glob, or 0 unless that is fixed ASCII.
func firstName(path pattern.Value) Key {
	key := Key(0)
	for i := 1; i < len(path) && path[i] != '/'; i++ {
		if path[i] < ' ' || path[i] >= 0x80 {
			return 0
		}
		key = key.mix(path[i])
	}
	return key
}

// MatchPath compares a path with the set, whose anchors the call gives meaning.
func (s Set) MatchPath(call *action.Call, q PathQuery) pattern.Truth {
	_, members := s.parts()
	textWord := memberText
	if call.Place.Folds() {
		textWord = memberLower
	}
	filtered := members.len() > fewMembers*memberSize && q.Path.Known()
	var pairs letterPairs
	if filtered {
		pairs = pairsOf(q.Path)
	}
	best := pattern.No
	for ; members != "" && best != pattern.Yes; members = members[4*memberSize:] {
		head := members.at(memberForm)
		if filtered && (!q.Recursive || head&floats != 0 && Form(head) == UnderRoot) && !pairs.admit(members) {
			continue
		}
		form := Form(head)
		if form == Regexp {
			best = max(best, s.f.matchRegexp(members.ref(memberText), members.ref(memberLower), q.Path))
			continue
		}
		roots, first := Member{Form: form}.Roots(call), Key(members.at(memberFirst))
		if form == UnderHome && len(roots) == 0 {
			best = max(best, min(pattern.Maybe, q.under("", "/"+pattern.Deep+pattern.Value(s.f.text(members.ref(textWord))))))
		}
		for _, root := range roots {
			if rest, inside := pattern.Within(q.Path, root); inside && first != 0 {
				if name := firstName(rest); name != 0 && name != first {
					continue
				}
			}
			truth := q.under(root, pattern.Value(s.f.text(members.ref(textWord))))
			if form == UnderTemp && truth != pattern.No {
				truth = min(truth, q.keptIn(root, call.Roots.Home).Not(), q.keptIn(root, call.Roots.Project).Not())
			}
			best = max(best, truth)
		}
	}
	return best
}

// under compares the path with a glob that is anchored at root.
func (q *PathQuery) under(root string, glob pattern.Value) pattern.Truth {
	path := pattern.Value(strings.TrimSuffix(string(q.Path), "/"))
	if rest, inside := pattern.Within(path, root); inside {
		truth := pattern.MatchPath(glob, rest)
		if truth == pattern.No && q.Recursive && !pattern.Floats(glob) && pattern.Below(glob, rest, q.Skip) {
			return pattern.Maybe
		}
		return truth
	}
	// The path can still reach the anchor, from above or through a hole.
	if prefix := path.Prefix(); !strings.HasPrefix(root, prefix) || len(prefix) == len(path) && !q.Recursive {
		return pattern.No
	}
	whole := pattern.Value(root) + glob
	if pattern.MatchPath(whole, path) != pattern.No || q.Recursive && pattern.Below(whole, path, q.Skip) {
		return pattern.Maybe
	}
	return pattern.No
}

// keptIn reports whether the path lies in one of dirs that is itself inside temp.
// A home or project that happens to be there is not scratch space.
func (q *PathQuery) keptIn(temp string, dirs []string) pattern.Truth {
	best := pattern.No
	for _, dir := range dirs {
		if _, nested := pattern.Within(pattern.Value(dir), temp); nested {
			best = max(best, q.under(dir, "/"+pattern.Deep))
		}
	}
	return best
}
