package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"rulec/compiler"
	"rulec/internal/deployment/install"
	"rulec/internal/deployment/policy"
	"rulec/internal/guard/client"
)

// targetFlags are those that install and uninstall share.
type targetFlags struct {
	project, managed, dryRun bool
	root                     string
}

func (f *targetFlags) addTo(cmd *cobra.Command) {
	cmd.ValidArgs = client.Names()
	cmd.Args = func(_ *cobra.Command, args []string) error {
		for _, name := range args {
			if _, err := client.Named(name); err != nil {
				return err
			}
		}
		return nil
	}
	cmd.Flags().BoolVar(&f.project, "project", false, "the settings in the working folder, not the user's")
	cmd.Flags().BoolVar(&f.managed, "managed", false, "the administrator's settings, for every user of the machine")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "print the changes as a diff, and make none")
	cmd.Flags().StringVar(&f.root, "root", "", "with --managed: write below this folder, to build a package or an image")
	cmd.MarkFlagsMutuallyExclusive("project", "managed")
}

// targets returns those of the named clients, or with no name, of all.
func (f *targetFlags) targets(names []string) (targets []install.Target, err error) {
	scope := client.User
	switch {
	case f.managed:
		scope = client.Managed
	case f.root != "":
		return nil, errors.New("--root goes with --managed")
	case f.project:
		scope = client.Project
	}
	machine, err := install.ThisMachine()
	machine.Root = f.root
	for _, agent := range client.All {
		if len(names) == 0 || slices.Contains(names, agent.Name) {
			targets = append(targets, install.Target{Machine: machine, Client: agent, Scope: scope})
		}
	}
	return targets, err
}

// inUse returns the targets whose clients are on this machine.
func (f *targetFlags) inUse(targets []install.Target) ([]install.Target, error) {
	names := strings.Join(client.Names(), ", ")
	if f.root != "" {
		return nil, fmt.Errorf("with --root, name the clients: %s", names)
	}
	targets = slices.DeleteFunc(targets, func(t install.Target) bool { return !t.InUse(t.Client) })
	if len(targets) == 0 {
		return nil, fmt.Errorf("no agent was found on PATH or in the home folder; name one of %s", names)
	}
	return targets, nil
}

// install sets up one client.
func (f *targetFlags) install(out io.Writer, target install.Target, hook install.Hook) error {
	plan, err := target.Install(hook)
	if err != nil {
		return err
	}
	if len(plan.Changes) == 0 {
		fmt.Fprintln(out, "Already installed in", target.File())
	}
	if err := f.apply(out, plan); err != nil {
		return err
	}
	for _, lock := range target.Locks() {
		fmt.Fprintf(out, "%s = %v: %s.\n", lock.Key, lock.Value, lock.Why)
	}
	if !f.dryRun {
		for _, line := range clientAdvice(target) {
			fmt.Fprintln(out, line)
		}
	}
	return nil
}

func (f *targetFlags) uninstall(out io.Writer, target install.Target) error {
	plan, err := target.Uninstall()
	if err != nil {
		return err
	}
	if len(plan.Changes) == 0 {
		fmt.Fprintln(out, "Not installed in", target.File())
	}
	return f.apply(out, plan)
}

func (f *targetFlags) apply(out io.Writer, plan *install.Plan) error {
	if !f.dryRun {
		if err := plan.Apply(); errors.Is(err, fs.ErrPermission) && f.managed {
			return fmt.Errorf("%w; managed settings need an administrator", err)
		} else if err != nil {
			return err
		}
	}
	for _, change := range plan.Changes {
		switch {
		case f.dryRun:
			// No lines of context: settings hold keys.
			diff, err := udiff.ToUnified(change.Path, change.Path, string(change.Old), udiff.Lines(string(change.Old), string(change.New)), 0)
			if err != nil {
				return err
			}
			fmt.Fprint(out, diff)
		case change.New == nil:
			fmt.Fprintln(out, "Removed", change.Path)
		default:
			fmt.Fprintln(out, "Wrote", change.Path)
		}
	}
	return nil
}

