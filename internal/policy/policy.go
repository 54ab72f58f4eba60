// Package policy opens what `--policy` names: std, a source file, a folder of them, or bytecode.
package policy

import (
	"fmt"
	"os"

	"rulec/compiler"
	"rulec/runtime"
	"rulec/runtime/store"
)

// Open returns the engine of a policy. Mistakes in its sources come back as compiler.Diagnostics.
func Open(path string) (*runtime.Engine, error) {
	if path == compiler.Std {
		return runtime.Std(), nil
	}
	if store.IsCompiled(path) {
		compiled, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		engine, err := runtime.Load(compiled)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return engine, nil
	}
	policy, err := compiler.Compile(path)
	if err != nil {
		return nil, err
	}
	return runtime.Load(policy.Bytecode())
}

// Build compiles sources for the hook's cache. It is a store.Compiler.
func Build(path string) (store.Built, error) {
	policy, err := compiler.Compile(path)
	if err != nil {
		return store.Built{}, err
	}
	built := store.Built{Bytecode: policy.Bytecode(), Folders: policy.Folders, Sources: map[string]string{}}
	for _, source := range policy.Sources {
		if !source.Standard {
			built.Sources[source.Path] = source.Raw
		}
	}
	return built, nil
}
