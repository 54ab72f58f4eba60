package compiler

import (
	"strings"

	"rulec/grammar"
)

func init() {
	blocks["guidance"] = settings(map[string]setting{
		"environment": proseSetting, "allow": proseSetting, "soft_deny": proseSetting, "hard_deny": proseSetting,
	})
}

// proseSetting adds up the sentences of every file, exactly as they are written.
func proseSetting(c *compiler, key string, value *grammar.Value) {
	if value.String == nil || strings.TrimSpace(*value.String) == "" {
		c.errorf(BadSetting, value.Pos, "%s takes a sentence between double quotes; repeat the key for another", key)
		return
	}
	c.policy.Settings[key] = append(c.policy.Settings[key], *value.String)
}
