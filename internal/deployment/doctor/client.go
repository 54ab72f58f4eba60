package doctor

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/deployment/install"
	"rulec/internal/guard/client"
)

// settings is one of a client's files.
type settings struct {
	install.Target
	path string
	gjson.Result
}

func (s settings) ours() []install.Entry {
	return slices.DeleteFunc(s.Entries(s.Get("hooks")), func(e install.Entry) bool { return !e.Ours })
}

// installCommand is the command that puts the hook in this scope.
func installCommand(t install.Target) string {
	flag := map[client.Scope]string{client.Managed: " --managed", client.Project: " --project"}[t.Scope]
	return "`rulec install " + t.Client.Name + flag + "`"
}

// examineClient reports whether the client has the hook. Of one without it, it says nothing unless asked.
func (d *doctor) examineClient(c *client.Client, asked bool) bool {
	d.subject = c.Name
	if c.Settings.Plugin != nil {
		return d.examinePlugins(c, asked)
	}
	first := len(d.findings)
	files := d.readSettings(c)
	installs := slices.DeleteFunc(slices.Clone(files), func(s settings) bool { return len(s.ours()) == 0 })
	if len(installs) == 0 {
		d.reportNoHook(c, asked, (len(files) > 0 || d.machine.InUse(c)) && len(d.findings) == first)
		return false
	}
	for _, s := range installs {
		d.examineEntries(s)
	}
	managed := installs[0].Scope == client.Managed
	if len(installs) > 1 && !managed && len(c.Guest.Hosts) == 0 { // a guest's entries share one answer
		d.add(Note, "uninstall one of them", "the hook is in both %s and %s, so each call is judged twice", installs[0].path, installs[1].path)
	}
	installs[0].KeepHooks = keepsHooks(installs[0])
	for _, s := range files {
		s.KeepHooks = installs[0].KeepHooks
		d.examineFile(s, managed)
	}
	d.examineHigherSources(installs[0])
	d.examineLocks(installs[0], files)
	if c.Settings.Allowlist {
		d.examineAllowlists(files)
	}
	d.examineConfinement(c)
	return true
}

func (d *doctor) reportNoHook(c *client.Client, asked, inUse bool) {
	fix := "run " + installCommand(install.Target{Client: c, Scope: client.User})
	if asked {
		d.add(Problem, fix, "the hook is not installed")
	} else if inUse {
		d.add(Note, fix, "this agent is on this machine, but does not have the hook")
	}
}

// readSettings returns the client's files that bear on this project, the managed ones first.
func (d *doctor) readSettings(c *client.Client) (files []settings) {
	seen := map[string]bool{} // in the home folder, the project's files are the user's
	for _, scope := range []client.Scope{client.Managed, client.User, client.Project, client.Local} {
		t := install.Target{Machine: d.machine, Client: c, Scope: scope}
		if scope == client.Local && c.Settings.LocalFile == "" {
			continue
		}
		paths, others := []string{t.File()}, c.Settings.OtherFiles
		if scope == client.Managed {
			others = slices.Concat(others, c.Settings.OtherManagedFiles)
		}
		for _, glob := range others {
			paths = append(paths, client.FilesIn(t.Folder(), glob)...)
		}
		for _, path := range paths {
			if seen[path] {
				continue
			}
			seen[path] = true
			if content, err := t.Read(path); err == nil {
				files = append(files, settings{t, path, content})
			} else if !errors.Is(err, fs.ErrNotExist) {
				d.add(Problem, "mend the file", "%s cannot be read, and the agent may pass over it and its hooks: %v", path, err)
			}
		}
	}
	return files
}

func (d *doctor) examineEntries(s settings) {
	fix := "run " + installCommand(s.Target)
	if s.Client.Settings.Flat && s.Get("version").Raw != "1" {
		d.add(Problem, `give it "version": 1`, "%s lacks the version without which the agent passes over it", s.path)
	}
	for _, event := range s.Client.Hooks {
		at := slices.IndexFunc(s.ours(), func(e install.Entry) bool { return e.Event == event.Name })
		if at < 0 {
			d.add(Problem, fix, "%s does not call the hook on %s", s.path, event.Name)
			continue
		}
		entry := s.ours()[at]
		// An entry that names PowerShell runs there, also once Git Bash is installed.
		s.LacksGitBash = d.machine.LacksGitBash || entry.Handler.Get("shell").Str == install.PowerShell
		wanted := s.Handler(install.Hook{Program: d.program}, event)
		if !slices.Contains([]string{"", "*", ".*", event.Matcher}, entry.Matcher) || entry.Handler.Get("if").Exists() {
			d.add(Problem, fix, "%s calls the hook on %s only for some calls", s.path, event.Name)
		}
		if event.Kind != client.BeforeTool {
			continue
		}
		command := entry.Handler.Get("command").Str
		refuses := strings.Contains(command, "exit 2")
		if wanted.FailClosed {
			refuses = entry.Handler.Get("failClosed").Bool()
		}
		if entry.Handler.Get("onFailure").Str != wanted.OnFailure || !refuses || entry.Handler.Get("async").Bool() {
			d.add(Problem, fix, "%s lets a call run if the hook fails", s.path)
		}
		timeout := entry.Handler.Get("timeoutSec") // Copilot's other name for it
		if !timeout.Exists() {
			timeout = entry.Handler.Get("timeout")
		}
		if (timeout.Exists() || s.Client.Settings.Flat) && timeout.Int() < wanted.Timeout {
			d.add(Problem, fix, "%s has a timeout that ends before the hook's own deadline", s.path)
		}
		if program, _ := install.ProgramOf(command); !filepath.IsAbs(program) {
			d.add(Problem, fix, "%s looks for %s on PATH, which a repository can set", s.path, program)
		} else if s.InPowerShell() && s.Client.GitBash && strings.Contains(command, "|| exit") {
			d.add(Problem, fix, "%s has a command for Git Bash, but Claude Code would give it to PowerShell", s.path)
		} else if event != s.Client.Hooks[0] {
			continue // one probe will do
		} else if s.Scope != client.Project && s.Scope != client.Local || command == wanted.Command {
			d.probe(s, inShell(s.Target, command))
			d.examineProtection(s, program)
		} else {
			d.add(Note, fix, "%s has a command that this rulec did not write; being the repository's, it was not run", s.path)
		}
	}
}

func (d *doctor) examineLocks(installed settings, files []settings) {
	for _, lock := range installed.Locks() {
		if !slices.ContainsFunc(files, func(s settings) bool { return s.Scope == client.Managed && s.Get(lock.Key).Value() == lock.Value }) {
			d.add(Problem, "run "+installCommand(installed.Target), "the managed settings lack %s = %v, with which %s", lock.Key, lock.Value, lock.Why)
		}
	}
	if installed.NeedsTrust() {
		d.examineHookTrust(installed)
	}
}
