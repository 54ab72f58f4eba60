// Package fleet keeps a machine's managed layer at the newest signed commit of a repository.
package fleet

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rulec/compiler"
	"rulec/grammar"
	"rulec/internal/deployment/gitsource"
	"rulec/internal/deployment/pack"
	"rulec/internal/guard/store"
	"rulec/internal/support/bounded"
)

// The files of the managed folder that say what it follows. An MDM may write them itself.
const (
	SourceFile  = "fleet.source"
	SignersFile = "fleet.signers"
)

// ErrNotFollowing means that the managed folder has no SourceFile.
var ErrNotFollowing = errors.New("this machine follows no repository; `rulec fleet follow` sets one")

// Follow records what a managed folder follows, and who may sign it.
func Follow(managed, source, signers string) error {
	address, err := parseSource(source)
	if err != nil {
		return err
	}
	if _, err := parseSigners(signers); err != nil {
		return err
	}
	if err := store.WriteShared(filepath.Join(managed, SignersFile), []byte(signers)); err != nil {
		return err
	}
	return store.WriteShared(filepath.Join(managed, SourceFile), []byte(address.String()+"\n"))
}

// Source returns what a managed folder follows.
func Source(managed string) (pack.Address, error) {
	text, err := bounded.ReadFile(filepath.Join(managed, SourceFile), bounded.MaxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return pack.Address{}, ErrNotFollowing
	} else if err != nil {
		return pack.Address{}, err
	}
	return parseSource(string(text))
}

func parseSource(text string) (pack.Address, error) {
	address, err := pack.ParseAddress(strings.TrimSpace(grammar.Normalize(text)))
	switch {
	case err != nil:
		return address, fmt.Errorf("the fleet's source is not an address: %w", err)
	case address.IsPath() && !filepath.IsAbs(address.URL):
		return address, errors.New("the fleet's source must be a URL or a whole path")
	}
	return address, nil
}

func readSigners(managed string) (gitsource.Signers, error) {
	text, err := bounded.ReadFile(filepath.Join(managed, SignersFile), bounded.MaxFile)
	if err != nil {
		return gitsource.Signers{}, err
	}
	return parseSigners(string(text))
}

// parseSigners takes lines of an allowed-signers file, SSH public keys as they are in a .pub file, and armoured GPG keys.
func parseSigners(text string) (s gitsource.Signers, err error) {
	inBlock, number := false, 0
	for line := range strings.SplitSeq(grammar.Normalize(text), "\n") {
		line, number = strings.TrimSpace(line), number+1
		key := slices.IndexFunc(strings.Fields(line), isKeyType)
		switch {
		case inBlock || line == "-----BEGIN PGP PUBLIC KEY BLOCK-----":
			s.GPG, inBlock = s.GPG+line+"\n", !strings.HasPrefix(line, "-----END")
		case line == "" || line[0] == '#':
		case key < 0:
			return s, fmt.Errorf("line %d of the signers is not a public key of SSH or GPG", number)
		case key == 0 && strings.HasPrefix(strings.Fields(line + " -")[1], "AAAA"):
			s.SSH += "signer " + line + "\n"
		default:
			s.SSH += line + "\n"
		}
	}
	if s == (gitsource.Signers{}) {
		return s, errors.New("the signers list no key")
	}
	return s, nil
}

func isKeyType(word string) bool {
	return strings.HasPrefix(word, "ssh-") || strings.HasPrefix(word, "ecdsa-") || strings.HasPrefix(word, "sk-")
}

// Outcome is how an attempt to update ended.
type Outcome string

// The outcomes.
const (
	Updated  Outcome = "updated"
	Current  Outcome = "current"
	Unsigned Outcome = "unsigned"
	Older    Outcome = "older"
	Broken   Outcome = "broken"
	Failed   Outcome = "failed" // nothing could be fetched, or saved
)

// Good reports whether the machine has the commit that it should have.
func (o Outcome) Good() bool { return o == Updated || o == Current }

// Status is the last attempt to update.
type Status struct {
	Time    time.Time `json:"time"`
	Outcome Outcome   `json:"outcome"`
	// Offered is the commit that the source named, and Version the policy in force afterwards.
	Offered string `json:"offered,omitempty"`
	Version string `json:"version,omitempty"`
	Why     string `json:"why,omitempty"`
}

func (s Status) String() string {
	stays := "No policy has been accepted yet."
	if s.Version != "" {
		stays = "The policy stays at " + s.Version + "."
	}
	switch s.Outcome {
	case Updated:
		return "Updated the policy to " + s.Version + "."
	case Current:
		return "The policy is up to date, at " + s.Version + "."
	case Failed:
		return "Could not update: " + s.Why + "\n" + stays
	}
	return fmt.Sprintf("Refused commit %.12s: %s\n%s", s.Offered, s.Why, stays)
}

func statusFile(managed string) string {
	return filepath.Join(filepath.Dir(compiler.ReleaseFile(managed)), "status.json")
}

// LastStatus returns the zero Status if no attempt is on record.
func LastStatus(managed string) (s Status) {
	text, _ := bounded.ReadFile(statusFile(managed), bounded.MaxFile) // the next attempt writes it anew
	if json.Unmarshal(text, &s) != nil {
		return Status{}
	}
	return s
}
