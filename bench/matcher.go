package main

import (
	"fmt"
	"math/rand/v2"
	"time"

	"rulec/compiler"
	"rulec/runtime"
	"rulec/runtime/action"
)

// request is an action, already parsed.
type request struct {
	kind, subject string
	subcommand    string
	force         bool
}

// An engine prepares rules and requests, and returns what decides the i-th request.
type engine func(rules []rule, requests []request) (func(i int) (runtime.Verdict, error), error)

func generateRequests(rules []rule) []request {
	random := rand.New(rand.NewPCG(2, 2))
	requests := make([]request, 30)
	for i := range requests {
		r, miss := rules[random.IntN(len(rules))], random.IntN(3) == 0
		requests[i] = request{kind: r.kind, subject: r.subject}
		switch {
		case r.kind == "run":
			requests[i].subcommand, requests[i].force = "deploy", !miss
		case miss:
			requests[i].subject += "x"
		}
		if r.kind == "read" {
			requests[i].subject += "/reports/2026.csv"
		}
	}
	return requests
}

func benchMatcher(*workspace) error {
	names := []string{"rulec", "OPA", "cedar-go", "cel-go", "expr"}
	heading("Rules", "rulec", "OPA", "cedar-go", "cel-go", "expr")
	for _, n := range []int{10, 100, 1000, 10000} {
		rules := generateRules(n)
		requests := generateRequests(rules)
		wanted := make([]runtime.Verdict, len(requests))
		var contestants []contestant
		// Small policies are repeated, so that a turn is long enough to time with warm caches.
		repeats := []int{200, 20, max(1, 2000/n), max(1, 2000/n), max(1, 2000/n)}
		for e, prepare := range []engine{prepareRulec, prepareOPA, prepareCedar, prepareCEL, prepareExpr} {
			decide, err := prepare(rules, requests)
			if err != nil {
				return fmt.Errorf("%s: %w", names[e], err)
			}
			contestants = append(contestants, contestant{names[e], 1, func(int) error {
				for turn := range repeats[e] * len(requests) {
					i := turn % len(requests)
					got, err := decide(i)
					if wanted[i] == 0 {
						wanted[i] = got
					}
					if err != nil || got != wanted[i] {
						return fmt.Errorf("%+v gives %s, not %s: %w", requests[i], got, wanted[i], err)
					}
				}
				return nil
			}})
		}
		medians, err := race(15, contestants)
		if err != nil {
			return err
		}
		each := func(e int) time.Duration { return medians[e] / time.Duration(repeats[e]*len(requests)) }
		cells := []any{n, short(each(0))}
		for e := 1; e < len(names); e++ {
			cells = append(cells, fmt.Sprintf("%.1f×", float64(each(e))/float64(each(0))))
		}
		row(cells...)
	}
	return nil
}

func prepareRulec(rules []rule, requests []request) (func(int) (runtime.Verdict, error), error) {
	policy, err := compiler.CompileText("bench.gate", gateSource(rules))
	if err != nil {
		return nil, err
	}
	engine := policy.Engine()
	lowered := make([]*action.Call, len(requests))
	for i, r := range requests {
		call := map[string]runtime.Call{
			"run":   {Command: r.subject + " " + r.subcommand + map[bool]string{true: " --force"}[r.force]},
			"read":  {Tool: "Read", Input: fmt.Sprintf(`{"file_path": %q}`, r.subject)},
			"fetch": {Tool: "WebFetch", Input: fmt.Sprintf(`{"url": "https://%s/"}`, r.subject)},
		}[r.kind]
		call.Place = runtime.Place{Cwd: "/home/dev/app", Project: "/home/dev/app", Home: "/home/dev"}
		lowered[i], err = engine.Lower(call)
		if err != nil {
			return nil, err
		}
		// The other engines get one action too, without that of the tool around it.
		lowered[i].Actions = lowered[i].Actions[1:]
	}
	return func(i int) (runtime.Verdict, error) {
		decision, err := engine.DecideActions(lowered[i])
		if err != nil {
			return 0, err
		}
		return decision.Verdict, nil
	}, nil
}
