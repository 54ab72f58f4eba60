package compiler

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"rulec/grammar"
	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

const diskBlock = "disk"

func init() {
	blocks[diskBlock] = settings(map[string]setting{
		"dependencies": patternsSetting, "plain_programs": patternsSetting, "scripts": patternsSetting,
		"system_folders": pathsSetting, "package_folders": wordsSetting,
		"kept": pathsSetting, "rebuilt": pathsSetting, "clutter": pathsSetting, "unlinked": pathsSetting, "moved": movedSetting,
	})
}

func pathsSetting(c *compiler, key string, value *grammar.Value) { c.addPatterns(key, value, asPath) }

func movedSetting(c *compiler, key string, value *grammar.Value) {
	for _, t := range c.terms(value, false) {
		usual, variable, _ := strings.Cut(t.text, bytecode.MovedSeparator)
		if t.regexp || variable == "" || strings.ContainsAny(t.text, "*?") || !strings.HasPrefix(strings.TrimPrefix(usual, "~"), "/") {
			c.errorf(BadSetting, t.pos, `write a path and the variable that moves it, as in "~/.tool = $TOOL_HOME"`)
		}
		c.policy.Settings[key] = append(c.policy.Settings[key], t.text)
	}
}

// guarded is what a deny says about paths. The settings gather it, so that a look at the disk need not go through the rules.
type guarded struct {
	Paths []guardedPaths
	Words []guardedWord
}

type guardedPaths struct {
	Kind    action.Kind
	Members []bytecode.Member
}

type guardedWord struct{ Key, Word string }

type guardedMember struct {
	kind action.Kind
	bytecode.Member
}

// settingsWithGuarded returns the policy's settings, and those that follow from its denies.
func (p *Policy) settingsWithGuarded() (map[string][]string, map[string]*bytecode.SetSpec) {
	settings, sets, seen := map[string][]string{}, map[string]*bytecode.SetSpec{}, make(map[guardedMember]bool, 1024)
	maps.Copy(sets, p.SettingSets)
	maps.Copy(settings, p.Settings)
	for _, rule := range p.Rules {
		g := rule.guarded()
		for _, w := range g.Words {
			settings[w.Key] = collect.AppendNew(settings[w.Key], w.Word)
		}
		for _, paths := range g.Paths {
			key := bytecode.GuardedSetting(paths.Kind)
			set := cmp.Or(sets[key], new(bytecode.SetSpec))
			for _, member := range paths.Members {
				if !seen[guardedMember{paths.Kind, member}] {
					seen[guardedMember{paths.Kind, member}] = true
					set.Members = append(set.Members, member)
				}
			}
			sets[key] = set
		}
	}
	return settings, sets
}

func (r *Rule) guarded() (g guarded) {
	if r.Tier == bytecode.Allow {
		return g
	}
	if r.keptBy != nil {
		return unpacked[guarded](r.entry.Guarded, "")
	}
	for _, cond := range r.When {
		g.gather(cond, false)
		if !variesByFile(cond) {
			continue
		}
		for _, n := range needs(cond) {
			if n.kinds&(1<<action.Read) != 0 {
				g.addWord(bytecode.EveryFileSetting, n.program)
			}
		}
	}
	return g
}

// gather adds every path that helps a deny to match. A projection would leave out those under `from`.
func (g *guarded) gather(c *Cond, negated bool) {
	switch {
	case negated && c.Kids == nil:
	case c.Op == bytecode.OpListedBy:
		for _, member := range c.Set.Members {
			g.addWord(bytecode.ListsSetting, string(member.Text))
		}
	case !negated && c.Op == bytecode.OpAnd && len(c.Kids) == 2 && c.Kids[0].Op == bytecode.OpKind && c.Kids[1].Op == bytecode.OpPath:
		g.addPaths(action.Kind(c.Kids[0].N), c.Kids[1].Set)
	case negated && c.Op == bytecode.OpAnd && len(c.Kids) == 2 && c.Kids[0].Op == bytecode.OpKind &&
		c.Kids[1].Op == bytecode.OpNot && c.Kids[1].Kids[0].Op == bytecode.OpPath:
		g.addPaths(action.Kind(c.Kids[0].N), c.Kids[1].Kids[0].Set)
	default:
		for _, kid := range c.Kids {
			g.gather(kid, negated != (c.Op == bytecode.OpNot))
		}
	}
}

func (g *guarded) addPaths(kind action.Kind, set *bytecode.SetSpec) {
	g.Paths = append(g.Paths, guardedPaths{kind, set.Members})
}

func (g *guarded) addWord(key, word string) {
	g.Words = collect.AppendNew(g.Words, guardedWord{key, word})
}

func anyRead() Assumption { return Assumption{Kind: action.Read} }

// variesByFile reports whether c may hold for the read of a file that is not guarded, though it does not
// for the recursive read that reaches the file.
func variesByFile(c *Cond) bool {
	switch c.Op {
	case bytecode.OpAnd, bytecode.OpOr:
		return anyRead().Project(c).Unbounded && slices.ContainsFunc(c.Kids, variesByFile)
	case bytecode.OpNot:
		return testsPath(c)
	}
	return c.Op == bytecode.OpKnown
}

// testsPath reports whether the outcome of c for a read may depend on its path.
func testsPath(c *Cond) bool {
	switch c.Op {
	case bytecode.OpPath, bytecode.OpListedBy, bytecode.OpRecursive, bytecode.OpGlob, bytecode.OpKnown:
		return true
	}
	return c.Op != bytecode.OpFrom && anyRead().Fold(c) == pattern.Maybe && slices.ContainsFunc(c.Kids, testsPath)
}

// checkListNames checks the operand of `listed_by`.
func (u *unit) checkListNames(set *bytecode.SetSpec, pos grammar.Position) {
	for _, member := range set.Members {
		if !member.Exact() || member.Text == "" || member.Text.Has("/") {
			u.errorf(BadCondition, pos, "`listed_by` takes plain names of files, such as \".cursorignore\", and %s is none", member)
		}
	}
}
