package compiler

import (
	"path/filepath"
	"slices"

	"rulec/grammar"
	"rulec/runtime/bytecode"
)

// Saved is a file that `rulec allow` keeps. It joins the user's layer.
type Saved struct{ Path, Text string }

// loadSaved takes in saved files. Each says `use std` so that it can be checked by itself, but
// here the policy has the say on std.
func (l *loader) loadSaved(files []Saved) {
	l.layer = User
	for _, file := range files {
		source := parseSource(file.Path, "allowed/"+filepath.Base(file.Path), file.Text)
		source.Layer, source.Saved, l.root = User, true, file.Path
		source.File.Decls = slices.DeleteFunc(source.File.Decls, func(d *grammar.Decl) bool {
			return d.Use != nil && d.Use.Target.Word == Std
		})
		l.policy.Files = append(l.policy.Files, file.Path)
		l.add(source)
	}
}

// checkWithSaved is check, but leaves out the saved allows that no longer compile, as when a rule
// that one overrides is gone. That only tightens, whereas a broken policy would refuse every call.
func checkWithSaved(l *loader, trusted ScriptHashes) *Analysis {
	sources, parsed := slices.Clone(l.policy.Sources), len(l.diagnostics) == 0
	analysis := check(l, trusted)
	if !parsed || len(analysis.Errors) == 0 {
		return analysis
	}
	again := newLoader(l.options)
	again.policy.Files, again.policy.Folders = l.policy.Files, l.policy.Folders
	var stale Diagnostics
	for _, source := range sources {
		if source.Saved {
			source = source.withoutFaultyAllows(analysis.Errors, &stale)
		}
		if again.sources[source.Path] == nil {
			again.addSource(source)
		}
	}
	if len(stale) == 0 {
		return analysis
	}
	analysis = checkWithSaved(again, trusted)
	analysis.Stale = append(analysis.Stale, stale...)
	return analysis
}

// withoutFaultyAllows adds to stale the first mistake of each allow that it leaves out.
func (s *Source) withoutFaultyAllows(mistakes Diagnostics, stale *Diagnostics) *Source {
	return s.without(func(d *grammar.Decl) bool {
		i := mistakes.indexIn(d)
		if i < 0 || d.Rule == nil || d.Rule.Tier != bytecode.Allow.String() {
			return false
		}
		*stale = append(*stale, mistakes[i])
		return true
	})
}
