package compiler

import (
	"time"

	"rulec/grammar"
	"rulec/internal/support/collect"
	"rulec/internal/support/visible"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
)

// Rule is a checked rule.
type Rule struct {
	bytecode.RuleInfo
	When   []*Cond // alternatives; an allow's include the guards against doubt
	Cases  []Case
	Pos    grammar.Position
	Source *Source
	Decl   *grammar.Rule // nil for a rule that the compiler adds
	// Scripts are the patterns of the files that an allow vouches for.
	Scripts []bytecode.Member
	// OverridesAt says where each of Overrides stands, unless only a glob or a category picks it.
	OverridesAt map[string]grammar.Position

	moves    []move // by `tiers` blocks
	guard    bool   // no policy may lower it, or override without naming it
	borrowed bool   // a deny of a pack that the policy does not use
	// Of a rule of std in a linked policy:
	entry  *ruleEntry
	keptBy *linkage // nil once When is compiled
}

// ruleCompiler fills in the rules that the resolver has declared.
type ruleCompiler struct {
	*describer
	trusted ScriptHashes // nil unless the project's layer is trusted
}

func (c *ruleCompiler) compileRules() {
	for _, rule := range c.policy.Rules {
		rule.Name, rule.File, rule.Line = rule.Source.prefix()+rule.Decl.Name.Text, rule.Source.Name, rule.Pos.Line
		rule.Tier = rule.writtenTier()
		if rule.Source.Standard {
			rule.Marks |= bytecode.Standard
		}
		if rule.Source.Saved {
			rule.Marks |= bytecode.Saved
		}
		if owner := c.rules.owner(rule.Name); owner != rule.Source.Layer {
			rule.Name = rule.Source.Layer.String() + "/" + rule.Name
		}
	}
	for _, rule := range c.policy.Rules {
		if c.policy.link.keepsRule(rule) {
			continue
		}
		rule.Scripts = c.compileRule(rule)
		if len(rule.Scripts) > 0 {
			c.protectScripts(rule)
		}
	}
	c.setTiers()
	for _, rule := range c.policy.Rules {
		if rule.Decl != nil {
			c.resolveOverrides(rule)
		}
	}
}

// compileRule returns the scripts that the rule allows.
func (c *ruleCompiler) compileRule(rule *Rule) []bytecode.Member {
	c.confine(rule)
	b := builder{describer: c.describer}
	for _, item := range rule.Decl.Items {
		switch {
		case item.When != nil:
			rule.When = append(rule.When, b.when(rule, item.When)...)
		case item.Case != nil:
			rule.Cases = append(rule.Cases, c.compileCase(item.Case, rule))
		default:
			c.setAttribute(rule, item)
		}
	}
	if len(rule.When) == 0 {
		c.errorf(BadRule, rule.Decl.Name.Pos, "rule `%s` has no `when`", rule.Name)
	}
	if rule.Tier == bytecode.Hold && len(rule.Topics) == 0 {
		c.errorf(BadRule, rule.Decl.Name.Pos, "a hold needs a `topic`: the words by which the user forbids it")
	}
	return b.scripts
}

func (b *builder) when(rule *Rule, e *grammar.Expr) []*Cond {
	allows, errorsBefore := rule.Tier == bytecode.Allow, len(b.diagnostics)
	// A sandbox holds a command whatever its arguments and variables are, and whatever a script comes to hold.
	whole := b.expr(e, polarity{strict: allows, grants: allows && rule.Marks&bytecode.OnlyConfined == 0})
	b.checkFlags(whole, nil, nil)
	alternatives := flatten(nil, whole, bytecode.OpOr)
	for i, cond := range alternatives {
		if len(b.diagnostics) == errorsBefore {
			b.checkReach(cond, e.Pos, allows)
			b.checkTouched(cond)
		}
		if allows && !rule.Source.Standard {
			acceptNamedVariables(cond, b.choosingVariables(cond))
		}
		if allows {
			alternatives[i] = cond.unless(bytecode.OpSudo).unless(bytecode.OpHost).unless(bytecode.OpContainer)
		}
		if len(emit(alternatives[i])) >= bytecode.MaxOperand {
			b.errorf(PastLimit, e.Pos, "this condition is too long; split it into several `when` lines")
		}
	}
	return alternatives
}

// checkReach refuses a condition that matches no action, or more than its author can have meant.
func (u *unit) checkReach(cond *Cond, pos grammar.Position, allows bool) {
	all := needs(cond)
	if len(all) == 0 {
		u.errorf(BadCondition, pos, "this can never match: the conditions of one `when` speak of one action; use `by` for the command behind it")
	}
	for _, n := range all {
		switch {
		case allows && n.kinds == everyKind, !n.asserts:
			u.errorf(BadCondition, pos, "say which action this is about, such as `run PROGRAM` or `read \"PATH\"`")
		case allows && n.kinds&(1<<action.Opaque) != 0:
			u.errorf(BadCondition, pos, "what is `opaque` was not understood, and cannot be allowed")
		}
	}
}

func (c *ruleCompiler) setAttribute(rule *Rule, item *grammar.RuleItem) {
	key := item.Key.Text
	texts := map[string]*string{"reason": &rule.Reason, "instead": &rule.Instead, "category": &rule.Category, "expires": &rule.Expires}
	marks := map[string]bytecode.Marks{"readonly": bytecode.ReadOnly, "shadow": bytecode.Shadow, "overridable": bytecode.Overridable}
	onlyOn := map[string]bytecode.Tier{"readonly": bytecode.Allow, "overridable": bytecode.SoftDeny}
	if tier, limited := onlyOn[key]; limited && rule.Tier != tier {
		c.errorf(BadRule, item.Pos, "`%s` belongs only on %s rules", key, tier)
	}
	switch {
	case marks[key] != 0 && item.Value != nil:
		c.errorf(BadRule, item.Value.Pos, "`%s` takes no value", key)
	case marks[key] != 0:
		rule.Marks |= marks[key]
	case key == "topic" && item.Value != nil:
		rule.Topics = append(rule.Topics, c.words(item.Value)...)
	case texts[key] == nil && key != "topic":
		c.unknown(item.Pos, "item", key, grammar.RuleKeywords)
	case item.Value == nil || item.Value.String == nil:
		c.errorf(BadRule, item.Pos, "`%s` needs text between double quotes", key)
	case *texts[key] != "":
		c.errorf(BadRule, item.Pos, "this rule already has a `%s`", key)
	default:
		*texts[key] = visible.Text(*item.Value.String) // clients show it as it is
		if _, err := time.Parse(time.DateOnly, rule.Expires); key == "expires" && err != nil {
			c.errorf(BadRule, item.Value.Pos, "write the date as year-month-day, such as \"2027-06-30\"")
		}
	}
}

// words reads a string, a list or a set as plain words.
func (r *resolver) words(v *grammar.Value) []string {
	return collect.Map(r.terms(v, false), func(t term) string {
		if t.regexp || t.text == "" {
			r.errorf(BadRule, t.pos, "expected a word between double quotes")
		}
		return t.text
	})
}
