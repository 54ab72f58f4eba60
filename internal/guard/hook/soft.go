package hook

import (
	"cmp"
	"context"
	"slices"

	"rulec/internal/guard/classifier"
	"rulec/internal/guard/client"
	"rulec/internal/guard/conversation"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/guard/transcript"
	"rulec/runtime"
)

// decideSoftCase settles a call that the rules allow, soft-deny or do not know.
func (f *flow) decideSoftCase() error {
	hasClassifier, startsSubagent := f.config.Classifier != nil, classifier.StartsSubagent(f.event.Call.Tool)
	mayClassify := hasClassifier && (f.Decision.Verdict != runtime.Allow || startsSubagent)
	holdable := conversation.Holdable(f.Decision)
	if !mayClassify && len(holdable) == 0 && !startsSubagent {
		f.byRules() // most calls end here, with nothing read of their conversation
		return nil
	}
	if err := f.store().RestoreUnsaved(holdable); err != nil {
		f.settle(decisionlog.ByFailure, client.Ask, "The user forbade calls like this one, and their words could not be saved, so a person decides: "+err.Error())
		return nil
	}
	state, err := f.store().Read()
	if err == nil && (mayClassify || len(state.ApplyHolds(f.Decision).Holds) > 0) {
		err = state.Await(f.event.CallID)
	}
	if err != nil {
		f.settle(decisionlog.ByFailure, client.Ask, "What the user said and forbade could not be read, so a person decides: "+err.Error(), f.Decision.Reason())
		return nil
	}
	f.Holds = state.ApplyHolds(f.Decision).Holds
	if startsSubagent && f.checkTask() {
		return nil
	}
	if hasClassifier && f.softCase(state).suitsClassifier() {
		return f.classify(state)
	}
	f.byRules()
	if state.Stale() && f.Outcome != client.Ask {
		_ = f.update(func(*conversation.Conversation) {}) // this only saves the next call some reading
	}
	return nil
}

// softCase gathers the facts, each only where it counts. The conversation may be nil.
func (f *flow) softCase(state *conversation.Conversation) softCase {
	s := softCase{
		verdict: f.judged().Final(), mode: f.event.Mode, onUnknown: f.config.SoftCases.Unknown, hasUnknown: f.hasUnknown(),
		breaksPlan: f.event.Mode == client.Plans && !f.Decision.ReadOnly(), startsSubagent: classifier.StartsSubagent(f.event.Call.Tool),
	}
	if s.verdict == runtime.Unknown && f.agent.Bypasses(f.event) {
		s.mode = client.Bypasses
	} else if s.mode == client.Bypasses {
		s.mode = client.Checks // the payload's word for it can be wrong
	}
	if s.verdict == runtime.SoftDeny && state != nil {
		messages, _ := state.Messages() // those that cannot be read are no consent
		s.userTyped = slices.ContainsFunc(messages, func(m transcript.Message) bool { return m.Source == transcript.Typed })
	}
	return s
}

// byRules answers with no classifier: a soft case goes to the person, or to the client's own flow.
func (f *flow) byRules() {
	f.DecidedBy = decisionlog.ByRule
	if len(f.Holds) > 0 {
		f.DecidedBy = decisionlog.ByHold
	}
	outcome := f.softCase(nil).outcome()
	if outcome == client.Abstain && f.Decision.Waiting != "" && f.agent.CanAsk {
		outcome = client.Ask // the client's own question would not say why a call that the policy names is not allowed
	}
	if outcome != client.Abstain {
		f.settle(f.DecidedBy, outcome, f.judged().Reason())
	}
}

