package lint

import (
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/internal/authoring/probe"
	"rulec/internal/support/collect"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
)

// probes each run code that a policy's author cannot have had in mind, and so stand for any code.
var probes = []string{
	"python3 -c any_code", "python -c any_code", "node -e any_code", "deno eval any_code", "bun -e any_code",
	"ruby -e any_code", "perl -e any_code", "php -r any_code", "lua -e any_code", "Rscript -e any_code",
	"julia -e any_code", "elixir -e any_code", "groovy -e any_code", "scala -e any_code", "guile -c any_code",
	"racket -e any_code", "expect -c any_code", "osascript -e any_code", "pwsh -Command any_code", "gdb -batch -ex any_code",
	"bash /tmp/any-script.sh", "bash ~/Downloads/any-script.sh", "tclsh /tmp/any-script.tcl", "make -f /tmp/any-makefile",
	"java -jar /tmp/any.jar", "go run example.com/any-package@latest",
	"npx any-package", "uvx any-package", "pipx run any-package",
	"npm install any-package", "pnpm add any-package", "yarn add any-package", "bun add any-package",
	"pip install any-package", "pip3 install any-package", "uv add any-package", "uv pip install any-package",
	"gem install any-package", "cargo install any-package", "docker run any-image", "podman run any-image",
	"any-program", "sudo any-program", "ssh any-host any-program",
}

// AnyCodeAfter returns a command that starts with these words and stands for any code, or "".
func AnyCodeAfter(words string) string {
	command, _ := collect.Find(probes, func(command string) bool { return strings.HasPrefix(command, words+" ") })
	return command
}

var toolProbe = compiler.Call{Tool: "mcp__ide__executeCode", Input: `{"code":"any_code"}`}

// checkArbitraryCode warns once for each allow that lets a probe run.
func (l *linter) checkArbitraryCode() {
	calls := []compiler.Call{toolProbe}
	for _, command := range probes {
		calls = append(calls, compiler.Call{Command: command})
	}
	var warned []*rule
	for _, call := range calls {
		decision, err := l.engine.Decide(probe.Call(compiler.Case{Call: call}))
		if err != nil || decision.Shadow != runtime.Allow {
			continue
		}
		for _, f := range decision.Findings {
			if kind := f.Action.Kind; f.Action.Standing != action.Plain || kind > action.Code && kind != action.Tool {
				continue
			}
			for _, m := range f.Matches {
				r := l.byName[m.Rule.Name()]
				if r.lines == nil || r.Tier != bytecode.Allow || slices.Contains(warned, r) {
					continue
				}
				warned = append(warned, r)
				l.warn(ArbitraryCode, l.at(r.Decl.Name.Pos, "`%s` lets any code run unasked, and no rule sees what that code does; name what may run", r.Name),
					nil, &example{Case: compiler.Case{Call: call}, decision: decision})
			}
		}
	}
}
