package export

import (
	"testing"

	"rulec/compiler"
	"rulec/internal/settings/native"
)

func TestNoEntryRestsOnAnEnvironmentOrAUser(t *testing.T) {
	e := planned(t, `
allow plain { when run kubectl version  matches "kubectl version" }
allow staging {
  when run kubectl get and environment kube_context "staging"
  matches "kubectl --context staging get pods"
}
allow listing { when run docker ps  matches "docker ps" }
ask remote { when run docker and environment docker_context "remote" }
allow others { when run report and not group "interns"  matches "report" }
allow one { when run backup and user "dev"  matches "backup" }
`, Options{}, "")
	e.want(t, native.Admitted, "kubectl version")
	for _, command := range []string{"kubectl --context staging get pods", "docker ps", "report", "backup"} {
		if e.outcome(compiler.Call{Command: command}) == native.Admitted {
			t.Errorf("an entry allows %s", command)
		}
	}
}
