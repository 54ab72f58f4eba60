package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Whatever the hook links is initialised on every call.
func TestHookLinksNothingSlow(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	linked := strings.Fields(string(out))
	if !slices.Contains(linked, "rulec/runtime/vm") {
		t.Fatalf("go list gave %s", out)
	}
	for _, slow := range []string{
		"rulec/compiler", "rulec/grammar", "rulec/rules", "github.com/spf13/cobra", "github.com/alecthomas/participle/v2",
		"net", "net/http", "text/template", "runtime/cgo",
	} {
		if slices.Contains(linked, slow) {
			t.Errorf("rulec-hook links %s", slow)
		}
	}
}
