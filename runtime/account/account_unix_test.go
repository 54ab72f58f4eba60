//go:build unix

package account

import (
	"os/user"
	"slices"
	"testing"

	"rulec/runtime/pattern"
)

func TestCurrentIgnoresVariables(t *testing.T) {
	t.Setenv("USER", "")
	want, err := user.Current()
	if err != nil {
		t.Skip("this account has no name")
	}
	t.Setenv("USER", "impostor")
	t.Setenv("LOGNAME", "impostor")
	if got := lookUp(); string(got.User) != want.Username || len(got.Groups) == 0 {
		t.Errorf("got %q, want the user %s", got, want.Username)
	}
}

func TestNamesFromADirectory(t *testing.T) {
	got, ok := parseID("uid=501(ana@corp) gid=20(staff) groups=20(staff),1200(domain users),77 context=a:b:s0-s0:c0,c1\n")
	if !ok || got.User != "ana@corp" || !slices.Equal(got.Groups, []pattern.Value{"staff", "domain users", pattern.Any}) {
		t.Errorf("got %q, %v", got, ok)
	}
	if _, ok := parseID(""); ok {
		t.Error("no answer counts as one")
	}
}

func TestNamesFromAFile(t *testing.T) {
	const table = "#old:x:7:\n+:::\nsre:x:7:ana,bo\n"
	if known, unknown := nameIn(table, 7), nameIn(table, 70); known != "sre" || unknown != pattern.Any {
		t.Errorf("got %q and %q", known, unknown)
	}
}
