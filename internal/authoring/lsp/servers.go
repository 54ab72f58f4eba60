package lsp

import (
	"slices"

	"go.lsp.dev/protocol"

	"rulec/grammar"
	"rulec/runtime/bytecode"
)

// describesServer tells `extend server NAME {` from the extension of a set that is named server.
func describesServer(decl words) bool {
	return decl.first() == grammar.ServerKeyword ||
		len(decl) > 1 && decl[0] == "extend" && decl[1] == grammar.ServerKeyword && !slices.Contains(decl, "=")
}

// server completes the description of an MCP server.
func (c completer) server(decl words) {
	switch last := decl.last(); {
	case len(decl) == 2 && decl[0] == "extend":
		c.offer(protocol.CompletionItemKindClass, c.Servers()...)
	case !slices.Contains(decl, "{"):
	case last == ":":
		c.offer(protocol.CompletionItemKindEnumMember, bytecode.FieldRoleNames[:]...)
	case last == "," && decl[len(decl)-3] == ":":
		c.offer(protocol.CompletionItemKindEnumMember, "recursive")
	case oneOf("\n", "{", "}")(last):
		c.keywords(grammar.ServerKeywords...)
	case decl.from(oneOf("\n", "{", "}"))[1] == "tool":
		c.keywords("with", "and")
	}
}
