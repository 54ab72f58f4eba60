package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"rulec/internal/authoring/reports"
	"rulec/internal/deployment/doctor"
	"rulec/internal/deployment/install"
	"rulec/internal/deployment/policy"
	"rulec/internal/guard/client"
	"rulec/internal/support/collect"
	"rulec/internal/support/paint"
	"rulec/internal/support/visible"
)

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:       "doctor [" + strings.Join(client.Names(), "|") + "...]",
		Short:     "Check that the hook guards this project, and say how to fix what would stop it",
		Example:   "  rulec doctor\n  rulec doctor claude --json",
		ValidArgs: client.Names(),
		Args:      cobra.OnlyValidArgs,
		RunE: func(cmd *cobra.Command, clients []string) error {
			machine, err := install.ThisMachine()
			if err != nil {
				return err
			}
			origin, err := policy.Here("")
			if err != nil {
				return err
			}
			program, err := install.ThisProgram()
			if err != nil {
				return err
			}
			findings := doctor.Examine(machine, origin, program, clients)
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(findings)
			} else {
				printFindings(cmd.OutOrStdout(), findings)
			}
			return finish(err, findings.Problems() > 0)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings as a JSON array")
	return cmd
}

func printFindings(out io.Writer, findings doctor.Findings) {
	const indent = "\n           "
	brush, subject := paint.For(out), ""
	colours := map[doctor.Level]func(string) string{doctor.OK: brush.Good, doctor.Note: brush.Doubtful, doctor.Problem: brush.Bad}
	for _, f := range findings {
		if f.Subject != subject {
			subject = f.Subject
			fmt.Fprintln(out, subject)
		}
		if f.Fix != "" {
			f.Text += "\nfix: " + f.Fix
		}
		fmt.Fprintf(out, "  %s %s\n", colours[f.Level](fmt.Sprintf("%-8s", f.Level)), strings.ReplaceAll(withoutControls(f.Text), "\n", indent))
	}
	fmt.Fprintln(out, reports.Count(findings.Problems(), "problem"))
}

// withoutControls keeps a repository's text from steering the terminal.
func withoutControls(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\t", " "), "\n")
	return strings.Join(collect.Map(lines, visible.Line), "\n")
}
