package main

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"rulec/internal/golden"
)

func init() { commands = append(commands, testCommand) }

func testCommand() *cobra.Command {
	var options golden.Options
	var run string
	cmd := &cobra.Command{
		Use:     "test [POLICY...]",
		Short:   "Check each rule's cases and its golden file",
		Example: "  rulec test team.gate --update\n  rulec test rules --run 'git_.*'",
		RunE: func(cmd *cobra.Command, args []string) error {
			policy, err := compileArgs(args)
			if err != nil {
				return err
			}
			if run != "" {
				if options.Run, err = regexp.Compile(run); err != nil {
					return fmt.Errorf("--run: %w", err)
				}
			}
			results, err := golden.Run(policy, options)
			if err != nil {
				return err
			}
			if len(results) == 0 && run != "" {
				return fmt.Errorf("no rule of the policy's own matches --run %q", run)
			}
			return printResults(cmd.OutOrStdout(), results)
		},
	}
	cmd.Flags().BoolVar(&options.Update, "update", false, "rewrite the golden files; claims are still checked")
	cmd.Flags().StringVar(&run, "run", "", "test only the rules whose names match this regexp")
	return cmd
}

func printResults(out io.Writer, results []golden.Result) error {
	failed, updated := 0, 0
	for _, result := range results {
		if result.Updated {
			updated++
		}
		if len(result.Failures) > 0 {
			failed++
			fmt.Fprintln(out, "FAIL", result.Name)
		}
		for _, failure := range result.Failures {
			fmt.Fprintf(out, "  %s:%d: %s\n", failure.Pos.Filename, failure.Pos.Line, strings.ReplaceAll(failure.Message, "\n", "\n  "))
		}
	}
	if updated > 0 {
		fmt.Fprintln(out, "updated", count(updated, "golden file"))
	}
	if fmt.Fprintf(out, "%d passed, %d failed\n", len(results)-failed, failed); failed > 0 {
		return exitFinding
	}
	return nil
}
