package program

import (
	"iter"
	"slices"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// mayReadArguments takes each argument of a script or of inline code for a file that it may read.
func (r *Recorder) mayReadArguments(parent *action.Action, args []pattern.Value) {
	var names []string
	for _, arg := range args {
		name := string(arg)
		if _, value, assigns := strings.Cut(name, "="); assigns {
			name = value
		}
		name = strings.TrimPrefix(name, "@")
		if !strings.HasPrefix(name, "-") {
			names = append(names, name)
		}
	}
	r.mayRead(parent, names, true)
}

// mayReadLiterals takes the quoted texts of inline code, in any language, for files that it may read.
// Names such as process.env stand outside quotes, and so are never taken.
func (r *Recorder) mayReadLiterals(code *action.Action) {
	text := string(code.Subject)
	if r.Standing == action.Guessed || !strings.ContainsAny(text, "'\"`") {
		return
	}
	var names []string
	for parts := range literalRuns(text) {
		for i, part := range parts {
			names = append(names, r.pathsIn(part)...)
			// A path is often built from its names: join("data", "a.csv").
			if i+1 < len(parts) && len(parts)-i <= MaxNames {
				names = append(names, strings.Join(parts[i:], "/"))
			}
		}
	}
	// Code that asks for the home folder may put any of these after it.
	if strings.Contains(text, "home") || strings.Contains(text, "HOME") {
		for _, name := range names {
			if rest := strings.TrimPrefix(name, "/"); strings.HasPrefix(rest, ".") && strings.Contains(rest, "/") {
				names = append(names, "~/"+rest)
			}
		}
	}
	r.mayRead(code, names, false)
}

// pathsIn returns what may be a path in a literal: all of it, and the arguments of one that is a command.
func (r *Recorder) pathsIn(literal string) []string {
	names := []string{strings.TrimLeft(strings.TrimPrefix(literal, "file://"), "< ")}
	words := strings.Fields(literal)
	if len(words) < 2 || strings.Contains(literal, "\n") {
		return names
	}
	if _, isCommand := r.Policy.Program(words[0]); isCommand {
		names = append(names, words[1:]...)
	}
	// SQL and shell commands have quotes of their own.
	for inner := range literalRuns(literal) {
		names = append(names, inner...)
	}
	return names
}

// literalRuns lists the quoted texts of code. Those with only a comma, slash or plus between them form one run.
func literalRuns(code string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		var run []string
		for {
			start := strings.IndexAny(code, "'\"`")
			if start < 0 {
				break
			}
			if strings.Trim(code[:start], " ,/+") != "" && len(run) > 0 {
				if !yield(run) {
					return
				}
				run = nil
			}
			rest := code[start+1:]
			end := closingQuote(rest, code[start])
			if end < 0 { // an apostrophe in a comment, or text of several lines
				code = rest
				continue
			}
			if end > 0 {
				run = append(run, rest[:end])
			}
			code = rest[end+1:]
		}
		yield(run)
	}
}

// closingQuote finds the end of a quoted text on its line.
func closingQuote(text string, quote byte) int {
	for i := 0; i < min(len(text), MaxPath) && text[i] != '\n'; i++ {
		switch text[i] {
		case quote:
			return i
		case '\\':
			i++
		}
	}
	return -1
}

// mayRead matches names against the denies on reading, and keeps the reads that one matches.
// In code, a name without a folder is as likely a key or a suffix, so on a live call it counts only if the file is there.
func (r *Recorder) mayRead(parent *action.Action, names []string, areArguments bool) {
	if r.Standing == action.Guessed || len(names) == 0 {
		return
	}
	slices.Sort(names)
	complete := true
	r.LookThrough(parent, action.Guessed, func() Stream {
		for _, name := range slices.Compact(names) {
			file := r.mentionedPath(name)
			if file == "" {
				continue
			}
			first := len(r.Call.Actions)
			r.AddPath(r.NewAction(action.Read, file))
			r.keepOnly(first, func(read *action.Action) bool {
				return r.matters(read) && (areArguments || file.Has("/") || r.mayExist(read.Subject)) || r.mayBeWithheld(file)
			})
			complete = r.Spend(StepWork)
		}
		return Stream{}
	})
	if !complete {
		r.PastLimit("code or arguments name more paths than the limit on work admits")
	}
}

// mayBeWithheld reports whether a path is one of the user's own, which a sandbox profile may not be able to read.
func (r *Recorder) mayBeWithheld(file pattern.Value) bool {
	return r.Call.Place.Sandbox && pattern.Inside(file, r.Call.Roots.Home...) && !pattern.Inside(file, r.Call.Roots.Project...)
}

// mentionedPath returns the path that text may be, or nothing.
func (r *Recorder) mentionedPath(text string) pattern.Value {
	for _, home := range [...]string{"~/", "$HOME/", "${HOME}/"} {
		if rest, found := strings.CutPrefix(text, home); found {
			return r.Call.Home() + "/" + pattern.Value(rest)
		}
	}
	if len(text) > MaxPath || strings.Contains(text, "://") || strings.Contains(text, "\n") || pattern.Value(text).Has(pattern.Any) {
		return ""
	}
	return pattern.Value(text)
}

func (r *Recorder) mayExist(file pattern.Value) bool {
	return !r.Live() || !file.Known() || r.Call.Place.Disk.Exists(string(file)) || len(r.Call.Writers(file)) > 0
}
