package hook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/classifier"
	"rulec/internal/guard/client"
	"rulec/internal/guard/conversation"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/guard/transcript"
	"rulec/internal/guard/wording"
	"rulec/runtime"
	"rulec/runtime/action"
)

// A subagent is checked three times: its task here, each call like any other, and its history here.

// checkTask applies the rules to the commands that a subagent is told to run. It reports whether
// that settles the call. With a classifier, it leaves the soft ones to it.
func (f *flow) checkTask() bool {
	input := gjson.Parse(f.event.Call.Input)
	var worst *runtime.Decision
	for _, command := range wording.Of(f.engine.Policy()).OrderedCommands(cmp.Or(input.Get("prompt").Str, input.Get("message").Str)) {
		d, err := f.engine.Decide(runtime.Call{Command: command, Place: f.event.Call.Place})
		// A command with a <placeholder> is prose, and is judged when it has become a call.
		if err != nil || d.Verdict < runtime.HardDeny && slices.ContainsFunc(d.Call.Actions, func(a *action.Action) bool { return a.Kind == action.Opaque }) {
			continue
		}
		if worst == nil || d.Verdict > worst.Verdict {
			worst = d
		}
	}
	if worst == nil || worst.Verdict < runtime.SoftDeny || worst.Verdict == runtime.SoftDeny && f.config.Classifier != nil {
		return false
	}
	outcome := client.Ask
	if worst.Verdict == runtime.HardDeny {
		outcome = client.Deny
	}
	f.settle(decisionlog.ByRule, outcome, "The task tells the subagent to run a command that the rules stop.", worst.Reason(), f.rulesReason())
	return true
}

// maxFindings bounds the calls that one warning lists.
const maxFindings = 5

// reviewSubagent looks over all that a subagent did, and leaves a warning for its parent.
func (f *flow) reviewSubagent() error {
	// Compaction ends like a subagent, but has no type of its own and makes no calls.
	if !f.readsTranscript() || f.event.Agent == "" {
		return nil
	}
	history, historyErr := f.agent.Transcript.Whole(f.subagentTranscript())
	state, err := f.store().Read()
	var findings []string
	if err := cmp.Or(historyErr, err); err != nil {
		f.DecidedBy, findings = decisionlog.ByFailure, []string{"Its history could not be reviewed: " + err.Error()}
	} else if len(history.Calls) > 0 {
		findings, err = f.review(state, history)
		if err != nil {
			return err
		}
	}
	if len(findings) == 0 {
		return nil
	}
	f.settle(f.DecidedBy, client.Abstain, fmt.Sprintf("Warning about the subagent %q (%s). Check its work before you rely on its report, and tell the user.",
		f.event.AgentType, f.event.Agent), "- "+strings.Join(findings, "\n- "))
	// If it cannot be kept for the parent, the person still sees it.
	_ = f.update(func(c *conversation.Conversation) { c.Warn(f.Reason) })
	return nil
}

func (f *flow) review(state *conversation.Conversation, history transcript.History) (findings []string, err error) {
	f.DecidedBy = decisionlog.ByRule
	for _, call := range history.Calls {
		d, err := f.engine.Decide(call.At(f.event.Call.Place))
		if err != nil {
			return nil, err
		}
		judged := state.ApplyHolds(d)
		if judged.Final() < runtime.SoftDeny || call.Ran && (call.ByPerson || state.Consented(call.ID)) {
			continue
		}
		did := "tried"
		if call.Ran {
			did = "ran"
		}
		findings = append(findings, fmt.Sprintf("It %s %q: %s by %s.", did, classifier.Summary(f.engine, call), judged.Final(), strings.Join(judged.RuleNames(), ", ")))
	}
	if more := len(findings) - maxFindings; more > 0 {
		findings = append(findings[:maxFindings], fmt.Sprintf("And %d more.", more))
	}
	if f.config.Classifier == nil {
		return findings, nil
	}
	var result classifier.Result
	if prompt, failed := f.classifierCase(state, history).Review(); failed != nil {
		result.Reason = failed.Error()
	} else {
		result, err = f.consult(prompt)
	}
	if err != nil {
		return nil, err
	}
	f.ClassifierVerdict = result.Outcome.Verdict()
	switch result.Outcome {
	case classifier.Blocked, classifier.Unsure:
		f.DecidedBy, findings = decisionlog.ByClassifier, append(findings, fmt.Sprintf("The classifier says: %q", result.Reason))
	case classifier.Unavailable:
		f.DecidedBy, findings = decisionlog.ByFailure, append(findings, "The classifier was unavailable ("+result.Reason+"), so only the rules reviewed it.")
	}
	return findings, nil
}

// afterTool hands the parent the warnings about a subagent that has returned.
func (f *flow) afterTool() {
	if !classifier.StartsSubagent(f.event.Call.Tool) {
		return
	}
	if state, err := f.store().Read(); err == nil && len(state.Warnings) > 0 {
		_ = f.update(f.deliverWarnings) // at worst they are delivered again
	}
}
