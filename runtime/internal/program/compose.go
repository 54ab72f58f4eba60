package program

import (
	"path"
	"slices"
	"strings"

	"rulec/runtime/pattern"
)

// noteComposeFiles gives a Compose command the text of its files as its content, since they say what it may reach.
func (c *invocation) noteComposeFiles() {
	subcommands := c.command.Words[:c.command.Depth]
	composes := strings.HasSuffix(c.command.Program, "-compose") || len(subcommands) > 0 && subcommands[0] == "compose"
	if !composes || !c.Site.Local() {
		return
	}
	for _, file := range c.composeFiles() {
		c.run.Content += c.composeText(c.Call.Resolve(c.here(), file))
	}
	// A project's .env can name other files, or another project.
	if settings := c.composeText(c.Call.Resolve(c.here(), ".env")); !settings.Known() || settings.Has("COMPOSE_FILE") {
		c.run.Content += pattern.Any
	}
}

// composeFiles returns those that are named, or else all that Compose may find in the nearest folder that has one.
func (c *invocation) composeFiles() (files []pattern.Value) {
	for _, option := range c.command.Options {
		if option.Is("--file") {
			files = append(files, option.Value)
		}
	}
	if files != nil {
		return files
	}
	for dir := c.cwd(); ; dir = pattern.Value(path.Dir(string(dir))) {
		found := false
		for _, stem := range [...]pattern.Value{"compose", "docker-compose", "podman-compose", "container-compose"} {
			files = append(files, dir+"/"+stem+".yaml", dir+"/"+stem+".yml", dir+"/"+stem+".override.yaml", dir+"/"+stem+".override.yml")
			found = found || c.Live() && slices.ContainsFunc(files[len(files)-4:len(files)-2], c.exists)
		}
		if found || !c.Live() || len(dir) <= 1 {
			return files
		}
	}
}

// composeText is empty for a file that is not there, and unknown for one that cannot be read or that the call writes.
func (c *invocation) composeText(file pattern.Value) pattern.Value {
	if !file.Known() || len(c.Call.Writers(file)) > 0 {
		return pattern.Any
	}
	if !c.Live() || !c.exists(file) {
		return ""
	}
	text, ok := c.Call.Place.Disk.ReadFile(string(file))
	if !ok || strings.Contains(text, "\x00") {
		return pattern.Any
	}
	return plainText(pattern.Literal(text)) + "\n"
}
