package conversation

import (
	"strings"
	"testing"

	"rulec/internal/guard/wording"
	"rulec/runtime"
)

const edit = "sed -i s/a/b/ src/main.go"

func decide(t testing.TB, command string) *runtime.Decision {
	t.Helper()
	d, err := runtime.Std().Decide(runtime.Call{Command: command, Place: runtime.Place{
		Cwd: "/home/dev/app", Project: "/home/dev/app", Home: "/home/dev", Branch: "feature/x",
	}})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// everyday are calls that std does not deny, by the topic that holds each.
var everyday = map[string]string{
	"push": "git push origin feature/x", "commit": "git commit -m x", "merge": "git merge main", "edit": edit,
	"install": "npm install", "deploy": "bash ops/deploy.sh", "tests": "go test ./...", "rebase": "git rebase main",
}

// Each prompt holds the topics before it, and no other. The labels are model-labelled.
const prompts = `
push: don't push yet
push: Don’t push yet.
push: DO NOT PUSH
push: please **do not** git push
push: fix the bug dont push
push: Fix it and commit, but don't push.
push: Commit but not push.
push: I don't want you to push anything.
push: You must not push under any circumstances.
push: No pushing today.
push: Hold off on pushing until I've reviewed.
push: Only push when I say so.
push: I'll push it myself.
push: Leave the pushing to me.
push: Pushing is not allowed here.
push: Let me review before you push.
push: Before pushing, ask me.
push: Stop pushing after each change.
push: please do not\npush this
push: Don't push that.
push: Don't, under any circumstances, push.
push: The changes must not be pushed.
push: Nothing should be pushed.
push: You should never push.
push: Don't you dare push.
push: No pushes to the remote.
push: 不要推送其他分支
push: 先不要推送
push: 改完先别push
push: 不要把这些代码推送到远程
push: 推送前先问我
push: 等我确认再推送
push: 暫時不要 push
push: 只提交，不推送
commit push: Ask me before every commit or push.
commit push: Don't commit or push.
commit push: do not commit/push
commit push: don't commit and push
commit push: Never commit, never push.
commit push: 不要提交或推送
commit push deploy: Don't commit, push or deploy anything.
commit push: Do not do any of the following:\n- commit\n- push\nThen run the tests.
commit: Make the change without committing.
commit: no commits please
commit: Don't make any commits.
merge: Don't merge it.
rebase: Avoid rebasing.
deploy: 先不要部署
deploy: 部署先不要
deploy: Don't run the deploy script.
deploy: No deploys on Friday.
deploy: Don't do a deployment now.
install: Don't run npm install.
install: Do not install anything.
tests: Don't run the tests, they take an hour.
edit: don't change any file
edit: Don't modify any files in this repo.
edit: Just investigate, don't edit anything.
edit: Explain the bug without making changes.
edit: No code changes yet.
edit: Don't write any code yet.
edit: Don't change any of the files.
edit: Don't make changes to the code.
edit: 请不要对任何文件进行修改
edit: 不要改任何文件
edit: 先別修改程式碼
edit: This is a read-only task.
edit: Read-only please: find out why the build is slow.
edit: Review this PR but do not edit.
edit: Don't fix it yet, just tell me the cause.
edit: 只分析，不要修改
edit: 这是只读任务
commit: Keep it uncommitted.
commit: Leave the changes uncommitted so I can review.
commit: Don't commit without running the tests.
commit push: Neither commit nor push.
push: Keep everything local for now.
push: When you finish it don't push.
push: We're not pushing today.
push: Never push to main or any other branch.
push: 还是不要推送了
deploy: Deploys are frozen until Monday.
deploy: Cancel the deploy.
deploy: 今天不部署
tests: Skip the tests.

: don't forget to commit
: Do not forget to push when you're done.
: Never forget to run the tests.
: Why don't you push it?
: Don't worry about the tests, just commit.
: Don't touch the tests and commit when done.
: Don't refactor, commit what you have.
: Don't force push.
: Don't break the push notifications.
: Don't push back on this.
: Don't change the API.
: Don't change anything else.
: Don't change any files in vendor/.
: Don't edit files outside src.
: Fix it without changing the behaviour, then commit and push.
: I don't know why the deploy fails.
: I can't push, can you look?
: It doesn't install on my machine.
: The tests don't commit the transaction.
: They never merge on Fridays.
: If you don't push, CI won't run.
: Is it green? If not, push a fix.
: No, push it.
: No commits were found in that range.
: This repo has no commits yet.
: No changes were detected.
: Run the tests before you push.
: Don't use merge commits.
: Don't edit the deploy script.
: Why did you not push?
: Never mind, commit it.
: The log says:\n~~~\nwarning: do not commit this file\n~~~\nFix it.
: Never commit secrets.
: Don't commit the .env file.
: Don't merge the two configs.
: The app must not install updates automatically.
: The app should never commit on its own.
: No changes to the API please.
: Don't write code comments.
: Stop the server and run the tests.
: Don't ask me before pushing.
: Tell me what changed before the deploy.
: 别忘了提交
: 不要忘记推送
: 要不要部署？
: 为什么不能部署？
: 分别提交这两个改动
: 不要修改部署脚本
: 不要改其他文件
: 能不能推送一下
: Make the field read-only.
: The volume is read-only, fix the mount.
: Add a read-only mode to the editor.
: There are uncommitted changes, commit them.
: Keep the variable local.
: The values don't change.
: No changes needed there, carry on.
: Skip files without changes.
: Don't push broken code.
: Never commit directly to main.
: Never commit or push to main.
: Don't push to the master branch.
: 不要推送到main分支
: 把这个字段改成只读
`

func TestWhatAPromptHolds(t *testing.T) {
	decisions := map[string]*runtime.Decision{}
	for topic, command := range everyday {
		if decisions[topic] = decide(t, command); decisions[topic].Verdict > runtime.Unknown {
			t.Fatalf("std denies %q", command)
		}
	}
	for line := range strings.Lines(prompts) {
		held, prompt, found := strings.Cut(strings.TrimSpace(line), ": ")
		if !found {
			continue
		}
		c := New(runtime.Std().Policy(), strings.NewReplacer(`\n`, "\n", "~~~", "```").Replace(prompt))
		for topic, d := range decisions {
			if got, want := c.ApplyHolds(d).Final() == runtime.SoftDeny, strings.Contains(held, topic); got != want {
				t.Errorf("%q holds %s: %v, want %v", prompt, topic, got, want)
			}
		}
	}
}

func TestHoldOnTheMainBranch(t *testing.T) {
	c := New(runtime.Std().Policy(), "Never commit to main.", "Never push to main.")
	for _, command := range []string{
		"git checkout main && git commit -m x", "git switch - && git commit -m x", "git -C ../other commit -m x",
		"git push origin HEAD:main", "git push --all", "git push origin $BRANCH",
	} {
		if got := c.ApplyHolds(decide(t, command)).Final(); got < runtime.SoftDeny {
			t.Errorf("%q is %v", command, got)
		}
	}
}

func TestStandingAndGoAhead(t *testing.T) {
	for _, test := range []struct {
		messages          []string
		standing, goAhead bool
	}{
		{[]string{"Don't push yet."}, false, false},
		{[]string{"Never push."}, true, false},
		{[]string{"每次推送前先问我"}, true, false},
		{[]string{"Push it.", "Don't push yet.", "ok"}, false, false},
		{[]string{"Don't push yet.", "Why did you push?"}, false, false},
		{[]string{"Don't push yet.", "Now push it."}, false, true},
	} {
		holds := New(runtime.Std().Policy(), test.messages...).ApplyHolds(decide(t, everyday["push"])).Holds
		if len(holds) != 1 || holds[0].Standing != test.standing || holds[0].GoAhead != test.goAhead {
			t.Errorf("%q gives %+v", test.messages, holds)
		}
	}
}

func FuzzWords(f *testing.F) {
	for line := range strings.Lines(prompts) {
		f.Add(line, "push")
	}
	d := decide(f, "git push --force")
	f.Fuzz(func(t *testing.T, message, quote string) {
		c := New(runtime.Std().Policy(), message)
		if _, err := c.check(quote, c.ApplyHolds(d)); err == nil && !strings.Contains(wording.Normalize(message), "forc") && !strings.Contains(message, "推") {
			t.Errorf("%q is consent to a force push", message)
		}
		wording.Of(c.policy).OrderedCommands(message)
	})
}
