package sandbox

import (
	"fmt"
	"os"
	"slices"

	"rulec/runtime/shell"
)

// Confined code can change a file of variables after the rules have read it. So the call's own shell does not
// source the file. It takes the text from the launcher, which gives it out only if it is what was judged.

// loadFunction is written before the launcher, which stands before `source FILE`.
const loadFunction = `rulec_load() { eval "$("$@" || echo return 1)"; }`

func printVariables(ticket *Ticket, source Command) int {
	file := source.Args[len(source.Args)-1]
	data, err := os.ReadFile(file)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	text := shell.ReadVariables(data)
	if !slices.Contains(ticket.Loads, digest(text)) {
		fmt.Fprintf(os.Stderr, "rulec: %q has changed since this call was judged, so it was not sourced. Source it in a new call.\n", file)
		return 1
	}
	fmt.Print(text)
	return 0
}
