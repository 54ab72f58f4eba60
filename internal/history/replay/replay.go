// Package replay judges a history by a policy's rules, and reports what they would have done.
// Of the events that a Collector has gathered, it reports what was done.
package replay

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"rulec/internal/history"
	"rulec/internal/history/collected"
	"rulec/internal/support/collect"
	"rulec/internal/support/visible"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
	"rulec/runtime/vm"
)

// Bounds on what a report remembers, so that memory does not grow with the history.
const (
	maxKeys    = 10_000
	maxRows    = 2_000 // for each verdict
	maxSubject = 400
)

// Options choose what a report holds.
type Options struct {
	Top  int  // the length of each ranking
	Rows bool // the calls themselves, for the page
}

// Report is what a policy would have done with a history.
type Report struct {
	history.Summary
	Verdicts Verdicts `json:"verdicts"`
	// Shadow is Verdicts with the rules in shadow applied. It is nil if none of them matched.
	Shadow Verdicts `json:"shadow_verdicts,omitempty"`
	// Altered counts the calls of which the log kept less than the whole input.
	Altered       int           `json:"altered"`
	Policy        string        `json:"policy"`
	Interruptions Interruptions `json:"interruptions"`
	// Rules are the denies and the allows that decided the most calls, and every rule in shadow that matched.
	Rules           []RuleCount               `json:"rules"`
	UnknownPrograms []history.Counted[string] `json:"unknown_programs"`
	// UnknownOthers are the other actions that no rule matched, such as "fetch example.com".
	UnknownOthers []history.Counted[string] `json:"unknown_others"`
	// NeverHit are the policy's own rules that matched nothing, and NeverHitStd those of std.
	NeverHit    []string            `json:"never_hit"`
	NeverHitStd []string            `json:"never_hit_std"`
	Days        map[string]Verdicts `json:"days,omitempty"`
	// Fleet is nil unless the history has a Collector's events. Their calls count above with the verdicts that they had.
	Fleet *Fleet `json:"fleet,omitempty"`

	top      int
	rows     []history.Counted[row]
	rowsLeft bool // there were more than are kept
}

// Verdicts holds a count for each verdict.
type Verdicts map[runtime.Verdict]int

func newVerdicts() Verdicts {
	counts := Verdicts{}
	for _, verdict := range runtime.Verdicts {
		counts[verdict] = 0
	}
	return counts
}

// Interruptions describes how many calls of a conversation were not allowed outright.
type Interruptions struct {
	Conversations int     `json:"conversations"`
	Mean          float64 `json:"mean"`
	Median        int     `json:"median"`
	P90           int     `json:"p90"`
	Max           int     `json:"max"`
	counts        []int   // sorted
}

// RuleCount is a rule and the number of calls that it decided, or matched in shadow. Tier is the verdict that it
// gave them, so a hard_deny that only may have matched is an ask.
type RuleCount struct {
	Name   string `json:"name"`
	Tier   string `json:"tier"`
	Shadow bool   `json:"shadow,omitempty"`
	Calls  int    `json:"calls"`
}

// row is a distinct call, as the page shows it.
type row struct {
	Verdict        runtime.Verdict
	Subject, Rules string
}

// outcome is what a report needs of a decision.
type outcome struct {
	verdict, shadow  runtime.Verdict
	rules            []RuleCount // those that decided, and those in shadow that matched
	hit              []bytecode.Rule
	programs, others []string
	row              row
}

func judge(engine *runtime.Engine, call *history.Call, withRow bool) (o outcome, err error) {
	d, err := call.Decide(engine)
	if err != nil {
		return o, err
	}
	o = outcome{verdict: d.Final(), shadow: max(d.Shadow, d.Final())}
	if o.verdict == d.Verdict {
		for _, rule := range d.Rules() { // the same rule may stand in the bytecode of several layers
			o.rules = collect.AppendNew(o.rules, RuleCount{Name: rule.Name(), Tier: o.verdict.String()})
		}
	}
	for i := range d.Findings {
		f := &d.Findings[i]
		for _, m := range f.Matches {
			o.hit = collect.AppendNew(o.hit, m.Rule)
			if m.Rule.Has(bytecode.Shadow) {
				o.noteShadow(m)
			}
		}
		switch {
		case f.Verdict != runtime.Unknown:
		case f.Action.Kind == action.Run:
			o.programs = collect.AppendNew(o.programs, shown(program(f.Action)))
		default:
			o.others = collect.AppendNew(o.others, shown(engine.Redactor().About(f.Action, other(d.Call, f.Action))))
		}
	}
	if withRow {
		o.row = row{o.verdict, visible.Clipped(history.Scrubbed(engine, call.Call).Subject(), maxSubject), strings.Join(d.RuleNames(), ", ")}
	}
	return o, nil
}

