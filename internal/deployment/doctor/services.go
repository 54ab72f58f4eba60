package doctor

import (
	"context"
	"errors"
	"time"

	"rulec/internal/deployment/telemetry"
	"rulec/internal/guard/classifier"
	"rulec/internal/guard/classifier/provider"
	"rulec/internal/guard/config"
	"rulec/internal/guard/decisionlog"
)

func (d *doctor) examineServices() {
	d.subject = "classifier"
	if d.config.Classifier == nil {
		d.add(OK, "", "none is configured, so soft cases go to the person or the client")
	} else {
		d.probeClassifier(d.config.Classifier)
	}
	d.subject = "telemetry"
	if log, err := decisionlog.In(""); err == nil && d.config.Telemetry.Endpoint != "" {
		if failure := telemetry.LastFailure(log, d.config); failure != "" {
			d.add(Problem, "check the endpoint, then run `rulec telemetry`", "the last delivery failed: %s", failure)
		}
	}
}

// probeClassifier puts a case to the model in both passes, which tries the address, the key, the model's name and its room to answer.
func (d *doctor) probeClassifier(settings *config.Classifier) {
	started := time.Now()
	first, second := classifier.Probe(context.Background(), provider.Ask, settings)
	const thinkLess = "lower the classifier's `effort`, give the server a larger context, or choose a model that thinks less"
	switch {
	case errors.Is(second, classifier.ErrTruncated):
		d.add(Problem, thinkLess, "the answers of %s are cut off, so soft cases go to the person", settings.Model)
	case second != nil:
		d.add(Problem, "check the `classifier` block, and that its server runs or its program is logged in", "%s is unavailable: %v", settings.Model, second)
	case errors.Is(first, classifier.ErrTruncated):
		d.add(Problem, thinkLess, "the short answers of %s are cut off, so each unknown call waits for two requests", settings.Model)
	default:
		d.add(OK, "", "%s answered both passes in %v", settings.Model, time.Since(started).Round(time.Millisecond))
	}
}
