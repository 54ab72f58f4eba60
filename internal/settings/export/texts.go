package export

import (
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/internal/authoring/probe"
	"rulec/internal/settings/native"
	"rulec/runtime"
	"rulec/runtime/pattern"
)

// In a proposal, anyText stands for an argument of free text, such as a commit's message,
// and anyName for the end of the last word, such as a branch's name.
const (
	anyText = `"*"`
	anyName = "/*"
)

// withUnknowns returns the command by which the engine judges all that a proposal stands for.
func withUnknowns(proposed string) string {
	if stem, ok := strings.CutSuffix(proposed, anyName); ok {
		return stem + "/" + anyWord
	}
	return strings.ReplaceAll(proposed, anyText, anyWord)
}

// nameEntries returns the entries for a command that ends in any name. Its asks take what could make more words of that.
func (p *Plan) nameEntries(rule *compiler.Rule, proposed string) (items []Item) {
	stem := strings.TrimSuffix(proposed, anyName)
	lead := stem[:strings.LastIndexByte(stem, ' ')+1]
	if p.options.settings == nil || p.readsText || strings.ContainsAny(stem, `"'\*$`) || !p.takesAnyText([]string{lead, ""}, stem[len(lead):]+"/") {
		return nil
	}
	globs := []string{stem + "/"}
	for _, mark := range []string{"/" + star + " ", "*", "?", "[", `\`} {
		globs = append(globs, lead+star+mark)
	}
	for i, glob := range globs {
		entry, _ := native.Command(pattern.Value(glob+star), false)
		items = append(items, Item{Entry: entry, Tier: min(native.Tier(i), native.Ask), Rule: rule, command: withUnknowns(proposed)})
	}
	return items
}

// withAnyTexts returns a command with anyText for each quoted value of an option that holds several words.
func withAnyTexts(part native.Part) string {
	words := slices.Clone(part.Raw)
	for i := 1; i < len(words); i++ {
		if words[i-1][0] == '-' && strings.ContainsAny(words[i][:1], `"'`) && strings.ContainsAny(part.Words[i], " \n") {
			words[i] = anyText
		}
	}
	if slices.Equal(words, part.Raw) {
		return part.Text
	}
	return strings.Join(slices.Concat(part.Assigns, words), " ")
}

// textEntries returns the entries for a command with free text. The star of `git commit -m "*"` would also
// span `a" --no-verify "b`. So an ask takes each command with one quote more, and the star is left with one argument.
// There is a set for each kind of quote, since Claude Code puts text of several lines between single ones.
func (p *Plan) textEntries(rule *compiler.Rule, proposed string) (items []Item) {
	pieces := strings.Split(proposed, anyText)
	// No other client is known to refuse `$(…)` between the quotes.
	if p.options.settings == nil || p.readsText || pieces[len(pieces)-1] != "" ||
		strings.ContainsAny(strings.Join(pieces, ""), `"'\*$`) || !p.takesAnyText(pieces, "") {
		return nil
	}
	texts := len(pieces) - 1
	add := func(tier native.Tier, glob string) {
		entry, _ := native.Command(pattern.Value(glob), false)
		items = append(items, Item{Entry: entry, Tier: tier, Rule: rule, command: strings.Join(pieces, anyWord)})
	}
	for _, quote := range []string{`"`, `'`} {
		add(native.Allow, strings.Join(pieces, quote+star+quote))
		add(native.Ask, pieces[0]+strings.Repeat(quote+star, 2*texts+1))
		add(native.Ask, pieces[0]+star+quote+"-"+star) // the engine doubts a value that looks like an option
	}
	if texts > 1 {
		add(native.Ask, pieces[0]+`"`+star+`\"`+star) // an escaped quote would shift those after it
	}
	return items
}

// takesAnyText reports whether each text, after a stem, is the value of a described option, which the engine does not take for a path or a command.
func (p *Plan) takesAnyText(pieces []string, stem string) bool {
	described := p.describe(strings.Join(pieces, probe.Filler))
	for _, piece := range pieces[:len(pieces)-1] {
		words := strings.Fields(piece)
		if len(words) == 0 || piece[len(piece)-1] != ' ' || described.Option(words[len(words)-1]) == nil {
			return false
		}
	}
	return !slices.ContainsFunc(p.suspects, func(suspect string) bool {
		guarded := strings.HasPrefix(suspect, "-") || strings.ContainsAny(suspect, "\"$`\\")
		return !guarded && p.verdict(strings.Join(pieces, `"`+stem+suspect+`"`)) != runtime.Allow
	})
}
