package shell

import (
	"path"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/argv"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// copyTo writes each source to the target, or into it if it may be a folder.
func (c *invocation) copyTo(target *argv.Binding) {
	var sources []*argv.Binding
	for i := range c.Bindings {
		if c.Bindings[i].Role == bytecode.RoleSource {
			sources = append(sources, &c.Bindings[i])
		}
	}
	traits, standing := c.Traits, c.standing
	if traits.Has(bytecode.Moves) {
		c.Traits |= bytecode.Recursive
	}
	to, last := target.Value, path.Base(c.slashed(target.Value))
	into := len(sources) > 1 || len(sources) == 1 && sources[0].Many || strings.HasSuffix(c.slashed(to), "/") || last == "." || last == ".." || !target.Operand
	target = &argv.Binding{Operand: true, Word: target.Word}
	if !into || len(sources) == 0 {
		c.place(sources, target, to)
		// It is not known whether the target is a folder, so denies also see the file inside it.
		c.standing = max(c.standing, action.Incidental)
	}
	for i, source := range sources {
		text := c.slashed(source.Value)
		name := pattern.Value(path.Base(text[strings.LastIndexByte(text, ':')+1:]))
		switch {
		case name.Has(pattern.Any) || name == pattern.Deep:
			name = pattern.Name
		case name == ".." || name == "/" || traits.Has(bytecode.Remote) && strings.HasSuffix(text, "/"):
			name = "."
		}
		c.place(sources[i:i+1], target, to+"/"+name)
		if name != "." && traits.Has(bytecode.Recursive) && !traits.Has(bytecode.Moves|bytecode.Links) && strings.HasSuffix(text, "/") {
			c.place(sources[i:i+1], target, to+"/.") // BSD's cp copies what is in such a folder
		}
	}
	c.standing = standing
	for _, source := range sources {
		if traits.Has(bytecode.Moves) && !c.isRemote(source.Value) {
			c.file(action.Delete, source, source.Value)
		}
	}
	c.Traits = traits
}

// slashed returns a path with forward slashes between its names.
func (w *walker) slashed(name pattern.Value) string {
	if w.call.Place.OS == "windows" {
		return strings.ReplaceAll(string(name), `\`, "/")
	}
	return string(name)
}

// place writes one destination, and notes it if it is a link.
func (c *invocation) place(sources []*argv.Binding, target *argv.Binding, destination pattern.Value) {
	if c.Traits.Has(bytecode.Moves|bytecode.Links) && strings.HasPrefix(string(destination), "/dev/") {
		destination = "/." + destination // it replaces the device, and is no write to a stream
	}
	written := c.file(action.Write, target, destination)
	if !c.Traits.Has(bytecode.Links) || len(written) == 0 {
		return
	}
	link := written[len(written)-1].Subject
	for _, source := range sources {
		text := shortened(source.Value)
		// A symbolic link's text is relative to its own folder, and a hard link's source to the current one.
		symbolic, hard := c.call.Place.Clean(link+"/..", text), c.call.Place.Clean(c.cwds[0], text)
		if symbolic != hard {
			c.read(&argv.Binding{}, symbolic)
			hard = anywhere
		}
		c.pendingLinks = append(c.pendingLinks, [2]pattern.Value{link, hard})
	}
}
