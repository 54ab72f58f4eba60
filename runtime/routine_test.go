package runtime_test

import (
	"strings"
	"testing"

	"rulec/runtime"
)

func TestAListOfProcessesCountsOnlyWhileItIsUnchanged(t *testing.T) {
	for _, command := range []string{
		`p=$!; p+=0; kill $p`, `kill ${!}0`, `kill 1$!`, `kill -- -$!`, `p=$!; kill ${p/*/-1}`, `p=$!; kill ${p:-1}`, `p=$!; read p; kill $p`,
		`p=$!; if test -f a; then p=$PPID; fi; kill $p`, `if test -f a; then p=$!; fi; kill $p`, `p=$!; p=$((p-1)); kill $p`,
		`p=$!; while true; do kill $p; p=$?; done`, `p=$!; p[1]=1; kill ${p[1]}`, `p=$!; ((p--)); kill $p`, `p=$!; printf -v p 1; kill $p`,
		`for p in $! $PPID; do kill $p; done`, `kill $(lsof -ti :3000 | cut -c1)`, `kill $(lsof -ti :3000 | head -c 1)`,
		`kill $(lsof -ti :3000 || echo 1)`, `lsof -ti :3000 | xargs -I{} kill 1{}`, `lsof -ti :3000 | xargs -d 1 kill`,
		`lsof -ti :3000 | xargs kill 1`, `lsof -ti :3000 | head -1 < ids | xargs kill`, `lsof -ti :3000 | xargs kill < ids`,
		`kill $(lsof -ti :3000-3999)`, `kill $(lsof -ti :$P)`, `kill $(lsof -t)`, `kill $(lsof -ti)`, `kill $(./lsof -ti :3000)`,
		`lsof() { echo 1; }; kill $(lsof -ti :3000)`, `kill -9 -15 $!`, `kill $(ssh a lsof -ti :3000)`, `sudo kill $!`,
	} {
		got, err := runtime.Std().Decide(runtime.Call{Command: command, Place: runtime.Place{Cwd: "/app", Project: "/app", Home: "/home/dev"}})
		if err != nil || got.Verdict == allowed {
			t.Errorf("%s: got %v, %v", command, got.Verdict, err)
		}
	}
}

func TestTheReasonNamesAnUnquotedValueFirst(t *testing.T) {
	got, err := runtime.Std().Decide(runtime.Call{Command: "curl https://github.com/$(cat name.txt)", Place: runtime.Place{Cwd: "/app", Project: "/app"}})
	if err != nil || !strings.HasPrefix(got.Reason(), "An unquoted value") {
		t.Errorf("got %q, %v", got.Reason(), err)
	}
}

func TestASourcedFileOfVariablesIsLookedThrough(t *testing.T) {
	checkProject(t, runtime.Std(), tree{".env": "\ufeffKEY=a\r\nexport URL=b\r\n", ".env.test": "git reset --hard\n", "package.json": `{"scripts": {"test": "node t.js $KEY"}}`},
		verdicts{"set -a; . ./.env; set +a; npm test": allowed, "source .env.test; npm test": asked, "set -a; NODE_PATH=/tmp; npm test": unknown})
}

func TestASourcedFileMayOnlySetPlainVariables(t *testing.T) {
	const call = "set -a; source .env; npm test"
	plain := "# Local settings\nENV=dev\nUID=1000\nEMPTY=\nexport A='x $(y)' B=\"${A:-z}/$HOME\" # why\nKEY=\"one\ntwo\"\n"
	checkProject(t, runtime.Std(), tree{".env": plain}, verdicts{call: allowed, call + "; typeset KEY": asked})
	for _, line := range []string{
		"python3 x.py", "A=$(./x)", "A=`./x`", "A=b ./x", "A=b > x", "A=<(./x)", "A=$((B))", "A[B]=1", "A=(b)", "A=${B@P}", "A=${!B}",
		"A=${PATH:=.}", "A=${B:-$(./x)}", "A=${B:C}", "head() { ./x; }", "alias head=./x", "export -f a", "export", "export $A", ". ./x",
		"declare -i A=B", "A=1 &", "A='", "RANDOM='a[$(./x)]'", "PATH=bin:$PATH", "export LD_LIBRARY_PATH=.", "LD_PRELOAD=./x.so",
		"GIT_SSH_COMMAND=./x", "GIT_DIR=x", "BASH_ENV=x", "IFS=/", "RULEC_ACTIVATED=x", "NODE_OPTIONS='-r ./x'", "A=$B[PATH=1]",
	} {
		t.Run(line, func(t *testing.T) {
			checkProject(t, runtime.Std(), tree{".env": plain + line + "\n"}, verdicts{call: asked})
		})
	}
}
