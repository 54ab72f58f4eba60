package jsonfile

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEditsKeepComments(t *testing.T) {
	const text = `// 1
{
  /* 2 */ "url": "https://a.test/*b*/", // 3
  "hooks": { // 4
    "A": [
      {"x": 1 /* 5 */}, // 6
      {"x": 2} // 7
    ]
    // 8
  } /* 9 */
} // 0`
	comments := regexp.MustCompile(`(//|/\*) \d`)
	x := func(numbers ...int) (list []any) {
		for _, n := range numbers {
			list = append(list, map[string]int{"x": n})
		}
		return list
	}
	for name, edit := range map[string]func(*File) error{
		"a new key":       func(f *File) error { return f.Set("b.c", true) },
		"a new inner key": func(f *File) error { return f.Set("hooks.B", x(3)) },
		"a longer list":   func(f *File) error { return f.Set("hooks.A", x(1, 2, 3)) },
		"a changed list":  func(f *File) error { return f.Set("hooks.A", x(3, 2)) },
		"no first":        func(f *File) error { return f.Set("hooks.A", x(2)) },
		"no last":         func(f *File) error { return f.Set("hooks.A", x(1)) },
		"no list":         func(f *File) error { return f.Delete("hooks.A") },
		"no hooks":        func(f *File) error { return f.Delete("hooks") },
	} {
		for _, saved := range []string{text, bom + strings.ReplaceAll(text, "\n", "\r\n")} {
			f, err := ParseWithComments([]byte(saved))
			if err != nil {
				t.Fatal(err)
			}
			if got := string(f.Bytes()); got != saved {
				t.Fatalf("with no edit, got %q", got)
			}
			if err := edit(f); err != nil {
				t.Fatal(err)
			}
			got := string(f.Bytes())
			again, err := ParseWithComments([]byte(got))
			if err != nil || again.Get("@ugly").Raw != f.Get("@ugly").Raw {
				t.Fatalf("%s: %v in\n%s", name, err, got)
			}
			if !slices.Equal(comments.FindAllString(got, -1), comments.FindAllString(text, -1)) {
				t.Errorf("%s: comments were lost or moved in\n%s", name, got)
			}
			bare := regexp.MustCompile(`// \d|/\* \d \*/`).ReplaceAllString(got, "")
			if _, err := Parse([]byte(bare)); err != nil {
				t.Errorf("%s: without its comments, it is not JSON: %v\n%s", name, err, got)
			}
		}
	}
	if _, err := ParseWithComments([]byte("{\n// a\n\"a\" 1}")); err == nil || !strings.Contains(err.Error(), "line 3") {
		t.Errorf("a mistake: got %v", err)
	}
}
