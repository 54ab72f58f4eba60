package native

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/support/collect"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// Permissions holds the entries of each tier.
type Permissions [len(Tiers)][]Entry

// Outcome is what the client does with a call. Greater is stricter.
type Outcome int

// The outcomes.
const (
	BuiltIn  Outcome = iota // it runs, and needs no entry
	Admitted                // it runs because of an allow entry
	Unlisted                // it prompts, since no entry matches
	Asked
	Denied
)

// Answer is an outcome, with the entry that caused it, if any.
type Answer struct {
	Outcome Outcome
	Entry   *Entry
}

func (a Answer) stricter(other Answer) Answer {
	if other.Outcome > a.Outcome {
		return other
	}
	return a
}

// Matcher decides calls as the client does in its default mode.
type Matcher struct {
	lists [len(Tiers)]index // the entries in force
	paths map[*Entry]Path
}

// NewMatcher returns the matcher of a project's settings.
func NewMatcher(permissions Permissions) *Matcher {
	m := &Matcher{paths: map[*Entry]Path{}}
	for _, tier := range Tiers {
		// Of several entries that match, one that names the program or path is the best to show.
		var specific, general []*Entry
		for i := range permissions[tier] {
			switch e := &permissions[tier][i]; {
			case e.Tool == "" || e.Inert(tier) != "":
			case e.onPath():
				specific, m.paths[e] = append(specific, e), e.Path(tier)
			case e.NamesProgram():
				specific = append(specific, e)
			default:
				general = append(general, e)
			}
		}
		m.lists[tier] = newIndex(append(specific, general...), tier)
	}
	return m
}

// find returns the first entry that passes a test, which only one that matches the text can.
func (m *Matcher) find(tier Tier, text string, matches func(*Entry) bool) *Entry {
	e, _ := collect.Find(m.lists[tier].near(text), matches)
	return e
}

// Covering returns another entry of a tier that matches all that e does, or nil. Of two
// that cover each other, only the one that sorts first counts.
func (m *Matcher) Covering(tier Tier, e *Entry, own Tier) *Entry {
	return m.find(tier, e.Tool+" "+e.Content+" "+string(e.Glob), func(other *Entry) bool {
		return other.covers(e, tier) && (tier != own || other.Text < e.Text || !e.covers(other, tier))
	})
}

// strictest tries the tiers from deny down.
func strictest(find func(Tier) *Entry) Answer {
	for _, tier := range slices.Backward(Tiers[:]) {
		if e := find(tier); e != nil {
			return Answer{[...]Outcome{Admitted, Asked, Denied}[tier], e}
		}
	}
	return Answer{Outcome: Unlisted}
}

// Decide says what the client does with a call.
func (m *Matcher) Decide(call runtime.Call) Answer {
	tool, input := cmp.Or(call.Tool, Bash), gjson.Parse(call.Input)
	d := decider{m, &call.Place}
	answer := strictest(func(tier Tier) *Entry {
		return m.find(tier, tool, func(e *Entry) bool { return e.Content == "" && e.MatchesTool(tool) })
	})
	var specific Answer
	switch tool {
	case Bash:
		specific = d.command(Split(cmp.Or(call.Command, input.Get("command").Str)))
	case Read:
		specific = d.file(Read, input.Get("file_path").Str)
	case Edit, "Write":
		specific = d.file(Edit, input.Get("file_path").Str)
	case WebFetch:
		host := string(action.HostOf(pattern.Literal(input.Get("url").Str)))
		specific = strictest(func(tier Tier) *Entry {
			return m.find(tier, host, func(e *Entry) bool { return e.Tool == WebFetch && e.matchesHost(host) })
		})
	default:
		return answer
	}
	if answer.Outcome == Unlisted || answer.Outcome == Admitted && specific.Outcome > Unlisted {
		return specific
	} else if answer.Outcome == Admitted {
		return answer
	}
	return answer.stricter(specific)
}

type decider struct {
	*Matcher
	*runtime.Place
}

