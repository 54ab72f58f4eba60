package gitsource

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"rulec/grammar"
)

// Signers are the keys that may sign: the text of an allowed-signers file of OpenSSH, and armoured GPG keys.
type Signers struct{ SSH, GPG string }

// Verify has git check that one of the signers signed the commit. Keys and settings that the user's
// git or GnuPG has otherwise play no part.
func (r *Revision) Verify(ctx context.Context, signers Signers) error {
	allowed, keyring := filepath.Join(r.dir, "allowed_signers"), filepath.Join(r.dir, "gnupg")
	if err := os.WriteFile(allowed, []byte(grammar.Normalize(signers.SSH)), 0o600); err != nil {
		return err
	}
	if err := os.Mkdir(keyring, 0o700); err != nil {
		return err
	}
	env := []string{"GNUPGHOME=" + keyring, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_COUNT=0", "GIT_CONFIG_PARAMETERS="}
	if err := importKeys(ctx, keyring, grammar.Normalize(signers.GPG), env); err != nil {
		return fmt.Errorf("the GPG keys cannot be read: %w", err)
	}
	object, err := r.git(ctx, "cat-file", "commit", r.Commit)
	if err != nil {
		return err
	}
	if header, _, _ := strings.Cut(object, "\n\n"); !strings.Contains(header, "\ngpgsig") {
		return Unsigned{"it is not signed"}
	}
	_, err = r.run(ctx, invocation{
		args: []string{"verify-commit", r.Commit}, env: env,
		settings: []string{"gpg.ssh.allowedSignersFile=" + allowed, "gpg.minTrustLevel=fully"},
	})
	if err != nil {
		return Unsigned{"it has no good signature by a listed key (" + err.Error() + ")"}
	}
	return nil
}

// Unsigned is the error for a commit that no listed key has signed.
type Unsigned struct{ why string }

func (u Unsigned) Error() string { return u.why }

// importKeys makes a keyring that has these keys alone, and trusts them.
func importKeys(ctx context.Context, keyring, keys string, env []string) error {
	for _, program := range []string{"gpg", "gpgsm"} {
		// No agent is left running, and no key is looked up on the network.
		if err := os.WriteFile(filepath.Join(keyring, program+".conf"), []byte("no-autostart\n"), 0o600); err != nil {
			return err
		}
	}
	if keys == "" {
		return nil
	}
	if _, err := output(ctx, "gpg", []string{"--batch", "--import"}, env, keys); err != nil {
		return err
	}
	listing, err := output(ctx, "gpg", []string{"--batch", "--with-colons", "--list-keys"}, env, "")
	if err != nil {
		return err
	}
	var trust strings.Builder
	for line := range strings.Lines(listing) {
		if fields := strings.Split(line, ":"); fields[0] == "fpr" && len(fields) > 9 {
			trust.WriteString(fields[9] + ":6:\n")
		}
	}
	_, err = output(ctx, "gpg", []string{"--batch", "--import-ownertrust"}, env, trust.String())
	return err
}
