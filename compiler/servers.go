package compiler

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"rulec/grammar"
	"rulec/internal/support/collect"
	"rulec/runtime/bytecode"
)

// server is the description of an MCP server, before it is compiled.
type server struct {
	declared *grammar.Server
	items    []*grammar.ServerItem // with those of its extensions
}

// describeServers compiles the descriptions of MCP servers. Like programs, they are shared by all files,
// and one from a lower layer replaces that of a higher one.
func (c *compiler) describeServers() {
	servers := map[string]*server{}
	c.eachDeclToCompile(func(source *Source, d *grammar.Decl) {
		if d.Server == nil || d.Server.Extend {
			return
		}
		name := d.Server.Name
		if first := servers[name.Text]; first != nil {
			at := first.declared.Name.Pos
			switch layer := c.sources[at.Filename].Layer; {
			case layer == source.Layer:
				c.errorf(NameTaken, name.Pos, "server `%s` is already defined at %s:%d", name.Text, at.Filename, at.Line)
				return
			case layer > source.Layer:
				return
			}
		}
		servers[name.Text] = &server{d.Server, slices.Clip(d.Server.Items)}
	})
	names := slices.Sorted(maps.Keys(servers))
	c.eachDeclToCompile(func(_ *Source, d *grammar.Decl) {
		if d.Server == nil || !d.Server.Extend {
			return
		}
		if extended := servers[d.Server.Name.Text]; extended != nil {
			extended.items = append(extended.items, d.Server.Items...)
		} else {
			c.unknown(d.Server.Name.Pos, "server", d.Server.Name.Text, names)
		}
	})
	for _, name := range names {
		c.describeServer(servers[name])
	}
}

func (c *compiler) describeServer(s *server) {
	name := s.declared.Name
	key := bytecode.ServerSetting(name.Text)
	c.addPatterns(key, &grammar.Value{Pos: name.Pos, String: &name.Text}, asText)
	shared := bytecode.Tool{Server: name.Text}
	for _, item := range s.items {
		switch {
		case item.Named != nil:
			c.addServerNames(key, item.Named)
		case item.Shared != nil:
			c.addToolItem(&shared, item.Shared)
		}
	}
	for _, item := range s.items {
		if item.Tool != nil {
			c.describeTool(shared, item.Tool)
		}
	}
}

func (c *compiler) addServerNames(key string, names *grammar.List) {
	terms := c.listTerms(names, false)
	for _, t := range terms {
		if strings.HasPrefix(t.text, "mcp__") {
			c.errorf(BadDescription, t.pos, "give the server's name alone: SERVER in mcp__SERVER__TOOL")
		}
	}
	set := c.policy.SettingSets[key]
	set.Members = append(set.Members, c.members(terms, asText).Members...)
}

// describeTool adds to what all the server's tools share.
func (c *compiler) describeTool(t bytecode.Tool, d *grammar.Tool) {
	t.Fields, t.Implies, t.Runs = slices.Clip(t.Fields), slices.Clip(t.Implies), slices.Clip(t.Runs)
	for _, guard := range d.Guards {
		values := c.plainNames(guard.Values)
		for _, field := range c.plainNames(guard.Field) {
			t.Guards = append(t.Guards, bytecode.Guard{Field: field, Values: values})
		}
	}
	for _, item := range d.Items {
		c.addToolItem(&t, item)
	}
	for _, value := range d.Names {
		for _, name := range c.plainNames(value) {
			if name == "*" || strings.HasPrefix(name, "mcp__") {
				c.errorf(BadDescription, value.Pos, "a tool is described by its own name: TOOL in mcp__SERVER__TOOL")
			}
			t.Name = name
			key := bytecode.ToolSetting(name)
			c.policy.Settings[key] = append(c.policy.Settings[key], t.Rows()...)
		}
	}
}

