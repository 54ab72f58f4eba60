package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"rulec/internal/authoring/draft"
	"rulec/internal/deployment/allows"
	"rulec/internal/deployment/policy"
	"rulec/internal/guard/decisionlog"
	"rulec/internal/guard/store"
	"rulec/internal/history/logview"
	"rulec/internal/support/visible"
)

type allowOptions struct {
	state, policy, revoke                       string
	conversation, everywhere, dryRun, yes, list bool
}

func allowCommand() *cobra.Command {
	var o allowOptions
	cmd := &cobra.Command{
		Use:   "allow [ID]",
		Short: "Always allow calls like the one that was last in question",
		Long: "Save a rule for this project's latest question, or for the one whose ID a prompt or `rulec log` gives.\n" +
			"The rule goes into a file of your own, outside the repository, and applies from the next call on.",
		Example: "  rulec allow\n  rulec allow 3fa9c1d2 --everywhere\n  rulec allow --list\n  rulec allow --revoke saved_run_pkill",
		Args:    cobra.MaximumNArgs(1),
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.conversation, "conversation", false, "only for the question's conversation")
	flags.BoolVar(&o.everywhere, "everywhere", false, "for every project")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show the rule, and save nothing")
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask for confirmation in a terminal")
	flags.BoolVar(&o.list, "list", false, "show the saved rules")
	flags.StringVar(&o.revoke, "revoke", "", "remove the saved rule of this `name`, or the rules of a question's id")
	flags.StringVar(&o.state, "state", "", "the hook's state folder, if it was given one")
	flags.StringVar(&o.policy, "policy", "", "the hook's policy, if it was given one that the log does not name")
	cmd.MarkFlagsMutuallyExclusive("conversation", "everywhere", "list", "revoke")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "list", "revoke")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		revokes := flags.Changed("revoke")
		switch {
		case len(args) > 0 && (o.list || revokes):
			return fmt.Errorf("--list and --revoke take no further word, such as %q", args[0])
		case o.list:
			return o.listSaved(cmd.OutOrStdout())
		case revokes:
			return revokeSaved(cmd.OutOrStdout(), o.revoke)
		}
		return o.allow(cmd, args)
	}
	return cmd
}

func (o *allowOptions) question(args []string) (*decisionlog.Entry, error) {
	log, err := decisionlog.In(o.state)
	if err != nil {
		return nil, err
	}
	if len(args) > 0 {
		return allows.ByID(log, strings.ToLower(args[0]))
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	return allows.Latest(log, dir)
}

func (o *allowOptions) scope() store.Scope {
	switch {
	case o.conversation:
		return store.InConversation
	case o.everywhere:
		return store.Everywhere
	}
	return store.InProject
}

func (o *allowOptions) allow(cmd *cobra.Command, args []string) error {
	question, err := o.question(args)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	fmt.Fprint(out, logview.Line(question))
	proposal, err := allows.Propose(question, o.scope(), o.policy, o.state)
	if errors.Is(err, draft.ErrAllowed) {
		fmt.Fprintln(out, "It is allowed already.")
		return nil
	}
	if obstacle, ok := errors.AsType[allows.Obstacle](err); ok {
		fmt.Fprintf(cmd.ErrOrStderr(), "No rule was saved: %s.\n", strings.TrimSuffix(obstacle.Error(), "."))
		return exitFinding
	}
	if err != nil {
		return err
	}
	where := visible.Line(proposal.Where)
	fmt.Fprintln(out, proposal.Text)
	if o.dryRun {
		fmt.Fprintf(out, "Would apply %s. Nothing was saved.\n", where)
		return nil
	}
	if !o.yes && !confirmed(cmd, "Always allow this "+where+"?") {
		fmt.Fprintln(out, "Nothing was saved.")
		return exitFinding
	}
	if err := proposal.Save(); err != nil {
		return err
	}
	fmt.Fprintf(out, "Allowed %s.\nSaved in %s\nTo take it back: rulec allow --revoke %s\n", where, visible.Line(proposal.File), question.QuestionID())
	return nil
}

// confirmed asks only in a terminal. Inside a client there is none, and the person has just typed the command.
func confirmed(cmd *cobra.Command, question string) bool {
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) {
		return true
	}
	fmt.Fprint(cmd.OutOrStdout(), question, " [Y/n] ")
	answer, err := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	return err == nil && slices.Contains([]string{"", "y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

func (o *allowOptions) listSaved(out io.Writer) error {
	files, err := allows.Files()
	if err != nil {
		return err
	}
	if len(files) == 0 {
		fmt.Fprintln(out, "No rules are saved.")
		return nil
	}
	for _, file := range files {
		fmt.Fprintf(out, "# Allowed %s: %s\n", visible.Line(cmp.Or(file.Where, "by hand")), visible.Line(file.Path))
		if file.Err != nil {
			fmt.Fprintf(out, "# It cannot be read: %v\n", file.Err)
		}
		for _, rule := range file.Rules {
			fmt.Fprint(out, "\n", rule.Text)
		}
		fmt.Fprintln(out)
	}
	origin, err := policy.Here(o.state)
	if err != nil {
		return err
	}
	origin.Path = o.policy
	saved, _ := policy.ReadSaved(origin.Saved) // the list has named a file that cannot be read
	// A broken policy must not keep the rules from being shown.
	if compiled, err := policy.WithSaved(origin, saved); err == nil {
		for _, mistake := range compiled.Stale {
			fmt.Fprintf(out, "# Not in force here: %s\n", visible.Line(mistake.String()))
		}
	}
	return nil
}

func revokeSaved(out io.Writer, name string) error {
	files, err := allows.Revoke(name)
	if err != nil {
		return err
	}
	for _, file := range files {
		for _, rule := range file.Rules {
			fmt.Fprintf(out, "Removed from %s:\n\n%s", visible.Line(file.Path), rule.Text)
		}
	}
	return nil
}
