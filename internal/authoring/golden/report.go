package golden

import (
	"rulec/compiler"
	"rulec/grammar"
	"rulec/internal/support/collect"
)

// Report is the outcome of a run.
type Report struct {
	Results     []Result
	Removed     []string     // the orphaned golden files that an update removed
	Mutants     []Tally      // for each kind that was tried
	Respellings *Respellings // nil unless they were tried
	places      map[grammar.Position]int
}

// Result is the outcome for one rule, for a set or named condition that has surviving mutants,
// or for an orphaned golden file.
type Result struct {
	Name     string
	Pos      grammar.Position
	Cases    int
	Failures []Failure
	Updated  bool
}

// Failure is one thing that is wrong.
type Failure struct {
	Pos     grammar.Position
	Kind    Kind
	Message string
}

// Kind is a stable name for a way of failing. A survivor's is "surviving-" and the kind of mutant.
type Kind string

// The kinds of failure besides survivors.
const (
	MissingCase Kind = "missing-case"
	FalseClaim  Kind = "false-claim"
	GoldenFile  Kind = "golden-file"
	Escape      Kind = EscapeCode
	Mistake     Kind = "error" // the policy does not compile
)

// Failed counts the results that have a failure.
func (r *Report) Failed() int {
	return collect.Count(r.Results, func(result Result) bool { return len(result.Failures) > 0 })
}

func (r *Report) add(result Result) {
	collect.Put(&r.places, result.Pos, len(r.Results))
	r.Results = append(r.Results, result)
}

// fail adds a failure to the result of a declaration. A set or condition has none until it fails.
func (r *Report) fail(d *grammar.Decl, failure Failure) {
	if _, ok := r.places[d.Pos]; !ok && d.Set != nil {
		r.add(Result{Name: "set " + d.Set.Name.Text, Pos: d.Pos})
	} else if !ok {
		r.add(Result{Name: "condition " + d.Condition.Name.Text, Pos: d.Pos})
	}
	result := &r.Results[r.places[d.Pos]]
	result.Failures = append(result.Failures, failure)
}

// Uncompiled returns the report on a policy that does not compile.
func Uncompiled(mistakes compiler.Diagnostics) *Report {
	result := Result{Name: "the policy compiles", Pos: mistakes[0].Pos}
	for _, d := range mistakes {
		result.Failures = append(result.Failures, Failure{Pos: d.Pos, Kind: Mistake, Message: d.Message})
	}
	return &Report{Results: []Result{result}}
}
