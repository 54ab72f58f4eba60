package compiler

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"rulec/grammar"
)

// blocks holds the compiler of each kind of block. Each kind's file adds its own.
var blocks = map[string]func(*compiler, *grammar.Block){
	"variables": settings(map[string]setting{"harmless": patternsSetting, "risky": patternsSetting, "files": pathsSetting}),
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

func (c *compiler) addPatterns(key string, value *grammar.Value, as reading) {
	set := c.policy.SettingSets[key]
	addMembers(&set, c.patterns(value, as))
	c.policy.SettingSets[key] = set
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

// rangeSetting is a number or a duration within bounds.
func rangeSetting[T int | time.Duration](parse func(string) (T, error), least, most T, problem string) setting {
	return singleSetting(func(text string) string {
		if n, err := parse(text); err != nil || n < least || n > most {
			return problem
		}
		return ""
	})
}

var (
	limitSetting = rangeSetting(strconv.Atoi, 1, math.MaxInt, "is a whole number, 1 or more")
	daysSetting  = rangeSetting(strconv.Atoi, 1, 36500, "is a number of days, from 1 to 36500")
	textSetting  = singleSetting(func(string) string { return "" })
)
