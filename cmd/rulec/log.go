package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rulec/internal/authoring/reports"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/history/logview"
	"rulec/internal/support/visible"
)

func logCommand() *cobra.Command {
	var (
		view                            logview.View
		state                           string
		last                            int
		denied, follow, asJSON, summary bool
	)
	cmd := &cobra.Command{
		Use:     "log [TEXT]",
		Short:   "Show what the hook decided, and which layer decided it",
		Example: "  rulec log --denied\n  rulec log --summary --since 7d\n  rulec log --follow --layer classifier\n  rulec log --since 2d -n 0 --json 'git push'",
		Args:    cobra.MaximumNArgs(1),
	}
	open, flags, filter := policyFlag(cmd), cmd.Flags(), &view.Filter
	flags.StringVar(&state, "state", "", "the hook's state folder, if it was given one")
	flags.IntVarP(&last, "last", "n", 20, "show this many of the latest entries; 0 for all")
	flags.BoolVar(&denied, "denied", false, "show the calls that were refused or put to a person, and how to allow each")
	flags.BoolVarP(&follow, "follow", "f", false, "go on showing entries as they come")
	flags.BoolVar(&asJSON, "json", false, "print each entry as a line of JSON")
	flags.BoolVar(&summary, "summary", false, "count the entries, and rank what was most often in question")
	cmd.MarkFlagsMutuallyExclusive("summary", "follow")
	sinceFlag(cmd, &filter.Since)
	wordsFlag(cmd, &filter.Verdicts, "verdict", "allow", "unknown", "soft_deny", "ask", "hard_deny")
	wordsFlag(cmd, &filter.Deciders, "layer", "rule", "classifier", "consent", "hold", "fallback", "failure", "person", "update")
	wordsFlag(cmd, &filter.Outcomes, "outcome", "allow", "client", "ask", "deny", "abstain")
	flags.StringSliceVar(&filter.Rules, "rule", nil, "only entries of these rules, in shadow or not")
	flags.StringSliceVar(&filter.Tools, "tool", nil, "only calls of these tools")
	flags.StringSliceVar(&filter.Clients, "client", nil, "only calls from these clients")
	flags.StringVar(&filter.Conversation, "conversation", "", "only the conversation whose id starts so")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if last < 0 {
			return errors.New("--last takes a count, or 0 for all")
		}
		view.Log, err = decisionlog.In(state)
		if err != nil {
			return err
		}
		filter.Text = strings.Join(args, "")
		if denied && len(filter.Outcomes) == 0 {
			filter.Outcomes = []string{"deny", "ask"}
		}
		if slices.Contains(filter.Outcomes, "client") {
			filter.Outcomes = append(filter.Outcomes, decisionlog.Abstained)
		}
		if summary {
			if !flags.Changed("last") {
				last = 0
			}
			return printSummary(cmd, &view, last, asJSON)
		}
		view.AsStored = asJSON
		format := logview.Line
		if asJSON {
			format = func(e *decisionlog.Entry) string { return visible.JSON(string(e.Line())) }
		} else if denied {
			// A broken policy is a likely cause of refusals, so it must not keep them from being shown.
			engine, err := open()
			if err != nil {
				fmt.Fprintf(cmd.ErrOrStderr(), "rulec: no rules can be offered, since the policy does not open:\n%v\n", err)
			}
			format = func(e *decisionlog.Entry) string { return logview.Refusal(e, engine) }
		}
		shown := false
		show := func(e *decisionlog.Entry) error {
			shown = true
			_, err := io.WriteString(cmd.OutOrStdout(), format(e))
			return err
		}
		err = view.Last(last, show)
		if err == nil && follow {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
			defer stop()
			err = view.Follow(ctx, show)
		} else if err == nil && !shown {
			fmt.Fprintf(cmd.ErrOrStderr(), "No such entries in %s.\n", view.Log)
		}
		reportDamage(cmd, view.Damaged, string(view.Log))
		return err
	}
	return cmd
}

func printSummary(cmd *cobra.Command, view *logview.View, last int, asJSON bool) error {
	summary := logview.NewSummary()
	if err := view.Last(last, summary.Add); err != nil {
		return err
	}
	reportDamage(cmd, view.Damaged, string(view.Log))
	return printReport(cmd, asJSON, summary, summary.Text)
}

func reportDamage(cmd *cobra.Command, lines int, where string) {
	if lines > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "rulec: skipped %s: %s\n", reports.Count(lines, "damaged line"), visible.Line(where))
	}
}

// wordsFlag adds a filter that takes some of a few words.
func wordsFlag(cmd *cobra.Command, chosen *[]string, name string, words ...string) {
	cmd.Flags().Func(name, "only entries with one of these `words`: "+strings.Join(words, ", "), func(text string) error {
		for word := range strings.SplitSeq(text, ",") {
			*chosen = append(*chosen, word)
			if !slices.Contains(words, word) {
				return fmt.Errorf("the choices are %s", strings.Join(words, ", "))
			}
		}
		return nil
	})
}

func sinceFlag(cmd *cobra.Command, since *time.Time) {
	cmd.Flags().Func("since", "only calls from this `time` on: 90m, 7d, 2027-01-31 or RFC 3339", func(text string) error {
		if age, err := time.ParseDuration(text); err == nil && age > 0 {
			*since = time.Now().Add(-age)
		} else if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
			*since = time.Now().AddDate(0, 0, -int(days))
		} else if day, err := time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
			*since = day
		} else if moment, err := time.Parse(time.RFC3339, text); err == nil {
			*since = moment
		} else {
			return errors.New("write an age such as 90m or 7d, a date such as 2027-01-31, or a time in RFC 3339")
		}
		return nil
	})
}
