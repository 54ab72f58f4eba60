package export

import (
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/internal/settings/native"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
	"rulec/runtime/tool"
)

// deniedThroughDescription reports whether the input of an MCP tool may meet a deny by way of a description.
// An entry cannot look at that input. One with a wildcard may admit any described tool.
func (p *Plan) deniedThroughDescription(entry native.Entry) bool {
	name := entry.ToolGlob()
	mayBeMCP := pattern.Match(pattern.Wildcards(name, pattern.Any, false), "mcp_"+pattern.Any) != pattern.No
	tools, _ := tool.Descriptions(p.Engine.Policy(), name)
	if !mayBeMCP || !strings.Contains(name, "*") && !slices.ContainsFunc(tools, dependsOnInput) {
		return false
	}
	return slices.ContainsFunc(p.policy.Rules, func(rule *compiler.Rule) bool { return denies(rule) && !onlyOnTools(rule) })
}

func dependsOnInput(t bytecode.Tool) bool {
	hasRole := func(field bytecode.ToolField) bool { return field.Role > bytecode.FieldNone }
	return len(t.Runs)+len(t.Guards) > 0 || slices.ContainsFunc(t.Fields, hasRole)
}

func onlyOnTools(rule *compiler.Rule) bool {
	for kind := range action.KindCount {
		if kind != action.Tool && len(forms(rule, kind)) > 0 {
			return false
		}
	}
	return true
}
