package fleet

import (
	"context"
	"time"

	"rulec/internal/deployment/policy"
	"rulec/internal/deployment/telemetry"
	"rulec/internal/guard/config"
	"rulec/internal/guard/decisionlog"
	"rulec/runtime"
)

// Report logs an attempt that is news, and sends what the log still owes to the Collector of the policy in force.
func Report(ctx context.Context, managed, state string, status Status, isNews bool) error {
	engine, err := policy.OpenManaged(managed)
	if err != nil {
		engine = runtime.Std() // the attempt is still logged
	}
	log, err := decisionlog.In(state)
	if err != nil {
		return err
	}
	settings := config.Of(engine.Policy())
	if isNews {
		entry := &decisionlog.Entry{
			Time: time.Now(), Client: "fleet", DecidedBy: decisionlog.ByUpdate, Outcome: string(status.Outcome), Commit: status.Offered,
			Policy: engine.Policy().Hash(), PolicyVersion: status.Version, Telemetry: settings.Telemetry.Destination,
		}
		entry.SetReason(engine.Redactor(), status.String())
		if _, err := log.Append(entry); err != nil {
			return err
		}
	}
	if settings.Telemetry.Endpoint == "" {
		return nil
	}
	_, err = telemetry.Send(ctx, log, settings, false)
	return err
}
