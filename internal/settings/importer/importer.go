// Package importer turns Claude Code's settings into a policy on top of std.
//
// Each entry gets a few translations, the most readable first. A draft with all of them is
// compiled, and the engine picks the first that decides the entry's examples as the client did.
package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/internal/authoring/draft"
	"rulec/internal/authoring/golden"
	"rulec/internal/authoring/probe"
	"rulec/internal/settings/native"
	"rulec/internal/support/visible"
	"rulec/runtime"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// Result is an imported policy.
type Result struct {
	Policy string
	// Remarks name each entry that was left out, with the cause, and each exception to std.
	Remarks []string
}

// item is an entry on its way into the policy.
type item struct {
	native.Entry
	tier  native.Tier
	file  string
	group string // entries of one group and tier share a rule
	// examples are calls that the entry matches. The first becomes a case.
	examples     []compiler.Call
	translations []translation
	chosen       *translation
	variables    []string   // those that an allow needs to be harmless
	exception    draft.Rule // holds the soft denies that an allow overrides
}

// translation is the `when` lines of one way to say an entry.
type translation struct {
	whens []string
	name  string // of its rule in the draft
	rule  *bytecode.RuleSpec
}

type importer struct {
	std     probe.Asker
	lowers  probe.Asker // the draft without its own rules, so that a call is not matched against them all
	items   []*item
	covered []string // the entries that std allows already
	remarks []string
}

// Import translates settings files into one policy.
func Import(files ...*native.Settings) (*Result, error) {
	im := &importer{std: probe.Asker{Engine: runtime.Std()}}
	seen := map[string]bool{}
	for _, file := range files {
		matcher := native.NewMatcher(file.Permissions)
		for _, bad := range file.Malformed {
			im.leaveOut(&item{Entry: native.Entry{Text: bad.Text}, tier: bad.Tier, file: file.Name}, bad.Cause.Error())
		}
		for _, tier := range slices.Backward(native.Tiers[:]) {
			for _, entry := range file.Permissions[tier] {
				// A deny that another covers says nothing more. An allow may, if the wider one is left out.
				redundant := tier != native.Allow && entry.Tool == native.Bash && matcher.Covering(tier, &entry, tier) != nil
				if key := tier.String() + entry.Text; !seen[key] && !redundant {
					seen[key] = true
					im.read(&item{Entry: entry, tier: tier, file: file.Name}, native.ScopeOf(file.Name))
				}
			}
		}
		im.sandbox(file, seen)
		if !file.Get("permissions").Exists() && !file.Get("autoMode").Exists() && !file.Get("sandbox").Exists() {
			im.remarks = append(im.remarks, file.Name+": it holds no permissions")
		}
		for _, key := range []string{"additionalDirectories", "defaultMode"} {
			if file.Get("permissions." + key).Exists() {
				im.remarks = append(im.remarks, fmt.Sprintf("%s: left out permissions.%s: it is a setting of the client, and belongs where it is", file.Name, key))
			}
		}
	}
	if err := im.choose(); err != nil {
		return nil, err
	}
	policy, err := im.write(files)
	return &Result{policy, im.remarks}, cmp.Or(err, im.std.Err, im.lowers.Err)
}

func (im *importer) remark(it *item, format string, args ...any) {
	const maxShown = 101
	text := visible.Clipped(native.OneLine(it.Redacted()), maxShown)
	im.remarks = append(im.remarks, fmt.Sprintf("%s: %s %s: %s", it.file, it.tier, text, native.OneLine(runtime.Redact(fmt.Sprintf(format, args...)))))
}

func (im *importer) leaveOut(it *item, cause string) { im.remark(it, "left out: %s", cause) }

func (im *importer) read(it *item, scope string) {
	if redacted := it.Redacted(); it.tier != native.Allow && redacted != it.Text {
		im.remark(it, "it holds a credential, so the rule has a wildcard in its place")
		it.Entry, _ = native.Parse(strings.ReplaceAll(redacted, "[redacted]", "*")) // the brackets are as they were
	}
	var obstacle string
	switch inert := it.Inert(it.tier); {
	case it.tier == native.Allow && it.Redacted() != it.Text:
		obstacle = "it holds a credential"
	case inert != "" && (it.tier == native.Allow || !it.readAsMeant()):
		obstacle = "it does nothing, since " + inert
	case it.Tool == native.Bash && it.Field() == "":
		obstacle = im.command(it)
	default:
		obstacle = im.tool(it, scope)
	}
	if obstacle != "" {
		im.leaveOut(it, obstacle)
	} else if len(it.translations) > 0 {
		im.items = append(im.items, it)
	}
}

// readAsMeant turns an ask or deny such as Write(path), which the client ignores, into the one that was meant.
func (it *item) readAsMeant() bool {
	tool := it.PathTool()
	if tool != "" {
		it.Tool = tool
	}
	return tool != ""
}

// choose compiles every translation as a rule of its own, and keeps the first of each item that holds.
func (im *importer) choose() error {
	var rules []draft.Rule
	for i, it := range im.items {
		for j, t := range it.translations {
			it.translations[j].name = fmt.Sprintf("draft_%d_%d", i, j)
			rules = append(rules, draft.Rule{Tier: tiers[it.tier], Name: it.translations[j].name, Whens: t.whens})
		}
	}
	policy, err := draft.CompileSound("use std "+im.variables(), rules)
	if err != nil {
		return err
	}
	specs := map[string]*bytecode.RuleSpec{}
	for _, rule := range golden.OwnRules(policy) {
		specs[rule.Name] = rule.Spec()
	}
	policy.Rules = slices.DeleteFunc(policy.Rules, func(rule *compiler.Rule) bool { return specs[rule.Name] != nil })
	im.lowers.Engine, err = runtime.Load(policy.Bytecode())
	if err != nil {
		return err
	}
	im.items = slices.DeleteFunc(im.items, func(it *item) bool {
		i := slices.IndexFunc(it.translations, func(t translation) bool {
			return specs[t.name] != nil && im.match(it.examples, specs[t.name]) == pattern.Yes
		})
		if i < 0 {
			im.leaveOut(it, "no rule can say it")
		} else {
			it.chosen = &it.translations[i]
			it.chosen.rule = specs[it.chosen.name]
		}
		return i < 0
	})
	return nil
}

// match says whether each of the calls is matched by one of the rules.
func (im *importer) match(calls []compiler.Call, rules ...*bytecode.RuleSpec) pattern.Truth {
	alone, err := golden.Alone(rules)
	if err != nil {
		im.lowers.Err = err
		return pattern.No
	}
	all := pattern.Yes
	for _, call := range calls {
		best := pattern.No
		if lowered := im.lowers.Decide(call).Call; lowered != nil {
			for _, hit := range golden.Hits(alone, lowered) {
				best = max(best, hit.Truth)
			}
		}
		all = min(all, best)
	}
	return all
}