func (d decider) command(line *Line) Answer {
	answer := Answer{}
	if line.Complex || len(line.Parts) == 0 {
		answer.Outcome = Unlisted
	}
	for _, part := range line.Parts {
		if found := d.part(part.matched()); found.Outcome != Unlisted || !d.staysInside(part, line) {
			answer = answer.stricter(found)
		}
	}
	// An ask on a path holds for the file tools only.
	redirect := func(tool string, files []string) {
		for _, file := range files {
			answer = answer.stricter(d.fileUnder(tool, file, Allow, Deny))
		}
	}
	redirect(Read, line.Reads)
	redirect(Edit, line.Writes)
	if answer.Outcome > Unlisted {
		return answer
	}
	whole := strictest(func(tier Tier) *Entry {
		return d.find(tier, Bash+" "+line.Text, func(e *Entry) bool { return (tier == Deny || e.Exact()) && e.MatchesCommand(line.Text) })
	})
	if whole.Outcome == Unlisted {
		return answer
	}
	return whole
}

// staysInside reports whether a part is a `cd` that needs no entry. Git could find another repository's settings in the new folder.
func (d decider) staysInside(part Part, line *Line) bool {
	if len(part.Words) != 2 || part.Words[0] != "cd" || len(part.Assigns) > 0 || strings.ContainsAny(part.Raw[1], "~$*") || part.Words[1] == "-" {
		return false
	}
	folder := part.Words[1]
	if !path.IsAbs(folder) {
		folder = path.Join(d.Cwd, folder)
	}
	another := func(other Part) bool {
		return other.Text != part.Text && (other.Program() == "git" || other.Program() == "cd")
	}
	return path.Clean(folder) == d.Cwd && strings.HasPrefix(line.Text, part.Text+" &&") ||
		pattern.Inside(path.Clean(folder), d.Project) && len(line.Writes) == 0 && !slices.ContainsFunc(line.Parts, another)
}

func (d decider) part(part Part) Answer {
	inner := part.Inner()
	answer := strictest(func(tier Tier) *Entry {
		texts := []string{part.Text, inner.Text}
		if tier != Allow {
			texts = part.restrictable()
		} else if fed, ok := strings.CutPrefix(inner.Text, "xargs "); ok {
			texts = append(texts, fed+" "+string(pattern.Any))
		}
		for _, text := range texts {
			matches := func(e *Entry) bool {
				return e.MatchesCommand(text) && (tier != Allow || e.Exact() || !inner.Guarded() && !expandedAway(e, text))
			}
			if e := d.find(tier, Bash+" "+text, matches); e != nil {
				return e
			}
		}
		return nil
	})
	files, builtIn := inner.builtIn()
	if builtIn && answer.Outcome == Unlisted {
		answer.Outcome = BuiltIn
	}
	for _, file := range files {
		if read := d.fileUnder(Read, file, Allow, Deny); read.Outcome > Admitted {
			answer = answer.stricter(read)
		}
	}
	return answer
}

// expandedAway reports whether an entry needs quotes that the client drops when it puts in a variable's value.
func expandedAway(e *Entry, text string) bool {
	return e.Glob.Has(`"`) && strings.Contains(text, "$HOME")
}

func (d decider) file(tool, name string) Answer { return d.fileUnder(tool, name, Tiers[:]...) }

func (d decider) fileUnder(tool, name string, tiers ...Tier) Answer {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = path.Join(d.Home, rest)
	} else if !path.IsAbs(name) {
		name = path.Join(d.Cwd, name)
	}
	name = path.Clean(name)
	answer := strictest(func(tier Tier) *Entry {
		if !slices.Contains(tiers, tier) || tier == Allow && tool == Edit && Protected(name) {
			return nil
		}
		found := d.lastPath(tier, tool, name)
		if found == nil && (tier == Deny && tool == Edit || tier == Allow && tool == Read) {
			// What may be edited may be read, and what may not be read may not be edited.
			found = d.lastPath(tier, map[string]string{Edit: Read, Read: Edit}[tool], name)
		}
		return found
	})
	if pattern.Inside(name, d.Project) && tool == Read && answer.Outcome <= Unlisted {
		return Answer{Outcome: BuiltIn}
	}
	return answer
}

// lastPath follows gitignore: an exception undoes the earlier relative patterns, unless one matches a folder above.
func (d decider) lastPath(tier Tier, tool, file string) (found *Entry) {
	for _, e := range d.lists[tier].near(file) {
		if e.Tool != tool || !e.onPath() {
			continue
		}
		switch p := d.paths[e]; {
		case !p.matches(file, d.Place):
		case !p.Exception && !p.Relative, !p.Exception && p.matches(path.Dir(file), d.Place):
			return e
		case !p.Exception:
			found = e
		case p.Relative:
			found = nil
		}
	}
	return found
}
