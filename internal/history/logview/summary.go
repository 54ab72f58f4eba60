package logview

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"rulec/internal/authoring/reports"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/history"
	"rulec/internal/support/visible"
)

// Summary counts entries of the log.
type Summary struct {
	Calls         int            `json:"calls"`
	Conversations int            `json:"conversations"`
	First         time.Time      `json:"first,omitzero"`
	Last          time.Time      `json:"last,omitzero"`
	Outcomes      map[string]int `json:"outcomes"`
	NotEnforced   int            `json:"not_enforced"` // calls in shadow mode
	Approved      int            `json:"approved"`
	Declined      int            `json:"declined"`
	// Rules counts the questions behind which each rule was.
	Rules map[string]int `json:"rules"`

	conversations map[string]bool
	questions     *history.Tally[string] // by what was called
	ids           map[string]string      // the latest of each
}

// Bounds on a summary's rankings.
const (
	maxRanked  = 5
	maxCounted = 10_000
)

// NewSummary returns a summary of nothing.
func NewSummary() *Summary {
	return &Summary{
		Outcomes: map[string]int{}, Rules: map[string]int{}, conversations: map[string]bool{},
		questions: history.NewTally[string](maxCounted), ids: map[string]string{},
	}
}

// Add counts an entry. They come oldest first.
func (s *Summary) Add(e *decisionlog.Entry) error {
	switch {
	case e.DecidedBy == decisionlog.ByPerson && e.Outcome == decisionlog.Allowed:
		s.Approved++
	case e.DecidedBy == decisionlog.ByPerson:
		s.Declined++
	case e.Tool != "":
		s.addCall(e)
	}
	return nil
}

func (s *Summary) addCall(e *decisionlog.Entry) {
	s.conversations[e.Conversation] = true
	s.Calls, s.Conversations, s.Last = s.Calls+1, len(s.conversations), e.Time
	s.Outcomes[e.Outcome]++
	if s.First.IsZero() {
		s.First = e.Time
	}
	if e.Shadow {
		s.NotEnforced++
	}
	if !e.IsQuestion() {
		return
	}
	for _, rule := range e.Rules {
		s.Rules[rule]++
	}
	subject := visible.Clipped(e.Subject(), maxSubject/2)
	s.questions.Add(subject)
	if _, known := s.ids[subject]; known || len(s.ids) < maxCounted {
		s.ids[subject] = e.QuestionID()
	}
}

// Text returns the summary for a person.
func (s *Summary) Text() string {
	var out strings.Builder
	out.WriteString(reports.Count(s.Calls, "call"))
	if s.Calls > 0 {
		fmt.Fprintf(&out, " in %s, from %s to %s", reports.Count(s.Conversations, "conversation"),
			s.First.Local().Format(time.DateTime), s.Last.Local().Format(time.DateTime))
	}
	out.WriteString("\n\n")
	for _, row := range [...][2]string{
		{decisionlog.Allowed, "allowed"}, {decisionlog.Abstained, "left to the client"},
		{decisionlog.Asked, "put to a person"}, {decisionlog.Denied, "refused"},
	} {
		n := s.Outcomes[row[0]]
		fmt.Fprintf(&out, "%7d  %5.1f%%  %s\n", n, 100*float64(n)/float64(max(1, s.Calls)), row[1])
	}
	if s.Approved+s.Declined > 0 {
		fmt.Fprintf(&out, "\nA person approved %d and declined %d.\n", s.Approved, s.Declined)
	}
	if s.NotEnforced > 0 {
		fmt.Fprintf(&out, "\nIn shadow mode, and so not enforced: %d.\n", s.NotEnforced)
	}
	rules := slices.SortedFunc(maps.Keys(s.Rules), func(a, b string) int { return cmp.Or(s.Rules[b]-s.Rules[a], cmp.Compare(a, b)) })
	if len(rules) > 0 {
		out.WriteString("\nRules behind the most questions\n")
	}
	for _, rule := range rules[:min(len(rules), maxRanked)] {
		fmt.Fprintf(&out, "%7d  %s\n", s.Rules[rule], visible.Line(rule))
	}
	for i, top := range s.questions.Top(maxRanked) {
		if i == 0 {
			out.WriteString("\nCalls most often in question, with an id for `rulec allow`\n")
		}
		fmt.Fprintf(&out, "%7d  %-8s  %s\n", top.Count, s.ids[top.Key], visible.Line(top.Key))
	}
	return out.String()
}
