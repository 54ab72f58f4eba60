package program

import (
	"slices"
	"strings"

	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// items returns the words that an `each` program takes from its input.
func (c *invocation) items() []word {
	unknown := []word{{Value: pattern.Any, Splits: true, From: c.inputs}}
	for _, option := range c.command.Options {
		if option.HasValue && !batches(option) && !option.Is("-P") && !option.Is("-I") && !option.Is("-i") {
			return unknown // it may change where the items come from, or how they are split
		}
	}
	lines := c.Behavior.Has(bytecode.WholeLines) || c.Has(bytecode.RolePlaceholder)
	items := collect.Map(c.in.Items, func(form pattern.Value) word {
		return word{Value: form, Many: true, From: c.inputs, Processes: c.in.Processes}
	})
	if items != nil {
		if !lines && (len(items) > 1 || !items[0].Value.Numeric()) && !c.namesAreWords(c.in.Items) {
			c.command.Doubt("file names that hold blanks are split; use -print0 and -0")
		}
		return items
	}
	text := string(c.in.Text)
	if !c.in.Redirected || !c.in.Text.Known() || strings.ContainsAny(text, "'\"\\\r") || c.Behavior.Has(bytecode.WholeLines) {
		return unknown
	}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || !lines && (r == ' ' || r == '\t') }) {
		items = append(items, word{Value: pattern.Value(strings.TrimLeft(item, " \t")), From: c.inputs})
	}
	if len(items) > MaxUnrolled || slices.ContainsFunc(c.command.Options, batches) && len(items) > 1 {
		return unknown
	}
	return items
}

// batches reports whether an option limits the items of one command.
func batches(option action.Option) bool { return option.Is("-n") || option.Is("-L") || option.Is("-l") }

// namesAreWords reports whether a look at the disk finds no path of these forms that xargs would split or unquote.
func (c *invocation) namesAreWords(forms []pattern.Value) bool {
	if !c.Live() || !c.cwd().Known() {
		return false
	}
	for _, form := range forms {
		glob := c.Call.Resolve(c.here(), form)
		if strings.ContainsAny(string(form), splitsItems) || pattern.Floats(glob) || len(c.Call.Writers(glob)) > 0 {
			return false
		}
		matches, complete := c.glob(glob)
		if !complete {
			return false
		}
		for _, match := range matches {
			if strings.ContainsAny(match[strings.LastIndexByte(glob.Prefix(), '/'):], splitsItems) {
				return false
			}
		}
	}
	return true
}

// splitsItems holds the characters that are special in the input of xargs.
const splitsItems = " \t\n'\"\\"

// maxReplaced is the number of words in which BSD's xargs replaces a placeholder.
const maxReplaced = 5

func (c *invocation) forItems(words, items []word) (out Stream) {
	placeholders := c.values(bytecode.RolePlaceholder)
	// In GNU's xargs, most limits on the number of items turn the placeholder off.
	if len(placeholders) == 0 || slices.ContainsFunc(c.command.Options, func(o action.Option) bool { return batches(o) && (!o.Is("-n") || o.Value != "1") }) {
		if len(placeholders) > 0 {
			items = []word{{Value: pattern.Any, Splits: true, From: c.inputs}}
		}
		out = c.Shell.Run(slices.Concat(words, items), Unknown())
		if len(placeholders) == 0 {
			return out
		}
	}
	placeholder := placeholders[0]
	if !placeholder.Known() || placeholder == "" {
		return Unknown(c.Opaque("a placeholder that is not known"))
	}
	unreplaced := slices.DeleteFunc(slices.Clone(words), func(w word) bool { return w.Value.Has(placeholder) })
	if len(placeholders) > 1 || words[0].Value.Has(placeholder) || len(words)-len(unreplaced) > maxReplaced && placeholder != "{}" {
		c.Opaque("a placeholder that programs replace differently", c.inputs...)
	}
	if len(items) == 0 {
		items = []word{{}}
	}
	for _, item := range items {
		out = out.Then(c.Shell.Run(c.substitute(words, placeholder, item), Unknown()))
	}
	return out
}

// substitute puts one item in place of each placeholder.
func (c *invocation) substitute(words []word, placeholder pattern.Value, item word) []word {
	replaced := slices.Clone(words)
	for i := range replaced {
		if w := &replaced[i]; w.Value.Has(placeholder) {
			if !c.Spend(len(w.Value) + strings.Count(string(w.Value), string(placeholder))*len(item.Value)) {
				item.Value = pattern.Any
			}
			w.Processes = nil
			if w.Value == placeholder {
				w.Processes = item.Processes
			}
			w.Value = pattern.Value(strings.ReplaceAll(string(w.Value), string(placeholder), string(item.Value)))
			w.From = action.Flow(w.From, item.From...)
		} else if w.Value.Has(pattern.Any) {
			w.From, w.Processes = action.Flow(w.From, item.From...), nil
		}
	}
	return replaced
}
