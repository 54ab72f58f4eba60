// Genstd writes the bytecode and the directory of std, which the runtime embeds, to the file that it is given.
package main

import (
	"log"
	"os"

	"rulec/compiler"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: genstd FILE")
	}
	precompiled, err := compiler.PrecompileStd()
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[1], precompiled, 0o644); err != nil {
		log.Fatal(err)
	}
}