func installCommand() *cobra.Command {
	var flags targetFlags
	var hook install.Hook
	var keepHooks bool
	cmd := &cobra.Command{
		Use:     "install [" + strings.Join(client.Names(), "|") + "...]",
		Short:   "Register the hook in the named agents, or in each that is found",
		Example: "  rulec install\n  rulec install codex --dry-run\n  sudo rulec install claude --managed",
		RunE: func(cmd *cobra.Command, args []string) error {
			targets, err := flags.targets(args)
			if err == nil && len(args) == 0 {
				targets, err = flags.inUse(targets)
			}
			if err != nil {
				return err
			}
			if keepHooks && !flags.managed {
				return errors.New("--keep-hooks goes with --managed")
			}
			if flags.root == "" || hook.Program == "" {
				hook, err = onThisMachine(hook)
				if err != nil {
					return err
				}
			}
			if flags.managed && !flags.dryRun {
				if err := seal(cmd, flags.root, hook.Policy); err != nil {
					return err
				}
			}
			// One client's broken settings do not keep the others unguarded.
			var failures []error
			out := cmd.OutOrStdout()
			for _, target := range targets {
				target.KeepHooks = keepHooks
				if len(targets) > 1 {
					fmt.Fprintf(out, "%s:\n", target.Client.Name)
				}
				if err := flags.install(out, target, hook); err != nil {
					failures = append(failures, err)
				}
				if len(targets) > 1 {
					fmt.Fprintln(out)
				}
			}
			if !flags.dryRun && len(failures) < len(targets) {
				fmt.Fprintln(out, scopeAdvice(targets[0].Scope)+"Restart the agent, and check the result with `rulec doctor`.")
			}
			return errors.Join(failures...)
		},
	}
	flags.addTo(cmd)
	cmd.Flags().BoolVar(&keepHooks, "keep-hooks", false, "with --managed: leave users' and projects' own hooks running")
	cmd.Flags().StringVar(&hook.Policy, "policy", "", "have the hook apply this policy, in place of the installed layers")
	cmd.Flags().StringVar(&hook.Program, "hook", "", "the path of rulec-hook, if it is not the one beside this program")
	return cmd
}

// onThisMachine makes a hook's paths whole, and checks them: a wrong one would refuse every call.
func onThisMachine(hook install.Hook) (_ install.Hook, err error) {
	if hook.Program == "" {
		hook.Program, err = install.ThisProgram()
	} else {
		hook.Program, err = filepath.Abs(hook.Program)
		if err == nil {
			_, err = exec.LookPath(hook.Program)
		}
	}
	if err != nil || hook.Policy == "" || slices.Contains(compiler.Packs(), hook.Policy) {
		return hook, err
	}
	hook.Policy, err = filepath.Abs(hook.Policy)
	if err == nil {
		_, err = policy.Open(hook.Policy)
	}
	return hook, err
}

func scopeAdvice(scope client.Scope) string {
	return map[client.Scope]string{
		client.Project: "The entries name this machine's path to the hook; whoever shares the file needs it at the same path.\n",
		client.Managed: "Keep rulec and rulec-hook where every user can run them, and only an administrator can write.\n",
	}[scope]
}

func clientAdvice(t install.Target) []string {
	settings := &t.Client.Settings
	advice := map[client.Scope][]string{
		client.Project: {settings.ProjectAdvice},
		client.User:    {settings.UserAdvice},
		client.Managed: {settings.ManagedAdvice},
	}[t.Scope]
	if t.Scope == client.Managed && t.Root == "" {
		for _, source := range t.HigherSources() {
			if problem, fix := install.Displaces(source); problem != "" {
				advice = append(advice, "Warning: "+problem+". To mend that, "+fix+".")
			}
		}
	}
	advice = append(advice, settings.Advice)
	return slices.DeleteFunc(advice, func(line string) bool { return line == "" })
}

func uninstallCommand() *cobra.Command {
	var flags targetFlags
	cmd := &cobra.Command{
		Use:     "uninstall [" + strings.Join(client.Names(), "|") + "...]",
		Short:   "Take the hook out of the named agents, or of all; policies and logs stay",
		Example: "  rulec uninstall claude\n  rulec uninstall gemini --project",
		RunE: func(cmd *cobra.Command, args []string) error {
			targets, err := flags.targets(args)
			if err != nil {
				return err
			}
			var failures []error
			for _, target := range targets {
				failures = append(failures, flags.uninstall(cmd.OutOrStdout(), target))
			}
			return errors.Join(failures...)
		},
	}
	flags.addTo(cmd)
	return cmd
}
