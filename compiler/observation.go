package compiler

import (
	"regexp"
	"time"
)

// Each is a block of its own, so that a layer can open one without the others.
func init() {
	blocks["rollout"] = settings(map[string]setting{"mode": choiceSetting("enforce", "shadow")})
	blocks["log"] = settings(map[string]setting{"keep_days": daysSetting})
	blocks["telemetry"] = settings(map[string]setting{
		"endpoint":    singleSetting(checkCollector),
		"headers_env": singleSetting(checkHeadersVariable),
		"interval":    rangeSetting(time.ParseDuration, time.Second/10, time.Hour, `is a duration from "100ms" to "1h"`),
		"input":       choiceSetting("omit", "include"),
		"service":     textSetting,
	})
}

func checkCollector(text string) string {
	return checkURL(text, `is the URL of an OTLP/HTTP receiver, such as "https://otel.example.com:4318"`,
		"credentials through headers_env")
}

func checkHeadersVariable(text string) string {
	if named, _ := regexp.MatchString(`^[A-Za-z_]\w*$`, text); !named { // the pattern is well formed
		return "is the name of an environment variable, not its value"
	}
	return ""
}
