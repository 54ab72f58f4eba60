package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rulec/compiler"
)

// finishHelp adds what is alike in many commands: completions of policies, and examples for
// cobra's own commands and for those that their parent's example shows.
func finishHelp(root *cobra.Command) {
	root.Example = "  rulec check team.gate\n  rulec explain --policy team.gate 'git push --force'"
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	examples := map[string]string{
		"help":       "rulec help test",
		"completion": "source <(rulec completion bash)",
		"bash":       "source <(rulec completion bash)",
		"zsh":        `rulec completion zsh > "${fpath[1]}/_rulec"`,
		"fish":       "rulec completion fish > ~/.config/fish/completions/rulec.fish",
		"powershell": "rulec completion powershell | Out-String | Invoke-Expression",
	}
	source := strings.TrimPrefix(compiler.Extension, ".")
	for all := root.Commands(); len(all) > 0; all = all[1:] {
		cmd := all[0]
		all = append(all[:len(all):len(all)], cmd.Commands()...)
		if example := examples[cmd.Name()]; example != "" && cmd.Example == "" {
			cmd.Example = "  " + example
		}
		if cmd.Example == "" {
			cmd.Example = linesWith(cmd.Parent().Example, cmd.CommandPath())
		}
		if strings.Contains(cmd.Use, "[POLICY...]") {
			cmd.ValidArgsFunction = cobra.FixedCompletions([]string{source}, cobra.ShellCompDirectiveFilterFileExt)
		}
		if cmd.Flags().Lookup("policy") != nil {
			cobra.CheckErr(cmd.MarkFlagFilename("policy", source, source+"c"))
		}
	}
}

func linesWith(text, part string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return !strings.Contains(line, part) }), "\n")
}
