// Package collected reads rulec's events back from the files of an OpenTelemetry Collector's file exporter.
package collected

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/decisionlog"
)

// Event is what telemetry sent of an entry of the decision log.
type Event struct {
	// ID is the same for each copy of an event that was sent again.
	ID                          string
	Time                        time.Time
	Machine, Person, Repository string
	Policy, PolicyVersion       string

	Conversation, Tool          string
	Subject                     string // what a person would call the call; only the tool, unless the policy sends the input
	Verdict, Outcome, DecidedBy string
	Rules, ShadowRules          []string
	ShadowVerdict               string
	Shadow                      bool // the client was not told the Outcome

	Commit, Reason string // of an update
}

// Parse returns rulec's events in a batch. With an error, they are those that could be saved.
func Parse(batch []byte) (events []*Event, err error) {
	resources, err := decode(batch)
	if err != nil {
		err = fmt.Errorf("the Collector's batch cannot be read: %w", err)
	}
	for _, r := range resources {
		source := Event{
			Machine: r.Resource.text("host.name"),
			Person:  cmp.Or(r.Resource.text("user.email"), r.Resource.text("user.name"), r.Resource.text("process.owner")),
		}
		for _, s := range r.ScopeLogs {
			if s.Scope.Name != "rulec" {
				continue // Claude Code has a tool_decision of its own
			}
			for _, record := range s.LogRecords {
				events = append(events, record.event(source))
			}
		}
	}
	return events, err
}

func (a attributed) text(key string) string {
	for _, pair := range a.Attributes {
		if pair.Key == key {
			return pair.Value.Text
		}
	}
	return ""
}

func (a attributed) event(e Event) *Event {
	for _, pair := range a.Attributes {
		switch text := pair.Value.Text; pair.Key {
		case "log.record.uid":
			e.ID = text
		case "event.name":
			if text == "policy_update" {
				e.DecidedBy = decisionlog.ByUpdate
			}
		case "event.timestamp":
			e.Time, _ = time.Parse(time.RFC3339, text) // without one, it belongs to no day
		case "repository":
			e.Repository = text
		case "policy":
			e.Policy = text
		case "policy_version":
			e.PolicyVersion = text
		case "session.id":
			e.Conversation = text
		case "tool_name":
			e.Tool = text
		case "tier":
			e.Verdict = text
		case "outcome":
			e.Outcome = text
		case "layer":
			e.DecidedBy = text
		case "rule":
			e.Rules = strings.Split(text, ",")
		case "shadow":
			e.Shadow = pair.Value.Bool
		case "shadow_rule":
			e.ShadowRules = strings.Split(text, ",")
		case "shadow_tier":
			e.ShadowVerdict = text
		case "commit":
			e.Commit = text
		case "reason":
			e.Reason = text
		}
	}
	e.Subject = subject(e.Tool, a.text("tool_parameters"))
	return &e
}

func subject(tool, parameters string) string {
	if command := gjson.Get(parameters, "full_command").Str; tool == "Bash" && command != "" {
		return command
	}
	call := decisionlog.Entry{Tool: tool, Input: []byte(parameters)}
	return call.Subject()
}
