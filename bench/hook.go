package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	typedPrompt = `{"type":"user","uuid":"u%d","origin":{"kind":"human"},"promptSource":"typed","message":{"role":"user","content":"Fix the failing test."}}` + "\n"
	toolResult  = `{"type":"user","uuid":"r%d","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"t","content":"%s"}]}}` + "\n"
)

func transcript(size int) string {
	var out strings.Builder
	for i := 0; out.Len() < size; i++ {
		if i%50 == 0 {
			fmt.Fprintf(&out, typedPrompt, i)
		}
		fmt.Fprintf(&out, toolResult, i, strings.Repeat("ok ", 1000))
	}
	return out.String()
}

// payloads returns a hook's payload for each round.
func (w *workspace) payloads(session string, transcriptSize int) ([]string, error) {
	path, err := w.write(session+".jsonl", transcript(transcriptSize))
	payloads := make([]string, *rounds)
	for i := range payloads {
		payload, _ := json.Marshal(map[string]any{ // it holds only strings
			"session_id": session, "transcript_path": path, "cwd": w.project, "permission_mode": "default",
			"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_use_id": fmt.Sprint("toolu_", i),
			"tool_input": map[string]string{"command": strings.ReplaceAll(*w.lines[i%len(w.lines)].Command, "/home/dev", w.home)},
		})
		payloads[i] = string(payload)
	}
	return payloads, err
}

// process is a contestant that takes a hook's payload. Its commands take turns.
type process struct {
	name     string
	every    int
	payloads []string
	commands [][]string
}

func (p *process) command(round int) []string { return p.commands[round%len(p.commands)] }

// builds is how many binaries of its own each small program gets. How a file lies in the kernel's
// cache moves its start-up by a tenth, and so does running just after another use of the same file.
const builds = 5

func (w *workspace) processes() ([]process, error) {
	small, err1 := w.payloads("small", 50<<10)
	long, err2 := w.payloads("long", 100<<20)
	large, err3 := w.write("large.gate", "use std\n"+gateSource(generateRules(10000)))
	globs, err4 := w.write("globs.gate", "use std\n"+patternSource(10000))
	team, err5 := filepath.Abs("../examples/team.gate")
	err := errors.Join(err1, err2, err3, err4, err5)
	var all []process
	add := func(name, module, pkg string, payloads []string, more ...string) {
		p := process{name: name, payloads: payloads}
		for i := range builds {
			file := fmt.Sprint("process-", len(all), "-", i)
			err = errors.Join(err, build(module, pkg, w.path(file)))
			// Each has its own state, since the sandbox is probed again whenever another binary has used it.
			state := filepath.Join(w.home, ".local", "state", file)
			command := []string{w.path(file), "--client", "claude", "--home", w.home, "--state", state}
			p.commands = append(p.commands, append(command, more...))
		}
		all = append(all, p)
	}
	const hook = "./cmd/rulec-hook"
	add("an empty Go program", ".", "./empty", small)
	add("a Go program that only parses a command", ".", "./parse", small)
	add("rulec-hook, std", "..", hook, small)
	add("rulec-hook, examples/team.gate", "..", hook, small, "--policy", team)
	add("rulec-hook, std and 10,000 rules", "..", hook, small, "--policy", large)
	add("rulec-hook, std and 10,000 rules on globs", "..", hook, small, "--policy", globs)
	add("rulec-hook, a 100 MB transcript", "..", hook, long)
	all = append(all, process{"rulec hook, std", 5, small, [][]string{{w.path("rulec"), "hook"}}})
	if err != nil || !*peers {
		return all, err
	}
	safetyNet, codex, err := w.installPeers()
	if err != nil {
		return nil, err
	}
	return append(all,
		process{"cc-safety-net", 20, small, [][]string{safetyNet}},
		process{"codex execpolicy check (one rule, no shell parsing)", 5, small, [][]string{codex}},
	), nil
}

func benchHook(w *workspace) error {
	processes, err := w.processes()
	if err != nil {
		return err
	}
	var contestants []contestant
	var memory []string
	for _, p := range processes {
		contestants = append(contestants, contestant{p.name, p.every, func(round int) error {
			reply, err := w.exec(p.payloads[round], p.command(round)...)
			if strings.Contains(reply, "could not judge") {
				return errors.New(reply)
			}
			return err
		}})
		_, _ = w.exec(p.payloads[0], p.command(0)...) // fills the caches; the race reports a failure
		memory = append(memory, w.peakMemory(p.payloads[1%len(p.payloads)], p.command(0)))
	}
	medians, err := race(*rounds, contestants)
	if err != nil {
		return err
	}
	heading("Process", "Median", "× empty", "Resident")
	for i, c := range contestants {
		row(c.name, short(medians[i]), ratio(medians[i], medians[0]), memory[i])
	}
	return nil
}

// peakMemory asks GNU time, since a child of this process would inherit its high-water mark.
func (w *workspace) peakMemory(stdin string, args []string) string {
	report := w.path("memory")
	_, err := w.exec(stdin, append([]string{"/usr/bin/time", "-f", "%M", "-o", report}, args...)...)
	text, _ := os.ReadFile(report)
	var kilobytes float64
	if _, scanErr := fmt.Sscan(string(text), &kilobytes); err != nil || scanErr != nil {
		return "not measured"
	}
	return fmt.Sprintf("%.1f MB", kilobytes/1024)
}

func (w *workspace) installPeers() (safetyNet, codex []string, err error) {
	install := exec.Command("npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--prefix", w.path("peers"), "cc-safety-net@2.4.5", "@openai/codex@0.177.4")
	if out, err := install.CombinedOutput(); err != nil {
		return nil, nil, fmt.Errorf("npm: %w: %s", err, out)
	}
	// The native binary is timed, without the Node script that starts it.
	native, _ := filepath.Glob(w.path("peers/node_modules/@openai/codex-*/vendor/*/*/codex"))
	if len(native) == 0 {
		return nil, nil, errors.New("the codex package holds no binary for this system")
	}
	rules, err := w.write("codex.rules", `prefix_rule(pattern=["git", "status"], decision="allow")`)
	return []string{"node", w.path("peers/node_modules/cc-safety-net/dist/bin/cc-safety-net.js"), "hook", "--claude-code"},
		[]string{native[0], "execpolicy", "check", "--rules", rules, "--", "git", "status"}, err
}
