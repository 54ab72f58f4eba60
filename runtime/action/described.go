package action

// Derivation says how an action follows from the description of an MCP tool.
type Derivation uint8

// The derivations.
const (
	NotDerived Derivation = iota
	// FromInput is an action that the tool's input names: a path, a URL, or what a command does.
	FromInput
	// Restated is the tool itself in other words: the command that it stands for, or a request that it always makes.
	Restated
)
