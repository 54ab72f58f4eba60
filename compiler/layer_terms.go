package compiler

import (
	"slices"

	"rulec/grammar"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

const layersBlock = "layers"

func init() {
	// Outside an installed layer the block has no effect, but is still checked.
	blocks[layersBlock] = func(c *compiler, block *grammar.Block) { new(layerTerms).read(c, block) }
}

// layerTerms are what a layer's `layers` blocks leave to the layers below it.
type layerTerms struct {
	overridable []string // globs of soft_deny rules
	settings    []string // kinds of block
	tightenOnly bool
	withoutStd  bool
}

func (t *layerTerms) read(c *compiler, block *grammar.Block) {
	word := func(only string, set *bool) setting {
		return func(c *compiler, key string, value *grammar.Value) {
			if text, _ := value.Text(); text != only {
				c.errorf(BadSetting, value.Pos, "%s takes only the word `%s`", key, only)
			}
			*set = true
		}
	}
	settings(map[string]setting{
		"std":   word("off", &t.withoutStd),
		"below": word("tighten", &t.tightenOnly),
		"overridable": func(c *compiler, _ string, value *grammar.Value) {
			for _, name := range c.terms(value, true) {
				t.overridable = append(t.overridable, name.text)
				if name.regexp {
					c.errorf(BadSetting, name.pos, "expected a rule's name or a glob, between double quotes")
				}
			}
		},
		"settings": func(c *compiler, _ string, value *grammar.Value) {
			for _, kind := range c.terms(value, true) {
				t.settings = append(t.settings, kind.text)
				if blocks[kind.text] == nil {
					c.unknown(kind.pos, "block", kind.text, BlockKinds())
				}
			}
		},
	})(c, block)
}

// opens reports whether lower layers may make exceptions to a rule.
func (t *layerTerms) opens(rule *Rule) bool {
	return rule.Tier == bytecode.SoftDeny && (rule.Marks&bytecode.Overridable != 0 || slices.ContainsFunc(t.overridable, func(glob string) bool {
		return pattern.Match(pattern.Wildcards(glob, pattern.Any, false), pattern.Literal(rule.Name)) == pattern.Yes
	}))
}
