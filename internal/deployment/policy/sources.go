package policy

import (
	"rulec/compiler"
	"rulec/internal/guard/store"
	"rulec/runtime"
)

// OpenWithSources is Open for a command that also needs the rules' cases. Bytecode has none, and gives an empty Policy.
func OpenWithSources(path string) (*runtime.Engine, *compiler.Policy, error) {
	if store.IsCompiled(path) {
		engine, err := Open(path)
		return engine, &compiler.Policy{}, err
	}
	if path != "" {
		policy, err := compiler.Compile(path)
		if err != nil {
			return nil, nil, err
		}
		return policy.Engine(), policy, nil
	}
	origin, err := Here("")
	if err != nil {
		return nil, nil, err
	}
	layers, err := Load(origin)
	if err != nil {
		return nil, nil, err
	}
	layers.Link = false
	layered, err := layers.Compile()
	if err != nil {
		return nil, nil, err
	}
	return layered.Engine(), layered.Whole, nil
}
