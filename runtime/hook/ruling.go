package hook

import (
	"rulec/runtime"
	"rulec/runtime/client"
	"rulec/runtime/store"
)

// Services are what the fast binary lacks. With one missing, a call that needs it is handed over.
type Services struct {
	Compile store.Compiler
}

// Layer is what settled a call.
type Layer string

// The layers.
const (
	ByRule       Layer = "rule"
	ByClassifier Layer = "classifier"
	ByConsent    Layer = "consent"
	ByHold       Layer = "hold"
	ByFallback   Layer = "fallback"
	ByFailure    Layer = "failure"
	ByPerson     Layer = "person"
)

// ruling is the hook's answer, and how it came about. Its Layer is empty if nothing was decided.
type ruling struct {
	client.Answer
	Layer    Layer
	Decision *runtime.Decision // nil if the rules were not reached
	// ClassifierVerdict is "allow", "block" or "unavailable"; empty if it was not asked.
	ClassifierVerdict         string
	InputTokens, OutputTokens int
}

var abstain = ruling{Answer: client.Answer{Outcome: client.Abstain}}

// rule answers the event.
func (c *call) rule() (ruling, error) {
	if c.event.Kind != client.BeforeTool {
		return abstain, nil
	}
	decision, err := c.engine.Decide(c.event.Call)
	if err != nil {
		return ruling{}, err
	}
	return ruling{Answer: byRules(c.event, decision), Layer: ByRule, Decision: decision}, nil
}

// byRules answers with no classifier: a soft case goes to the person, or to the client's own flow.
func byRules(event *client.Event, decision *runtime.Decision) client.Answer {
	outcome := client.Ask
	switch {
	case decision.Verdict == runtime.HardDeny:
		outcome = client.Deny
	case decision.Verdict == runtime.Allow && (event.Mode != client.Plans || decision.ReadOnly()):
		outcome = client.Allow
	case decision.Verdict <= runtime.Unknown && event.Mode != client.Bypasses:
		return abstain.Answer
	}
	return client.Answer{Outcome: outcome, Reason: "rulec: " + decision.Reason()}
}