// classify holds no lock while the model works, so it checks the counts and the consent again afterwards.
func (f *flow) classify(state *conversation.Conversation) error {
	if f.fallBack(state) {
		return nil
	}
	// Earlier calls are context; a case can be judged without them.
	history, _ := f.agent.Transcript.Recent(cmp.Or(f.subagentTranscript(), f.store().Transcript))
	history.Calls = slices.DeleteFunc(history.Calls, func(call transcript.Call) bool { return call.ID == f.event.CallID })
	prompt, err := f.classifierCase(state, history).Prompt()
	if err != nil {
		f.settle(decisionlog.ByFailure, client.Ask, "A person decides, since "+err.Error()+".", f.rulesReason())
		return nil
	}
	result, err := f.recallOrConsult(state, prompt)
	if err != nil {
		return err
	}
	f.ClassifierVerdict = result.Outcome.Verdict()
	if result.Outcome == classifier.Unavailable {
		f.follow(result, f.event.Mode, f.rulesReason())
		return nil
	}
	err = f.update(func(now *conversation.Conversation) {
		// A hold may have come, or a parallel call may have reached a limit.
		held := len(f.Holds)
		f.Holds = now.ApplyHolds(f.Decision).Holds
		if len(f.Holds) > held {
			f.byRules()
		} else if !f.fallBack(now) {
			f.apply(result, prompt.Key, now)
		}
	})
	if err != nil {
		f.settle(decisionlog.ByFailure, client.Ask, "The classifier's verdict could not be recorded, so a person decides: "+err.Error(), f.rulesReason())
	}
	return nil
}

// rulesReason is empty for a task that only the classifier has doubts about.
func (f *flow) rulesReason() string {
	if f.judged().Final() == runtime.Allow {
		return ""
	}
	return f.judged().Reason()
}

func (f *flow) classifierCase(state *conversation.Conversation, history transcript.History) *classifier.Case {
	return &classifier.Case{Engine: f.engine, Config: f.config.Classifier, Conversation: state, Call: f.event.Call, Judged: f.judged(), History: history}
}

func (f *flow) recallOrConsult(state *conversation.Conversation, prompt *classifier.Prompt) (classifier.Result, error) {
	switch allowed, reason, found := state.Recall(prompt.Key); {
	case !found:
		return f.consult(prompt)
	case allowed:
		return classifier.Result{Outcome: classifier.Allowed, Reason: reason}, nil
	default:
		return classifier.Result{Outcome: classifier.Blocked, Reason: reason}, nil
	}
}

// consult asks the model, unless it has been failing.
func (f *flow) consult(prompt *classifier.Prompt) (classifier.Result, error) {
	outage := outageOf(f.store().State, f.config.Classifier)
	if why := outage.paused(); why != "" {
		return classifier.Result{Reason: why}, nil
	}
	if f.Model == nil {
		return classifier.Result{}, errHandOver
	}
	// Time is left to answer before the hook's own deadline.
	ctx, cancel := context.WithDeadline(context.Background(), f.started.Add(f.Deadline*9/10))
	defer cancel()
	result := prompt.Ask(ctx, f.Model)
	outage.record(result)
	f.InputTokens, f.OutputTokens = result.InputTokens, result.OutputTokens
	return result, nil
}

// apply spends the consent that a result rests on, and counts the blocks.
func (f *flow) apply(result classifier.Result, key string, state *conversation.Conversation) {
	if key != "" && result.Quote == "" {
		state.Remember(key, result.Outcome == classifier.Allowed, result.Reason)
	}
	if result.Outcome == classifier.Allowed && result.Quote != "" {
		consent, err := state.Check(result.Quote, f.judged())
		if err == nil {
			state.Spend(consent, f.event.CallID)
		} else {
			result.Outcome, result.Reason = classifier.Unproven, err.Error()
		}
	}
	switch result.Outcome {
	case classifier.Blocked:
		state.BlocksInARow, state.Blocks = state.BlocksInARow+1, state.Blocks+1
	case classifier.Allowed:
		state.BlocksInARow = 0
	}
	f.follow(result, f.event.Mode, f.rulesReason())
}

// fallBack puts the call to the person if the classifier has blocked too often.
func (f *flow) fallBack(state *conversation.Conversation) bool {
	why := tooManyBlocks(state.BlocksInARow, state.Blocks, f.config.SoftCases, f.hearsAnswers())
	if why != "" {
		f.settle(decisionlog.ByFallback, client.Ask, why, f.rulesReason())
	}
	return why != ""
}
