// Package store gets the hook a compiled policy without a compiler: std, a bytecode file, or
// what was cached from sources that have not changed since.
package store

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/edsrzf/mmap-go"

	"rulec/runtime"
	"rulec/runtime/bytecode"
)

// Std names the standard policy.
const Std = "std"

// ErrNeedsCompiler means that a policy's sources are new or changed, and no Compiler was given.
var ErrNeedsCompiler = errors.New("the policy needs compiling")

// Compiler compiles the sources at a path.
type Compiler func(path string) (Built, error)

// Built is a compiled policy, and what it was compiled from.
type Built struct {
	Bytecode []byte
	Sources  map[string]string // the text that was read, by path
	Folders  []string          // those whose every source was taken in
}

// checkedWhole is the size up to which a bytecode file is checked at once. A larger one is
// checked block by block as it is read, so that a call's cost does not grow with the policy.
const checkedWhole = 1 << 20

// Open returns the engine of the policy at path, keeping compiled sources in cacheDir.
// compile may be nil. It is for a process that ends soon: files stay mapped.
func Open(path, cacheDir string, compile Compiler) (*runtime.Engine, error) {
	if path == Std {
		return runtime.Std(), nil
	}
	if !IsCompiled(path) {
		return openSources(path, cacheDir, compile)
	}
	data, err := mapFile(path)
	if err != nil {
		return nil, err
	}
	open := bytecode.Open
	if len(data) <= checkedWhole {
		open = bytecode.Load
	}
	policy, err := open(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return runtime.New(policy), nil
}

// IsCompiled reports whether path is a file of bytecode.
func IsCompiled(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var head [8]byte
	n, _ := io.ReadFull(file, head[:]) // a short file is judged by what it has
	return bytecode.Is(head[:n])
}

func mapFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return mmap.Map(file, mmap.RDONLY, 0)
}
