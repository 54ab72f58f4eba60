package grammar_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"rulec/grammar"
)

const sample = `# A policy.
use std

set hosts = ["a.example", /^b/i]

program shipit {
  flag --dry-run -n
  command deploy { operands: read }
}

soft_deny deploy {
  when run shipit deploy
    and not (flag -n or host in hosts)
  topic ["deploy", "部署"]
  matches ` + "`shipit deploy \\\n  app.yaml`" + ` on "main"
  ignores Read { file_path: "app.yaml" }
}
`

var position = regexp.MustCompile(`"(End)?Pos":\{[^}]*\}`)

// tree returns the tree of a source as text, without its positions.
func tree(t *testing.T, source string) string {
	t.Helper()
	file, errs := grammar.Parse("p.gate", source)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	text, err := json.Marshal(file)
	if err != nil {
		t.Fatal(err)
	}
	return position.ReplaceAllString(string(text), "")
}

func TestFilesAsPeopleSaveThemGiveTheSameTree(t *testing.T) {
	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	for name, source := range map[string]string{
		"CRLF":              crlf,
		"BOM":               "\ufeff" + sample,
		"BOM and CRLF":      "\ufeff" + crlf,
		"mixed line ends":   strings.Replace(sample, "\n", "\r\n", 7),
		"no last line end":  strings.TrimSpace(sample),
		"tabs":              strings.ReplaceAll(sample, "\n  w", "\n\tw"),
		"no-break spaces":   strings.ReplaceAll(sample, "run shipit", "run\u00a0shipit"),
		"ideographic space": strings.ReplaceAll(sample, "topic ", "topic\u3000"),
		"files joined":      strings.Replace(sample, "program", "\ufeffprogram", 1),
	} {
		if diff := cmp.Diff(tree(t, sample), tree(t, source)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func asUTF16(text string, bigEndian bool) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestErrorsNameTheCauseAndThePlace(t *testing.T) {
	for _, c := range []struct{ source, place, cause string }{
		{asUTF16("\ufeff"+sample, false), "1:1", "UTF-16"},
		{asUTF16("\ufeff"+sample, true), "1:1", "UTF-16"},
		{asUTF16("use std", false), "1:1", "UTF-16"},
		{"# caf\xe9\nuse std", "1:1", "not valid UTF-8"},
		{"use std\ruse std/git\r", "1:1", "carriage return"},
		{"\x1b[1muse std", "1:1", "control character"},
		{"set a = [“x”]", "1:10", "curly quote"},
		{"set a = [\"x”]", "1:10", "no closing straight quote"},
		{"set a = ['x']", "1:10", "double quotes"},
		{"ask a { when flag –-force }", "1:19", "typographic dash"},
		{"ask a { when read /etc/passwd }", "1:19", "a path is written between double quotes"},
		{"ask a { when read *.csv }", "1:19", "patterns are written between double quotes"},
		{"ask a { matches `x }", "1:17", "no closing backtick"},
		{"ask a {\n  when read\n", "1:1", "closing bracket"},
		{"use std\nalow a { when run x -y }", "2:1", "did you mean `allow`"},
		{"ask a { when " + strings.Repeat("(", 200), "1:113", "nested more than"},
	} {
		_, errs := grammar.Parse("p.gate", c.source)
		if len(errs) == 0 || !strings.HasPrefix(errs[0].Error(), "p.gate:"+c.place+": ") || !strings.Contains(errs[0].Message, c.cause) {
			t.Errorf("%.40q: got %v, want %s: …%s…", c.source, errs, c.place, c.cause)
		}
	}
}

func TestParsingGoesOnAfterAnError(t *testing.T) {
	file, errs := grammar.Parse("p.gate", "set a = =\nuse std\nask a { ) }\nset b = []\n")
	if len(errs) != 2 || errs[0].Pos.Line != 1 || errs[1].Pos.Line != 3 || len(file.Decls) != 2 {
		t.Errorf("got %d declarations and %v, want 2 and errors on lines 1 and 3", len(file.Decls), errs)
	}
}

func TestQuoteReadsBack(t *testing.T) {
	for _, text := range []string{"", `a"b\n`, "tab\t\r\n", "\x00\x1b\u2028\ufeff", `C:\temp\`, "部署 😀"} {
		tokens, errs := grammar.Tokens("", grammar.Quote(text))
		if len(errs) > 0 || tokens[0].Type != grammar.String || tokens[0].Value != text {
			t.Errorf("%q reads back as %v, %v", text, tokens, errs)
		}
	}
}
