package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"rulec/internal/history"
	"rulec/internal/history/replay"
	"rulec/internal/support/atomicfile"
	"rulec/internal/support/visible"
)

func replayCommand() *cobra.Command {
	var options replay.Options
	var asJSON bool
	var page string
	cmd := &cobra.Command{
		Use:   "replay [FILE...]",
		Short: "Show what a policy would have done with past calls; they are never run",
		Long: "Judge past calls by the rules. A FILE is a transcript of Claude Code or Codex, a decision log, calls as\n" +
			"`eval --jsonl` takes them, a folder of these, or - for standard input. The default is your own history.\n" +
			"Of a file that an OpenTelemetry Collector wrote, it reports what the hooks did: by day, rule, repository,\n" +
			"person and policy version, with the machines that are on an old policy or refused an update.",
		Example: "  rulec replay\n  rulec replay --policy team.gate --since 30d --html report.html\n  rulec replay --json calls.jsonl\n" +
			"  rulec replay /var/log/rulec --since 7d --html week.html",
	}
	open, source := policyFlag(cmd), historyFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	cmd.Flags().StringVar(&page, "html", "", "also write the report to this `file`, as one page with charts and the calls")
	cmd.Flags().IntVar(&options.Top, "top", 10, "the length of each ranking")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options.Rows = page != ""
		if options.Top < 0 {
			return errors.New("--top takes a count")
		}
		if filepath.Ext(page) == ".jsonl" {
			return fmt.Errorf("--html takes the name of the page to write, and %s looks like a history", page)
		}
		engine, err := open()
		if err != nil {
			return err
		}
		if err := source.open(args, len(args) == 0, 1); err != nil {
			return err
		}
		report, err := replay.Run(engine, &source.History, options)
		source.close()
		if err != nil {
			return err
		}
		reportSummary(cmd, report.Summary)
		if page != "" {
			content, err := report.HTML()
			if err == nil {
				err = atomicfile.Write(page, content, 0o600)
			}
			if err != nil {
				return fmt.Errorf("writing %s: %w", page, err)
			}
		}
		return printReport(cmd, asJSON, report, report.Text)
	}
	return cmd
}

func printReport(cmd *cobra.Command, asJSON bool, report any, text func() string) error {
	if asJSON {
		encoded, err := json.MarshalIndent(report, "", "  ")
		if err != nil {
			return err
		}
		text = func() string { return visible.JSON(string(encoded)) + "\n" }
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text())
	return err
}

// historySource is the history that a command's flags and arguments describe.
type historySource struct {
	history.History
	cmd   *cobra.Command
	state string
	bar   *progressbar.ProgressBar
}

func historyFlags(cmd *cobra.Command) *historySource {
	s, flags := &historySource{cmd: cmd}, cmd.Flags()
	sinceFlag(cmd, &s.Since)
	flags.StringVar(&s.state, "state", "", "the hook's state folder, if it was given one")
	flags.StringVar(&s.Place.Project, "project-root", "", "the project of calls that record none (default: where the agent started)")
	flags.StringVar(&s.Place.Home, "home", "", "the home folder of calls that record none (default: the one that they were made in)")
	flags.StringVar(&s.Place.Branch, "branch", "", "the branch of calls that record none (default: unknown)")
	flags.BoolVar(&s.Place.Sandbox, "sandbox", false, "judge every call as where a sandbox works")
	return s
}

// open finds the files, with the user's own if own is set, and starts a progress bar for so many readings of them.
func (s *historySource) open(paths []string, own bool, readings int64) error {
	s.Input = s.cmd.InOrStdin()
	if err := s.Add(paths...); err != nil {
		return err
	}
	if own {
		if err := s.AddOwn(s.state); err != nil {
			return err
		}
	}
	if term.IsTerminal(int(os.Stderr.Fd())) && s.Size() != 0 {
		s.bar = progressbar.NewOptions64(max(-1, readings*s.Size()), progressbar.OptionSetWriter(os.Stderr), progressbar.OptionShowBytes(true),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		s.Progress = lenientWriter{s.bar}
	}
	return nil
}

func (s *historySource) close() {
	if s.bar != nil {
		_ = s.bar.Finish() // a bar that cannot be drawn is no reason to fail
	}
}

func reportSummary(cmd *cobra.Command, summary history.Summary) {
	reportDamage(cmd, summary.Damaged, "the first is "+summary.FirstDamage)
}

// lenientWriter hides the bar's complaint when a file has grown since it was measured.
type lenientWriter struct{ io.Writer }

func (w lenientWriter) Write(p []byte) (int, error) {
	_, _ = w.Writer.Write(p)
	return len(p), nil
}
