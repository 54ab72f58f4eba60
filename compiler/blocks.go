package compiler

import (
	"maps"
	"slices"
	"strings"

	"rulec/grammar"
	"rulec/runtime/bytecode"
)

// blocks holds the compiler of each kind of block. Each kind's file adds its own.
var blocks = map[string]func(*compiler, *grammar.Block){
	"variables": settings(map[string]setting{"harmless": patternsSetting, "risky": patternsSetting, "files": filesSetting}),
}

// BlockKinds lists the words that start a block of settings.
func BlockKinds() []string { return slices.Sorted(maps.Keys(blocks)) }

func (c *compiler) compileBlocks() {
	c.eachDeclToCompile(func(_ *Source, d *grammar.Decl) {
		if d.Block == nil {
			return
		}
		if compile := blocks[d.Block.Kind.Text]; compile != nil {
			compile(c, d.Block)
		} else {
			c.unknown(d.Pos, "declaration", d.Block.Kind.Text, slices.Concat(BlockKinds(), grammar.Keywords, []string{grammar.ServerKeyword}))
		}
	})
}

// setting checks a value, and stores it under a key such as "variables.risky".
type setting func(c *compiler, key string, value *grammar.Value)

// settings compiles a block that is a plain list of settings.
func settings(schema map[string]setting) func(*compiler, *grammar.Block) {
	return func(c *compiler, block *grammar.Block) {
		if block.Label != nil {
			c.errorf(BadSetting, block.Label.Pos, "`%s` takes no name", block.Kind.Text)
		}
		for _, entry := range block.Entries {
			store := schema[entry.Key.Text]
			switch {
			case store == nil:
				c.unknown(entry.Key.Pos, "setting", entry.Key.Text, slices.Collect(maps.Keys(schema)))
			case entry.Input != nil:
				c.errorf(BadSetting, entry.Key.Pos, "`%s` takes no braces", entry.Key.Text)
			default:
				store(c, block.Kind.Text+"."+entry.Key.Text, entry.Value)
			}
		}
	}
}

// patternsSetting adds up the patterns of every file.
func patternsSetting(c *compiler, key string, value *grammar.Value) {
	c.addPatterns(key, value, asText)
}

func filesSetting(c *compiler, key string, value *grammar.Value) { c.addPatterns(key, value, asPath) }

func (c *compiler) addPatterns(key string, value *grammar.Value, as reading) {
	if c.policy.SettingSets[key] == nil {
		c.policy.SettingSets[key] = &bytecode.SetSpec{}
	}
	set := c.policy.SettingSets[key]
	set.Members = append(set.Members, c.patterns(value, as).Members...)
}

// wordsSetting adds up the words of every file.
func wordsSetting(c *compiler, key string, value *grammar.Value) {
	c.policy.Settings[key] = append(c.policy.Settings[key], c.words(value)...)
}

// singleSetting is one word or string that may be set once. check says what is wrong with it, or "".
func singleSetting(check func(text string) string) setting {
	return func(c *compiler, key string, value *grammar.Value) {
		text, ok := value.Text()
		if first, taken := c.settings[key]; taken {
			c.errorf(BadSetting, value.Pos, "%s is already set at %s:%d", key, first.Filename, first.Line)
		} else if !ok {
			c.errorf(BadSetting, value.Pos, "%s takes one word or string", key)
		} else if problem := check(text); problem != "" {
			c.errorf(BadSetting, value.Pos, "%s %s", key, problem)
		}
		c.settings[key], c.policy.Settings[key] = value.Pos, []string{text}
	}
}

// choiceSetting is one of a few words.
func choiceSetting(choices ...string) setting {
	return singleSetting(func(text string) string {
		if slices.Contains(choices, text) {
			return ""
		}
		return "is one of " + strings.Join(choices, ", ") + suggestion(text, choices)
	})
}
