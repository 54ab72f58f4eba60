// Package updater fetches a policy's packs, and pins them.
package updater

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"rulec/compiler"
	"rulec/internal/deployment/gitsource"
	"rulec/internal/deployment/pack"
	"rulec/internal/guard/folders"
)

// Plan is what an update would change. The packs are fetched, but nothing uses them until it is applied.
type Plan struct {
	// Before is the policy with the packs that the lock pins now, and After with the new ones.
	Before, After *compiler.Policy
	Packs         []Pack
	// Notes say which of the old packs could not be had for the comparison.
	Notes  []string
	policy string
	lock   *pack.Lock
}

// Pack is one that the policy uses. Old is zero if it is new.
type Pack struct {
	Address  pack.Address
	Old, New pack.Pin
	files    pack.Files
}

// Prepare fetches what each address of a policy names now, and compiles the policy with that.
func Prepare(ctx context.Context, policy string) (*Plan, error) {
	lock, err := pack.ReadLock(compiler.LockFolder(policy))
	if err != nil {
		return nil, err
	}
	p := &Plan{policy: policy, lock: lock}
	var failures []error
	p.After, err = compile(policy, 0, func(a pack.Address, dir, _ string) (pack.Copy, error) {
		found, pin, err := download(ctx, a, dir, pack.Pin{})
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", a, err))
		}
		p.Packs = append(p.Packs, Pack{a, p.oldPin(a), pin, found.Files})
		return found, err
	})
	if len(failures) > 0 {
		return nil, errors.Join(failures...)
	} else if err != nil {
		return nil, err
	}
	p.Before, err = compile(policy, compiler.Managed, func(a pack.Address, dir, _ string) (pack.Copy, error) {
		return p.openOld(ctx, a, dir)
	})
	if err != nil {
		// The policy may already use names that only the new packs have.
		p.Notes = append(p.Notes, "the policy does not compile with the old packs, so it is compared with having none")
		p.Before, err = compile(policy, compiler.Managed, func(pack.Address, string, string) (pack.Copy, error) {
			return pack.Copy{}, errNew
		})
	}
	if err != nil {
		return nil, err
	}
	p.Before.Rules = slices.DeleteFunc(p.Before.Rules, (*compiler.Rule).StandsIn)
	return p, nil
}

var errNew = errors.New("is new")

// oldPin also finds the pin of an address whose ref has just been edited.
func (p *Plan) oldPin(a pack.Address) pack.Pin {
	if pin, ok := p.lock.Packs[a.String()]; ok {
		return pin
	}
	for _, text := range slices.Sorted(maps.Keys(p.lock.Packs)) {
		if old, err := pack.ParseAddress(text); err == nil && old.URL == a.URL && old.Folder == a.Folder {
			return p.lock.Packs[text]
		}
	}
	return pack.Pin{}
}

func (p *Plan) openOld(ctx context.Context, a pack.Address, dir string) (pack.Copy, error) {
	pin := p.oldPin(a)
	if pin == (pack.Pin{}) {
		return pack.Copy{}, errNew
	}
	found, err := obtain(ctx, a, dir, pin)
	if err != nil {
		p.Notes = append(p.Notes, fmt.Sprintf("%s counts as new, since its old commit cannot be had: %v", a, err))
	}
	return found, err
}

// Apply writes the lock. With vendor, or if the policy has vendored packs already, it copies the packs beside it.
func (p *Plan) Apply(vendor bool) error {
	dir := compiler.LockFolder(p.policy)
	lock := &pack.Lock{Packs: map[string]pack.Pin{}}
	if dir != p.policy {
		lock.Packs = usedByOthers(dir, p.policy, p.lock)
	}
	for _, used := range p.Packs {
		lock.Packs[used.Address.String()] = used.New
		if vendor || isVendored(dir) {
			if err := writeVendored(dir, used.Address, used.files); err != nil {
				return err
			}
		}
	}
	if len(lock.Packs)+len(p.lock.Packs) == 0 {
		return nil
	}
	if err := lock.Write(dir); err != nil {
		return err
	}
	for text := range p.lock.Packs {
		if a, err := pack.ParseAddress(text); err == nil && lock.Packs[text] == (pack.Pin{}) && checkVendorFolder(dir) == nil {
			_ = os.RemoveAll(pack.Vendored(dir, a)) // it only takes room
		}
	}
	return nil
}

