package compiler

import (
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

// guarded gathers what the denies say about paths, so that a look at the disk need not go through the rules.
type guarded struct {
	sets     map[string]*bytecode.SetSpec
	settings map[string][]string
	seen     map[guardedMember]bool
}

type guardedMember struct {
	key string
	bytecode.Member
}

// settingsWithGuarded returns the policy's settings, and those that follow from its denies.
func (p *Policy) settingsWithGuarded() (map[string][]string, map[string]*bytecode.SetSpec) {
	g := guarded{map[string]*bytecode.SetSpec{}, map[string][]string{}, map[guardedMember]bool{}}
	maps.Copy(g.sets, p.SettingSets)
	maps.Copy(g.settings, p.Settings)
	for _, rule := range p.Rules {
		if rule.Tier == bytecode.Allow {
			continue
		}
		for _, cond := range rule.When {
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
	}
	return g.settings, g.sets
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
	key := bytecode.GuardedSetting(kind)
	if g.sets[key] == nil {
		g.sets[key] = new(bytecode.SetSpec)
	}
	for _, member := range set.Members {
		if !g.seen[guardedMember{key, member}] {
			g.seen[guardedMember{key, member}] = true
			g.sets[key].Members = append(g.sets[key].Members, member)
		}
	}
}

func (g *guarded) addWord(key, word string) {
	g.settings[key] = collect.AppendNew(g.settings[key], word)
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
