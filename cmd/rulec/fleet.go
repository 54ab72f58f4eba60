package main

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"rulec/compiler"
	"rulec/internal/deployment/fleet"
	"rulec/internal/deployment/policy"
	"rulec/internal/guard/folders"
	"rulec/internal/guard/store"
	"rulec/internal/support/bounded"
)

func fleetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fleet",
		Short: "Keep this machine's managed layer at the newest signed commit of a repository",
		Example: "  sudo rulec fleet follow git+https://example.com/policy.git@main --signers keys.pub\n" +
			"  sudo rulec fleet update\n  rulec fleet status --json\n  sudo rulec fleet seal",
	}
	root := cmd.PersistentFlags().String("root", "", "work below this folder, to build a package or an image")
	cmd.AddCommand(followCommand(root), fleetUpdateCommand(root), fleetStatusCommand(root), sealCommand(root))
	return cmd
}

func managedBelow(root *string) string { return store.Below(*root, folders.Managed()) }

func needsAdministrator(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w; the managed layer needs an administrator", err)
	}
	return err
}

func followCommand(root *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "follow git+URL@REF --signers FILE",
		Short: "Set the branch or tag to follow, and the keys that may sign it",
		Args:  cobra.ExactArgs(1),
	}
	file := cmd.Flags().String("signers", "", "a file of public keys: SSH keys, allowed-signers lines, or armoured GPG keys")
	cobra.CheckErr(cmd.MarkFlagRequired("signers"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		signers, err := bounded.ReadFile(*file, bounded.MaxFile)
		if err != nil {
			return err
		}
		if err := fleet.Follow(managedBelow(root), args[0], string(signers)); err != nil {
			return needsAdministrator(err)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s follows %s. `rulec fleet update` fetches it.\n", managedBelow(root), args[0])
		return nil
	}
	return cmd
}

func fleetUpdateCommand(root *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "update",
		Short: "Take the newest commit if it is signed, is not older, and passes its tests",
		Args:  cobra.NoArgs,
	}
	acceptOlder := cmd.Flags().Bool("accept-older", false, "take a signed commit that does not descend from the one in force")
	state := cmd.Flags().String("state", "", "the folder for the log of updates, in place of the user's state folder")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		status, isNews, err := fleet.Update(cmd.Context(), managedBelow(root), *acceptOlder)
		if err != nil {
			return needsAdministrator(err)
		}
		fmt.Fprintln(cmd.OutOrStdout(), status)
		// Also after a refusal, since rulec itself or the machine's own files may have changed.
		_, sealing := policy.Seal(*root, store.Origin{Managed: folders.Managed()})
		if err := fleet.Report(cmd.Context(), managedBelow(root), *state, status, isNews); err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "rulec: the update is not reported yet:", err)
		}
		if status.Outcome == fleet.Failed {
			return exitFailure
		}
		return finish(sealing, !status.Outcome.Good())
	}
	return cmd
}

func fleetStatusCommand(root *string) *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show the last update; end with status 1 unless it went well", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print it as JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		source, err := fleet.Source(managedBelow(root))
		if err != nil {
			return err
		}
		status := fleet.LastStatus(managedBelow(root))
		err = printReport(cmd, *asJSON, status, func() string {
			if status.Outcome == "" {
				return fmt.Sprintf("Follows %s, and has never been updated.\n", source)
			}
			return fmt.Sprintf("Follows %s, last tried %s.\n%s\n", source, status.Time.Format(time.RFC3339), status)
		})
		return finish(err, !status.Outcome.Good())
	}
	return cmd
}

func sealCommand(root *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "seal",
		Short: "Compile the managed layer where users cannot write; do so after you edit its files",
		Args:  cobra.NoArgs,
	}
	path := cmd.Flags().String("policy", "", "seal this policy instead, which a managed hook is given with --policy")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return seal(cmd, *root, *path) }
	return cmd
}

// seal seals the policy at path, or for "" the managed layer. std and bytecode need no seal.
func seal(cmd *cobra.Command, root, path string) (err error) {
	origin := store.Origin{Managed: folders.Managed()}
	if path != "" {
		origin = store.Origin{}
		origin.Path, err = filepath.Abs(path)
	}
	if err != nil || slices.Contains(compiler.Packs(), path) || store.IsCompiled(store.Below(root, origin.Path)) {
		return err
	}
	file, err := policy.Seal(root, origin)
	if err == nil {
		fmt.Fprintln(cmd.OutOrStdout(), "Sealed the policy in", file)
	}
	return needsAdministrator(err)
}