// usedByOthers returns the pins to keep for the files beside a policy that is one file, since they share its lock.
func usedByOthers(dir, policy string, lock *pack.Lock) map[string]pack.Pin {
	kept, doubt := map[string]pack.Pin{}, false
	options := compiler.Options{OpenPack: func(a pack.Address, dir, policy string) (pack.Copy, error) {
		pin, pinned := lock.Packs[a.String()]
		found, err := pack.Open(a, dir, policy)
		if pinned {
			kept[a.String()], doubt = pin, doubt || err != nil // it may use others
		}
		return found, err
	}}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != filepath.Base(policy) && filepath.Ext(entry.Name()) == compiler.Extension {
			_, _ = options.Analyze(filepath.Join(dir, entry.Name())) // only its `use` lines matter
		}
	}
	if doubt || err != nil {
		return maps.Clone(lock.Packs)
	}
	return kept
}

// Fetch gets exactly what the lock pins, and restores a copy that was altered. It returns the packs.
func Fetch(ctx context.Context, policy string, vendor bool) (packs []Pack, err error) {
	lock, err := pack.ReadLock(compiler.LockFolder(policy))
	if err != nil {
		return nil, err
	}
	var failures []error
	_, err = compile(policy, 0, func(a pack.Address, dir, policy string) (pack.Copy, error) {
		pin, pinned := lock.Packs[a.String()]
		if !pinned {
			return pack.Open(a, dir, policy) // for its error
		}
		found, err := obtain(ctx, a, dir, pin)
		if err == nil && (vendor || isVendored(dir)) && found.Folder != pack.Vendored(dir, a) {
			err = writeVendored(dir, a, found.Files)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", a, err))
		}
		packs = append(packs, Pack{Address: a, Old: pin, New: pin})
		return found, err
	})
	if len(failures) > 0 {
		return nil, errors.Join(failures...)
	}
	return packs, err
}

// obtain returns a pinned pack, and goes to its repository only if no sound copy is at hand.
func obtain(ctx context.Context, a pack.Address, dir string, pin pack.Pin) (pack.Copy, error) {
	fetched, _ := pin.Fetched() // without a home, the vendored copy may still do
	for _, folder := range []string{pack.Vendored(dir, a), fetched} {
		if found, err := pin.Read(folder); err == nil {
			return found, nil
		}
	}
	found, _, err := download(ctx, a, dir, pin)
	return found, err
}

// download fetches a pin, or for the zero one what the address names now, into the user's store.
func download(ctx context.Context, a pack.Address, dir string, wanted pack.Pin) (found pack.Copy, pin pack.Pin, err error) {
	a.Ref = cmp.Or(wanted.Commit, a.Ref) // the ref may have moved since
	revision, err := gitsource.Fetch(ctx, a, dir)
	if err != nil {
		return found, pin, err
	}
	defer revision.Close()
	found.Files, err = revision.Pack(ctx, a.Folder)
	if err != nil {
		return found, pin, err
	}
	pin = pack.Pin{Commit: revision.Commit, SHA256: found.Files.Hash()}
	if wanted.Commit != "" && pin.SHA256 != wanted.SHA256 {
		return found, pin, fmt.Errorf("commit %.12s does not have the content that %s records; restore the lock, or run `rulec update`", pin.Commit, pack.LockFile)
	}
	found.Folder, err = pin.Fetched()
	if err != nil {
		return found, pin, err
	}
	if _, err := pin.Read(found.Folder); err == nil {
		return found, pin, nil
	}
	// The state folder is private, and the folders of a pack are not.
	if err := os.MkdirAll(filepath.Dir(found.Folder), 0o700); err != nil {
		return found, pin, err
	}
	return found, pin, found.Files.Write(found.Folder)
}

// isVendored is always true of the managed layer, whose packs every user must be able to read.
func isVendored(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, pack.VendorFolder))
	absolute, _ := filepath.Abs(dir) // without one, it is not the managed layer
	return err == nil || absolute == folders.Managed()
}

func writeVendored(dir string, a pack.Address, files pack.Files) error {
	if err := checkVendorFolder(dir); err != nil {
		return err
	}
	return files.Write(pack.Vendored(dir, a))
}

// checkVendorFolder refuses a link, by which a repository could have files elsewhere replaced.
func checkVendorFolder(dir string) error {
	vendor := filepath.Join(dir, pack.VendorFolder)
	if info, err := os.Lstat(vendor); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a plain folder", vendor)
	}
	return nil
}
