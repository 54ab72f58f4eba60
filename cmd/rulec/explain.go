package main

import (
	"github.com/spf13/cobra"

	"rulec/internal/explain"
)

func init() { commands = append(commands, explainCommand) }

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "explain COMMAND",
		Short:   "Show a command's actions, the rule that decides each, and how to allow it",
		Example: "  rulec explain 'cd ops && terraform apply'\n  rulec explain --tool Read '{\"file_path\": \".env\"}'",
	}
	open, readCall := policyFlag(cmd), callFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		engine, err := open()
		if err != nil {
			return err
		}
		line, err := readCall(args)
		if err != nil {
			return err
		}
		decision, err := decide(engine, line)
		if err != nil {
			return err
		}
		return explain.Write(cmd.OutOrStdout(), decision)
	}
	return cmd
}
