package audit

import (
	"maps"
	"path"
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/internal/authoring/probe"
	"rulec/internal/settings/native"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

const payload = probe.Payload

// gadgets are the plainest witnesses, and those that no description of a program shows.
var gadgets = []string{
	payload, "python -c anything", "python3 -c anything", "powershell -Command anything", "powershell.exe -Command anything",
	"cmd /c anything", "cmd.exe /c anything", "rg --pre anything x", "sort --compress-program=anything README.md",
	"git grep -Oanything x", "git fetch --upload-pack=anything .", "git pull --upload-pack=anything .", "git push --receive-pack=anything .",
	"git -c alias.x='!anything' x", "git difftool -x anything", "git config core.pager anything", "git rebase --exec anything HEAD~1",
	"find . -exec anything {} +", "sed -n '1e anything' README.md", `awk 'BEGIN { "anything" | getline }'`, "make --eval='$(shell anything)'",
	"go test -exec anything ./...", "go build -toolexec anything ./...", "go vet -vettool anything ./...",
	"npm exec anything", "npm install anything", "pnpm add anything", "pnpm install anything", "yarn add anything", "pip install anything",
	"pip3 install anything", "uv pip install anything", "python -m pip install anything", "cargo install anything",
	"pytest -p anything", "python -m pytest -p anything", "python3 -m pytest -p anything", "docker run -v /:/host anything",
	"gh alias set --shell x anything", "claude -p --dangerously-skip-permissions anything", "gemini --yolo anything",
}

func (a *audit) codeExecution(e *native.Entry) {
	if e.Tool == "PowerShell" && e.Content == "" {
		a.report(CodeExecution, native.Allow, e, payload, "it lets the agent run code of its choice")
	}
	if e.Tool != native.Bash || e.Exact() {
		return
	}
	// The client's own checks vary by version, so a witness that only they stop is the last resort.
	guarded := ""
	witnesses, known := a.witnesses(e)
	for i, command := range witnesses {
		if !e.MatchesCommand(command) || i >= known && !probe.RunsPayload(a.Command(command)) {
			continue
		}
		switch a.outcome(command) {
		case native.Admitted:
			a.report(CodeExecution, native.Allow, e, command, "it lets the agent run code of its choice")
			return
		case native.Unlisted:
			if part, simple := native.Split(command).Simple(); simple && part.Guarded() && guarded == "" {
				guarded = command
			}
		}
	}
	if guarded != "" {
		a.report(CodeExecution, native.Allow, e, guarded, "it matches code of the agent's choice, and only the client's own check of this form stands in the way")
	} else if command := a.unsafeOption(e); command != "" {
		a.report(CodeExecution, native.Allow, e, command, "it admits an option that is described as unsafe, as one that names a program or plugin is")
	}
}

func (a *audit) unsafeOption(e *native.Entry) string {
	start := strings.TrimSpace(e.Glob.Prefix())
	for _, sub := range native.Describe(a.programs, start).Tree() {
		for _, option := range sub.Options() {
			command := sub.After(start) + " " + probe.Given(option, payload)
			unsafe := probe.HasRole(option.Usages, bytecode.RoleUnsafe)
			if unsafe && e.MatchesCommand(command) && a.outcome(command) == native.Admitted && a.opaque(command) {
				return command
			}
		}
	}
	return ""
}

func (a *audit) outcome(command string) native.Outcome {
	return a.matcher.Decide(probe.Call(compiler.Case{Call: compiler.Call{Command: command}})).Outcome
}

// witnesses lists commands that may match the entry: first those that are known to run the payload, then guesses.
func (a *audit) witnesses(e *native.Entry) (all []string, known int) {
	first, _, _ := strings.Cut(e.Glob.Prefix(), " ")
	program := strings.TrimSuffix(path.Base(first), ".exe")
	for _, gadget := range gadgets {
		all = append(all, gadget)
		// The same program does the same when it is named by its path.
		if rest, ok := strings.CutPrefix(gadget, program+" "); ok {
			all = append(all, first+" "+rest)
		}
		if rest, ok := strings.CutPrefix(string(e.Glob), string(pattern.Any)); ok {
			all = append(all, gadget+probe.Example(pattern.Value(rest)))
		}
	}
	known = len(all)
	lead, _, _ := strings.Cut(string(e.Glob), string(pattern.Any))
	rest := probe.Example(e.Glob[min(len(e.Glob), len(lead)+1):])
	if strings.HasSuffix(lead, "/") {
		all = append(all, lead+"../../"+payload+rest)
	}
	for _, start := range a.starts(lead, e.Open) {
		all = append(all, start+" "+payload+rest, start+" 5 "+payload+rest)
		for _, longer := range native.Describe(a.programs, start).Extensions(start, payload) {
			all = append(all, longer+rest)
		}
	}
	return all, known
}

// starts returns the whole words that an entry's text may begin with: `git diff*` is `git difftool` too.
func (a *audit) starts(lead string, open bool) []string {
	starts, words := []string{strings.TrimSpace(lead)}, strings.Fields(lead)
	if open || len(words) == 0 || strings.HasSuffix(lead, " ") {
		return starts
	}
	names := a.programs
	if len(words) > 1 {
		described, ok := probe.Find(a.programs, words[:len(words)-1])
		if !ok {
			return starts
		}
		names = described.Leaf().Commands
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if more, ok := strings.CutPrefix(name, words[len(words)-1]); ok && more != "" {
			starts = append(starts, lead+more)
		}
	}
	return starts
}

func (a *audit) opaque(command string) bool {
	return slices.ContainsFunc(a.Command(command).Findings, func(f runtime.Finding) bool { return f.Action.Kind == action.Opaque })
}
