package compiler_test

import (
	"strings"
	"testing"

	"rulec/compiler"
)

func TestEachKindOfErrorHasItsCode(t *testing.T) {
	sources := map[string]string{
		"syntax":          `ask a {`,
		"unknown-name":    `ask a { when run git psuh }`,
		"name-taken":      `set a = [] set a = []`,
		"bad-source":      `use "no-such-file.gate"`,
		"bad-rule":        `ask a { reason "No condition." }`,
		"bad-condition":   `ask a { when run git and operand }`,
		"bad-pattern":     `ask a { when read "../x" }`,
		"bad-case":        `ask a { when run ls matches "ls" on "a" on "b" }`,
		"bad-description": `program p { stdin }`,
		"bad-setting":     `profile p { network maybe }`,
		"past-limit":      `ask a { when read "` + strings.Repeat("{a,b}", 30) + `" }`,
	}
	for code := range compiler.ErrorTitles() {
		_, err := compiler.CompileText("p.gate", sources[code])
		if got := diagnostics(t, err)[0]; got.Code != code || got.Warning {
			t.Errorf("got the code %q, want the error %q:\n%s", got.Code, code, got)
		}
	}
}
