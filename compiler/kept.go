package compiler

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"rulec/internal/support/bounded"
)

// Kept is a source as it was once read, so that its layer can be compiled again without its files.
type Kept struct {
	Name string   `json:"name"`
	Pack []string `json:"pack,omitempty"` // the names of its pack
	Text string   `json:"text"`
}

// Keep returns all the sources of a layer, its packs' too.
func (s *Stack) Keep(layer Layer) (all []Kept) {
	for _, source := range s.Sources(layer) {
		kept := Kept{Name: strings.TrimPrefix(source.Name, layer.String()+"/"), Text: source.Text}
		if source.Pack != nil {
			kept.Pack = source.Pack.Names
		}
		all = append(all, kept)
	}
	return all
}

// loadKept takes in sources as if they lay below a folder. They are whole, so only a `use` of std is followed.
func (l *loader) loadKept(folder string, all []Kept) {
	for _, kept := range all {
		source := parseSource(l.unusedPath(folder, kept.Name), kept.Name, kept.Text)
		source.Layer, source.kept = l.layer, true
		if len(kept.Pack) > 0 {
			source.Pack = &GitPack{Names: kept.Pack}
		}
		l.add(source)
	}
}

// Release is the commit of a fleet's policy that a machine has accepted. It is part of the managed layer.
// It is one file, so that a reader never sees half of an update.
type Release struct {
	Format  int    `json:"format"`
	Commit  string `json:"commit"`
	Folder  string `json:"folder,omitempty"` // of the repository
	Version string `json:"version"`
	Sources []Kept `json:"sources"`
}

// ReleaseFormat is the Format that this rulec writes.
const ReleaseFormat = 1

// ReleaseFile returns where a managed layer keeps its release.
func ReleaseFile(managed string) string { return filepath.Join(managed, ".fleet", "release.json") }

// ReadRelease returns nil if the managed layer has none.
func ReadRelease(managed string) (*Release, error) {
	text, err := bounded.ReadFile(ReleaseFile(managed), 8*MaxSourceSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var release Release
	if json.Unmarshal(text, &release) != nil || release.Format != ReleaseFormat || len(release.Sources) == 0 {
		return nil, fmt.Errorf("%s is damaged, or from a newer rulec; an administrator can delete it and run `rulec fleet update`", ReleaseFile(managed))
	}
	return &release, nil
}

// loadRelease reports whether there is one.
func (l *loader) loadRelease(managed string) (found bool, err error) {
	release := l.options.Release
	if release == nil {
		l.policy.Files = append(l.policy.Files, ReleaseFile(managed))
		release, err = ReadRelease(managed)
	}
	if release != nil {
		l.version = release.Version
		l.loadKept(ReleaseFile(managed), release.Sources)
	}
	return release != nil, err
}
