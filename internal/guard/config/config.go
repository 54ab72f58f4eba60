// Package config reads the blocks of a policy that steer the hook: classifier, soft_cases, rollout, log and telemetry.
package config

import (
	"cmp"
	"hash/crc32"
	"strconv"
	"time"

	"rulec/runtime/bytecode"
)

// MaxTimeout bounds the classifier's time for one call, so that it ends before the hook's deadline.
const MaxTimeout = 45 * time.Second

// Config is a policy's settings, with the defaults filled in.
type Config struct {
	Classifier *Classifier // nil if there is none
	SoftCases  SoftCases
	Telemetry  Telemetry
	Shadow     bool // decisions are only logged
	KeepDays   int  // of the log
}

// Classifier is the `classifier` block.
type Classifier struct {
	Provider, URL, Model, Effort string
	KeyEnv, KeyFile              string
	Proxy, CAFile                string
	Program, ConfigDir           string        // of Claude Code
	Context                      int           // the model's, in tokens; 0 if it is not given
	Timeout                      time.Duration // for one call, with all its passes and retries
}

// SoftCases is the `soft_cases` block.
type SoftCases struct {
	// Unknown says where a call goes that no rule knows: "classifier", "client", "ask" or "deny".
	Unknown string
	// PrintModeConsent lets a prompt that a script gave count as consent.
	PrintModeConsent bool
	// After this many blocks by the classifier, soft cases go to the person.
	BlocksInARow, BlocksInConversation int
}

// Telemetry is the `telemetry` block.
type Telemetry struct {
	Endpoint, HeadersEnv, Service string
	// Destination is a short name for the Endpoint, or "". Policies with different endpoints can share a log.
	Destination string
	WithInput   bool
	Interval    time.Duration // for how long events gather before they are sent
}

// Of reads a policy's settings. The compiler has checked them, so a value that does not parse is unset.
func Of(policy *bytecode.File) Config {
	text := func(key string) string { return cmp.Or(policy.Setting(key)...) }
	number := func(key string, usual int) int {
		n, _ := strconv.Atoi(cmp.Or(text(key), "0"))
		return cmp.Or(n, usual)
	}
	duration := func(key string) time.Duration {
		d, _ := time.ParseDuration(text(key))
		return cmp.Or(d, 10*time.Second)
	}
	c := Config{Shadow: text("rollout.mode") == "shadow", KeepDays: number("log.keep_days", 30)}
	c.SoftCases = SoftCases{
		Unknown:              cmp.Or(text("soft_cases.unknown"), "classifier"),
		PrintModeConsent:     text("soft_cases.print_mode") != "no_consent",
		BlocksInARow:         number("soft_cases.blocks_in_a_row", 3),
		BlocksInConversation: number("soft_cases.blocks_in_conversation", 20),
	}
	if provider := text("classifier.provider"); provider != "" {
		c.Classifier = &Classifier{
			Provider: provider, URL: text("classifier.url"), Model: text("classifier.model"), Effort: text("classifier.effort"),
			KeyEnv: text("classifier.key_env"), KeyFile: text("classifier.key_file"),
			Proxy: text("classifier.proxy"), CAFile: text("classifier.ca_file"), Timeout: duration("classifier.timeout"),
			Program: text("classifier.program"), ConfigDir: text("classifier.config_dir"), Context: number("classifier.context", 0),
		}
		if provider == "claude" {
			c.Classifier.Model = cmp.Or(c.Classifier.Model, "haiku")
			if text("classifier.timeout") == "" {
				c.Classifier.Timeout = 30 * time.Second // each pass starts the program
			}
		}
	}
	if endpoint := text("telemetry.endpoint"); endpoint != "" {
		c.Telemetry = Telemetry{
			Endpoint: endpoint, Destination: strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(endpoint))), 16),
			HeadersEnv: text("telemetry.headers_env"), Service: cmp.Or(text("telemetry.service"), "rulec"),
			WithInput: text("telemetry.input") == "include", Interval: duration("telemetry.interval"),
		}
	}
	return c
}