// plainNames returns the names in a value. They may use braces, and the only wildcard is a lone star.
func (c *compiler) plainNames(value *grammar.Value) []string {
	return collect.Map(c.terms(value, true), func(t term) string {
		odd := t.text != "*" && strings.ContainsAny(t.text, "*?") || strings.ContainsFunc(t.text, unicode.IsControl)
		if t.regexp || t.text == "" || odd {
			c.errorf(BadDescription, t.pos, "expected a plain name, with no wildcard")
		}
		return t.text
	})
}

func (c *compiler) addToolItem(t *bytecode.Tool, item *grammar.ToolItem) {
	if item.Runs != nil {
		c.addRuns(t, item.Pos, strings.Fields(*item.Runs))
		return
	}
	field := c.fieldRole(item.Roles)
	if item.Implies != nil {
		field.Name = *item.Implies
		switch {
		case field.Name == "" || strings.ContainsFunc(field.Name, unicode.IsControl):
			c.errorf(BadDescription, item.Pos, "`implies` needs one line of text")
		case field.Role == bytecode.FieldText || field.Role == bytecode.FieldPath:
			c.errorf(BadDescription, item.Pos, "`implies` means nothing with the role `%s`", item.Roles[0].Text)
		}
		t.Implies = append(t.Implies, field)
	}
	for _, value := range item.Fields {
		for _, name := range c.plainNames(value) {
			if name == bytecode.OtherFields && field.Role != bytecode.FieldText {
				c.errorf(BadDescription, value.Pos, `"*" takes only the role text`)
			}
			field.Name = name
			t.Fields = append(t.Fields, field)
		}
	}
}

func (c *compiler) fieldRole(names []*grammar.Name) (field bytecode.ToolField) {
	role := slices.Index(bytecode.FieldRoleNames[:], names[0].Text)
	if role < 0 {
		c.unknown(names[0].Pos, "role", names[0].Text, bytecode.FieldRoleNames[:])
		role = int(bytecode.FieldNone)
	}
	field.Role = bytecode.FieldRole(role)
	for _, name := range names[1:] {
		if name.Text != "recursive" || !field.Role.OnPath() {
			c.errorf(BadDescription, name.Pos, "only `recursive` may follow a role, and only that of a path; give a second role a line of its own")
		}
		field.Recursive = true
	}
	return field
}

func (c *compiler) addRuns(t *bytecode.Tool, pos grammar.Position, words []string) {
	if len(words) == 0 || strings.Contains(words[0], "{") {
		c.errorf(BadDescription, pos, "`runs` starts with the name of a program; for a field that holds a command, use the role `shell`")
		return
	}
	for _, word := range words {
		if strings.ContainsAny(word, `"'`) || slices.Contains([]string{"|", "&&", "||", ";", ">", "<"}, word) {
			c.errorf(BadDescription, pos, "`runs` takes the words of one command, with no quotes or operators; a field stays one word")
			return
		}
		if !hasSoundPlaces(word) {
			c.errorf(BadDescription, pos, "in %q, write a field as {name}, {name?} or {name=value}", word)
		}
	}
	t.Runs = append(t.Runs, words)
}

func hasSoundPlaces(word string) bool {
	before, place, after, found := bytecode.CutPlace(word)
	if strings.ContainsAny(before, "{}") {
		return false
	}
	return !found || place.Field != "" && !strings.ContainsAny(place.Field, "{*?") && hasSoundPlaces(after)
}

// Servers lists the described MCP servers, in order.
func (p *Policy) Servers() (names []string) {
	for _, source := range p.Sources {
		for _, d := range source.File.Decls {
			if d.Server != nil && !d.Server.Extend {
				names = collect.AppendNew(names, d.Server.Name.Text)
			}
		}
	}
	slices.Sort(names)
	return names
}

// describedTool returns the name of the tool that one of two policies keeps under a key.
func describedTool(key string, a, b *Policy) string {
	return bytecode.ToolsIn(slices.Concat(a.Settings[key], b.Settings[key]))[0].Name
}
