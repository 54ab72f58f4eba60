// Package store gets the hook a compiled policy without a compiler: std, a bytecode file, or
// what was cached from sources that have not changed since.
package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"rulec/runtime"
	"rulec/runtime/bytecode"
	"rulec/runtime/disk"
)

// Std names the standard policy.
const Std = "std"

// ErrNeedsCompiler means that a policy's sources are new or changed, and no Compiler was given.
var ErrNeedsCompiler = errors.New("the policy needs compiling")

// Compiler compiles a policy's sources.
type Compiler func(Origin) (Built, error)

// Built is a compiled policy, and what it was compiled from.
type Built struct {
	Bytecode []byte
	// Inputs are the files and folders on which it depends, whether they exist or not.
	Inputs []string
}

// Mistakes is the error of a Compiler for sources that do not compile.
type Mistakes struct {
	Files  []string // those that hold one
	Report error
}

func (m *Mistakes) Error() string { return m.Report.Error() }
func (m *Mistakes) Unwrap() error { return m.Report }

// checkedWhole is the size up to which a bytecode file is checked at once. A larger one is
// checked block by block as it is read, so that a call's cost does not grow with the policy.
const checkedWhole = 1 << 20

// Open returns the engine of a policy, keeping compiled sources in the cache folder.
// compile may be nil. On Unix, files stay mapped until the process ends.
func Open(origin Origin, compile Compiler) (*runtime.Engine, error) {
	if origin.Path == Std { // which applies where there is no layer
		origin = Origin{State: origin.State, Saved: origin.Saved}
	}
	path := origin.Path
	if origin == (Origin{State: origin.State}) {
		return runtime.Std(), nil
	}
	if path == "" || !IsCompiled(path) {
		return openGuarded(origin, compile)
	}
	data, err := contentOf(path)
	if err != nil {
		return nil, err
	}
	open := openLazily
	if len(data) <= checkedWhole {
		open = openChecked
	}
	policy, err := open(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return runtime.New(policy), nil
}

// openLazily and openChecked open bytecode, which may be linked against std.
func openLazily(data []byte) (*bytecode.File, error) {
	return bytecode.OpenOn(runtime.Std().Policy(), data)
}
func openChecked(data []byte) (*bytecode.File, error) {
	return bytecode.LoadOn(runtime.Std().Policy(), data)
}

// isPack reports whether path names a pack of std, which no file in the working folder may stand in for.
func isPack(path string) bool {
	name, ok := strings.CutPrefix(path, Std+"/")
	return ok && !strings.ContainsAny(name, "./")
}

// IsStandard reports whether path names std or one of its packs, and so no file.
func IsStandard(path string) bool { return path == Std || isPack(path) }

// IsCompiled reports whether path is a file of bytecode.
func IsCompiled(path string) bool {
	if info, err := os.Stat(path); err != nil || isPack(path) || !info.Mode().IsRegular() {
		return false
	}
	file, err := disk.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var head [8]byte
	n, _ := io.ReadFull(file, head[:]) // a short file is judged by what it has
	return bytecode.Is(head[:n])
}
