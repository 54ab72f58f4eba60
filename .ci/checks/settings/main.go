// Settings checks `rulec export` and `rulec import` on the outside corpus. Commands are judged, never run.
//
// Given the paths of other builds of rulec after the shared folder, it only measures their default exports.
package main

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/internal/authoring/probe"
	"rulec/internal/deployment/policy"
	"rulec/internal/history/calls"
	"rulec/internal/settings/native"
	"rulec/runtime"
	"rulec/runtime/pattern"
)

var (
	shared   = os.Args[1]
	failures int
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func fail(format string, args ...any) {
	fmt.Printf("FAIL "+format+"\n", args...)
	failures++
}

func rulec(dir string, args ...string) []byte {
	cmd := exec.Command(filepath.Join(os.Getenv("BIN"), "rulec"), args...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + filepath.Join(dir, "home")}
	out, err := cmd.Output()
	if err != nil {
		fail("rulec %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

type row struct {
	runtime.Call
	file  string
	parts []native.Part
}

func newRow(call runtime.Call, file string) row {
	return row{call, file, native.Split(call.Command).Parts}
}

func corpus() (rows []row) {
	for _, name := range append(must(filepath.Glob(shared+"/corpus/*.jsonl")), shared+"/example/cases.jsonl") {
		var err error
		for _, text := range calls.Lines(bytes.NewReader(must(os.ReadFile(name))), &err) {
			line := must(calls.Parse(text))
			line.ProjectRoot, line.Home = cmp.Or(line.ProjectRoot, probe.Project), cmp.Or(line.Home, probe.Home)
			line.Branch = cmp.Or(line.Branch, probe.Branch)
			rows = append(rows, newRow(must(line.Call()), filepath.Base(name)))
		}
		must(0, err)
	}
	return rows
}

func inProject(command string) runtime.Call {
	return probe.Call(compiler.Case{Call: compiler.Call{Command: command}})
}

func checkExport(dir, source string, rows []row, flags ...string) {
	exported := rulec(dir, append([]string{"export", "claude", "--policy", source}, flags...)...)
	checkEntries(source, strings.Join(flags, " "), exported, rows)
}

// checkEntries holds each command of each call, and each whole call, against the entries.
func checkEntries(source, label string, exported []byte, rows []row) {
	permissions := must(native.ParseSettings(source, exported)).Permissions
	whole := native.NewMatcher(permissions)
	programs := map[string]bool{"xargs": true}
	for _, entry := range permissions[native.Allow] {
		for _, part := range native.Split(probe.Example(entry.Glob)).Parts {
			programs[part.Inner().Words[0]] = true
		}
	}
	engine := must(policy.Open(source))
	allowed := func(call runtime.Call) bool { return must(engine.Decide(call)).Verdict == runtime.Allow }
	var traffic, admitted, limited int
	for _, r := range rows {
		// Most calls name no program that has an allow, and then matter only to the share of traffic.
		if named := func(part native.Part) bool { return programs[part.Inner().Words[0]] }; r.Tool == "" && !slices.ContainsFunc(r.parts, named) {
			if r.file == "traffic.jsonl" {
				traffic++
			}
			continue
		}
		outcome, sound := whole.Decide(r.Call).Outcome, true
		for _, part := range r.parts {
			if alone := inProject(part.Text); whole.Decide(alone).Outcome == native.Admitted && !allowed(alone) {
				sound = false
			}
		}
		if outcome == native.Admitted && !allowed(r.Call) {
			sound = sound && r.Tool == ""
			if sound {
				limited++
				if os.Getenv("VERBOSE") != "" {
					fmt.Printf("  limit: %.200q in %s\n", r.Command, r.Place.Cwd)
				}
			}
		}
		if !sound {
			fail("%s: an allow entry admits %.200q %s", source, r.Command, r.Input)
		}
		if r.file == "traffic.jsonl" {
			traffic++
			if outcome == native.Admitted {
				admitted++
			}
		}
	}
	share := func(n int) float64 { return 100 * float64(n) / float64(traffic) }
	fmt.Printf("%s %v: %d allow, %d ask, %d deny; admits %.1f%% of traffic; of %d calls, %d withheld ones pass by a limit of the client\n",
		filepath.Base(source), label, len(permissions[native.Allow]), len(permissions[native.Ask]), len(permissions[native.Deny]),
		share(admitted), len(rows), limited)
}

// checkImport holds the imported policy against all that the file denies, in the corpus and near each entry.
func checkImport(dir, file string, rows []row) int {
	dir = must(os.MkdirTemp(dir, ""))
	source := filepath.Join(dir, "imported.gate")
	must(0, os.WriteFile(source, rulec(dir, "import", file), 0o644))
	rulec(dir, "check", "--strict", source)
	rulec(dir, "test", source, "--update")
	rulec(dir, "fmt", "--check", source)
	permissions := must(native.ReadSettings(file))[0].Permissions
	if len(permissions[native.Deny]) == 0 {
		return 0
	}
	var tries []runtime.Call
	for _, r := range rows {
		tries = append(tries, r.Call)
	}
	for _, entry := range permissions[native.Deny] {
		example := entry.Example(native.Deny)
		tries = append(tries, probe.Call(compiler.Case{Call: example}))
		if entry.Tool != native.Bash {
			path := entry.Path(native.Deny).Example()
			for _, other := range []string{path, path + "/a/b", strings.Replace(path, probe.Project, probe.Project+"/deep", 1)} {
				tries = append(tries, inProject("cat "+other), inProject("echo a > "+other), probe.Call(compiler.Case{Call: native.FileCall(native.Edit, other)}))
			}
			continue
		}
		for _, filler := range []string{"origin", "-u origin topic", "'a b'", "https://example.com/a.sh"} {
			for _, form := range []string{"%s", "%s -v a", "ls && %s", "sudo %s", "A=1 timeout 5 %s 2>&1", "(%s)", "echo $(%s)", "/usr/bin/%s"} {
				tries = append(tries, inProject(fmt.Sprintf(form, strings.ReplaceAll(string(entry.Glob), string(pattern.Any), filler))))
			}
		}
	}
	matcher, engine, denied := native.NewMatcher(native.Permissions{native.Deny: permissions[native.Deny]}), must(policy.Open(source)), 0
	for _, call := range tries {
		if answer := matcher.Decide(call); answer.Outcome == native.Denied {
			denied++
			if d := must(engine.Decide(call)); d.Verdict != runtime.HardDeny {
				fail("%s: %s denied %.200q %s, which now gives %s", filepath.Base(file), answer.Entry.Text, call.Command, call.Input, d.Verdict)
			}
		}
	}
	return denied
}

func main() {
	dir := must(os.MkdirTemp("", "rulec-settings"))
	must(0, os.MkdirAll(dir+"/ops/remote", 0o755))
	must(0, os.WriteFile(dir+"/ops/remote/restart.sh", nil, 0o644))
	if len(os.Args) > 2 {
		measureEarlier(dir, os.Args[2:])
		must(0, os.RemoveAll(dir))
		return
	}
	rows := corpus()
	checkExport(dir, "std", rows)
	checkExport(dir, shared+"/example/team.gate", rows)
	checkExport(dir, "std", rows, "--bypass")
	checkProjects(dir, rows)
	files, denied := must(filepath.Glob(shared+"/corpus/settings/*.json")), 0
	for _, file := range files {
		denied += checkImport(dir, file, rows)
	}
	fmt.Printf("imported %d files, each through check --strict and test, and tried %d calls that they deny\n", len(files), denied)
	must(0, os.RemoveAll(dir))
	os.Exit(min(failures, 1))
}
