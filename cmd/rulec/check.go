package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"rulec/internal/golden"
)

func init() { commands = append(commands, checkCommand) }

func checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "check [POLICY...]",
		Short:   "Report every mistake in a policy",
		Example: "  rulec check team.gate",
		RunE: func(cmd *cobra.Command, args []string) error {
			policy, err := compileArgs(args)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "ok: %s of its own, %d in all\n", count(len(golden.OwnRules(policy)), "rule"), len(policy.Rules))
			return nil
		},
	}
}
