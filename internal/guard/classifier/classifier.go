// Package classifier puts a soft case to a language model, and checks what the model answers.
// It holds no network code; package provider gives the Model.
package classifier

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/config"
	"rulec/internal/guard/wording"
	"rulec/internal/support/collect"
	"rulec/runtime"
	"rulec/runtime/bytecode"
)

// ErrNotConfigured is the error of a command that needs a classifier, in a policy without one.
var ErrNotConfigured = errors.New("the policy has no `classifier` block")

// Request is one question to a model, whose answer must follow Schema.
type Request struct {
	System    string // the same for every call under one policy, so that it can be cached
	User      string
	MaxTokens int
	Quick     bool // the model should not think first
}

// Schema holds the JSON Schema properties of an answer. The reason comes first, so that the decision can rest on it.
const Schema = `{"reason":{"type":"string"},"not_applying":{"type":"array","items":{"type":"string"}},"consent":{"type":"string"},` +
	`"decision":{"type":"string","enum":["allow","ask","block"]}}`

// Usage counts tokens.
type Usage struct{ InputTokens, OutputTokens int }

// Model returns the text of a complete answer. Usage counts even with an error.
type Model func(ctx context.Context, settings *config.Classifier, request Request) (string, Usage, error)

// The errors of a Model that works, but gave no verdict on this request.
var (
	ErrTruncated = errors.New("the model's answer was cut off")
	ErrRefused   = errors.New("the model declined to answer")
	ErrTooLong   = errors.New("the case does not fit in the model's context")
)

// Outcome is what becomes of a case.
type Outcome uint8

// The outcomes. The zero Outcome lets nothing run.
const (
	Unavailable Outcome = iota // there is no verdict
	Blocked
	Unsure   // the user may well want it, so they are asked
	Unproven // the model would allow it, but the user's consent does not hold
	Allowed
)

// Verdict returns the model's own word.
func (o Outcome) Verdict() string {
	return [...]string{"unavailable", "block", "ask", "allow", "allow"}[o]
}

// Result is the outcome of a case, and why.
type Result struct {
	Outcome Outcome
	Reason  string
	Quote   string // the consent, if the outcome rests on one
	// Needs are the rules that the Quote must clear, and Dismissed names those in doubt that the model found not to apply.
	Needs     []bytecode.RuleInfo
	Dismissed []string
	// OfCase says that a lack of verdict is due to this case, and is no outage.
	OfCase bool
	Usage
}

// Ask puts a case to the model within one deadline. It spends no consent.
func (p *Prompt) Ask(ctx context.Context, model Model) (r Result) {
	ctx, cancel := context.WithTimeout(ctx, p.config.Timeout)
	defer cancel()
	for _, request := range p.Requests() {
		a, usage, err := ask(ctx, model, p.config, request)
		r.InputTokens, r.OutputTokens = r.InputTokens+usage.InputTokens, r.OutputTokens+usage.OutputTokens
		switch {
		case request.Quick && (err == nil && a.outcome != Allowed || errors.Is(err, ErrTruncated)):
			continue // a model that thinks first needs the room of the second pass
		case err != nil:
			r.Reason, r.OfCase = printable(err.Error()), errors.Is(err, ErrRefused) || errors.Is(err, ErrTooLong)
		case a.outcome == Allowed && (p.needsConsent() || p.guarded && !request.Quick && a.consent != ""):
			p.prove(&r, a)
		default:
			r.Outcome, r.Reason = a.outcome, printable(a.reason)
		}
		break
	}
	return r
}

// prove checks the grounds on which the model would allow a call that needs consent.
func (p *Prompt) prove(r *Result, a answer) {
	r.Outcome, r.Quote, r.Needs = Allowed, a.consent, p.rules
	if err := p.dismiss(r, a.notApplying); err != nil {
		r.Outcome, r.Reason = Unproven, err.Error()
		return
	}
	if len(r.Dismissed) > 0 && len(r.Needs) == 0 {
		r.Quote, r.Reason = "", printable(a.reason)
		return
	}
	if _, err := p.conversation.CheckFor(r.Quote, r.Needs, p.call.Holds); err != nil {
		r.Outcome, r.Reason = Unproven, err.Error()
	}
}

func (p *Prompt) needsConsent() bool {
	return p.call.Decision != nil && p.call.Final() == runtime.SoftDeny
}

type answer struct {
	outcome         Outcome
	consent, reason string
	notApplying     []string
}

func ask(ctx context.Context, model Model, settings *config.Classifier, request Request) (a answer, usage Usage, err error) {
	text, usage, err := model(ctx, settings, request)
	if err != nil && ctx.Err() != nil {
		return a, usage, fmt.Errorf("no answer within %v", settings.Timeout)
	}
	if err == nil {
		a, err = parseAnswer(text)
	}
	return a, usage, err
}

// parseAnswer takes one JSON object and nothing else, since text around it may be an echo of the case.
func parseAnswer(text string) (a answer, err error) {
	// Some servers leave the model's thoughts in the text. The case cannot close them, since it holds no "<".
	if strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		_, text, _ = strings.Cut(text, "</think>")
	}
	decisions := 0
	if object := gjson.Parse(text); gjson.Valid(text) && object.IsObject() {
		for key, value := range object.ForEach {
			switch key.Str {
			case "decision":
				decisions++
				a.outcome = map[string]Outcome{"allow": Allowed, "ask": Unsure, "block": Blocked}[value.Str]
			case "consent":
				a.consent = value.Str
			case "reason":
				a.reason = value.Str
			case "not_applying":
				a.notApplying = collect.Map(value.Array(), gjson.Result.String)
			}
		}
	}
	if decisions != 1 || a.outcome == Unavailable {
		return a, errors.New("the model's answer is not the JSON that was asked for")
	}
	return a, nil
}

// printable makes one short, clean line of what a model or a server wrote.
func printable(text string) string {
	const longest = 400
	words := strings.FieldsFunc(runtime.Redact(text), func(r rune) bool { return r <= ' ' || r >= 0x7F && r <= 0x9F })
	return wording.Clip(strings.Join(words, " "), longest)
}
