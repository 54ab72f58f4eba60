package tool

import (
	"slices"
	"strings"

	"rulec/internal/support/collect"
	"rulec/internal/support/shellquote"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
)

// runTwin adds the actions of the command that a tool stands for.
func (d *described) runTwin(template []string) {
	var words, harmless []string
	optionsEnded := false
	for _, written := range template {
		for _, word := range d.fill(written) {
			words = append(words, word)
			if !optionsEnded && strings.HasPrefix(word, "-") && !strings.HasPrefix(written, "-") {
				d.doubtf("the value for %s looks like an option", written)
				word = written
			}
			harmless = append(harmless, word)
		}
		optionsEnded = optionsEnded || written == "--"
	}
	// The server may pass such a value on as an option, or not. It must not be a way to add --help.
	for _, command := range slices.Compact([]string{shellquote.Command(words...), shellquote.Command(harmless...)}) {
		first := len(d.call.Actions)
		d.runShell(command)
		run, found := collect.Find(d.call.Actions[first:], func(a *action.Action) bool { return a.Kind == action.Run })
		if found {
			run.Derivation = action.Restated
		}
	}
}

// fill returns the words that one word of a command becomes: one for each value of its fields.
func (d *described) fill(written string) []string {
	words := []string{""}
	for rest := written; rest != ""; {
		before, place, after, found := bytecode.CutPlace(rest)
		values := []string{""}
		if found {
			values = d.valuesFor(place, written)
		}
		var longer []string
		for _, word := range words {
			for _, value := range values {
				if len(longer) == action.MaxActions {
					d.tooLarge = true
					return nil
				}
				longer = append(longer, word+before+value)
			}
		}
		words, rest = longer, after
	}
	return words
}

func (d *described) valuesFor(place bytecode.Place, word string) []string {
	d.named = append(d.named, bytecode.Fold(place.Field))
	if place.Equals != "" {
		for _, l := range d.find(place.Field) {
			l.understood = l.understood || l.path == place.Field && l.value.IsBool()
		}
		if d.passes([]bytecode.Guard{{Field: place.Field, Values: []string{place.Equals}}}) {
			return []string{""}
		}
		return nil
	}
	values := d.takeAll(place.Field)
	switch {
	case len(values) > 0 && slices.Contains(d.paths, place.Field):
		return collect.Map(values, func(value string) string { return d.path(value).String() })
	case len(values) > 0, word == "{"+place.Field+"?}":
		return values
	case place.Optional:
		return []string{""}
	case strings.HasPrefix(word, "-"):
		return nil
	}
	d.doubtf("the field %s is missing", place.Field)
	return []string{"{" + place.Field + "}"} // so that the later operands keep their places
}
