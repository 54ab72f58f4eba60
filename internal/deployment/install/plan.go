package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"rulec/internal/guard/client"
	"rulec/internal/guard/store"
	"rulec/internal/support/atomicfile"
	"rulec/internal/support/bounded"
)

// Change is a file's content before and after. Nil is no file.
type Change struct {
	Path     string
	Old, New []byte
}

// Plan is what an install or uninstall changes. Every file is read and edited before any is written.
type Plan struct {
	Changes []Change
	shared  bool // the files are for others to read too
}

// Install plans to register the hook, in place of any that rulec has there.
func (t Target) Install(h Hook) (*Plan, error) {
	if err := h.check(); err != nil {
		return nil, err
	}
	return t.plan(&h)
}

// Uninstall plans to take out what Install put in.
func (t Target) Uninstall() (*Plan, error) { return t.plan(nil) }

func (t Target) plan(h *Hook) (*Plan, error) {
	p := &Plan{shared: t.Scope != client.User}
	edit := func(path string, change func(old []byte, h *Hook) ([]byte, error)) error {
		return p.edit(path, func(old []byte) ([]byte, error) { return change(old, h) })
	}
	switch settings := &t.Client.Settings; {
	case filepath.Ext(t.File()) == ".toml":
		return p, edit(t.File(), t.editRequirements)
	case t.PluginList() != "":
		return p, errors.Join(edit(t.File(), t.editPlugin), edit(t.PluginList(), t.editPluginList))
	case settings.Plugin != nil:
		return p, edit(t.File(), t.editPlugin)
	}
	var before, after []byte
	err := p.edit(t.File(), func(old []byte) (_ []byte, err error) {
		before = old
		after, err = t.editSettings(old, h)
		return after, err
	})
	if err != nil || !t.NeedsTrust() {
		return p, err
	}
	return p, p.edit(t.TrustFile(), func(old []byte) ([]byte, error) { return t.editTrust(old, before, after) })
}

func (p *Plan) edit(path string, change func(old []byte) ([]byte, error)) error {
	old, err := bounded.ReadFile(path, bounded.MaxFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	edited, err := change(old)
	if err != nil {
		return fmt.Errorf("%s: %w; nothing was changed", path, err)
	}
	if !bytes.Equal(old, edited) {
		p.Changes = append(p.Changes, Change{path, old, edited})
	}
	return nil
}

// Apply replaces each file atomically.
func (p *Plan) Apply() error {
	for _, change := range p.Changes {
		if now, _ := bounded.ReadFile(change.Path, bounded.MaxFile); !bytes.Equal(now, change.Old) {
			return fmt.Errorf("%s changed meanwhile; run the command again", change.Path)
		}
		if err := p.write(change); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) write(change Change) error {
	if change.New == nil {
		if info, err := os.Lstat(change.Path); err != nil || info.Mode().IsRegular() {
			return os.Remove(change.Path)
		}
		// A link belongs to whoever manages the user's dotfiles, so the file behind it is emptied.
		if filepath.Ext(change.Path) == ".json" {
			change.New = []byte("{}\n")
		}
	}
	if !p.shared {
		return atomicfile.WriteAll(change.Path, change.New, 0o600, 0o700)
	}
	return store.WriteShared(change.Path, change.New) // a client passes over managed settings that it cannot see
}
