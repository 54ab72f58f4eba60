package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"rulec/compiler"
	"rulec/internal/deployment/policy"
)

func trustCommand() *cobra.Command {
	var revoke, dryRun bool
	var state string
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Let this project's policy loosen, as it and its scripts now stand",
		Long: "A project's denies always apply. Its allows, programs and extensions of sets apply only\n" +
			"after this command. Of a later change, only what may loosen waits for it again.",
		Example: "  rulec trust --dry-run\n  rulec trust\n  rulec trust --revoke",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			origin, err := policy.Here(state)
			if err != nil {
				return err
			}
			if origin.Project == "" {
				return errors.New("this project has no .rulec folder; `rulec init` starts one")
			}
			if revoke {
				err := policy.Revoke(origin)
				if err == nil {
					fmt.Fprintln(cmd.OutOrStdout(), "Not trusted any more:", origin.Project)
				}
				return err
			}
			layers, err := policy.Load(origin)
			if err != nil {
				return err
			}
			if layers.Trust == policy.NoProject {
				return fmt.Errorf("%s holds no %s file", origin.Project, compiler.Extension)
			}
			grant, err := layers.Propose()
			if err != nil {
				return err
			}
			applied, err := layers.Compile()
			if err != nil {
				return err
			}
			heading := "Would trust"
			if !dryRun {
				if err := grant.Save(); err != nil {
					return err
				}
				heading = "Trusted"
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s %s (sha256 %.12s)\n", heading, origin.Project, layers.Digest())
			printGrant(cmd.OutOrStdout(), layers, grant)
			if layers.Trust != policy.Untrusted {
				for _, name := range grant.ChangedScripts() {
					applied.Waiting = append(applied.Waiting, compiler.Loosening{What: "the script " + name + " is new or has changed"})
				}
				printLoosenings(cmd.OutOrStdout(), "Of that, this may loosen what was trusted before:", applied.Waiting)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "take the trust back")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show what would loosen, and record nothing")
	cmd.Flags().StringVar(&state, "state", "", "the state folder, if the hook is given one")
	cmd.MarkFlagsMutuallyExclusive("revoke", "dry-run")
	return cmd
}

func printGrant(out io.Writer, layers *policy.Layers, grant *policy.Grant) {
	for _, source := range layers.Sources(compiler.Project) {
		for _, d := range source.File.Decls {
			if compiler.Loosens(d) {
				fmt.Fprintf(out, "  %s:%d: %s\n", withoutControls(source.Name), d.Pos.Line, withoutControls(source.LineAt(d.Pos)))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(grant.Scripts)) {
		fmt.Fprintf(out, "  script %q (sha256 %.12s)\n", name, grant.Scripts[name])
	}
	for _, remark := range grant.Policy.Remarks {
		fmt.Fprintln(out, "note:", withoutControls(remark.String()))
	}
}
