package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/grammar"
	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
)

// prose returns the guidance and the policy's own rules of one tier. The client's defaults cover what std does.
// An allow there is an exception to the classifier's denies, so only the allows that override something are described.
func (p *Plan) prose(tier string) []string {
	if !p.options.AutoMode {
		return nil
	}
	texts := slices.Clone(p.policy.Settings["guidance."+tier])
	if tier == "environment" {
		return append(texts, p.extensions()...)
	}
	for _, rule := range p.rules {
		name := map[bytecode.Tier]string{bytecode.SoftDeny: "soft_deny", bytecode.Ask: "soft_deny", bytecode.HardDeny: "hard_deny"}[rule.Tier]
		if len(rule.Overrides) > 0 {
			name = "allow"
		}
		if name == tier && !standard(rule) {
			texts = append(texts, p.inProse(rule))
		}
	}
	return texts
}

// extensions says what the policy adds to the sets of std.
func (p *Plan) extensions() (texts []string) {
	for _, source := range p.policy.Sources {
		for _, decl := range source.File.Decls {
			if set := decl.Set; set != nil && set.Extend && !source.Standard {
				texts = append(texts, fmt.Sprintf("Our %s include %s.", spaced(set.Name.Text), p.values(set.Members)))
			}
		}
	}
	return texts
}

// values lists the members of a set as it is written, with those of the policy's own sets in place of their names.
func (p *Plan) values(list *grammar.List) string {
	return joined("and", collect.Map(list.Elements, func(element *grammar.Element) string {
		v := cmp.Or(element.Value, &grammar.Value{})
		for _, source := range p.policy.Sources {
			for _, decl := range source.File.Decls {
				if set := decl.Set; set != nil && !set.Extend && set.Name.Text == v.Word {
					return p.values(set.Members)
				}
			}
		}
		if v.List != nil {
			return p.values(v.List)
		}
		text, _ := v.Text()
		return "`" + cmp.Or(text, v.Regexp, element.Flag) + "`"
	}))
}

func spaced(name string) string { return strings.ReplaceAll(name, "_", " ") }

func title(rule *compiler.Rule) string {
	return cmp.Or(rule.Category, strings.ToUpper(rule.Name[:1])+spaced(rule.Name[1:]))
}

func (p *Plan) inProse(rule *compiler.Rule) string {
	ways := collect.Map(rule.When, inWords)
	if written := rule.Whens(); slices.Contains(ways, "") && len(written) > 0 {
		ways = collect.Map(written, func(when *grammar.Expr) string { return "a call that meets the condition `" + when.String() + "`" })
	}
	what := strings.Join(ways, ", or ")
	switch rule.Tier {
	case bytecode.Allow:
		var lifted []string
		for _, other := range p.policy.Rules {
			if slices.Contains(rule.Overrides, other.Name) {
				lifted = collect.AppendNew(lifted, title(other))
			}
		}
		return fmt.Sprintf("%s: %s is exempt from %s, and from nothing else.", title(rule), what, joined("and", lifted))
	case bytecode.Ask:
		what += ". The user must approve each such call"
	}
	return strings.Join(strings.Fields(fmt.Sprintf("%s: %s. %s %s", title(rule), what, rule.Reason, rule.Instead)), " ")
}

func joined(last string, words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + last + " " + words[len(words)-1]
}

var verbs = map[action.Kind]string{
	action.Run: "running", action.Script: "running the script", action.Read: "reading", action.List: "listing", action.Write: "writing",
	action.Delete: "deleting", action.Fetch: "fetching from", action.Send: "sending to", action.Tool: "calling the tool",
	action.Variable: "reading the variable",
}

