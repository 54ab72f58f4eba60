package doctor

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"rulec/internal/deployment/install"
	"rulec/internal/guard/client"
	"rulec/internal/support/bounded"
)

// examinePlugins is examineClient for a client whose hook is a plugin.
func (d *doctor) examinePlugins(c *client.Client, asked bool) bool {
	installed := false
	for _, scope := range []client.Scope{client.Managed, client.User, client.Project} {
		t := install.Target{Machine: d.machine, Client: c, Scope: scope}
		text, err := bounded.ReadFile(t.File(), bounded.MaxFile)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			d.add(Problem, "mend the file", "%s cannot be read, and the agent passes over a plugin that it cannot load: %v", t.File(), err)
		}
		if words := install.PluginWords(text); words != nil {
			installed = true
			d.examinePlugin(t, text, words)
		}
	}
	if !installed {
		d.reportNoHook(c, asked, d.machine.InUse(c))
		return false
	}
	if variable := c.Settings.OffVariable; !slices.Contains([]string{"", "0", "false"}, d.machine.Getenv(variable)) {
		d.add(Problem, "unset it", "%s is set, which keeps the agent from loading the hook", variable)
	}
	d.examineConfinement(c)
	return true
}

func (d *doctor) examinePlugin(t install.Target, text []byte, words []string) {
	s, fix := settings{Target: t, path: t.File()}, "run "+installCommand(t)
	if !bytes.Equal(bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n")), t.Plugin(words)) {
		d.add(Problem, fix, "%s is not what this rulec writes, and may let a call run unjudged", s.path)
	}
	if list := t.PluginList(); list != "" {
		if content, _ := t.Read(list); !t.ListsPlugin(content) { // one that cannot be read lists nothing
			d.add(Problem, fix, "%s does not name the plugin, so the agent does not load it", list)
		}
	}
	switch {
	case !filepath.IsAbs(words[0]):
		d.add(Problem, fix, "%s looks for %s on PATH, which a repository can set", s.path, words[0])
	case t.Scope == client.Project && !slices.Equal(words, t.Words(install.Hook{Program: d.program})):
		d.add(Note, fix, "%s has a command that this rulec did not write; being the repository's, it was not run", s.path)
	default:
		d.probe(s, words)
		d.examineProtection(s, words[0])
	}
}
