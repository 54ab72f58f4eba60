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

func benchHook(w *workspace) error {
	small, err1 := w.payloads("small", 50<<10)
	long, err2 := w.payloads("long", 100<<20)
	large, err3 := w.write("large.gate", "use std\n"+gateSource(generateRules(10000)))
	team, err4 := filepath.Abs("../examples/team.gate")
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return err
	}
	var contestants []contestant
	var memory []string
	add := func(name string, every int, payloads []string, args ...string) {
		contestants = append(contestants, contestant{name, every, func(round int) error {
			reply, err := w.exec(payloads[round], args...)
			if strings.Contains(reply, "could not judge") {
				return errors.New(reply)
			}
			return err
		}})
		_, _ = w.exec(payloads[0], args...) // fills the caches; the race reports a failure
		memory = append(memory, w.peakMemory(payloads[1%len(payloads)], args))
	}
	hook := w.path("rulec-hook")
	add("an empty Go program", 1, small, w.path("empty"))
	add("a Go program that only parses a command", 1, small, w.path("parse"))
	add("rulec-hook, std", 1, small, hook)
	add("rulec-hook, examples/team.gate", 1, small, hook, "--policy", team)
	add("rulec-hook, std and 10,000 rules", 1, small, hook, "--policy", large)
	add("rulec-hook, a 100 MB transcript", 1, long, hook)
	add("rulec hook, std", 5, small, w.path("rulec"), "hook")
	if *peers {
		safetyNet, codex, err := w.installPeers()
		if err != nil {
			return err
		}
		add("cc-safety-net", 20, small, safetyNet...)
		add("codex execpolicy check (one rule, no shell parsing)", 5, small, codex...)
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
