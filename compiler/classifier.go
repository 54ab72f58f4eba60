package compiler

import (
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"rulec/grammar"
	"rulec/internal/guard/config"
)

func init() {
	blocks["classifier"] = compileClassifier
	blocks["soft_cases"] = settings(map[string]setting{
		"unknown":                choiceSetting("classifier", "client", "ask", "deny"),
		"print_mode":             choiceSetting("consent", "no_consent"),
		"project_commands":       choiceSetting("no_consent", "consent"),
		"instruction_files":      choiceSetting("hold", "ignore"),
		"blocks_in_a_row":        limitSetting,
		"blocks_in_conversation": limitSetting,
	})
	blocks["wording"] = settings(map[string]setting{"forbids": wordsSetting, "standing": wordsSetting, "harmless": wordsSetting})
}

func compileClassifier(c *compiler, block *grammar.Block) {
	badTimeout := `is a duration such as "10s", of at most ` + config.MaxTimeout.String()
	settings(map[string]setting{
		"provider":   choiceSetting("anthropic", "claude", "openai"),
		"url":        singleSetting(checkServer),
		"model":      textSetting,
		"effort":     choiceSetting("none", "minimal", "low", "medium", "high"),
		"timeout":    rangeSetting(time.ParseDuration, 1, config.MaxTimeout, badTimeout),
		"key_env":    singleSetting(checkHeadersVariable),
		"key_file":   singleSetting(checkFixedPath),
		"proxy":      singleSetting(checkServer),
		"ca_file":    singleSetting(checkFixedPath),
		"context":    limitSetting,
		"program":    singleSetting(checkFixedPath),
		"config_dir": singleSetting(checkFixedPath),
	})(c, block)
	get := func(key string) string { return strings.Join(c.policy.Settings["classifier."+key], "") }
	switch pos := block.Kind.Pos; {
	case get("provider") == "" || get("model") == "" && get("provider") != "claude":
		c.errorf(BadSetting, pos, "a classifier needs a `provider` and a `model`")
	case get("provider") != "claude" && get("program")+get("config_dir") != "":
		c.errorf(BadSetting, pos, "`program` and `config_dir` are for the provider claude")
	case get("provider") != "openai" && get("context") != "":
		c.errorf(BadSetting, pos, "`context` is for the provider openai")
	case get("provider") == "openai" && get("url") == "":
		c.errorf(BadSetting, pos, `the provider openai needs a `+"`url`"+`, such as "http://127.0.0.1:11434/v1"`)
	case get("provider") != "openai" && strings.HasSuffix(strings.TrimRight(get("url"), "/"), "/v1"):
		c.errorf(BadSetting, pos, "the provider %s adds /v1/messages to its `url`; leave out the /v1", get("provider"))
	case get("provider") == "anthropic" && get("url")+get("key_env")+get("key_file") == "":
		c.errorf(BadSetting, pos, "Anthropic's API needs a `key_env` or a `key_file`")
	case get("provider") != "openai" && (get("effort") == "none" || get("effort") == "minimal"):
		c.errorf(BadSetting, pos, "the `effort` of the provider %s is low, medium or high", get("provider"))
	case get("key_env") != "" && get("key_file") != "":
		c.errorf(BadSetting, pos, "give `key_env` or `key_file`, not both")
	}
}

func checkServer(text string) string {
	return checkURL(text, "is a URL that starts with http:// or https://", "a key through key_env or key_file")
}

// checkURL returns notHTTP for what is no web address, and says how else to give credentials if it holds any.
func checkURL(text, notHTTP, credentials string) string {
	switch server, err := url.Parse(text); {
	case err != nil || server.Host == "" || server.Scheme != "http" && server.Scheme != "https":
		return notHTTP
	case server.User != nil || server.RawQuery != "":
		return "takes no user, password or query; give " + credentials
	}
	return ""
}

// checkFixedPath refuses a relative path, which would name a file of whichever repository the agent is in.
func checkFixedPath(text string) string {
	if !strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "~/") && !filepath.IsAbs(text) {
		return "is an absolute path, or one that starts with ~/"
	}
	return ""
}
