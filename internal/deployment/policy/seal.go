package policy

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"rulec/compiler"
	"rulec/internal/guard/store"
	"rulec/runtime"
)

// Seal compiles an administrator's policy, the origin's managed layer or its Path, into a file that users
// cannot write, and returns that file. With a root, it works on the files below that folder.
func Seal(root string, origin store.Origin) (string, error) {
	if root != "" {
		absolute, err := filepath.Abs(root)
		if err != nil {
			return "", err
		}
		root = absolute
	}
	// The seal records its inputs after they are compiled, so it counts only if it comes out the same twice.
	var last []byte
	for range 4 {
		built, err := buildSeal(root, origin)
		if err != nil {
			return "", err
		}
		file, content := store.Seal(root, origin, built)
		if old, _ := os.ReadFile(file); bytes.Equal(content, old) {
			return file, nil
		}
		if bytes.Equal(content, last) {
			return file, store.WriteShared(file, content)
		}
		last = content
	}
	return "", errors.New("the policy keeps changing while it is compiled")
}

func buildSeal(root string, origin store.Origin) (store.Built, error) {
	path := store.Below(root, origin.Managed+origin.Path)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) && origin.Path != "" {
		return store.Built{Inputs: []string{path}}, nil // the package may get it later
	} else if errors.Is(err, fs.ErrNotExist) {
		if err := store.MakeShared(path); err != nil {
			return store.Built{}, err
		}
	}
	if origin.Path != "" {
		policy, err := compiler.Link(path)
		if err != nil {
			return store.Built{}, err
		}
		return store.Built{Bytecode: policy.Bytecode(), Inputs: slices.Concat(policy.Files, policy.Folders)}, nil
	}
	stack, err := compiler.LoadStack(path, "", "")
	if err != nil {
		return store.Built{}, err
	}
	built := store.Built{Inputs: slices.Concat(stack.Files, stack.Folders)}
	stack.Link = true // as for the cache, whose floor the hook then knows for the same
	policy, err := stack.Seal()
	if policy != nil {
		built.Bytecode = policy.Bytecode()
	}
	return built, err
}

// OpenManaged returns the engine of a managed layer alone, without a cache.
func OpenManaged(managed string) (*runtime.Engine, error) {
	origin := store.Origin{Managed: managed}
	if sealed, _ := store.OpenSeal(origin); sealed != nil {
		return runtime.New(sealed), nil
	}
	built, err := build(origin)
	if err != nil {
		return nil, err
	}
	return runtime.Load(built.Bytecode)
}
