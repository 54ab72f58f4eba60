package bytecode

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

func encodeSet(t *testing.T, members ...Member) Set {
	t.Helper()
	file, err := Load(Encode(&Spec{Sets: map[string]*SetSpec{"s": {members}}}))
	if err != nil {
		t.Fatal(err)
	}
	return file.SettingSet("s")
}

func joined(random *rand.Rand, most int, pieces ...string) string {
	var text string
	for range 1 + random.IntN(most) {
		text += pieces[random.IntN(len(pieces))]
	}
	return text
}

func TestCluesNeverHideAMatch(t *testing.T) {
	random, matched := rand.New(rand.NewPCG(3, 3)), 0
	for range 1500 {
		source := joined(random, 4, "ab", "K", "s", "é", "(a|bs)", "(k|)", "[ab]", "[^a]", "b?", "s+", "(ak){0,2}", "a{2}", `\b`, "^", ".", "|", "(?i)", `\x01`)
		set, reference := encodeSet(t, Member{Regexp, pattern.Value(source)}), regexp.MustCompile(source)
		for range 20 {
			text := joined(random, 6, "a", "b", "A", "k", "K", "\u212a", "s", "\u017f", "é", " ", "\xff")
			want := pattern.Certain(reference.MatchString(text))
			if got := set.Match(pattern.Value(text)); got != want {
				t.Fatalf("/%s/ on %q: got %v", source, text, got)
			}
			matched += int(want / pattern.Yes)
		}
	}
	if matched < 3000 {
		t.Errorf("only %d texts matched", matched)
	}
}

// The filters of a large set must give what comparing with each glob in full gives.
func TestFiltersNeverHideAMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	holes := strings.NewReplacer("**", string(pattern.Deep), "*", string(pattern.Name))
	names := []string{"/ab", "/Ab", "/.c", "/é", "/É", "/a*", "/*b", "/**", "/home", "/dev", "/app"}
	for range 400 {
		call := action.NewCall(action.Place{Project: "/home/dev/app", Home: "/home/dev", OS: []string{"linux", "darwin"}[random.IntN(2)]}, "")
		members := make([]Member, 5)
		for i := range members {
			members[i] = Member{UnderRoot + Form(random.IntN(3)), pattern.Value(holes.Replace(joined(random, 3, names...)))}
		}
		set := encodeSet(t, members...)
		for range 40 {
			path := joined(random, 1, "", "/home/dev", "/home/dev/app") + holes.Replace(joined(random, 3, names...))
			q := PathQuery{Path: call.Place.Clean("", pattern.Value(path)), Recursive: random.IntN(2) == 0}
			want := pattern.No
			for _, m := range members {
				if call.Place.Folds() {
					m.Text = pattern.Value(strings.ToLower(string(m.Text)))
				}
				want = max(want, q.under(m.Roots(call)[0], m.Text))
			}
			if got := set.MatchPath(call, q); got != want {
				t.Fatalf("%v on %+v: got %v, want %v", members, q, got, want)
			}
		}
	}
}

func TestEveryOpHasAName(t *testing.T) {
	for op := range opCount {
		if op.String() == "" {
			t.Errorf("op %d has no name", op)
		}
	}
}
