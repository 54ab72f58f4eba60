package program

import (
	"path"
	"slices"
	"strings"

	"rulec/internal/support/collect"
	"rulec/runtime/manifest"
	"rulec/runtime/pattern"
)

// compose lowers what Compose's files give the containers. Their settings become the command's content.
func (c *invocation) compose(subcommand pattern.Value) {
	request := manifest.ComposeRequest{Cwd: string(c.cwd())}
	switch subcommand {
	case "up", "create", "run":
		request.Builds, request.Starts = true, true
	case "start", "restart":
		request.Starts = true
	case "build":
		request.Builds = true
	case "pull":
	default:
		return
	}
	c.command.SharesFiles = true
	if subcommand != "run" && !c.command.Loose {
		request.Services = collect.Map(c.command.Operands(), func(name pattern.Value) string { return string(name) })
	}
	files, certain := c.composeFiles()
	request.Dir = path.Dir(string(files[0]))
	for _, file := range files {
		text := c.settingsText(file)
		request.Texts = append(request.Texts, string(text))
		if text != "" || c.command.Given("--file") == pattern.Yes {
			c.mayPrint(c.Call.Resolve(c.here(), file)) // an error quotes its lines
		}
	}
	stack, understood := manifest.ReadCompose(request)
	for _, share := range stack.Shares {
		if !c.share(share) {
			stack.Settings = append(stack.Settings, "outside: "+pattern.Value(share.Path).String())
		}
	}
	c.run.Content = pattern.Value(strings.Join(stack.Settings, "\n"))
	if !understood || !certain || c.mayUseOtherFiles(request.Dir) {
		c.run.Content = pattern.Any
	}
}

// mayUseOtherFiles reports whether a variable or an option may send Compose to files that composeFiles lacks.
func (c *invocation) mayUseOtherFiles(dir string) bool {
	if c.command.Given("--project-directory") != pattern.No || c.Live() && c.Call.Place.Disk.Variable("COMPOSE_FILE") != "" {
		return true
	}
	files := append(c.optionPaths("--env-file"), c.cwd()+"/.env", pattern.Value(dir)+"/.env")
	return slices.ContainsFunc(files, func(file pattern.Value) bool {
		text := c.settingsText(file)
		return !text.Known() || text.Has("COMPOSE_FILE") || text.Has("COMPOSE_ENV_FILES")
	})
}

// composeFiles returns those that are named, or else all that Compose may find in the nearest folder that has one.
// It also reports whether every version of Compose would pick the same of them.
func (c *invocation) composeFiles() (files []pattern.Value, certain bool) {
	if named := c.optionPaths("--file"); named != nil {
		return named, true
	}
	existing := func(files []pattern.Value) int {
		return collect.Count(files, func(file pattern.Value) bool { return c.Live() && c.Call.Place.Disk.Exists(string(file)) })
	}
	var passed, podmans []pattern.Value // the call may make one that was passed, and only podman-compose reads the others
	for dir := c.cwd(); ; dir = pattern.Value(path.Dir(string(dir))) {
		bases, overrides := composeNames(dir, "", "compose", "docker-compose"), composeNames(dir, ".override", "compose", "docker-compose")
		for _, kind := range [...]string{"", ".override"} {
			podmans = append(podmans, composeNames(dir, kind, "podman-compose", "container-compose")...)
		}
		if found := existing(bases); found > 0 || !c.Live() || len(dir) <= 1 {
			return slices.Concat(bases, overrides, passed, podmans), found <= 1 && existing(overrides) <= 1 && existing(podmans) == 0
		}
		passed = append(passed, bases...)
	}
}

func composeNames(dir pattern.Value, kind string, stems ...string) (files []pattern.Value) {
	for _, stem := range stems {
		name := dir + pattern.Value("/"+stem+kind)
		files = append(files, name+".yaml", name+".yml")
	}
	return files
}

// settingsText is empty for a file that is not there, and unknown for one that cannot be read or that the call changes.
func (c *invocation) settingsText(name pattern.Value) pattern.Value {
	file := c.Call.Resolve(c.here(), name)
	if !file.Known() || len(c.Call.Writers(file)) > 0 {
		return pattern.Any
	}
	if !c.Live() || !c.Call.Place.Disk.Exists(string(file)) {
		return ""
	}
	text, ok := c.Call.Place.Disk.ReadFile(string(file))
	if !ok || strings.Contains(text, "\x00") || c.mayHaveDeleted(name) || c.mayHaveDeleted(file) {
		return pattern.Any
	}
	return PlainText(pattern.Literal(text))
}
