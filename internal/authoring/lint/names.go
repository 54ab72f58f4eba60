package lint

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"

	"rulec/compiler"
	"rulec/grammar"
	"rulec/internal/authoring/golden"
	"rulec/internal/support/collect"
	"rulec/internal/support/spell"
	"rulec/runtime/bytecode"
)

func (l *linter) checkAttributes() {
	for _, r := range l.own {
		if r.Expires != "" && r.Expires < l.today {
			l.warn(Expired, l.at(r.item("expires").Pos, "`%s` has not applied since the end of %s; remove it, or move the date", r.Name, r.Expires), nil, nil)
		}
		if r.Tier == bytecode.SoftDeny && strings.TrimSpace(r.Reason) == "" {
			l.warn(NoReason, l.at(r.Decl.Name.Pos, "`%s` has no `reason`, so neither the user nor the classifier learns what is at stake", r.Name), nil, nil)
		}
	}
}

func (l *linter) checkSilences() {
	codes := append(slices.Collect(maps.Keys(Titles)), golden.SurvivorCode, golden.EscapeCode)
	for _, silences := range l.silences {
		for _, silence := range silences {
			for _, code := range silence.Codes {
				if slices.Contains(codes, code) {
					continue
				}
				example := compiler.SilencePrefix + " " + cmp.Or(spell.Nearest(code, codes), Unused)
				l.warn(UnknownCode, l.at(silence.Pos, "no warning has the code `%s`; write a comment such as `# %s`", code, example), nil, nil)
			}
		}
	}
}

// hidingAdvice says what a definition that hides one of std fails to do.
var hidingAdvice = map[compiler.NameKind]string{
	compiler.SetName:       "the standard rules still use their own; write `extend` to add to that",
	compiler.ConditionName: "the standard rules still use their own",
	compiler.TemplateName:  "the standard descriptions still use their own",
	compiler.RuleName:      "the standard rule still applies, and `overrides` can no longer name it",
	compiler.ProgramName:   "the standard allows no longer cover the program; write `extend program` to add to its description",
}

func (l *linter) checkNames() {
	used := map[grammar.Position]bool{}
	ownFiles := map[string]bool{}
	var defined []compiler.Reference
	for _, source := range l.Sources {
		if !source.Own() {
			continue
		}
		ownFiles[compiler.Std+"/"+source.Name] = true
		for _, d := range source.File.Decls {
			defined = append(defined, compiler.Definitions(d)...)
			for _, reference := range compiler.References(d) {
				// To extend a set is not to use it.
				if pos, ok := l.Definition(reference); ok && (d.Set == nil || reference.Pos != d.Set.Name.Pos) {
					used[pos] = true
				}
			}
		}
	}
	// The sources of std are a policy too, whose descriptions stand in for the built-in ones on purpose.
	isCopy := func(file string) bool { return ownFiles[file] && strings.HasPrefix(file, compiler.Std+"/programs/") }
	for _, name := range defined {
		if hidden, ok := l.StandardDefinition(name.Kind, name.Name); ok && !isCopy(hidden.Filename) {
			l.warn(HidesStd, l.at(name.Pos, "this hides the %s `%s` of std: %s", name.Kind, name.Name, hidingAdvice[name.Kind]),
				l.at(hidden, "the standard %s is here", name.Kind), nil)
		} else if !used[name.Pos] && name.Kind != compiler.RuleName && name.Kind != compiler.ProgramName {
			l.warn(Unused, l.at(name.Pos, "nothing uses the %s `%s`", name.Kind, name.Name), nil, nil)
		}
	}
}

// checkPrograms trusts a name that a case spells the same way, or that the standard rules know.
func (l *linter) checkPrograms() {
	described := sync.OnceValue(func() []string { return l.Names(compiler.ProgramName) })
	seen := map[string]bool{}
	for _, r := range l.own {
		for _, line := range r.lines {
			for _, name := range compiler.ProgramsNamed(line.conds...) {
				if _, ok := l.Program(name); ok || seen[name] {
					continue
				}
				seen[name] = true // once is enough
				meant, isTypo := collect.Find(described(), func(known string) bool { return isTypoOf(name, known) })
				if isTypo && !slices.ContainsFunc(l.Rules, func(other *compiler.Rule) bool { return other.Spells(name) }) {
					l.warn(MisspeltProgram, l.at(line.pos, "nobody described a program `%s`; did you mean `%s`? If not, add a case that runs it", name, meant), nil, nil)
				}
			}
		}
	}
}

// minTypoLength is the length from which one wrong letter is suspect. Shorter names of real programs often differ by one.
const minTypoLength = 6

// isTypoOf reports whether name is known but for its case, two swapped letters, or one wrong letter.
func isTypoOf(name, known string) bool {
	if len(name) > len(known)+1 || len(known) > len(name)+1 {
		return false
	}
	same := 0
	for same < min(len(name), len(known)) && name[same] == known[same] {
		same++
	}
	swapped := same+2 <= len(name) && name[:same]+name[same+1:same+2]+name[same:same+1]+name[same+2:] == known
	// A version after a name, or a letter before it as in gsed, makes another real program.
	variant := strings.ContainsAny(name[same:]+known[same:], "0123456789") || same == 0
	return strings.EqualFold(name, known) || swapped && len(name) > 2 ||
		!variant && len(known) >= minTypoLength && levenshtein.ComputeDistance(name, known) == 1
}
