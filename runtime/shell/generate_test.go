package shell_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// scriptGrammar holds the forms of generated scripts. An upper-case letter stands for any form of that name.
// The programs are stubs: qa succeeds, qb fails, qc reads a line, qn prints a number,
// qw runs its arguments, and qs and qd start bash and dash.
var scriptGrammar = map[byte][]string{
	'L': {"S", "S", "S; S", "S\nS", "S; S; S", "S & wait", "S # c\nS", "S;\n\nS"},
	'S': {
		"C", "C", "C", "C", "A", "A", "A", "B", "B", "S && S", "S || S", "S | S", "! C", "{ L; }", "(L)", "{ L; } R", "S R",
		"if L; then L; fi", "if S; then L; else L; fi", "if S; then S; elif S; then S; else S; fi",
		"for V in W W; do L; done", "for V in W; do S; J; S; done", "for V in D D D; do S; S && J; S; done", "for V; do L; done",
		"for ((n=0; n<2; n++)); do L; done", "while qa; do L; break; done", "until qb; do S; S || J; S; break; done",
		"echo W | while read V; do L; done", "case W in a) L;; *) L;; esac", "case W in W) S;& b) S;; esac",
		"qf() { L; }; qf W W", "qf() { S; J; S; }; qf W", "function qf { local V=W; L; }; qf", "qf() { S && local V; A; }; qf; C", "qf() (L); A qf W",
		"qa() { L; }", "qf W", "export V=D; S; qs -c 'qa \"$v\" $w'", "qf() { local V=D; S; qs -c 'qa \"$v\"'; }; qf", "eval Q", "eval W W", "trap Q 0", "qs -c Q W W", "qd -c Q W W", "A qs -c Q", "echo Q | qs", "qs <<< Q", "qd <<< Q",
		"{ qs <<'e'\nL\ne\n}", "{ qs <<e\nL\ne\n}", "{ qc <<e\nW W\ne\n}", "{ qc <<-e\n\tW\\\n\te\n}", "{ qc W <<\"e\"; S\nW\ne\n}",
		"[[ W == W ]]", "[[ W =~ a ]]", "[[ -n W && W ]]", "((N))", "time C", "J",
	},
	'C': {"P W", "P W W", "P $v $w", `P "$v" "$w"`, `P "$v" "$w" "$@"`, "A P W", "P W R", "R P W", "qw P W", "command P W", "builtin echo W", "echo W", "W W", "exec P W"},
	'P': {"qa", "qa", "qa", "qb", "qb", "qc", `q\a`, `"qa"`, "q''b", "{qa,a}", "$'qa'", "q\\\na"},
	'A': {"V=D", "V=D", "V=W", "V=W", "V=P", "V+=W", "V=W V=W", "V=", "V=(W W)", "n=$((N))"},
	'B': {
		"export V=W", "export V", "export V=D V=$v", "local V=W", "declare V=W", "typeset V", "readonly V=D", "unset V", "unset qa", "set -- W W", "set -e", "set -u", "shift",
		"read V <<< W", "true", "false", ":", ": W", "exec R", "command export V=D", "A true", "A eval Q", "builtin unset V", "F", "F", "F && C", "F; C",
	},
	'J': {"break", "continue", "return", "return 1", "exit", "exit 1", "A break", "A return", "eval break", "(exit)", ": $((N))", ": ${u?}"},
	'V': {"v", "v", "w", "w", "n"},
	'D': {"a", "b", "ab", "o", "1", "'a b'", `"a*"`, "''", "qa", "'qb a'", "' '"},
	'W': {
		"D", "D", "D", "D", "$V", "$V", `"$V"`, `"$V"`, "${V}", "WW", `"a $V"`, `"$V"a`, "$1", `"$2"`, "$@", `"$@"`, `"$*"`, `a"$@"b`, "$*", "$10", "$?", "$!",
		"a*", "?", "[ab]", "*b", "{a,b}", "a{,b}", "{W,W}", "{a}", `\a`, `a\ b`, `\$v`, `"\$v"`, `"\a"`, `'\'`, `$'a\n'`, `$'\''`, `$"a"`, "a#", "a=b", "a}", "!",
		"$(L)", `"$(L)"`, "$(echo W)", `"$(echo W W)"`, "$(echo D R)", "`echo D`", "`C`", "$((N))", "$[N]", "$(qn R)", "$(qn)", "X", "X", `"X"`,
	},
	'N': {"1", "1+2", "n", "n++", "n=2", "v=1", "$n", "1**-1", "n<1 && (w=3)", "1 1", "$w"},
	'R': {">o", ">>o", ">W", "<o", "<W", "<<< W", "2>o", "&>o", ">|o", "<>o", "3>o", "3<o", "<&3", "<u"},
}

// The two families of scripts. See confined.
var (
	folderForms = map[byte][]string{
		'F': {"cd a", "cd b", "cd W", "cd", "cd -", "pushd a", "pushd b", "popd", "cd o", "command cd a", "cd a >&3", "C 2>&1", "C >&2", "C |& C"},
		'X': {"<(L)", "${u-W}", "${V-W}", "${V+W}", "${V=W}", "$V"},
	}
	cuttingForms = map[byte][]string{
		'F': {"printf %s W", `printf '%s\n' W W | qs`, ": $((1%n))", ": $((1%0))", "V[1]=W"},
		'X': {"${V%b}", "${V#a}", "${V%%*}", "${V##?}", "${V%W}", "${V:-W}", "${V:=D}", "${V:+W}", "${V:1}", "${#V}", "$#", "$#V", "${V[@]}", "${V[0]}", "$V[1]", "$V:u", "$(printf %s W)"},
	}
)

