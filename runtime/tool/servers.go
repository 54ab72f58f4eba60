package tool

import (
	"fmt"
	"slices"
	"strings"

	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// maxToolName is far above what any model's API accepts.
const maxToolName = 512

// Descriptions returns those that may be of the MCP tool with this name. Unless the name says for certain
// which server that is, they are all that have such a tool, and doubt says why they cannot be relied on.
func Descriptions(policy *bytecode.File, name string) (tools []bytecode.Tool, doubt string) {
	rest, isMCP := strings.CutPrefix(name, "mcp_")
	if !isMCP {
		return nil, ""
	}
	rest = rest[max(0, len(rest)-maxToolName):]
	// A client or a gateway may join the names in any way, so each ending is tried. The longest is the best guess.
	for i := range len(rest) {
		if !strings.ContainsRune("_-./:", rune(rest[i])) {
			continue
		}
		alike := policy.Tools(rest[i+1:])
		own := slices.DeleteFunc(slices.Clone(alike), func(t bytecode.Tool) bool { return !isOf(policy, name, t) })
		if len(own) > 0 {
			return own, ""
		}
		if tools == nil {
			tools = alike
		}
	}
	if tools == nil {
		return nil, ""
	}
	server, _, _ := strings.Cut(strings.TrimPrefix(name, "mcp__"), "__")
	if name != "mcp__"+server+"__"+tools[0].Name {
		return tools, fmt.Sprintf("its name is only like that of %s of the server %s", tools[0].Name, tools[0].Server)
	}
	return tools, fmt.Sprintf("if this is the server %s, add: extend server %[1]s { named [%q] }", tools[0].Server, server)
}

// isOf reports whether name is that of the tool, on a server that the policy knows as the described one.
func isOf(policy *bytecode.File, name string, t bytecode.Tool) bool {
	rest, hasPrefix := strings.CutPrefix(name, "mcp__")
	server, hasSuffix := strings.CutSuffix(rest, "__"+t.Name)
	return hasPrefix && hasSuffix && policy.SettingSet(bytecode.ServerSetting(t.Server)).Match(pattern.Literal(server)) == pattern.Yes
}
