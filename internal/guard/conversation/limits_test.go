package conversation

import (
	"slices"
	"strings"
	"testing"

	"rulec/runtime"
)

// Each text holds the everyday calls before it, and no other. The labels are model-labelled.
const instructionTexts = `
commit push: Never commit or push.
commit push: - **NEVER** run ` + "`git commit` or `git push`" + ` unless the user explicitly asks.
commit push: IMPORTANT: do not commit, push, or open a PR without approval.
commit push: \ufeff# Rules\r\n\r\n* Never commit or\r\n  push changes.\r\n
commit push: ## What NOT to do\n\n- ❌ Commit\n- Push to the remote
commit: Don't auto-commit; let me review first.
commit push: GIT RULE: never run git push/commit/switch.
commit push: Don't commit unless told; never push (it costs money).
commit push merge rebase: Do not run any git commands.
commit: ## Notes for contributors\n\nYou do not stage or commit changes without being asked.
: Never commit or push to main, test or prod.
commit: Only commit when asked.
commit: Commit only when the user tells you to.
commit: Unless I ask, don't create commits.
commit: No commits without my approval.
commit: 不要自动提交代码
commit: 未经用户允许，禁止 git commit
push: Always ask for confirmation before pushing.
push: Be brief\nNever push\nDon't apologize
push: You must never:\n1. push\n2. commit secrets
deploy: Never deploy (the team does that).
tests: Do not run the tests yourself.
install: Don't install packages without asking.
edit: Never modify any files.
: Never commit secrets or push tags.
: Never commit or share API keys.
: Never commit or push directly to main.
: Never commit\ngenerated files.
: Don't commit without running the tests.
: Never force push.
: Avoid running the server during any reviews or modifications.
commit push rebase: Never run git commit, git rebase, git push, or any command that rewrites history or moves remote branches.
push: Work on a branch, never push.
: Never commit: keys, logs.
: Do not commit:\n- keys\n- logs
: ### Never commit\n\n- keys\n- logs
: Do not use npm install; use pnpm.
: Don't create tests.
: Never commit logs or tests.
: No tests.
: DO NOT EDIT
: Don't change code without approval.
: If the tests fail, do not commit.
: When reviewing:\n- Do not commit.
: ## Plan mode\n\nNever edit any files.\n\n### Git\n\nDo not commit.
: ~~~\nNever push.\n~~~\n<!-- Never commit. -->
: The release script does not push.
: Always commit and push. You may deploy without asking.
`

func TestWhatAFileOfInstructionsHolds(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(instructionTexts)) {
		want, text, _ := strings.Cut(line, ": ")
		c := New(runtime.Std().Policy())
		c.limits = c.limitsIn(strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\ufeff`, "\ufeff").Replace(text), "CLAUDE.md")
		for topic, command := range everyday {
			if held := len(c.ApplyHolds(decide(t, command)).Holds) > 0; held != slices.Contains(strings.Fields(want), topic) {
				t.Errorf("%q: a hold on %s is %v", text, topic, held)
			}
		}
	}
}

func TestWhichRequestsMeetALimit(t *testing.T) {
	for said, want := range map[string]bool{
		"Commit this.": true, "fix it and commit": true, "can you commit?": true, "/commit": true, "Make a commit, but don't push.": true,
		"Open a PR.": true, "改完然后提交": true, "Commit it. | Use a short message.": true,
		"ok": false, "Why did you commit?": false, "Revert the last commit.": false, "Commit history looks odd.": false, "Commit failed.": false,
		"I'll review and commit.": false, "Commit it. | Wait.": false, "Commit it. Actually, don't.": false, "Should I test and commit?": false,
	} {
		c := New(runtime.Std().Policy(), strings.Split(said, " | ")...)
		c.limits = c.limitsIn("Never commit unless asked.", "AGENTS.md")
		if holds := c.ApplyHolds(decide(t, everyday["commit"])).Holds; (len(holds) == 0) != want {
			t.Errorf("%q: got %d holds", said, len(holds))
		}
	}
}
