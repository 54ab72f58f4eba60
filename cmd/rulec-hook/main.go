// Rulec-hook is the process that an agent starts for every tool call. It is `rulec hook`
// without the compiler, cobra or network code, since start-up is nearly all of its cost.
package main

import (
	"fmt"
	"os"

	"rulec/runtime/hook"
)

func main() {
	var options hook.Options
	flags := options.Flags()
	if flags.Parse(os.Args[1:]) != nil {
		os.Exit(2)
	}
	if flags.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "rulec-hook: unexpected argument %q\n", flags.Arg(0))
		os.Exit(2)
	}
	os.Exit(hook.Run(options, hook.Services{}, os.Stdin, os.Stdout, os.Stderr))
}
