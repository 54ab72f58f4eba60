package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"rulec/compiler"
	"rulec/internal/guard/store"
	"rulec/internal/support/bounded"
)

// ErrClosed means that the policy of `--policy` takes no saved allows.
var ErrClosed = errors.New("takes no saved allows")

// ReadSaved returns the texts of those saved files that exist.
func ReadSaved(files store.Saved) (saved []compiler.Saved, err error) {
	for _, file := range files {
		if file == "" {
			continue
		}
		text, err := bounded.ReadFile(file, compiler.MaxSourceSize)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		saved = append(saved, compiler.Saved{Path: file, Text: string(text)})
	}
	return saved, nil
}

// WithSaved compiles an origin's policy with these texts in place of its saved files.
func WithSaved(origin store.Origin, saved []compiler.Saved) (*compiler.Policy, error) {
	switch {
	case origin.Path == store.Std:
		origin.Path = ""
	case store.IsCompiled(origin.Path):
		return nil, fmt.Errorf("the hook's policy, %s, is bytecode and %w", origin.Path, ErrClosed)
	case origin.Path != "":
		return compileIfOwn(origin.Path, saved)
	}
	layers, err := load(origin, saved)
	if err != nil {
		return nil, err
	}
	layered, err := layers.Compile()
	if err != nil {
		return nil, err
	}
	return layered.Policy, nil
}

// compileIfOwn adds saved allows only to a policy that the user could edit anyway. Any other is an administrator's.
func compileIfOwn(path string, saved []compiler.Saved) (*compiler.Policy, error) {
	policy, err := compiler.Options{Saved: saved, StandInFrom: compiler.User, Link: true}.Compile(path)
	if err != nil {
		return nil, err
	}
	for _, source := range policy.Sources {
		if !source.Own() || source.Saved {
			continue
		}
		file, err := os.OpenFile(source.Path, os.O_WRONLY, 0)
		if err == nil {
			return policy, file.Close()
		}
		return nil, fmt.Errorf("the hook's policy, %s, is not yours to edit and so %w", path, ErrClosed)
	}
	return policy, nil
}

// compilePath compiles the policy of `--policy`, with the saved allows if it takes them.
func compilePath(origin store.Origin) (*compiler.Policy, error) {
	saved, err := ReadSaved(origin.Saved)
	if err != nil {
		return nil, err
	}
	if len(saved) > 0 {
		if policy, err := compileIfOwn(origin.Path, saved); !errors.Is(err, ErrClosed) {
			return policy, err
		}
	}
	return compiler.Options{StandInFrom: compiler.User, Link: true}.Compile(origin.Path)
}