// qualifiers word the tests that narrow an action. The first %s is the test's name, and the second its set.
var qualifiers = map[bytecode.Op]string{
	bytecode.OpFlag: "with `%s`%.0s", bytecode.OpOption: "with `%s` set to %s", bytecode.OpField: "with the field `%s` set to %s",
	bytecode.OpEnv: "with the variable `%s` set to %s", bytecode.OpOperand: "%.0son %s", bytecode.OpArgument: "%.0swith the argument %s",
	bytecode.OpBranch: "%.0son the branch %s", bytecode.OpTarget: "%.0sto the branch %s", bytecode.OpCwd: "%.0sin the folder %s",
	bytecode.OpHost: "%.0son the host %s", bytecode.OpURL: "%.0sat %s", bytecode.OpMethod: "%.0swith the method %s",
	bytecode.OpNoOperands: "%.0s%.0swith no operands", bytecode.OpNoOptions: "%.0s%.0swith no options",
	bytecode.OpArgCount: "%.0s%.0swith nothing more", bytecode.OpSubagent: "%.0sin the subagent %s", bytecode.OpContent: "%.0swith the text %s",
	bytecode.OpSudo: "%.0s%.0sas root", bytecode.OpRecursive: "%.0s%.0srecursively",
}

// inWords says a condition in English, or returns "" if it has a test that only the policy's language can say.
func inWords(c *compiler.Cond) string {
	if c.Op == bytecode.OpOr {
		ways := collect.Map(c.Kids, inWords)
		if slices.Contains(ways, "") {
			return ""
		}
		return strings.Join(ways, " or ")
	}
	var verb, object string
	var command, rest []string
	for _, t := range conjuncts(c) {
		switch op := t.Op; {
		case op == bytecode.OpUnaltered, op == bytecode.OpUnderstood, op == bytecode.OpKnown, op == bytecode.OpDepth,
			op == bytecode.OpNot && t.Kids[0].Pos == (grammar.Position{}) && len(t.Kids[0].Kids) == 0 && t.Kids[0].Set == nil:
			// The compiler's guards against doubt say nothing to a reader.
		case op == bytecode.OpKind:
			verb = cmp.Or(verbs[action.Kind(t.N)], "?")
		case t.Quantifier == bytecode.Every && op != bytecode.OpOption && op != bytecode.OpField:
			return ""
		case op == bytecode.OpProgram, (op == bytecode.OpWordAt || op == bytecode.OpArgAt) && t.N == len(command)-1:
			command = append(command, strings.Join(members(t), "|"))
		case op == bytecode.OpPath, op == bytecode.OpSubject:
			object = quotedMembers(t)
		case op == bytecode.OpNot:
			rest = append(rest, "except "+cmp.Or(inWords(t.Kids[0]), "?"))
		case op == bytecode.OpOr:
			rest = append(rest, cmp.Or(inWords(t), "?"))
		case qualifiers[op] != "":
			rest = append(rest, fmt.Sprintf(qualifiers[op], t.Name, quotedMembers(t)))
		default:
			return ""
		}
	}
	if verb == "?" || slices.Contains(rest, "?") || slices.Contains(rest, "except ?") {
		return ""
	}
	if len(command) > 0 {
		object = "`" + strings.Join(command, " ") + "`"
	}
	return strings.Join(strings.Fields(verb+" "+object+" "+strings.Join(rest, ", ")), " ")
}

func conjuncts(c *compiler.Cond) (all []*compiler.Cond) {
	if c.Op != bytecode.OpAnd {
		return []*compiler.Cond{c}
	}
	for _, kid := range c.Kids {
		all = append(all, conjuncts(kid)...)
	}
	return all
}

func members(c *compiler.Cond) []string {
	if c.Set == nil {
		return []string{"*"}
	}
	return collect.Map(c.Set.Members, func(m bytecode.Member) string {
		if m.Form == bytecode.UnderRoot && inProject(m) {
			return m.String()[1:]
		}
		return strings.TrimPrefix(m.String(), "{project}/")
	})
}

func quotedMembers(c *compiler.Cond) string {
	return joined("or", collect.Map(members(c), func(text string) string { return "`" + text + "`" }))
}
