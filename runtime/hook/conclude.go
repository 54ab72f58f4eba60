package hook

import (
	"cmp"
	"slices"
	"time"

	"rulec/runtime"
	"rulec/runtime/bytecode"
	"rulec/runtime/client"
	"rulec/runtime/decisionlog"
)

// conclude logs a ruling, and returns what the client is told of it.
func (c *call) conclude(r ruling) client.Answer {
	var settings decisionlog.Settings
	if c.engine != nil {
		settings.Policy = c.engine.Policy()
	}
	shadow, err := inShadow(settings)
	if err != nil {
		settings.Policy = nil
	}
	// In shadow mode nobody was asked, so a call that ran says nothing of what a person thinks.
	if r.Layer != "" && (!shadow || r.Layer != ByPerson) {
		_ = c.log(r, settings) // a log that cannot be written never changes the answer
	}
	if shadow {
		return abstain.Answer
	}
	return r.Answer
}

// inShadow is false for a policy that is too damaged to say.
func inShadow(settings decisionlog.Settings) (shadow bool, err error) {
	defer bytecode.Recover(&err)
	return settings.Shadow(), nil
}

func (c *call) log(r ruling, settings decisionlog.Settings) (err error) {
	defer bytecode.Recover(&err)
	log, err := decisionlog.In(c.State)
	if err != nil {
		return err
	}
	e := decisionlog.Entry{
		Client: c.Client, Outcome: r.Outcome.String(), Layer: string(r.Layer), Shadow: settings.Shadow(), Telemetry: settings.Destination(),
		Classifier: r.ClassifierVerdict, InputTokens: int64(r.InputTokens), OutputTokens: int64(r.OutputTokens),
	}
	if settings.Policy != nil {
		e.Policy = settings.Policy.Hash()
	}
	if c.event != nil {
		noteEvent(&e, c.event)
	}
	if r.Decision != nil {
		noteDecision(&e, r.Decision)
	}
	if r.Layer != ByRule || r.Outcome != client.Allow { // that reason only lists the rules
		e.SetReason(r.Reason)
	}
	now := time.Now()
	e.Time, e.Microseconds = now.Truncate(time.Millisecond), now.Sub(c.started).Microseconds()
	began, err := log.Append(&e)
	switch {
	case err != nil:
		return err
	case e.Telemetry != "": // the sender prunes, once it has delivered
		return c.startSender(log, settings)
	case began && settings.Policy != nil:
		return log.Prune(now, settings.KeepDays())
	}
	return nil
}

func noteEvent(e *decisionlog.Entry, event *client.Event) {
	place := &event.Call.Place
	e.Conversation, e.CallID, e.Mode, e.Subagent = event.Conversation, event.CallID, event.ModeName, event.AgentType
	e.Cwd, e.Project, e.Worktrees = cmp.Or(place.Cwd, event.Cwd), cmp.Or(place.Project, event.Project), place.Worktrees
	e.Home, e.Temp, e.OS = place.Home, place.Temp, place.OS
	if event.Call.Tool != "" {
		e.SetCall(event.Call.Tool, event.Call.Input)
	}
}

func noteDecision(e *decisionlog.Entry, d *runtime.Decision) {
	e.Verdict = d.Verdict.String()
	for _, rule := range d.Rules() {
		if e.Rules = append(e.Rules, rule.Name()); e.Category == "" && d.Verdict > runtime.Unknown {
			e.Category = rule.Info().Category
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
