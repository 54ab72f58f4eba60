package hook

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"rulec/internal/guard/client"
	"rulec/internal/guard/conversation"
	"rulec/internal/guard/decisionlog"
	"rulec/runtime"
	"rulec/runtime/bytecode"
	"rulec/runtime/tool"
)

// ProbeConversation is that of the call with which `rulec doctor` tries the hook. No agent made it, so its refusal is not logged.
const ProbeConversation = "rulec-doctor"

// conclude logs a ruling, and returns what the client is told of it.
func (c *call) conclude(r ruling) client.Answer {
	if r.Outcome == client.Allow && c.event != nil && tool.OpensDialog(c.event.Call.Tool) {
		r.Outcome = client.Abstain // only the person answers their dialog
	}
	isProbe := c.event != nil && c.event.Conversation == ProbeConversation && r.Outcome == client.Deny
	if !isProbe && (r.DecidedBy != "" || len(r.Answered) > 0) {
		_ = c.log(r) // a log that cannot be written never changes the answer
	}
	if c.config.Shadow {
		return abstain.Answer
	}
	return r.Answer
}

func (c *call) log(r ruling) (err error) {
	defer bytecode.Recover(&err)
	log, err := decisionlog.In(c.State)
	if err != nil {
		return err
	}
	common := decisionlog.Entry{Time: time.Now().Truncate(time.Millisecond), Client: c.agent.Name, Shadow: c.config.Shadow, Telemetry: c.config.Telemetry.Destination}
	if c.engine != nil {
		common.Policy = c.engine.Policy().Hash()
		common.PolicyVersion = cmp.Or(c.engine.Policy().Setting(bytecode.VersionSetting)...)
	}
	if c.event != nil {
		noteEvent(&common, c.event)
	}
	var entries []*decisionlog.Entry
	if !common.Shadow { // else it was the client that asked
		for _, answer := range r.Answered {
			entries = append(entries, answerEntry(common, answer))
		}
	}
	if r.DecidedBy != "" {
		entries = append(entries, c.rulingEntry(common, r))
	}
	began, err := log.Append(entries...)
	switch {
	case err != nil:
		return err
	case common.Telemetry != "": // the sender prunes, once it has delivered
		return c.startSender(log)
	case began && c.engine != nil:
		return log.Prune(common.Time, c.config.KeepDays)
	}
	return nil
}

// answerEntry has no input, which stands in the earlier entry with the same call id.
func answerEntry(e decisionlog.Entry, answer conversation.Answer) *decisionlog.Entry {
	e.DecidedBy, e.CallID, e.Tool, e.Rules, e.Outcome = decisionlog.ByPerson, answer.CallID, answer.Tool, answer.Rules, client.Deny.String()
	if answer.Approved {
		e.Outcome = client.Allow.String()
	}
	return &e
}

func (c *call) rulingEntry(e decisionlog.Entry, r ruling) *decisionlog.Entry {
	redactor := cmp.Or(c.engine, runtime.Std()).Redactor()
	e.Outcome, e.DecidedBy = r.Outcome.String(), r.DecidedBy
	e.Classifier, e.InputTokens, e.OutputTokens = r.ClassifierVerdict, int64(r.InputTokens), int64(r.OutputTokens)
	if c.event != nil && c.event.Call.Tool != "" {
		e.SetCall(redactor, c.event.Call.Tool, c.event.Call.Input)
	}
	if r.Decision != nil {
		noteDecision(&e, r.judged())
	}
	switch {
	case c.event != nil && c.event.Kind == client.SubagentStop:
		warning, _, _ := strings.Cut(r.Reason, "\n") // the calls that it goes on to quote have entries of their own
		e.SetReason(redactor, warning)
	case r.DecidedBy != decisionlog.ByRule || r.Outcome != client.Allow: // that reason only lists the rules
		e.SetReason(redactor, r.Reason)
	}
	if e.IsQuestion() {
		e.PolicyPath = c.policyPath()
	}
	e.Microseconds = time.Since(c.started).Microseconds()
	return &e
}

func noteEvent(e *decisionlog.Entry, event *client.Event) {
	place := &event.Call.Place
	e.Conversation, e.CallID, e.Mode, e.Subagent = event.Conversation, event.CallID, event.ModeName, event.AgentType
	e.Cwd, e.Project, e.Worktrees = cmp.Or(place.Cwd, event.Cwd), cmp.Or(place.Project, event.Project), place.Worktrees
	e.Home, e.Temp, e.OS = place.Home, place.Temp, place.OS
}

func noteDecision(e *decisionlog.Entry, d conversation.Judged) {
	e.Verdict, e.Rules = d.Final().String(), d.RuleNames()
	e.Sandbox, e.With = d.Sandbox(), d.Statements()
	if d.Final() > runtime.Unknown {
		for _, rule := range d.Behind() {
			e.Category = cmp.Or(e.Category, rule.Category)
		}
	}
	if actions := d.Call.Actions; len(actions) > 0 && actions[0].Branch.Known() {
		e.Branch = string(actions[0].Branch)
	}
	for i := range d.Findings {
		for _, m := range d.Findings[i].Matches {
			if m.Rule.Has(bytecode.Shadow) && !slices.Contains(e.ShadowRules, m.Rule.Name()) {
				e.ShadowVerdict, e.ShadowRules = d.Shadow.String(), append(e.ShadowRules, m.Rule.Name())
			}
		}
	}
}
