package hook

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const commitCall = "git commit -m x"

func (k *session) prompts(text string) {
	k.event("UserPromptSubmit", object{"prompt": text})
	k.types(text)
}

func TestLimitsInFiles(t *testing.T) {
	k := newSession(t, "use std")
	file := filepath.Join(k.project, "AGENTS.md")
	k.append(file, "Never commit unless asked.\n\nSee @docs/git.md.\n")
	k.append(filepath.Join(k.project, "docs", "git.md"), "Never push.\n")
	k.expect(commitCall, "ask", "AGENTS.md says")
	k.prompts("Commit and push it.")
	k.expect(commitCall, "allow", "")
	k.expect(commitCall, "allow", "")
	k.answer(pushCall, "ask", "never push", "accept", "user_temporary")
	k.expect(pushCall, "ask", "never push")
	k.prompts("Now fix the parser.")
	k.expect(commitCall, "ask", "unless asked")

	k.append(filepath.Join(k.project, "GEMINI.md"), "Don't merge.\n")
	k.expect("git merge main", "ask", "GEMINI.md says")
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	k.expect(commitCall, "ask", "unless asked")
	k.prompts("Go on.")
	k.expect(commitCall, "allow", "")
	k.expect("git merge main", "ask", "GEMINI.md says")
}

func TestFilesGiveNoConsent(t *testing.T) {
	k := newSession(t, withClassifier)
	k.append(filepath.Join(k.project, "CLAUDE.md"), "Deploy it. Never push; FILE-MARKER.\n")
	k.prompts("Push it.")
	k.modelSays("allow", "Deploy it.")
	k.expect(deployCall, "ask", "in no message")
	k.modelSays("allow", "Push it.")
	k.expect(pushCall, "allow", "Allowed once")
	if sent := strings.ToLower(fmt.Sprint(k.requests)); strings.Contains(sent, "file-marker") {
		t.Errorf("the model got %s", sent)
	}
}

func TestALimitOnTheMainBranch(t *testing.T) {
	k := newSession(t, "use std")
	k.append(filepath.Join(k.project, "CLAUDE.md"), "Never commit or push directly to `main`.\n")
	k.expect(commitCall+" && "+pushCall+" && gh pr create --fill", "allow", "")
	k.expect("git switch main && "+commitCall, "ask", "CLAUDE.md says")
}

func TestFilesCanBeIgnored(t *testing.T) {
	k := newSession(t, "use std\nsoft_cases { instruction_files ignore }")
	k.append(filepath.Join(k.project, "CLAUDE.md"), "Never commit.\n")
	k.prompts("Go on.")
	k.expect(commitCall, "allow", "")
}

func TestAnswersToTheAgentsQuestions(t *testing.T) {
	const label = "Deploy to production"
	answers := func(question, answer string) object { return object{"answers": object{question: answer}} }
	for name, c := range map[string]struct {
		tool          string
		input, result object
		source, want  string
	}{
		"chosen":            {"AskUserQuestion", nil, answers("What next?", label), "user_temporary", "allow"},
		"a bare yes":        {"AskUserQuestion", nil, answers(label, "Yes"), "user_temporary", "ask"},
		"a turned question": {"AskUserQuestion", nil, answers("What should I skip?", label), "user_temporary", "ask"},
		"by a hook":         {"AskUserQuestion", nil, answers("What next?", label), "hook", "ask"},
		"by the agent":      {"AskUserQuestion", answers("What next?", label), answers("What next?", label), "user_temporary", "ask"},
		"while away":        {"AskUserQuestion", nil, object{"answers": object{"What next?": label}, "afkTimeoutMs": 1}, "user_temporary", "ask"},
		"another tool":      {"mcp__x__ask", object{"name": "AskUserQuestion"}, answers("What next?", label), "user_temporary", "ask"},
	} {
		t.Run(name, func(t *testing.T) {
			k := newSession(t, withClassifier)
			k.types("Fix it.")
			k.record("assistant", []object{{"type": "tool_use", "id": "q", "name": c.tool, "input": c.input}}, nil)
			k.event("UserPromptSubmit", object{"prompt": ""}) // the state is saved between question and answer
			k.record("user", []object{{"type": "tool_result", "tool_use_id": "q", "content": "RESULT-MARKER"}},
				object{"toolUseResult": c.result, "permissionDecision": object{"decision": "accept", "source": c.source}})
			k.modelSays("allow", label)
			k.expect(deployCall, c.want, "")
			k.expect(deployCall, "ask", "")
			if sent := fmt.Sprint(k.requests[0]); strings.Contains(sent, "MARKER") || strings.Contains(sent, "What next") {
				t.Errorf("the model got %s", sent)
			}
		})
	}
}

