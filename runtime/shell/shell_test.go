package shell_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"rulec/compiler"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/shell"
)

var update = flag.Bool("update", false, "rewrite the actions in testdata")

var place = action.Place{Cwd: "/home/dev/app", Project: "/home/dev/app", Home: "/home/dev", Branch: "feature/x"}

func compile(t testing.TB, source string) *bytecode.File {
	t.Helper()
	compiled, err := compiler.CompileText("p.gate", source)
	if err != nil {
		t.Fatal(err)
	}
	policy, err := bytecode.Load(compiled.Bytecode())
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

func lower(policy *bytecode.File, place action.Place, text string) *action.Call {
	call := action.NewCall(place, "")
	shell.Lower(call, policy, text)
	return call
}

func writeFile(t *testing.T, name, content string, mode os.FileMode) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), mode); err != nil {
		t.Fatal(err)
	}
}
