package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rulec/runtime/shell"
)

// Launch is one command of a call, and the ticket by which it is confined.
type Launch struct {
	At     int    // where the command's first word starts
	Name   string // that word, if it may be an alias or a function
	Ticket string
	// Record is the file that lists the copies that were kept for the call, or "".
	Record string
	// Sourced says that the command is `source`: of an activation script, or with a ticket, of a file of variables.
	Sourced bool
}

// These may follow the ticket, in this order, before the `--` at which the agent's own words start.
const (
	recordArgument = "--record"
	// definitionsArgument is followed by the descriptor that holds the output of definitionsFunction.
	definitionsArgument = "--definitions"
)

// freeDescriptor returns one that a call's text does not redirect, as `9>lock` would. zsh knows only one digit.
func freeDescriptor(text string) string {
	for _, digit := range strings.Split("9876543", "") {
		if !strings.Contains(text, digit+"<") && !strings.Contains(text, digit+">") {
			return digit
		}
	}
	return "9"
}

// definitionsFunction prints nothing unless its argument is an alias or a function. Then it prints the
// shell's name and all its definitions, so that a shell inside the sandbox can give the word the same meaning.
const definitionsFunction = `rulec_definitions() { { typeset -f "$1" || alias "$1"; } >/dev/null 2>&1 || return 0; ` +
	`echo "${BASH:-$ZSH_NAME}"; typeset -f; alias -L 2>/dev/null || alias -p; }`

// Rewrite returns a call's text with the launcher before each of these commands, which are in order.
// The shell goes on doing all the rest: variables, folders, redirections, pipes and jobs.
func Rewrite(text, launcher string, launches []Launch, layout Layout) (string, error) {
	program, err := syntax.Quote(launcher, syntax.LangPOSIX)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	if layout == InPlace && slices.ContainsFunc(launches, func(l Launch) bool { return l.Name != "" }) {
		out.WriteString(definitionsFunction + "\n")
	}
	if slices.ContainsFunc(launches, func(l Launch) bool { return l.Sourced && l.Ticket == "" }) {
		out.WriteString(activateFunction + "\n")
	}
	if slices.ContainsFunc(launches, func(l Launch) bool { return l.Sourced && l.Ticket != "" }) {
		out.WriteString(loadFunction + "\n")
	}
	var places []int
	done := 0
	for _, l := range launches {
		out.WriteString(text[done:l.At])
		done = l.At
		if l.Ticket == "" {
			out.WriteString("rulec_activate ")
			continue
		}
		ticket, err := syntax.Quote(l.Ticket, syntax.LangPOSIX)
		if err != nil {
			return "", err
		}
		if l.Sourced {
			fmt.Fprintf(&out, "rulec_load %s %s %s -- ", program, Subcommand, ticket)
			continue
		}
		if l.Record != "" {
			record, err := syntax.Quote(l.Record, syntax.LangPOSIX)
			if err != nil {
				return "", err
			}
			ticket += " " + recordArgument + " " + record
		}
		if layout == InPlace && l.Name != "" {
			descriptor := freeDescriptor(text)
			fmt.Fprintf(&out, `%s<<<"$(rulec_definitions %s)" `, descriptor, l.Name)
			ticket += " " + definitionsArgument + " " + descriptor
		}
		places = append(places, out.Len())
		fmt.Fprintf(&out, "%s %s %s -- ", program, Subcommand, ticket)
	}
	out.WriteString(text[done:])
	if found, ok := shell.Starts(out.String(), program); !ok || !slices.Equal(found, places) {
		return "", errMisread
	}
	return layout.join(text, out.String())
}

// throughShell returns the arguments that run a command as the calling shell would have: as they are,
// unless its first word is an alias or a function there.
func throughShell(descriptor string, args []string) ([]string, error) {
	number, err := strconv.ParseUint(descriptor, 10, 8)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(number), "definitions")
	defer file.Close()
	text, err := io.ReadAll(file)
	if err != nil || len(args) == 0 {
		return nil, errors.Join(errors.New("the shell's definitions or the command are missing"), err)
	}
	program, definitions, _ := strings.Cut(string(text), "\n")
	if program == "" {
		return args, nil
	}
	// An argument holds only so much, so the definitions come in pieces, which the shell joins.
	const piece = 64 << 10
	var pieces []string
	for ; definitions != ""; definitions = definitions[min(piece, len(definitions)):] {
		pieces = append(pieces, definitions[:min(piece, len(definitions))])
	}
	script := fmt.Sprintf(`shopt -s expand_aliases extglob 2>/dev/null; eval "$(printf %%s "${@:1:%d}")" 2>/dev/null; shift %[1]d; `+
		`eval "$1"' "${@:2}"'`, len(pieces))
	return slices.Concat([]string{program, "-c", script, program}, pieces, args), nil
}
