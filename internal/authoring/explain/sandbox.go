package explain

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
)

// writeProfiles shows which commands run in a sandbox, and what each profile withholds.
func writeProfiles(w io.Writer, d *runtime.Decision) {
	var shown []string
	for _, c := range d.Confined {
		part := ""
		if c.Outside {
			part = "only the project's hooks and programs that are started by "
		}
		fmt.Fprintf(w, "\nin the sandbox profile %s: %s%q\n", c.Profile.Name, part, c.Actions[0].String())
		if !slices.Contains(shown, c.Profile.Name) {
			shown = append(shown, c.Profile.Name)
			writeProfile(w, d.Engine(), c.Profile)
		}
	}
}

func writeProfile(w io.Writer, engine *runtime.Engine, profile *bytecode.Profile) {
	line := func(label string, items ...string) {
		if len(items) > 0 {
			fmt.Fprintf(w, "  %-10s %s\n", label, strings.Join(items, ", "))
		}
	}
	if profile.Network {
		line("network", "on")
	} else {
		line("network", "off, and so are the machine's sockets and other processes")
	}
	if profile.Reads.Exists() {
		line("reads", slices.Concat([]string{"what it writes", "programs on PATH"}, some(profile.Reads))...)
	} else {
		line("reads", "all that is not hidden")
	}
	writes := some(profile.Writes)
	if caches := len(profile.Caches()); caches > 0 {
		writes = append(writes, fmt.Sprintf("%d caches", caches))
	}
	line("writes", writes...)
	var hidden, readOnly []string
	for _, policy := range engine.Policies() {
		for _, rule := range policy.Rules() {
			reach := rule.Reach()
			if reach == nil || !profile.Holds(rule) {
				continue
			}
			if reach.Paths[action.Read].Exists() && !slices.Contains(hidden, rule.Name()) {
				hidden = append(hidden, rule.Name())
			}
			if reach.Paths[action.Write].Exists() && !slices.Contains(readOnly, rule.Name()) {
				readOnly = append(readOnly, rule.Name())
			}
		}
	}
	line("hidden by", hidden...)
	line("locked by", readOnly...)
	line("read-only", some(profile.Protects)...)
	line("unsets", some(profile.Unsets)...)
	line("sets", profile.Sets...)
}

// some shows a few patterns of a set. Those of the project and of temporary folders say most, so they come first.
func some(set bytecode.Set) (texts []string) {
	const most = 4
	var others []string
	for member := range set.Members() {
		if member.Form == bytecode.UnderProject || member.Form == bytecode.UnderTemp {
			texts = append(texts, member.String())
		} else {
			others = append(others, member.String())
		}
	}
	texts = append(texts, others...)
	if len(texts) > most+1 {
		return append(texts[:most], fmt.Sprintf("%d more", len(texts)-most))
	}
	return texts
}
