package compiler

import (
	"maps"
	"slices"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// ScriptHashes holds the SHA-256 of each script as it was when its project was trusted. A key is
// the file's path as a pattern would start it, such as "{project}/ops/restart.sh", with no wildcard.
type ScriptHashes map[string]string

// MaxScriptHashes keeps the test of the hashes within what one clause can hold.
const MaxScriptHashes = 2000

// ChangedSuffix ends the name of the soft_deny that takes over from an allow when its script has changed.
const ChangedSuffix = "_changed"

// protectScripts adds the soft_deny on changing the scripts that an allow vouches for. In a
// trusted project, it also confines the allow to the scripts as they were when trusted.
func (c *ruleCompiler) protectScripts(allow *Rule) {
	scripts := testSet(bytecode.OpPath, 0, &bytecode.SetSpec{Members: allow.Scripts})
	c.addScriptRule(allow, "_edit", "Changes a script that the rule "+allow.Name+" lets run unasked.",
		"Show the user the change, and ask them to approve it.",
		allOf(isKind(action.Write), scripts), allOf(isKind(action.Delete), scripts))
	if allow.Source.Layer != Project || c.trusted == nil {
		return
	}
	changed := allOf(isKind(action.Script), scripts, not(c.trusted.unchanged()))
	var wouldRun []*Cond
	for i, cond := range allow.When {
		wouldRun, allow.When[i] = append(wouldRun, allOf(cond, changed)), allOf(cond, not(changed))
	}
	c.addScriptRule(allow, ChangedSuffix, "Runs a script that is new, or has changed, since the project's policy was trusted.",
		"Ask the user to review the script and run `rulec trust`.", wouldRun...)
}

func (c *ruleCompiler) addScriptRule(allow *Rule, suffix, reason, instead string, when ...*Cond) {
	rule := &Rule{Pos: allow.Pos, Source: allow.Source, When: when, RuleInfo: bytecode.RuleInfo{
		Name: allow.Name + suffix, Tier: bytecode.SoftDeny, Marks: allow.Marks & (bytecode.Standard | bytecode.Shadow),
		File: allow.File, Line: allow.Line, Expires: allow.Expires, Category: "Self-Modification",
		Reason: reason, Instead: instead, Topics: []string{"script", "脚本", "腳本"},
	}}
	c.rules.define(allow.Pos, strings.TrimPrefix(rule.Name, allow.Source.prefix()), rule)
	c.policy.Rules = append(c.policy.Rules, rule)
}

// unchanged is true of a script that has its recorded hash.
func (hashes ScriptHashes) unchanged() *Cond {
	var known []*Cond
	for _, name := range slices.Sorted(maps.Keys(hashes)) {
		anchor, rest, _ := strings.Cut(name, "/")
		file := bytecode.Member{Form: anchors[anchor], Text: pattern.Literal("/" + rest)}
		hash := test(bytecode.OpSHA256)
		hash.Name = hashes[name]
		known = append(known, allOf(testSet(bytecode.OpPath, 0, &bytecode.SetSpec{Members: []bytecode.Member{file}}), hash))
	}
	return anyOf(known...)
}
