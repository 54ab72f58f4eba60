package telemetry

import (
	"testing"

	"go.opentelemetry.io/otel/attribute"

	"rulec/internal/guard/decisionlog"
)

func TestAnUpdateIsAnEventOfItsOwnAndAlwaysSaysWhy(t *testing.T) {
	record := event(&decisionlog.Entry{DecidedBy: decisionlog.ByUpdate, Outcome: "unsigned", PolicyVersion: "1-abc", Reason: "why"}, nil, "", false)
	got := map[attribute.Key]string{}
	record.WalkAttributes(func(kv attribute.KeyValue) bool {
		got[kv.Key] = kv.Value.AsString()
		return true
	})
	if record.EventName() != "policy_update" || got["outcome"] != "unsigned" || got["policy_version"] != "1-abc" || got["reason"] != "why" || got["decision"] != "" {
		t.Errorf("%s: %v", record.EventName(), got)
	}
}