// noteShadow counts a rule in shadow once for a call: as a hard_deny only if some match is certain.
func (o *outcome) noteShadow(m vm.Match) {
	rule := RuleCount{Name: m.Rule.Name(), Tier: m.Rule.Tier().String(), Shadow: true}
	possible := RuleCount{Name: rule.Name, Tier: runtime.Ask.String(), Shadow: true}
	switch {
	case slices.Contains(o.rules, rule):
	case m.Rule.Tier() == bytecode.HardDeny && m.Truth != pattern.Yes:
		o.rules = collect.AppendNew(o.rules, possible)
	default:
		o.rules = append(slices.DeleteFunc(o.rules, func(r RuleCount) bool { return r == possible }), rule)
	}
}

// recorded returns the outcome that a hook reported. A call that never reached the rules is unknown.
func recorded(e *collected.Event, withRow bool) (o outcome) {
	o.verdict = verdictNamed(e.Verdict, runtime.Unknown)
	o.shadow = verdictNamed(e.ShadowVerdict, o.verdict)
	for _, name := range e.Rules {
		o.rules = append(o.rules, RuleCount{Name: name, Tier: o.verdict.String()})
	}
	for _, name := range e.ShadowRules {
		o.rules = append(o.rules, RuleCount{Name: name, Tier: o.shadow.String(), Shadow: true})
	}
	if withRow {
		// This runs on one core, so only the rows that remain are made visible. The copy frees the rest of the text.
		head := strings.Clone(e.Subject[:min(len(e.Subject), (maxSubject+1)*utf8.UTFMax)])
		o.row = row{o.verdict, head, strings.Join(e.Rules, ", ")}
	}
	return o
}

func shown(text string) string { return visible.Clipped(runtime.Redact(text), 80) }

// program names a command without its operands, which may be anything.
func program(a *action.Action) string {
	c, name := a.Command, a.Command.Program
	for _, subcommand := range c.Words[:c.Depth] {
		name += " " + subcommand.String()
	}
	switch {
	case !a.Local():
		name += " (on a host or in a container)"
	case a.Sudo:
		name += " (sudo)"
	case !c.Genuine() || c.Described && !c.Understood():
		name += " (in doubt)"
	}
	return name
}

func other(call *action.Call, a *action.Action) string {
	switch {
	case a.Kind == action.Code && a.Command != nil:
		return "code in " + a.Command.Program
	case a.Kind == action.Code, a.Kind == action.Opaque:
		return a.Kind.String()
	case a.Kind.OnPath():
		return a.Kind.String() + " " + history.Anchored(call, a.Subject).String()
	}
	return a.Kind.String() + " " + a.Subject.String()
}

// Run replays a history.
func Run(engine *runtime.Engine, h *history.History, options Options) (*Report, error) {
	c, fleet := newCounter(options), newFleetCounter(h.Since)
	h.Collected = func(e *collected.Event) {
		if fleet.add(e) {
			c.add(&history.Call{Conversation: cmp.Or(e.Conversation, e.Machine), Time: e.Time}, recorded(e, options.Rows))
		}
	}
	summary, err := history.Scan(h, func(call *history.Call) (outcome, error) { return judge(engine, call, options.Rows) }, c.add)
	if err != nil {
		return nil, err
	}
	r := c.report
	r.Summary, r.Policy, r.Fleet = summary, engine.Policy().Hash(), fleet.result()
	r.Calls += fleet.Calls
	r.Interruptions = describe(c.interruptions)
	r.UnknownPrograms, r.UnknownOthers = c.programs.Top(options.Top), c.others.Top(options.Top)
	r.rankRules(c.rules.Top(maxKeys))
	if r.judged() {
		r.listNeverHit(engine.Policy(), c.hit)
	}
	for _, verdict := range slices.Backward(runtime.Verdicts[:]) {
		r.rows, r.rowsLeft = append(r.rows, c.rows[verdict].Top(maxRows)...), r.rowsLeft || c.rows[verdict].Overflowed
	}
	return r, nil
}

// judged reports whether the policy has a part in the report. It has none in a Collector's events.
func (r *Report) judged() bool { return r.Fleet == nil || r.Calls > r.Fleet.Calls }

// counter gathers a report.
type counter struct {
	Options
	report           *Report
	seed             maphash.Seed
	interruptions    map[fingerprint]int32 // by conversation
	rules            *history.Tally[RuleCount]
	hit              map[bytecode.Rule]bool
	programs, others *history.Tally[string]
	rows             map[runtime.Verdict]*history.Tally[row]
}

