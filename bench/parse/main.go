// Parse is the least that a hook with rulec's shell parser can cost: it reads its input, parses
// one short command and replies.
package main

import (
	"io"
	"os"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func main() {
	_, readErr := io.ReadAll(os.Stdin)
	_, parseErr := syntax.NewParser().Parse(strings.NewReader("git log | head"), "")
	if _, err := os.Stdout.WriteString("{}\n"); err != nil || readErr != nil || parseErr != nil {
		os.Exit(2)
	}
}
