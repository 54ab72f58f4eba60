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
		if len(args) != 1 || !slices.Contains(cmd.ValidArgs, args[0]) {
			return fmt.Errorf("name one client: %s", strings.Join(client.Names(), ", "))
		}
		return nil
	}
	cmd.Flags().BoolVar(&f.project, "project", false, "the settings in the working folder, not the user's")
	cmd.Flags().BoolVar(&f.managed, "managed", false, "the administrator's settings, for every user of the machine")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "print the changes as a diff, and make none")
	cmd.Flags().StringVar(&f.root, "root", "", "with --managed: write below this folder, to build a package or an image")
	cmd.MarkFlagsMutuallyExclusive("project", "managed")
}

func (f *targetFlags) target(name string) (install.Target, error) {
	agent, err := client.Named(name)
	if err != nil {
		return install.Target{}, err
	}
	machine, err := install.ThisMachine()
	machine.Root = f.root
	target := install.Target{Machine: machine, Client: agent, Scope: client.User}
	switch {
	case f.managed:
		target.Scope = client.Managed
	case f.root != "":
		return target, errors.New("--root goes with --managed")
	case f.project:
		target.Scope = client.Project
	}
	return target, err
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
		Use:     "install " + strings.Join(client.Names(), "|"),
		Short:   "Register the hook in an agent's settings",
		Example: "  rulec install claude\n  rulec install codex --dry-run\n  sudo rulec install claude --managed",
		RunE: func(cmd *cobra.Command, args []string) error {
			target, err := flags.target(args[0])
			if err != nil {
				return err
			}
			if keepHooks && !flags.managed {
				return errors.New("--keep-hooks goes with --managed")
			}
			target.KeepHooks = keepHooks
			if flags.root == "" || hook.Program == "" {
				hook, err = onThisMachine(hook)
				if err != nil {
					return err
				}
			}
			plan, err := target.Install(hook)
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			if flags.managed && !flags.dryRun {
				if err := seal(cmd, flags.root, hook.Policy); err != nil {
					return err
				}
			}
			if len(plan.Changes) == 0 {
				fmt.Fprintln(out, "Already installed in", target.File())
			}
			if err := flags.apply(out, plan); err != nil {
				return err
			}
			for _, lock := range target.Locks() {
				fmt.Fprintf(out, "%s = %v: %s.\n", lock.Key, lock.Value, lock.Why)
			}
			if !flags.dryRun {
				fmt.Fprintln(out, installAdvice(target))
			}
			return nil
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

func installAdvice(t install.Target) string {
	settings := &t.Client.Settings
	advice := map[client.Scope][]string{
		client.Project: {"The entries name this machine's path to the hook; whoever shares the file needs it at the same path."},
		client.User:    {settings.UserAdvice},
		client.Managed: {settings.ManagedAdvice, "Keep rulec and rulec-hook where every user can run them, and only an administrator can write."},
	}[t.Scope]
	if t.Scope == client.Managed && t.Root == "" {
		for _, source := range t.HigherSources() {
			if problem, fix := install.Displaces(source); problem != "" {
				advice = append(advice, "Warning: "+problem+". To mend that, "+fix+".")
			}
		}
	}
	advice = append(advice, settings.Advice, "Restart the agent, and check the result with `rulec doctor`.")
	return strings.Join(slices.DeleteFunc(advice, func(line string) bool { return line == "" }), "\n")
}

func uninstallCommand() *cobra.Command {
	var flags targetFlags
	cmd := &cobra.Command{
		Use:     "uninstall " + strings.Join(client.Names(), "|"),
		Short:   "Take the hook out of an agent's settings; policies and logs stay",
		Example: "  rulec uninstall claude\n  rulec uninstall gemini --project",
		RunE: func(cmd *cobra.Command, args []string) error {
			target, err := flags.target(args[0])
			if err != nil {
				return err
			}
			plan, err := target.Uninstall()
			if err != nil {
				return err
			}
			if len(plan.Changes) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "Not installed in", target.File())
			}
			return flags.apply(cmd.OutOrStdout(), plan)
		},
	}
	flags.addTo(cmd)
	return cmd
}