// punctuation is what mutations put in.
var punctuation = strings.Split("'|\"|\\|`|$|(|)|{|}|[|]|<|>|&|;|#|!|*|?|=|,|-|+|@|^|:|\n|\t| |\\\n|\r|$(|${|<<|((|))", "|")

type generator struct {
	*rand.Rand
	family map[byte][]string
}

// generate returns a script, which may not be confined.
func generate(seed uint64) string {
	g := generator{rand.New(rand.NewPCG(seed, 0)), folderForms}
	if g.IntN(3) == 0 {
		g.family = cuttingForms
	}
	script := g.expand("v=D; w=D; n=1\nL\nqa $v \"$w\"", 0)
	if g.IntN(4) == 0 {
		script = g.expand("v=D; w=D; L; qa \"$v\"\nqa $v \"$w\"", 0)
	}
	for range max(0, g.IntN(6)-2) {
		script = g.mutate(script)
	}
	return script
}

func (g *generator) expand(form string, depth int) string {
	var out strings.Builder
	for _, name := range []byte(form) {
		forms := scriptGrammar[name]
		if forms == nil {
			forms = g.family[name]
		}
		switch {
		case name == 'Q':
			out.WriteString("'" + strings.ReplaceAll(g.expand("L", depth+1), "'", `'\''`) + "'")
		case forms == nil:
			out.WriteByte(name)
		default:
			// The first forms are the simplest, so deep scripts come to an end.
			if depth > 2+g.IntN(5) {
				forms = forms[:(len(forms)+7)/8]
			}
			out.WriteString(g.expand(forms[g.IntN(len(forms))], depth+1))
		}
	}
	return out.String()
}

func (g *generator) mutate(script string) string {
	at, inserted := g.IntN(len(script)), "|"
	if pick := g.IntN(len(punctuation) + 1); pick < len(punctuation) {
		inserted = punctuation[pick]
	}
	switch g.IntN(4) {
	case 0:
		return script[:at] + script[at+1:]
	case 1:
		return script[:at] + inserted + script[at+1:]
	}
	return script[:at] + inserted + script[at:]
}

var (
	vocabulary = strings.Fields(`a b c e n o q s u v w qa qb qc qd qf qn qs qw
		if then elif else fi for in do done while until case esac function time
		break builtin cd command continue declare echo eval exec exit export false local popd printf pushd
		read readonly return set shift trap true typeset unset wait`)
	letters     = regexp.MustCompile(`[a-z]+`)
	dataLetters = regexp.MustCompile(`^(q[a-dfsw]|[abnovw])+$`)
	alphabet    = regexp.MustCompile("^[a-z0-3 \t\r\n'\"\\\\`$(){}\\[\\]<>&;|#!*?=,+@^:%-]*$")
	showsPath   = regexp.MustCompile(`cd|pushd|popd|command-|[<>]\(|>&|\|&|(^|[^a-z0-3\]+])=`)
	escapes     = regexp.MustCompile(`\\([^a-z \n']|'([^']|$))`)
	computes    = regexp.MustCompile(`\(\(|\$\{?[\[?$!#]`)
	cutsText    = regexp.MustCompile(`%|\$[^;\n]*[#:\[]`)
)

// confined reports whether a script can name nothing but the stubs and what is in its folder.
//
// It has no slash, dot, tilde or capital, no digit that spells one in an escape, and no word outside
// the vocabulary, so it cannot write a path or change PATH. Some commands print a path inside the
// folder, so a script with one of those has none of the expansions that could cut a slash out of it.
// Likewise one that may decode an escape computes no digits.
func confined(script string) bool {
	bare := strings.NewReplacer("'", "", `"`, "", "\\\n", "", `\`, "").Replace(script)
	unknown := func(word string) bool { return !slices.Contains(vocabulary, word) && !dataLetters.MatchString(word) }
	return alphabet.MatchString(script) && !slices.ContainsFunc(letters.FindAllString(script, -1), unknown) &&
		(!strings.Contains(bare, "echo") && !strings.Contains(bare, "printf") || !escapes.MatchString(script) || !computes.MatchString(bare)) &&
		(!showsPath.MatchString(strings.ReplaceAll(bare, "command ", "command")) || !cutsText.MatchString(bare))
}

func TestOnlyConfinedScriptsRun(t *testing.T) {
	for script, want := range map[string]bool{
		"cd a; qa $v": true, "qa ${v%b}": true, "ls": false, "cd ..": false, "qa >/a": false, "qa >~": false, `qa $'\57'`: false,
		`echo "\0"$((3*3*3*2+3))`: false, "qa $PWD": false, "path=a": false, "command -p qa": false, "v=$(cd -); qa >${v::1}a": false, "v=$(command -v qa); qa ${v%a}": false,
	} {
		if confined(script) != want {
			t.Errorf("%s: want %v", script, want)
		}
	}
}
