package hook

import (
	"fmt"
	"strings"

	"rulec/internal/guard/classifier"
	"rulec/internal/guard/client"
	"rulec/internal/guard/config"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/guard/wording"
	"rulec/runtime"
)

// The decisions on a soft case. Nothing here reads or writes; soft.go gathers the facts and keeps the results.

// softCase is what is known of a call that the rules allow, soft-deny or do not know.
type softCase struct {
	verdict        runtime.Verdict // with the holds applied
	mode           client.Mode
	onUnknown      string // the setting soft_cases.unknown
	hasUnknown     bool   // no rule knows one of its actions
	breaksPlan     bool   // it changes something while the agent plans
	startsSubagent bool
	userTyped      bool // some message can be consent
	onlyDoubt      bool // the classifier can clear it with no consent
}

// suitsClassifier reports whether the case goes to the classifier, if there is one.
func (s softCase) suitsClassifier() bool {
	switch s.verdict {
	case runtime.Allow:
		return s.startsSubagent
	case runtime.Unknown:
		return s.onUnknown == "classifier"
	}
	// Where no consent can count, the person is the only way.
	return (s.userTyped || s.onlyDoubt) && s.mode != client.Plans && (s.onUnknown != "ask" || !s.hasUnknown)
}

// outcome is the answer without a classifier.
func (s softCase) outcome() client.Outcome {
	switch {
	case s.verdict == runtime.Allow && !s.breaksPlan:
		return client.Allow
	case s.verdict == runtime.SoftDeny, s.verdict == runtime.Unknown && (s.onUnknown == "ask" || s.mode == client.Bypasses):
		return client.Ask
	}
	return client.Abstain
}

// tooManyBlocks says why soft cases now go to the person, or returns "".
func tooManyBlocks(inARow, inAll int, limits config.SoftCases, canAsk bool) string {
	var blocked string
	switch {
	case inARow >= limits.BlocksInARow:
		blocked = fmt.Sprint(inARow, " calls in a row")
	case inAll >= limits.BlocksInConversation:
		blocked = fmt.Sprint(inAll, " calls in this conversation")
	default:
		return ""
	}
	until := "they approve one"
	if !canAsk {
		until = "their next prompt"
	}
	return "The classifier has blocked " + blocked + ", so soft cases go to the person until " + until + "."
}

// follow settles a call by the classifier's result, whose consent has been checked.
func (r *ruling) follow(result classifier.Result, mode client.Mode, rulesReason string) {
	switch {
	case result.Outcome == classifier.Unavailable:
		r.settle(decisionlog.ByFailure, client.Ask, "The classifier was unavailable ("+result.Reason+"). "+
			"This is no verdict on the call, and calls that rules settle still work.", rulesReason)
	case result.Outcome == classifier.Blocked:
		r.settle(decisionlog.ByClassifier, client.Deny, fmt.Sprintf("Blocked by the classifier: %q", result.Reason), rulesReason,
			"Do not work around this. If the call is needed, ask the user to approve it in words that name the action and its target.")
	case result.Outcome == classifier.Unsure:
		r.settle(decisionlog.ByClassifier, client.Ask, rulesReason, fmt.Sprintf("The classifier leaves it to you: %q", result.Reason))
	case result.Outcome == classifier.Unproven:
		r.settle(decisionlog.ByConsent, client.Ask, rulesReason, "The classifier would allow it, but "+result.Reason+".")
	case mode == client.Plans:
		r.DecidedBy = decisionlog.ByClassifier // whether a plan may change anything is the client's business
	case result.Quote != "":
		r.settle(decisionlog.ByConsent, client.Allow, fmt.Sprintf("Allowed once on the user's words %q.", wording.Clip(result.Quote, 200)))
	case len(result.Dismissed) > 0:
		r.settle(decisionlog.ByClassifier, client.Allow, fmt.Sprintf("Allowed by the classifier, which set aside the doubt of %s: %q",
			strings.Join(result.Dismissed, ", "), result.Reason))
	default:
		r.settle(decisionlog.ByClassifier, client.Allow, "Allowed by the classifier.")
	}
}