func newCounter(options Options) *counter {
	c := &counter{
		Options: options, seed: maphash.MakeSeed(), interruptions: map[fingerprint]int32{}, hit: map[bytecode.Rule]bool{},
		rules: history.NewTally[RuleCount](maxKeys), programs: history.NewTally[string](maxKeys), others: history.NewTally[string](maxKeys),
		rows: map[runtime.Verdict]*history.Tally[row]{},
		report: &Report{
			Verdicts: newVerdicts(), Shadow: newVerdicts(), Days: map[string]Verdicts{}, NeverHit: []string{}, NeverHitStd: []string{}, top: options.Top,
		},
	}
	for _, verdict := range runtime.Verdicts {
		c.rows[verdict] = history.NewTally[row](maxRows)
	}
	return c
}

func (c *counter) add(call *history.Call, o outcome) {
	r := c.report
	r.Verdicts[o.verdict]++
	r.Shadow[o.shadow]++
	if call.Altered {
		r.Altered++
	}
	if day := dayOf(call.Time); day != "" {
		if r.Days[day] == nil {
			r.Days[day] = newVerdicts()
		}
		r.Days[day][o.verdict]++
	}
	var interruptions int32
	if o.verdict != runtime.Allow {
		interruptions = 1
	}
	c.interruptions[fingerprintOf(c.seed, call.Conversation)] += interruptions
	for _, rule := range o.rules {
		c.rules.Add(rule)
	}
	for _, rule := range o.hit {
		c.hit[rule] = true
	}
	for _, name := range o.programs {
		c.programs.Add(name)
	}
	for _, name := range o.others {
		c.others.Add(name)
	}
	if c.Rows {
		c.rows[o.verdict].Add(o.row)
	}
}

// dayOf returns the day in UTC, or "" for a time that is not known.
func dayOf(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.DateOnly)
}

func describe(byConversation map[fingerprint]int32) (d Interruptions) {
	sum := 0
	for _, n := range byConversation {
		d.counts, sum = append(d.counts, int(n)), sum+int(n)
	}
	slices.Sort(d.counts)
	if len(d.counts) > 0 {
		n := len(d.counts)
		nearestRank := func(percent int) int { return d.counts[(n*percent+99)/100-1] }
		d.Conversations, d.Mean, d.Median, d.P90, d.Max = n, float64(sum)/float64(n), nearestRank(50), nearestRank(90), nearestRank(100)
	}
	return d
}

func (r *Report) rankRules(ranked []history.Counted[RuleCount]) {
	slices.SortFunc(ranked, func(a, b history.Counted[RuleCount]) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Key.Name, b.Key.Name), cmp.Compare(a.Key.Tier, b.Key.Tier))
	})
	r.Rules = []RuleCount{}
	taken := map[string]int{}
	for _, counted := range ranked {
		rule := counted.Key
		rule.Name, rule.Calls = nameOf(rule.Name), counted.Count
		if rule.Shadow || taken[rule.group()] < r.top {
			r.Rules = append(r.Rules, rule)
			taken[rule.group()]++
		}
	}
	if taken[inShadow] == 0 {
		r.Shadow = nil
	}
}

func (r *Report) listNeverHit(policy *bytecode.File, hit map[bytecode.Rule]bool) {
	matched := map[string]bool{} // by name, since the same rule may stand in the bytecode of several layers
	for rule := range hit {
		matched[rule.Name()] = true
	}
	for _, rule := range policy.Rules() {
		switch {
		case matched[rule.Name()], rule.Tier() == bytecode.Hold:
		case rule.Has(bytecode.Standard):
			r.NeverHitStd = append(r.NeverHitStd, rule.Name())
		default:
			r.NeverHit = append(r.NeverHit, rule.Name())
		}
	}
}

// The groups in which rules are ranked, by their headings.
const (
	stopping = "Rules that stop the most calls"
	allowing = "Rules that allow the most calls"
	inShadow = "Rules in shadow, by the calls that they match"
)

func (c RuleCount) group() string {
	switch {
	case c.Shadow:
		return inShadow
	case c.Tier == bytecode.Allow.String():
		return allowing
	}
	return stopping
}

// ranking is one of a report's lists, in the form that the text and the page share.
type ranking struct {
	Title string
	Items []ranked
}

type ranked struct {
	Name, Tier string
	Calls      int
}

func (r *Report) rankings() []ranking {
	rules := func(group string) ranking {
		list := ranking{Title: group}
		for _, rule := range r.Rules {
			if rule.group() == group {
				list.Items = append(list.Items, ranked{rule.Name, rule.Tier, rule.Calls})
			}
		}
		return list
	}
	unknown := func(title string, counts []history.Counted[string]) ranking {
		list := ranking{Title: title}
		for _, c := range counts {
			list.Items = append(list.Items, ranked{c.Key, "", c.Count})
		}
		return list
	}
	return slices.DeleteFunc([]ranking{
		rules(stopping), rules(inShadow), unknown("Programs that no rule allows", r.UnknownPrograms),
		unknown("Other actions that no rule allows", r.UnknownOthers), rules(allowing),
	}, func(list ranking) bool { return len(list.Items) == 0 })
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(max(1, whole)) }
