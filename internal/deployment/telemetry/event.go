package telemetry

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/log"

	"rulec/internal/guard/decisionlog"
)

// event returns an entry with the attributes of Claude Code's own event, and then rulec's.
func event(e *decisionlog.Entry, line []byte, repository string, withInput bool) (record log.Record) {
	eventName := "tool_decision"
	if e.DecidedBy == decisionlog.ByUpdate {
		eventName = "policy_update"
	}
	record.SetEventName(eventName)
	record.SetBody(attribute.StringValue("rulec." + eventName))
	record.SetTimestamp(e.Time)
	record.SetSeverity(log.SeverityInfo)
	text := func(key, value string) {
		if value != "" {
			record.AddAttributes(attribute.String(key, value))
		}
	}
	text("event.name", eventName)
	text("event.timestamp", e.Time.UTC().Format("2006-01-02T15:04:05.000Z"))
	sum := sha256.Sum256(line)
	text("log.record.uid", hex.EncodeToString(sum[:16]))
	text("outcome", e.Outcome)
	text("policy", e.Policy)
	text("policy_version", e.PolicyVersion)
	if e.DecidedBy == decisionlog.ByUpdate {
		text("commit", e.Commit)
		text("reason", e.Reason)
		return record
	}
	text("session.id", e.Conversation)
	text("decision", decision(e))
	text("source", source(e))
	text("tool_name", e.Tool)
	text("tool_use_id", e.CallID)
	text("permission_mode", e.Mode)
	text("classifier_verdict", e.Classifier)
	if e.Classifier == "block" {
		text("classifier_category", strings.Join(strings.Fields(strings.ToLower(e.Category)), "_"))
	}
	if withInput {
		text("tool_parameters", parameters(e))
		text("reason", e.Reason)
	}

	text("client", e.Client)
	text("repository", repository)
	text("rule", strings.Join(e.Rules, ","))
	text("tier", e.Verdict)
	text("category", e.Category)
	text("layer", e.DecidedBy)
	text("shadow_rule", strings.Join(e.ShadowRules, ","))
	text("sandbox", e.Sandbox)
	text("shadow_tier", e.ShadowVerdict)
	record.AddAttributes(attribute.Bool("shadow", e.Shadow),
		attribute.Float64("duration_ms", float64(e.Microseconds)/float64(time.Millisecond/time.Microsecond)))
	if e.Classifier != "" {
		record.AddAttributes(attribute.Int64("input_tokens", e.InputTokens), attribute.Int64("output_tokens", e.OutputTokens))
	}
	return record
}

// decision is what the client was told. Only a call that the hook settled counts as accepted or rejected.
func decision(e *decisionlog.Entry) string {
	if e.Shadow {
		return "abstain"
	}
	return cmp.Or(map[string]string{"allow": "accept", "deny": "reject"}[e.Outcome], e.Outcome)
}

func source(e *decisionlog.Entry) string {
	switch {
	case e.DecidedBy != decisionlog.ByPerson:
		return "hook"
	case e.Outcome == "allow":
		return "user_temporary"
	}
	return "user_reject"
}

func parameters(e *decisionlog.Entry) string {
	command := gjson.GetBytes(e.Input, "command").Str
	if e.Tool != "Bash" || strings.TrimSpace(command) == "" {
		return string(e.Input)
	}
	text, _ := json.Marshal(map[string]string{"bash_command": strings.Fields(command)[0], "full_command": command}) // strings always marshal
	return string(text)
}
