// Package doctor finds out whether the hook guards this project on this machine, and what would stop it.
package doctor

import (
	"fmt"
	"slices"

	"rulec/compiler"
	"rulec/internal/deployment/install"
	"rulec/internal/guard/client"
	"rulec/internal/guard/config"
	"rulec/internal/guard/store"
	"rulec/internal/support/collect"
	"rulec/runtime"
)

// Level says how much a finding matters.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Note    Level = "note"
	Problem Level = "problem"
)

// Finding is one thing that was checked.
type Finding struct {
	Level   Level  `json:"level"`
	Subject string `json:"subject"`
	Text    string `json:"text"`
	Fix     string `json:"fix,omitempty"`
}

// Findings are in the order in which they were made.
type Findings []Finding

// Problems counts the findings that need a fix.
func (fs Findings) Problems() int {
	return collect.Count(fs, func(f Finding) bool { return f.Level == Problem })
}

// Examine checks the policy's layers and the given clients, or with none, each that has the hook.
// program is the hook of the running rulec.
func Examine(machine install.Machine, origin store.Origin, program string, clients []string) Findings {
	d := &doctor{machine: machine, program: program}
	d.examinePolicy(origin)
	d.examineFolders()
	found := false
	for _, c := range client.All {
		if named := slices.Contains(clients, c.Name); named || len(clients) == 0 {
			found = d.examineClient(c, named) || found
		}
	}
	if !found && len(clients) == 0 {
		d.subject = "hook"
		d.add(Problem, "run `rulec install`", "no agent has the hook")
	}
	return d.findings
}

type doctor struct {
	machine  install.Machine
	program  string
	engine   *runtime.Engine // nil if the policy does not compile
	policy   *compiler.Policy
	config   config.Config
	subject  string
	findings Findings
}

func (d *doctor) add(level Level, fix, format string, args ...any) {
	// A hook stands under several events, and each may show the same fault.
	d.findings = collect.AppendNew(d.findings, Finding{level, d.subject, fmt.Sprintf(format, args...), fix})
}
