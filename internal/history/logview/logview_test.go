package logview

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"rulec/internal/guard/decisionlog"
)

func TestLastReachesBackAndFollowGoesOnFromThere(t *testing.T) {
	log, start := decisionlog.Log(t.TempDir()), time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	add := func(day, id int, outcome string) {
		e := decisionlog.Entry{Time: start.AddDate(0, 0, day), CallID: strconv.Itoa(id), Outcome: outcome, Reason: strings.Repeat("x", 1000)}
		if _, err := log.Append(&e); err != nil {
			t.Fatal(err)
		}
	}
	for id := range 4 {
		add(id, id, "deny")
	}
	for range 600 { // more than the first tail that is read
		add(3, -1, "allow")
	}
	add(3, 4, "deny")

	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var ids []string
	show := func(e *decisionlog.Entry) error {
		if ids = append(ids, e.CallID); e.CallID == "6" {
			stop()
		}
		return nil
	}
	view := View{Log: log, Filter: Filter{Outcomes: []string{"deny"}}}
	if err := view.Last(3, show); err != nil {
		t.Fatal(err)
	}
	add(3, 5, "deny")
	add(4, 6, "deny")
	if err := view.Follow(ctx, show); err != nil || view.Damaged > 0 || !slices.Equal(ids, strings.Fields("2 3 4 5 6")) {
		t.Errorf("showed %v; %d damaged; %v", ids, view.Damaged, err)
	}
}

func TestAnAnswerIsShownWithItsCallOfAnEarlierDay(t *testing.T) {
	log, start := decisionlog.Log(t.TempDir()), time.Date(2027, 3, 1, 23, 59, 0, 0, time.UTC)
	asked := decisionlog.Entry{Time: start, CallID: "t1", Tool: "Bash", Input: []byte(`{"command":"zz up"}`), Outcome: "ask"}
	answer := decisionlog.Entry{Time: start.Add(time.Hour), CallID: "t1", Tool: "Bash", Outcome: "deny", DecidedBy: decisionlog.ByPerson}
	for _, e := range []*decisionlog.Entry{&asked, &answer} {
		if _, err := log.Append(e); err != nil {
			t.Fatal(err)
		}
	}
	var shown []string
	view := View{Log: log, Filter: Filter{Text: "zz"}}
	err := view.Last(1, func(e *decisionlog.Entry) error {
		shown = strings.Fields(Line(e))[2:]
		return nil
	})
	if want := []string{asked.QuestionID(), "declined", "person", "zz", "up"}; err != nil || !slices.Equal(shown, want) {
		t.Errorf("showed %v; %v", shown, err)
	}
}
