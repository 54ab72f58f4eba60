package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rulec/compiler"
	"rulec/internal/authoring/golden"
	"rulec/internal/authoring/lint"
	"rulec/internal/authoring/reports"
	"rulec/internal/support/paint"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check [POLICY...]",
		Short:   "Report every mistake in a policy, and warn of likely ones",
		Example: "  rulec check team.gate\n  rulec check .rulec --strict --format sarif > rulec.sarif",
	}
	strict := cmd.Flags().Bool("strict", false, "exit 1 on a warning too")
	format := choiceFlag(cmd, "format", "text", reports.CheckFormats, "how to write the findings")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		analysis, err := analyzeArgs(args, compiler.Options{Link: true})
		if err != nil {
			return err
		}
		findings := analysis.Errors
		if len(findings) == 0 {
			findings = lint.Check(analysis, analysis.Engine(), time.Now())
		}
		failed := len(analysis.Errors) > 0 || *strict && len(findings) > 0
		if format.name != "text" {
			err = format.value()(cmd.OutOrStdout(), findings)
		} else {
			err = reports.Diagnostics(cmd.ErrOrStderr(), findings)
		}
		if format.name == "text" && len(analysis.Errors) == 0 {
			brush := paint.For(cmd.OutOrStdout())
			outcome := brush.Good("ok")
			if len(findings) > 0 {
				outcome = brush.Doubtful(reports.Count(len(findings), "warning"))
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s: %s of its own, %d in all\n", outcome, reports.Count(len(golden.OwnRules(analysis.Policy)), "rule"), len(analysis.Rules))
			if notes := lint.Unheld(analysis.Policy); len(notes) > 0 {
				fmt.Fprintf(cmd.OutOrStdout(), "\nThe sandbox cannot hold these in full against code that no rule can read:\n  %s\n", strings.Join(notes, "\n  "))
			}
		}
		return finish(err, failed)
	}
	return cmd
}
