package hook

import (
	"path/filepath"
	"slices"
	"strings"

	"rulec/internal/guard/client"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/guard/folders"
	"rulec/internal/guard/store"
	"rulec/internal/support/shellquote"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// What the hook does for `rulec allow`.

// savesAllows reports whether an action runs `rulec allow`, or changes its files. It is no rule of std, which a policy may leave out.
func (f *flow) savesAllows(a *action.Action) bool {
	switch a.Kind {
	case action.Run:
		c := a.Command
		return c.Program == "rulec" && !c.Help && len(c.Words) > 0 && c.Words[0] == "allow"
	case action.Write, action.Delete:
		if !a.Local() || !strings.Contains(strings.ToLower(string(a.Subject)), "/rulec") {
			return false
		}
		folder, err := folders.Allowed()
		place := &f.Decision.Call.Place
		allowed := strings.ToLower(string(place.Clean("", pattern.Literal(folder))))
		subject := strings.ToLower(a.Subject.Prefix())
		return err == nil && (pattern.Inside(subject, allowed) || a.Recursive && pattern.Inside(allowed, strings.TrimSuffix(subject, "/")))
	}
	return false
}

// nameQuestion ends a prompt or a refusal with the command that answers it for good.
func (f *flow) nameQuestion() {
	if f.Outcome != client.Ask && f.Outcome != client.Deny || slices.ContainsFunc(f.Decision.Call.Actions, f.savesAllows) {
		return
	}
	var e decisionlog.Entry
	noteEvent(&e, f.event)
	e.SetCall(f.engine.Redactor(), f.event.Call.Tool, f.event.Call.Input)
	command := "rulec allow " + e.QuestionID()
	if f.State != "" {
		command += " --state " + shellquote.Word(absolute(f.State))
	}
	isOpaque := func(found runtime.Finding) bool {
		return found.Action.Kind == action.Opaque && found.Action.Standing < action.Inner && found.Verdict != runtime.Allow
	}
	verdict := f.Decision.Verdict
	if verdict == runtime.Allow || verdict > runtime.SoftDeny || len(f.Holds) > 0 || slices.ContainsFunc(f.Decision.Findings, isOpaque) {
		f.Reason += "\nThis cannot be allowed for good; `" + command + "` tells the user why."
	} else {
		f.Reason += "\nTo always allow calls like this, the user can run `" + command + "`."
	}
}

// policyPath names the policy of --policy so that it is found from any folder.
func (c *call) policyPath() string {
	if c.Policy == "" || store.IsStandard(c.Policy) {
		return c.Policy
	}
	return absolute(c.Policy)
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}
