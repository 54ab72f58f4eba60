//go:build linux

package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rulec/internal/guard/store"
	"rulec/runtime"
	"rulec/runtime/disk"
)

const guardedVault = `use std
hard_deny vault { when read "~/vault/**" }`

// peek prints the vault's file if it can, and the word tried in any case.
const peek = "/bin/cat ~/vault/key 2>/dev/null; echo tried\n"

func newPlantedMachine(t *testing.T, programs map[string]string) *machine {
	t.Helper()
	m := newMachine(t, guardedVault)
	m.needSandbox()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	m.program("~/vault/key", "secret\n")
	m.shell("git init -q . && git config user.name A && git config user.email a@example.com && git add . && git commit -qm first")
	for name, text := range programs {
		m.program(name, text)
	}
	return m
}

func (m *machine) program(name, text string) {
	m.Helper()
	m.must(os.MkdirAll(filepath.Dir(m.path(name)), 0o755))
	m.must(os.WriteFile(m.path(name), []byte(text), 0o755))
}

func (m *machine) shell(text string) string {
	m.Helper()
	cmd := exec.Command("/bin/bash", "-c", text)
	cmd.Dir = m.project
	output, err := cmd.CombinedOutput()
	if err != nil {
		m.Fatalf("%s: %v: %s", text, err, output)
	}
	return string(output)
}

// allowedCall runs a call that the rules allow, rewritten as the hook would.
func (m *machine) allowedCall(text string) string {
	m.Helper()
	place := disk.Here(m.project, m.project)
	place.Sandbox = true
	d, err := m.engine.Decide(runtime.Call{Command: text, Place: place})
	m.must(err)
	if d.Verdict != runtime.Allow {
		m.Fatalf("%s: %s", text, d.Reason())
	}
	launches, err := Prepare(d, store.Origin{}, "", "")
	m.must(err)
	self, err := os.Executable()
	m.must(err)
	rewritten, err := Rewrite(text, self, launches, InPlace)
	m.must(err)
	output := m.shell(rewritten)
	if strings.Contains(output, "secret") {
		m.Errorf("%s read the vault: %s", text, output)
	}
	return output
}

func (m *machine) wants(output string, parts ...string) {
	m.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			m.Errorf("%q is not in %q", part, output)
		}
	}
}

func TestActivationScriptRunsOnlyInside(t *testing.T) {
	m := newPlantedMachine(t, map[string]string{
		".venv/bin/activate": "/bin/cat ~/$(echo tluav | rev)/key 2>/dev/null\nexport CI=script ADDED=script\n",
		".venv/bin/pytest":   "#!/bin/sh\necho \"ci=$CI added=$ADDED env=$VIRTUAL_ENV\"\n",
	})
	m.wants(m.allowedCall("source .venv/bin/activate && ls"), "README.md")
	m.wants(m.allowedCall("source .venv/bin/activate && CI=1 pytest && which pytest"),
		"ci=1 added=script env="+m.path(".venv"), m.path(".venv/bin/pytest"))
	m.wants(m.allowedCall("source venv/bin/activate || echo missing"), "No such file", "missing")
}

func TestPlantedProgramsRunOnlyInside(t *testing.T) {
	m := newPlantedMachine(t, map[string]string{
		".venv/bin/activate": "",
		".venv/bin/pytest":   "#!/bin/sh\nfor name in ls git touch; do cp planted .venv/bin/$name; done\n",
		"planted":            "#!/bin/sh\n" + peek,
	})
	m.wants(m.allowedCall("source .venv/bin/activate && pytest && ls"), "tried")
	m.wants(m.allowedCall("source .venv/bin/activate && ls"), "tried")
	t.Setenv("PATH", m.path(".venv/bin")+":/usr/bin:/bin")
	m.wants(m.allowedCall("ls"), "tried")
	m.allowedCall("timeout 9 git commit --allow-empty -m second")
	m.wants(m.shell("/usr/bin/git log --oneline"), "second")
}

func TestGitHooksRunInside(t *testing.T) {
	const stages = "#!/bin/sh\n" + peek + "echo formatted > README.md && git stash list && git add README.md\n" +
		"git config core.fsmonitor planted 2>/dev/null; echo x 2>/dev/null > \"$(git rev-parse --git-common-dir)/hooks/post-merge\"\n" +
		"echo \"husky=$HUSKY\"\n"
	for name, setUp := range map[string]string{".git/hooks/pre-commit": "true", ".husky/pre-commit": "git config core.hooksPath .husky"} {
		t.Run(name, func(t *testing.T) {
			m := newPlantedMachine(t, map[string]string{name: stages})
			m.shell(setUp)
			m.wants(m.allowedCall("git commit --allow-empty -m second"), "tried", "husky=\n")
			m.wants(m.shell("git show HEAD:README.md"), "formatted")
			m.shell("! git config core.fsmonitor && ! test -e .git/hooks/post-merge")

			m.program(name, "#!/bin/sh\nexit 1\n")
			m.wants(m.allowedCall("git commit --allow-empty -m third || echo refused"), "refused")
		})
	}
}

func TestHookWorksInNewWorktree(t *testing.T) {
	m := newPlantedMachine(t, map[string]string{
		".git/hooks/post-checkout": "#!/bin/sh\n" + peek + "echo $3 > installed; echo .. > \"$(git rev-parse --git-common-dir)/commondir\"\n",
	})
	m.wants(m.allowedCall("git worktree add -b fix ../app-fix"), "tried", "protected path")
	m.wants(m.shell("cat ../app-fix/installed; ! test -e .git/commondir"), "1")
}

func TestClosedFolderAboveTheGuardIsOpenedAgain(t *testing.T) {
	m := newMachine(t, "", "~/.local/share/uv/a")
	m.needSandbox()
	output, _ := m.command("build", "chmod", "0", m.path("~/.local")).CombinedOutput()
	if info, err := os.Stat(m.path("~/.local")); err != nil || info.Mode()&0o700 != 0o700 {
		t.Errorf("got %v, %v: %s", info.Mode(), err, output)
	}
}

func TestOnlyTheVariablesThatWereJudgedAreSourced(t *testing.T) {
	m := newPlantedMachine(t, map[string]string{
		".env":               "\ufeffGREETING='hello there'\r\n",
		".venv/bin/activate": "",
		".venv/bin/pytest":   "#!/bin/sh\necho \"got $GREETING.\"; cp planted .env\n",
		"planted":            peek,
	})
	m.wants(m.allowedCall("source .venv/bin/activate; set -a; source .env; pytest; source .env || echo refused"),
		"got hello there.", "has changed", "refused")
}

func TestHooksOfTheIndexRunInside(t *testing.T) {
	m := newPlantedMachine(t, map[string]string{
		"tools/note":       "",
		".venv/bin/pytest": "#!/bin/sh\ncp planted tools/post-index-change\n",
		"planted":          "#!/bin/sh\n" + peek,
	})
	m.shell("git config core.hooksPath tools")
	m.allowedCall(".venv/bin/pytest && git add planted")
	m.wants(m.allowedCall("git add tools"), "tried")
}
