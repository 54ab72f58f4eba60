package runtime

import (
	"iter"
	"slices"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
	"rulec/runtime/vm"
)

// lookAtDisk refines a live call's findings with the files that its reads reach.
func (j *judge) lookAtDisk() {
	j.expandGlobs()
	if j.Verdict < Ask {
		j.lookBelow()
	}
}

// expandGlobs judges each file that a read's glob matches. Where those are certainly all that
// it will match, they take the glob's place, so that `cat src/*` is no possible read of a key.
func (j *judge) expandGlobs() {
	for i, read := range j.Call.Actions {
		if read.Kind != action.Read || read.Standing != action.Plain || !read.Local() || read.Subject.Known() || pattern.Floats(read.Subject) {
			continue
		}
		files, complete := j.Call.Place.Disk.Glob(read.Subject)
		strictest := Finding{Verdict: Allow, shadow: Allow}
		for _, file := range files {
			named := *read
			named.Subject = j.Call.Place.Clean("", pattern.Literal(file))
			// This way round, a star does not match a leading dot.
			if pattern.MatchPath(named.Subject, read.Subject) == pattern.No {
				continue
			}
			if f := j.find(&named); strictest.Action == nil || f.Verdict > strictest.Verdict || f.Verdict == strictest.Verdict && f.shadow > strictest.shadow {
				strictest = f
			}
		}
		glob := &j.Findings[i]
		switch {
		case strictest.Action == nil:
		case complete && glob.Verdict > Unknown && j.settled(read) && !slices.ContainsFunc(glob.Matches, isCertainDenial):
			*glob = strictest
		case strictest.Verdict > max(glob.Verdict, Unknown):
			j.Findings = append(j.Findings, strictest)
		}
	}
	findings := j.Findings
	j.Findings, j.Verdict, j.Shadow = findings[:0], Allow, Allow
	for _, f := range findings {
		j.add(f)
	}
}

func isCertainDenial(m vm.Match) bool {
	return m.Truth == pattern.Yes && m.Rule.Tier() != bytecode.Allow && m.Rule.Tier() != bytecode.Hold
}

// settled reports whether nothing in the call can add to what a glob matches.
func (j *judge) settled(read *action.Action) bool {
	// These holes stand for what only the run itself will tell.
	if read.Subject.Has(pattern.Name) || read.Subject.Has(pattern.Number) {
		return false
	}
	for i := range j.Findings {
		if f := &j.Findings[i]; f.Action.Kind != action.Write && !f.readOnly() {
			return false
		}
	}
	return len(j.Call.Writers(read.Subject)) == 0
}

// lookBelow matches the files that each recursive read would reach against the denies.
// It reports the first file for each rule.
func (j *judge) lookBelow() {
	var reported []bytecode.Rule
	for _, read := range j.Call.Actions {
		if read.Kind != action.Read || !read.Recursive || !read.Local() || read.Standing != action.Plain {
			continue
		}
		for file := range j.filesBelow(read) {
			below := *read
			below.Subject, below.Recursive, below.Skip = j.Call.Place.Clean("", pattern.Literal(file)), false, nil
			below.Standing, below.Parent = action.Guessed, read
			kept := len(j.matches)
			f := j.find(&below)
			if rules := f.Rules(); f.Verdict > Unknown && !slices.Contains(reported, rules[0]) {
				reported = append(reported, rules[0])
				found := below
				f.Action = &found
				j.add(f)
			} else {
				j.matches = j.matches[:kept]
			}
		}
	}
}

func (j *judge) filesBelow(read *action.Action) iter.Seq[string] {
	disk := j.Call.Place.Disk
	if read.Subject.Known() {
		return disk.Walk(string(read.Subject), read.Skip)
	}
	return func(yield func(string) bool) {
		const maxFolders = 32
		folders := 0
		dirs, _ := disk.Glob(read.Subject)
		for _, dir := range dirs {
			walked := false
			for file := range disk.Walk(dir, read.Skip) {
				if walked = true; !yield(file) {
					return
				}
			}
			if walked {
				if folders++; folders == maxFolders {
					return
				}
			}
		}
	}
}