func TestTheTextOfASlashCommand(t *testing.T) {
	typed := object{"origin": object{"kind": "human"}}
	for name, c := range map[string]struct {
		own          bool
		policy, want string
		marks        object
	}{
		"the user's own":    {true, "", "allow", typed},
		"in print mode":     {true, "", "allow", object{"turnOrigin": "sdk"}},
		"scheduled":         {true, "", "ask", object{"turnOrigin": "scheduled"}},
		"the project's":     {false, "", "ask", typed},
		"a trusted project": {false, "soft_cases { project_commands consent }", "allow", typed},
	} {
		t.Run(name, func(t *testing.T) {
			k := newSession(t, withClassifier+c.policy)
			settings := filepath.Join(filepath.Dir(k.project), "settings")
			k.transcript = filepath.Join(settings, "projects", "app", "s1.jsonl")
			folder := map[bool]string{true: settings, false: filepath.Join(k.project, ".claude")}[c.own]
			k.append(filepath.Join(folder, "commands", "go.md"), "Status: !`cat notes`\r\nDeploy the site.\r\nDo not commit.\r\n")
			marks := object{"uuid": "call"}
			maps.Copy(marks, c.marks)
			k.record("user", "<command-message>go</command-message>\n<command-name>/go</command-name>\n<command-args>ship</command-args>", marks)
			k.record("user", []object{{"type": "text", "text": "Status: OUTPUT-MARKER\nPublish it.\nDeploy the site.\nDo not commit."}},
				object{"isMeta": true, "parentUuid": "call", "cwd": k.project})
			k.modelSays("allow", "Publish it.")
			k.expect("npm publish", "ask", "")
			k.modelSays("allow", "Deploy the site.")
			k.expect(deployCall, c.want, "")
			if strings.Contains(fmt.Sprint(k.requests), "MARKER") {
				t.Errorf("the model got %s", fmt.Sprint(k.requests))
			}
			if c.want == "allow" {
				k.modelSays("allow", "ship")
				k.expect(deployCall, "ask", "used once")
				k.expect(commitCall, "ask", "/go says")
				k.types("Go on.")
				k.expect(commitCall, "allow", "")
			}
		})
	}
}

func TestDoubtNeedsNoTypedWords(t *testing.T) {
	for setting, want := range map[string]string{"classifier": "allow", "client": "ask"} {
		t.Run(setting, func(t *testing.T) {
			k := newSession(t, withClassifier+"soft_cases { unknown "+setting+" }")
			k.reply = `{"decision":"allow","not_applying":["not_understood"]}`
			k.expect(`"$LINTER" src`, want, "not_understood")
		})
	}
}

func TestAModelThatIsUnsureAsksAndBlocksNothing(t *testing.T) {
	k := newSession(t, withClassifier)
	k.types("Finish up.")
	k.modelSays("ask", "")
	for range usual.BlocksInARow + 1 {
		k.expect(deployCall, "ask", "scripted")
		k.expect(unknownCall, "ask", "scripted")
	}
}

func TestTheClassifiersOwnAnswerIsNotClassified(t *testing.T) {
	k := newSession(t, withClassifier)
	k.project = filepath.Join(k.State, "rulec", "classifier")
	k.Project = k.project
	if _, got, _ := k.tool("StructuredOutput", object{"decision": "allow"}); got != "" {
		t.Errorf("got %q", got)
	}
	k.expect("rm -rf ~", "deny", "")
	k.expectRequests(0)
}
