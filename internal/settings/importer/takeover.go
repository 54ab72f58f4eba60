package importer

import (
	"cmp"
	"slices"

	"rulec/compiler"
	"rulec/internal/authoring/logic"
	"rulec/internal/authoring/probe"
	"rulec/internal/settings/native"
	"rulec/runtime"
	"rulec/runtime/bytecode"
)

// Listed is an entry of one list.
type Listed struct {
	Tier native.Tier
	Text string
}

// Installed is the policy that is in force in a project.
type Installed struct {
	Policy *compiler.Policy
	Engine *runtime.Engine
	Place  runtime.Place
}

// Fate is what has become of an entry.
type Fate int

// The fates.
const (
	LeftOut  Fate = iota // no rule says it
	AnyCode              // it is left out because it allows any code
	Missing              // its rule is not in force
	Migrated             // the policy says all that its import does
)

// Fates tells for each entry of a file whether the policy has taken it over. Only the rules that count are looked at.
func Fates(file *native.Settings, in Installed, counts func(native.Tier, *compiler.Rule) bool) (map[Listed]Fate, error) {
	im := newImporter()
	for _, tier := range native.Tiers {
		for _, entry := range file.Permissions[tier] {
			im.read(newItem(entry, tier, file), native.ScopeOf(file.Name))
		}
	}
	if err := im.settle(); err != nil {
		return nil, err
	}
	fates := map[Listed]Fate{}
	for _, it := range im.anyCode {
		fates[it.listed] = AnyCode
	}
	t := takeover{Asker: probe.Asker{Engine: in.Engine}, place: in.Place, solver: logic.NewSolver(), rules: map[string]*compiler.Rule{}}
	for _, rule := range in.Policy.Rules {
		if rule.Marks&bytecode.Shadow == 0 && rule.Expires == "" {
			t.rules[rule.Name] = rule
		}
	}
	for _, it := range slices.Concat(im.items, im.covered) {
		fates[it.listed] = Missing
		if t.holds(it, func(rule *compiler.Rule) bool { return counts(it.tier, rule) }) {
			fates[it.listed] = Migrated
		}
	}
	return fates, cmp.Or(t.Err, im.std.Err, im.lowers.Err)
}

type takeover struct {
	probe.Asker
	place  runtime.Place
	solver *logic.Solver
	rules  map[string]*compiler.Rule // those that decide, and will go on doing so
}

// holds reports whether the policy decides an item's examples as the client did, by rules that cover all of the item.
func (t *takeover) holds(it *item, counts func(*compiler.Rule) bool) bool {
	wanted := [...]runtime.Verdict{native.Allow: runtime.Allow, native.Ask: runtime.Ask, native.Deny: runtime.HardDeny}[it.tier]
	var deciding []*compiler.Rule
	for _, example := range it.examples {
		d := t.Decide(example)
		if d.Verdict != wanted && it.tier == native.Allow && example.Tool == "" {
			// A trusted script is known by its content, which only the disk has.
			d = t.Checked(t.Engine.Decide(runtime.Call{Command: example.Command, Place: t.place}))
		}
		if d.Verdict < wanted || it.tier == native.Allow && d.Verdict != wanted {
			return false
		}
		for _, f := range d.Findings {
			for _, m := range f.Matches {
				rule := t.rules[m.Rule.Name()]
				fits := rule != nil && (rule.Tier == tiers[it.tier] || it.tier == native.Ask && rule.Tier == bytecode.HardDeny)
				if fits && counts(rule) && !slices.Contains(deciding, rule) {
					deciding = append(deciding, rule)
				}
			}
		}
	}
	if it.chosen == nil { // std covers it
		return true
	}
	var conds []*compiler.Cond
	for _, rule := range deciding {
		conds = append(conds, rule.When...)
		// Trust splits an allow on scripts in two, by whether they have changed since.
		if changed := t.rules[rule.Name+compiler.ChangedSuffix]; changed != nil && changed.Pos == rule.Pos {
			conds = append(conds, changed.When...)
		}
	}
	return len(conds) > 0 && t.solver.Implies(t.solver.Any(it.chosen.conds...), t.solver.Any(conds...))
}
