package doctor

import (
	"os"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"rulec/internal/deployment/install"
	"rulec/internal/guard/client"
	"rulec/internal/guard/config"
	"rulec/internal/settings/prune"
	"rulec/internal/support/collect"
	"rulec/runtime"
)

// HookFor finds out whether the hook can take over the entries of a file of settings. It runs the hook once.
func HookFor(path string, machine install.Machine, engine *runtime.Engine, program string) (hook prune.Hook) {
	d := &doctor{machine: machine, program: program, engine: engine, config: config.Of(engine.Policy())}
	c, _ := collect.Find(client.All[:], func(c *client.Client) bool { return c.Settings.Allowlist })
	files := d.readSettings(c)
	wanted, _ := os.Stat(path) // one that is missing is the same as none
	var installs []settings
	for _, s := range files {
		if info, _ := os.Stat(s.path); os.SameFile(info, wanted) && hook.FileScope == "" {
			hook.FileScope = s.Scope
		}
		if len(s.ours()) > 0 {
			hook.Scopes = append(hook.Scopes, s.Scope)
			installs = append(installs, s)
		}
	}
	if len(hook.Scopes) == 0 {
		hook.Obstacle = "the hook is not installed; run " + installCommand(install.Target{Client: c, Scope: client.User})
		return hook
	}
	for _, s := range files {
		// Its asks are a problem too, but one that pruning is there to mend.
		rest, _ := sjson.Delete(s.Raw, "permissions.ask")
		s.Result = gjson.Parse(rest)
		d.examineFile(s, hook.Scopes[0] == client.Managed)
	}
	d.examineHigherSources(installs[0])
	hook.Obstacle = d.firstProblem()
	if d.config.Shadow {
		hook.Obstacle = "shadow mode is on, so the hook decides nothing"
	}
	for _, s := range installs {
		d.examineEntries(s)
	}
	hook.Weakness = d.firstProblem()
	return hook
}

func (d *doctor) firstProblem() string {
	if problem, found := collect.Find(d.findings, func(f Finding) bool { return f.Level == Problem }); found {
		return problem.Text + " (see `rulec doctor`)"
	}
	return ""
}
