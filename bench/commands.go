package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
)

// inputs are the files of one size that the commands are timed on.
type inputs struct{ policy, calls, settings string }

func (w *workspace) inputs(size int) (inputs, error) {
	var history strings.Builder
	var allowed []string
	for i := range 10 * size {
		if err := json.NewEncoder(&history).Encode(w.lines[i%len(w.lines)]); err != nil {
			return inputs{}, err
		}
	}
	for i := range size / 10 {
		allowed = append(allowed, fmt.Sprintf("Bash(tool%d status *)", i))
	}
	encoded, err1 := json.Marshal(map[string]any{"permissions": map[string]any{"allow": allowed}})
	policy, err2 := w.write(fmt.Sprint("policy", size, ".gate"), "use std\n\n"+gateSource(generateRules(size)))
	calls, err3 := w.write(fmt.Sprint("calls", size, ".jsonl"), history.String())
	settings, err4 := w.write(fmt.Sprint("settings", size, ".json"), string(encoded))
	return inputs{policy, calls, settings}, errors.Join(err1, err2, err3, err4)
}

// benchEdits times what an author waits for after each edit of a small policy, against starting rulec at all.
func benchEdits(w *workspace) error {
	team, err1 := os.ReadFile("../examples/team.gate")
	payloads, err2 := w.payloads("edits", 50<<10)
	rulec, hook, policy := w.path("rulec"), w.path("rulec-hook"), w.path("edited.gate")
	if err := errors.Join(err1, err2, build("..", "./cmd/rulec-hook", hook)); err != nil {
		return err
	}
	afterEdit := func(name, more string, args ...string) contestant {
		return contestant{name, 1, func(round int) error {
			if _, err := w.write("edited.gate", fmt.Sprintf("%s\n%s\n# %d\n", team, more, round)); err != nil {
				return err
			}
			_, err := w.exec(payloads[round%len(payloads)], args...)
			return err
		}}
	}
	contestants := []contestant{
		afterEdit("`version`", "", rulec, "version"),
		afterEdit("`check`", "", rulec, "check", policy),
		afterEdit("`explain`", "", rulec, "explain", "--policy", policy, "git push"),
		afterEdit("the first hook call", "", hook, "--client", "claude", "--home", w.home, "--policy", policy),
		afterEdit("`check`, with `extend secret_files`", `extend secret_files = ["**/*.vault"]`, rulec, "check", policy),
		afterEdit("`check`, with `extend program git`", "extend program git { command ship }", rulec, "check", policy),
	}
	medians, err := race(21, contestants)
	if err != nil {
		return err
	}
	heading("After an edit of examples/team.gate", "Time", "Against `version`")
	for i, c := range contestants {
		row(c.name, short(medians[i]), ratio(medians[i], medians[0]))
	}
	return nil
}

// benchCommands times each command as users call it: on 100 rules, 1,000 calls or 10 settings
// entries, and on ten and a hundred times that.
func benchCommands(w *workspace) error {
	if err := benchEdits(w); err != nil {
		return err
	}
	fmt.Println()
	var sizes []inputs
	for _, size := range []int{100, 1000, 10000} {
		in, err := w.inputs(size)
		if err != nil {
			return err
		}
		sizes = append(sizes, in)
	}
	heading("Command", "Small", "10 times", "100 times")
	for _, command := range []string{
		"build POLICY -o out.gatec", "check POLICY", "test POLICY --update", "fmt --check POLICY", "disasm POLICY",
		"explain --policy POLICY true", "export claude --policy POLICY", "import SETTINGS", "audit SETTINGS",
		"eval --jsonl", "replay --json CALLS", "diff std POLICY", "suggest CALLS",
	} {
		var contestants []contestant
		for _, in := range sizes {
			args := strings.Fields(command)
			for i := range args {
				args[i] = strings.NewReplacer("POLICY", in.policy, "CALLS", in.calls, "SETTINGS", in.settings).Replace(args[i])
			}
			var stdin []byte
			if args[0] == "eval" {
				stdin, _ = os.ReadFile(in.calls) // it was just written
			}
			contestants = append(contestants, contestant{command, 1, func(int) error {
				_, err := w.exec(string(stdin), append([]string{w.path("rulec")}, args...)...)
				return err
			}})
		}
		medians, err := race(3, contestants)
		if err != nil {
			return err
		}
		row("`"+command+"`", short(medians[0]), short(medians[1]), short(medians[2]))
	}
	return nil
}
