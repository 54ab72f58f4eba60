package importer

import (
	"path"
	"slices"
	"strings"

	"rulec/internal/settings/native"
	"rulec/runtime"
	"rulec/runtime/action"
)

// runsByPath reports whether a command names an installed program by its path, as `.venv/bin/pip` does.
// A rule on `run` holds for every program of that name, so only the call's text can keep to the path.
func (im *importer) runsByPath(line *native.Line, d *runtime.Decision) bool {
	has := func(d *runtime.Decision, kind action.Kind, name string) bool {
		return slices.ContainsFunc(d.Findings, func(f runtime.Finding) bool {
			return f.Action.Kind == kind && path.Base(string(f.Action.Subject)) == name
		})
	}
	for _, part := range line.Parts {
		for i, word := range part.Words {
			if !strings.Contains(word, "/") || has(d, action.Script, path.Base(word)) {
				continue
			}
			if c := im.lowered(native.Part{Text: part.Raw[i]}); c != nil && has(d, action.Run, c.Program) {
				return true
			}
		}
	}
	return false
}

// withoutFolder returns a command as it would be written if its program were on PATH.
func withoutFolder(text string) string {
	part, simple := native.Split(text).Simple()
	if !simple || !strings.Contains(part.Words[0], "/") {
		return text
	}
	return withoutExe(strings.Join(append([]string{path.Base(part.Words[0])}, part.Raw[1:]...), " "))
}

// withoutExe drops the ending of a program that is named bare, since rules name a program without it.
func withoutExe(text string) string {
	first, _, _ := strings.Cut(text, " ")
	if name, ok := strings.CutSuffix(first, ".exe"); ok && name != "" && !strings.ContainsAny(name, `/\`) {
		return name + text[len(first):]
	}
	return text
}

// atPath confines a deny to the calls that spell out the folder of its program, if the entry names one.
func atPath(program string) string {
	program = strings.TrimPrefix(strings.TrimPrefix(program, "./"), "~")
	if !strings.Contains(program, "/") {
		return ""
	}
	return " and field command /" + strings.ReplaceAll(regexpOf(program), marker, ".*") + "/"
}
