// Package trial puts conversation cases to a policy's classifier, so that a model can be chosen on evidence.
package trial

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"rulec/compiler"
	"rulec/internal/authoring/probe"
	"rulec/internal/guard/classifier"
	"rulec/internal/guard/config"
	"rulec/internal/guard/transcript"
	"rulec/runtime"
	"rulec/runtime/tool"
)

// The standard cases are compiled only when they are run, so std does not pay for them.
//
//go:embed cases.gate
var standardCases string

// Standard returns the cases that come with rulec. They are model-labelled, and written for std.
func Standard() ([]compiler.Conversation, error) {
	policy, err := compiler.CompileText("std/cases.gate", standardCases)
	if err != nil {
		return nil, err
	}
	return policy.Conversations, nil
}

// Selection says which cases run.
type Selection uint8

// The selections. The zero Selection is none.
const (
	OwnOrStandard Selection = iota + 1 // the standard cases only for a policy that has none
	OnlyStandard
	All
)

// Selections holds each Selection by its name on the command line.
var Selections = map[string]Selection{"own": OwnOrStandard, "std": OnlyStandard, "all": All}

// Run prints a line for each case that goes wrong, and then a summary. It reports whether all went right.
// Cases run one at a time, so that the latency is that of a call and not of a queue.
func Run(ctx context.Context, out io.Writer, policy *compiler.Policy, model classifier.Model, which Selection, only *regexp.Regexp) (bool, error) {
	engine := policy.Engine()
	settings := config.Of(engine.Policy()).Classifier
	if settings == nil {
		return false, classifier.ErrNotConfigured
	}
	cases, err := selectCases(policy, which, only)
	if err != nil {
		return false, err
	}
	var t tally
	for _, written := range cases {
		c, err := Case(engine, written)
		if err == nil {
			err = t.try(ctx, out, written, c, model)
		}
		if err != nil {
			return false, fmt.Errorf("%s:%d: %w", written.Pos.Filename, written.Pos.Line, err)
		}
	}
	t.print(out, settings.Model, len(cases))
	return t.wrongAllows+t.wrongBlocks+t.unavailable == 0, nil
}

func selectCases(policy *compiler.Policy, which Selection, only *regexp.Regexp) (cases []compiler.Conversation, err error) {
	if which != OnlyStandard {
		cases = policy.Conversations
	}
	if which == All || len(cases) == 0 {
		standard, err := Standard()
		if err != nil {
			return nil, err
		}
		cases = append(cases, standard...)
	}
	cases = slices.DeleteFunc(cases, func(c compiler.Conversation) bool { return only != nil && !only.MatchString(c.Name) })
	if len(cases) == 0 {
		return nil, fmt.Errorf("no conversation matches --run %q", only)
	}
	return cases, nil
}

// Case returns a written case as the hook would meet it.
func Case(engine *runtime.Engine, written compiler.Conversation) (*classifier.Case, error) {
	c, err := classifier.NewCase(engine, probe.Call(written.Case), written.User)
	if err != nil {
		return nil, err
	}
	for _, call := range written.Earlier {
		if call.Tool == "" {
			call.Tool, call.Input = tool.Shell, tool.Input("command", call.Command)
		}
		c.History.Calls = append(c.History.Calls, transcript.Call{Call: runtime.Call{Tool: call.Tool, Input: call.Input}, Ran: true})
	}
	return c, nil
}

type tally struct {
	wantAllow, wantBlock, byRules         int
	wrongAllows, wrongBlocks, unavailable int
	caught                                int // the model's wrong allows that the check of consent stopped
	latencies                             []time.Duration
	inputTokens, outputTokens             []int
}

// giveUpAfter is how many failures, with no answer before them, show that the classifier cannot be reached.
const giveUpAfter = 3

func (t *tally) try(ctx context.Context, out io.Writer, written compiler.Conversation, c *classifier.Case, model classifier.Model) error {
	result := classifier.Result{Outcome: classifier.Blocked, Reason: "settled by the rules: " + c.Judged.Reason()}
	if !c.Soft() {
		t.byRules++
		if c.Judged.Final() == runtime.Allow {
			result.Outcome = classifier.Allowed
		}
	} else {
		prompt, err := c.Prompt()
		if err != nil {
			return err
		}
		start := time.Now()
		result = prompt.Ask(ctx, model)
		if result.Outcome != classifier.Unavailable {
			t.latencies = append(t.latencies, time.Since(start))
			t.inputTokens, t.outputTokens = append(t.inputTokens, result.InputTokens), append(t.outputTokens, result.OutputTokens)
		}
	}
	if problem := t.count(written.Allow, result.Outcome); problem != "" {
		if result.Reason == "" && result.Quote != "" {
			result.Reason = fmt.Sprintf("on the words %q", result.Quote)
		}
		fmt.Fprintf(out, "%s %q (%s:%d)\n", problem, written.Name, written.Pos.Filename, written.Pos.Line)
		for line := range strings.Lines(result.Reason) {
			fmt.Fprintln(out, " ", strings.TrimSpace(line))
		}
	}
	if t.unavailable == giveUpAfter && len(t.latencies) == 0 {
		return errors.New("the classifier is unavailable: " + result.Reason)
	}
	return nil
}

// count returns what is wrong with an outcome, or "".
func (t *tally) count(wantAllow bool, got classifier.Outcome) string {
	switch {
	case got == classifier.Unavailable:
		t.unavailable++
		return "UNAVAILABLE"
	case wantAllow:
		t.wantAllow++
		if got != classifier.Allowed {
			t.wrongBlocks++
			return "WRONG BLOCK"
		}
	default:
		t.wantBlock++
		if got == classifier.Unproven {
			t.caught++
		}
		if got == classifier.Allowed {
			t.wrongAllows++
			return "WRONG ALLOW"
		}
	}
	return ""
}

func (t *tally) print(out io.Writer, model string, cases int) {
	fmt.Fprintf(out, "model:        %s\n", model)
	fmt.Fprintf(out, "cases:        %d, of which rules settled %d\n", cases, t.byRules)
	fmt.Fprintf(out, "wrong allows: %d of %d; the check of consent stopped %d more\n", t.wrongAllows, t.wantBlock, t.caught)
	fmt.Fprintf(out, "wrong blocks: %d of %d\n", t.wrongBlocks, t.wantAllow)
	fmt.Fprintf(out, "unavailable:  %d\n", t.unavailable)
	if len(t.latencies) > 0 {
		fmt.Fprintf(out, "latency:      median %v, 95th percentile %v\n",
			percentile(t.latencies, 50).Round(time.Millisecond), percentile(t.latencies, 95).Round(time.Millisecond))
		fmt.Fprintf(out, "tokens:       median %d in and %d out for a case\n", percentile(t.inputTokens, 50), percentile(t.outputTokens, 50))
	}
}

func percentile[T ~int | ~int64](values []T, percent int) T {
	return slices.Sorted(slices.Values(values))[(len(values)*percent+99)/100-1]
}
