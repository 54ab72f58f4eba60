package grammar

import (
	"io/fs"
	"strings"
	"testing"

	"rulec/rules"
)

// FuzzParse wants every error to have a place in the source, and a file as Windows saves it to read the same.
func FuzzParse(f *testing.F) {
	packs, _ := fs.Glob(rules.FS, "*/*.gate")
	for _, name := range append(packs[:3], "agent.gate") {
		text, _ := rules.FS.ReadFile(name)
		for _, part := range strings.SplitN(string(text), "\n\n", 12)[:3] {
			f.Add(part[:min(len(part), 500)])
		}
	}
	f.Add("allow a overrides b { when not (read /a/i or from run [x] ...)\n matches T { a: [{b: `c`}] } in \"\\u00e9\" }\nlog x { a 1 }")
	f.Fuzz(func(t *testing.T, source string) {
		file, errs := Parse("f.gate", source)
		for _, err := range errs {
			if err.Pos.Line < 1 || err.Pos.Offset > len(source) || err.Message == "" {
				t.Fatalf("an error with no place or no message: %+v", err)
			}
		}
		if len(errs) > 0 || strings.ContainsAny(source, "\r\ufeff") {
			return
		}
		saved, errs := Parse("f.gate", "\ufeff"+strings.ReplaceAll(source, "\n", "\r\n"))
		if len(errs) > 0 || len(saved.Decls) != len(file.Decls) {
			t.Fatalf("with a BOM and CRLF: %d declarations, want %d; %v", len(saved.Decls), len(file.Decls), errs)
		}
	})
}
