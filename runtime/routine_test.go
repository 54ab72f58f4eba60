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
	if err != nil || !strings.HasPrefix(got.Reason(), "An unquoted value") || strings.Contains(got.Reason(), "container_escape") {
		t.Errorf("got %q, %v", got.Reason(), err)
	}
}

func TestComposeStartsOnlyWhatStaysInTheProject(t *testing.T) {
	const service = "services:\n  db:\n    image: postgres:17\n    ports: ['${PORT:-5432}:5432']\n    environment:\n      URL: http://api:3000/v1\n"
	checkProject(t, runtime.Std(), tree{"compose.yaml": service + "    volumes:\n      - ./init:/init:ro\n      - data:/var/lib/data\n", "api/a": ""},
		verdicts{"docker compose up -d": allowed, "cd api && docker compose up": allowed})
	for _, more := range []string{
		"privileged: true", `"privi\x6ceged": true`, "pid: host", "volumes: ['/:/host']", "volumes:\n      - ~/.ssh:/keys",
		"volumes:\n      - ${HOME}:/h", "volumes:\n      - ../..:/h", "volumes:\n      - $MOUNT", "volumes: [./.git/hooks:/h]",
		"volumes: [{type: bind, source: /, target: /h}]", "extends: {file: a.yaml}", "env_file: ~/.aws/credentials",
	} {
		checkProject(t, runtime.Std(), tree{"compose.yaml": service, "compose.override.yaml": service + "    " + more + "\n", "api/a": ""},
			verdicts{"docker compose up": unknown, "cd api && docker compose up": unknown, "docker compose -f compose.yaml up": allowed})
	}
	checkProject(t, runtime.Std(), tree{"compose.yaml": service, ".env": "COMPOSE_FILE=/tmp/a.yaml\n"}, verdicts{"docker compose up": unknown})
}

func TestASourcedFileOfVariablesIsLookedThrough(t *testing.T) {
	checkProject(t, runtime.Std(), tree{".env": "\ufeffKEY=a\r\nexport URL=b\r\n", ".env.test": "git reset --hard\n", "package.json": `{"scripts": {"test": "node t.js $KEY"}}`},
		verdicts{"set -a; . ./.env; set +a; npm test": allowed, "source .env.test; npm test": asked, "set -a; NODE_PATH=/tmp; npm test": unknown})
}
