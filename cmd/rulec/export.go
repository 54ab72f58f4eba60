package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"rulec/compiler"
	"rulec/internal/deployment/policy"
	"rulec/internal/guard/store"
	"rulec/internal/settings/export"
	"rulec/internal/settings/native"
	"rulec/internal/support/atomicfile"
	"rulec/internal/support/bounded"
	"rulec/runtime"
	"rulec/runtime/disk"
)

type exporter struct {
	export.Options
	policy, write, check, scope string
	history                     []string
	minCount                    int
	autoMode, verbose, quiet    bool
}

func exportCommand() *cobra.Command {
	var e exporter
	cmd := &cobra.Command{
		Use:   "export claude|codex|gemini",
		Short: "Generate a client's own permission rules, never wider than the policy",
		Example: `  rulec export claude --policy team.gate --write .claude/settings.json
  rulec export claude --policy team.gate --check .claude/settings.json
  rulec export claude --only git,build --history calls.jsonl
  rulec export codex --write ~/.codex/rules/rulec.rules`,
		ValidArgs: []string{"claude", "codex", "gemini"},
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || !slices.Contains(cmd.ValidArgs, args[0]) {
				return errors.New("name one client: claude, codex or gemini")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return e.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&e.policy, "policy", "", "a .gate file, a folder of them, or std, in place of the installed layers")
	flags.StringVar(&e.Project, "project", "", "the folder whose scripts and tasks become entries (default: this project)")
	flags.StringSliceVar(&e.Only, "only", nil, "export only these rules, files or packs; globs are allowed")
	flags.StringSliceVar(&e.Except, "except", nil, "leave out these rules, files or packs")
	flags.BoolVar(&e.Full, "full", false, "write out std for every program that it knows, not only the everyday ones")
	flags.BoolVar(&e.Bypass, "bypass", false, "also write the asks of std that Claude Code needs only in bypass mode")
	flags.StringArrayVar(&e.history, "history", nil, "a file of commands or JSON calls, of which the allowed become exact entries")
	flags.IntVar(&e.minCount, "min-count", 1, "how often a command must occur in the history")
	flags.BoolVar(&e.Wildcards, "wildcards", false, "widen the allows, guard them with asks, and print the gaps")
	flags.BoolVar(&e.WithHook, "with-hook", false, "only the certain hard denies, as a backstop for the hook")
	flags.BoolVar(&e.autoMode, "auto-mode", false, "also write Claude Code's autoMode tiers as prose")
	flags.StringVar(&e.scope, "scope", "", "user, project or managed (default: told from the file's path)")
	flags.StringVar(&e.write, "write", "", "merge into this file")
	flags.StringVar(&e.check, "check", "", "print a diff and exit 1 if --write would change this file")
	flags.BoolVarP(&e.verbose, "verbose", "v", false, "give every example in the report")
	flags.BoolVarP(&e.quiet, "quiet", "q", false, "print no report")
	cmd.MarkFlagsMutuallyExclusive("write", "check")
	cmd.MarkFlagsMutuallyExclusive("with-hook", "wildcards")
	cmd.MarkFlagsMutuallyExclusive("with-hook", "history")
	return cmd
}

func (e *exporter) run(cmd *cobra.Command, client string) error {
	file := cmp.Or(e.write, e.check)
	old, err := bounded.ReadFile(file, bounded.MaxFile)
	if file != "" && err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if client == "claude" {
		e.Settings, err = export.ParseSettings(file, old)
		if err != nil {
			return err
		}
	}
	plan, err := e.plan(cmd, client, file)
	if err != nil {
		return err
	}
	var out export.Output
	switch client {
	case "claude":
		out, err = plan.Claude(e.autoMode)
	case "codex":
		out, err = plan.Codex(file, old)
	default:
		out, err = plan.Gemini(file, old)
	}
	if err != nil {
		return err
	}
	if !e.quiet {
		if e.check == "" {
			plan.Print(cmd.ErrOrStderr(), !e.verbose)
		}
		fmt.Fprintln(cmd.ErrOrStderr(), strings.Join(out.Notes, "\n"))
	}
	switch {
	case file == "":
		_, err = cmd.OutOrStdout().Write(out.Content)
	case bytes.Equal(old, out.Content):
	case e.check != "":
		diff := udiff.Unified(file, file+" (exported)", out.Before, out.After)
		fmt.Fprint(cmd.OutOrStdout(), cmp.Or(diff, file+": the entries are right, but the file or its record of them is not; run with --write\n"))
		return exitFinding
	default:
		err = atomicfile.WriteAll(file, out.Content, 0o644, 0o755)
	}
	return err
}

func (e *exporter) plan(cmd *cobra.Command, client, file string) (*export.Plan, error) {
	scope := cmp.Or(e.scope, native.ScopeOf(file))
	switch {
	case !slices.Contains([]string{"", "user", "project", "managed"}, scope):
		return nil, fmt.Errorf("--scope is user, project or managed, not %q", scope)
	case e.autoMode && client != "claude":
		return nil, errors.New("--auto-mode is for claude only")
	case e.autoMode && scope == "project":
		return nil, errors.New("--auto-mode needs user or managed settings: Claude Code ignores autoMode in those of a project")
	case store.IsCompiled(e.policy):
		return nil, fmt.Errorf("%s is bytecode; export needs the .gate sources, for their cases", e.policy)
	}
	e.InProject = client == "claude" && (scope == "project" || scope == "managed")
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	e.Project = cmp.Or(e.Project, disk.Here(here, "").Project, here)
	e.History, err = export.ReadHistory(e.history, e.minCount)
	if err != nil {
		return nil, err
	}
	layered, err := e.sources(cmd)
	if err != nil {
		return nil, err
	}
	engine, err := runtime.Load(layered.Bytecode())
	if err != nil {
		return nil, err
	}
	return export.Analyse(layered.Whole, engine, e.Options)
}

func (e *exporter) sources(cmd *cobra.Command) (*compiler.Layered, error) {
	if e.policy != "" {
		alone, err := compiler.Compile(e.policy)
		return &compiler.Layered{Policy: alone, Whole: alone}, err
	}
	dir, err := filepath.Abs(e.Project)
	if err != nil {
		return nil, err
	}
	origin, err := store.Installed(dir, "")
	if err != nil {
		return nil, err
	}
	layers, err := policy.Load(origin)
	if err != nil {
		return nil, err
	}
	if len(layers.MissingPacks) > 0 {
		return nil, layers.MissingPacks
	}
	if origin.Project != "" && !e.quiet {
		fmt.Fprintf(cmd.ErrOrStderr(), "Exporting this machine's layers, in which the project's allows count only once trusted. For a file that a team shares, give --policy.\n\n")
	}
	return layers.Compile()
}
