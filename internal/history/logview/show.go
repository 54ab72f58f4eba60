package logview

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"rulec/internal/authoring/draft"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/support/visible"
	"rulec/runtime"
)

const maxSubject = 200

// Line shows an entry in one line.
func Line(e *decisionlog.Entry) string {
	var notes []string
	id := ""
	if e.IsQuestion() || e.DecidedBy == decisionlog.ByPerson && e.Input != nil {
		id = e.QuestionID()
	}
	if e.DecidedBy == decisionlog.ByPerson && e.Input == nil {
		notes = append(notes, "the answer to call "+e.CallID)
	} else if e.Verdict != "" && e.Verdict != runtime.Allow.String() {
		notes = append(notes, strings.TrimSpace(e.Verdict+" "+strings.Join(e.Rules, ", ")))
	}
	if len(e.ShadowRules) > 0 {
		notes = append(notes, e.ShadowVerdict+" with "+strings.Join(e.ShadowRules, ", ")+" in shadow")
	}
	if e.Shadow {
		notes = append(notes, "not enforced")
	}
	if len(notes) > 0 {
		notes = []string{"  [" + strings.Join(notes, "; ") + "]"}
	}
	subject := visible.Clipped(cmp.Or(e.Subject(), e.Reason), maxSubject)
	return visible.Line(fmt.Sprintf("%s  %-8s  %-14s  %-10s  %s%s",
		e.Time.Local().Format(time.DateTime), id, outcomeWords(e), e.DecidedBy, subject, cmp.Or(notes...))) + "\n"
}

func outcomeWords(e *decisionlog.Entry) string {
	switch {
	case e.Outcome == decisionlog.Abstained:
		return "left to client"
	case e.DecidedBy != decisionlog.ByPerson:
		return e.Outcome
	case e.Outcome == decisionlog.Allowed:
		return "approved"
	}
	return "declined"
}

// Refusal shows an entry with its reason, and with how to allow its call under the policy as it is now.
func Refusal(e *decisionlog.Entry, engine *runtime.Engine) string {
	out := Line(e)
	for line := range strings.Lines(strings.TrimSpace(e.Reason + "\n" + advice(e, engine))) {
		out += strings.TrimRight("    "+visible.Line(strings.TrimSuffix(line, "\n")), " ") + "\n"
	}
	return out + "\n"
}

func advice(e *decisionlog.Entry, engine *runtime.Engine) string {
	switch {
	case e.DecidedBy == decisionlog.ByFailure && e.Verdict == "":
		return "The rules were not reached. `rulec doctor` checks the installation."
	case e.DecidedBy == decisionlog.ByHold && e.Verdict == runtime.SoftDeny.String():
		return "To allow it, tell the agent that it may go ahead, or see `rulec hold list`."
	case engine == nil, e.DecidedBy == decisionlog.ByHold, e.DecidedBy == decisionlog.ByPerson:
		return ""
	}
	call := draft.WithoutSecrets(engine, e.Call())
	decision, err := engine.Decide(call)
	switch {
	case err != nil:
		return err.Error()
	case decision.Verdict == runtime.Allow && e.Policy != engine.Policy().Hash():
		return "The policy in use here allows it, as far as the log shows."
	case decision.Verdict == runtime.Allow:
		return "The answer depended on more than the log holds, such as files on the disk. Give the call to `rulec explain`, in " + e.Cwd + "."
	}
	rule, obstacle := draft.Text(engine, decision)
	if obstacle != nil {
		return "No rule can allow it: " + obstacle.Error() + "."
	}
	return "To allow it, run `rulec allow " + e.QuestionID() + "`, or add to the policy:\n\n" + rule
}
