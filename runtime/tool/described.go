package tool

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
	"rulec/runtime/shell"
)

// described lowers an MCP tool by its descriptions. It reads the input generously, for the denies,
// and notes whatever keeps those actions from being the whole story.
type described struct {
	*lowering
	name     string
	certain  bool // the policy knows the server by this name
	leaves   []*leaf
	tooLarge bool
	doubt    string
	named    []string // the folded names of the fields that have a role or a place
	paths    []string // the fields with the role `path`
	uses     []use
	knowsCwd bool
}

// use is one value with a role.
type use struct {
	bytecode.ToolField
	text    string
	implied bool
}

// lowerMCP adds what an MCP tool does. The tool's own action needs no allow if the others say all of it.
func (l *lowering) lowerMCP(named *action.Action) {
	tools, doubt := Descriptions(l.policy, string(named.Subject))
	if len(tools) == 0 {
		l.sql(named)
		return
	}
	d := &described{lowering: l, name: string(named.Subject), certain: doubt == "", doubt: doubt}
	start, first := l.site, len(l.call.Actions)
	d.lower(tools)
	needsAllow := false
	for _, a := range l.call.Actions[first:] {
		a.Derivation = max(a.Derivation, action.FromInput)
		needsAllow = needsAllow || a.Standing == action.Plain
	}
	l.site = start
	if d.tooLarge {
		l.opaque("the tool's input is past the limit on its size")
	}
	l.sql(named, d.texts(bytecode.FieldSQL)...)
	if named.SQL != "" {
		d.doubtf("it is not known which database gets the SQL")
	}
	l.call.ToolDoubt = d.doubt
	if needsAllow && d.doubt == "" {
		named.Standing = action.Incidental
	}
}

func (d *described) doubtf(format string, args ...any) {
	if d.doubt == "" {
		d.doubt = fmt.Sprintf(format, args...)
	}
}

func (d *described) lower(tools []bytecode.Tool) {
	d.flatten("", gjson.Parse(d.call.Input))
	tools = slices.DeleteFunc(tools, func(t bytecode.Tool) bool { return !d.passes(t.Guards) })
	if len(tools) == 0 {
		d.doubt = "no description is for this input"
		return
	}
	for _, t := range tools {
		d.gather(t)
	}
	d.enterFolder()
	for _, u := range d.uses {
		if u.Role == bytecode.FieldNone {
			d.doubtf("%s", u.text)
		}
	}
	sources := d.addReads()
	d.addRequests(sources)
	d.addChanges(sources)
	d.addCode()
	var done [][]string
	for _, t := range tools {
		for _, words := range t.Runs {
			if !slices.ContainsFunc(done, func(other []string) bool { return slices.Equal(other, words) }) {
				done = append(done, words)
				d.runTwin(words)
			}
		}
	}
	if slices.Contains(d.named, bytecode.OtherFields) {
		d.skipOthers()
	}
	for _, l := range d.leaves {
		if !l.understood {
			d.doubtf("the field %s is not described", l.path)
		}
	}
}

// gather finds the values to which a description gives roles.
func (d *described) gather(t bytecode.Tool) {
	for _, guard := range t.Guards {
		d.named = append(d.named, bytecode.Fold(guard.Field))
	}
	earlier := d.uses
	add := func(u use) {
		if len(d.uses) == maxLeaves {
			d.tooLarge = true
		} else if !slices.Contains(earlier, u) {
			d.uses = append(d.uses, u)
		}
	}
	for _, field := range t.Implies {
		// Many servers have a get_user. That they all read from this one's host is too wild a guess.
		if field.Role != bytecode.FieldFetch || d.certain || strings.Contains(bytecode.Fold(d.name), bytecode.Fold(t.Server)) {
			add(use{field, field.Name, true})
		}
	}
	for _, field := range t.Fields {
		d.named = append(d.named, bytecode.Fold(field.Name))
		var values []string
		switch field.Role {
		case bytecode.FieldText:
			d.skip(field.Name)
		case bytecode.FieldNone:
			if len(d.find(field.Name)) > 0 {
				d.doubtf("the field %s is given", field.Name)
			}
		case bytecode.FieldContent, bytecode.FieldCode:
			values = d.take(field.Name)
		default:
			values = d.takeAll(field.Name)
		}
		if field.Role == bytecode.FieldPath {
			d.paths = append(d.paths, field.Name)
		}
		for _, text := range values {
			add(use{field, text, false})
		}
	}
}

func (d *described) with(roles ...bytecode.FieldRole) []use {
	return slices.DeleteFunc(slices.Clone(d.uses), func(u use) bool { return !slices.Contains(roles, u.Role) })
}

func (d *described) texts(role bytecode.FieldRole) []string {
	return collect.Map(d.with(role), func(u use) string { return u.text })
}

// enterFolder goes to the folder that the description implies, and from there to the one that the input names.
func (d *described) enterFolder() {
	folders, given := d.with(bytecode.FieldCwd), 0
	for _, implied := range []bool{true, false} {
		for _, u := range folders {
			if u.implied != implied {
				continue
			}
			d.site.Cwd, d.knowsCwd = d.call.Resolve(&d.site, d.pathOf(u)), true
			if !implied {
				given++
			}
		}
	}
	if given > 1 {
		d.doubtf("several folders are given")
	}
	if d.site.Cwd != d.call.Start().Cwd {
		d.site.Branch = d.call.BranchAt(d.site.Cwd)
	}
}

// pathOf reads a value as a path. A server is a process of its own, so a path must say in full where it leads.
func (d *described) pathOf(u use) pattern.Value {
	if rest, inProject := strings.CutPrefix(u.text, "{project}"); inProject && u.implied {
		if d.call.Place.Project == "" {
			return pattern.Any
		}
		return pattern.Literal(d.call.Place.Project + rest)
	}
	absolute := strings.HasPrefix(u.text, "/") || d.call.Place.OS == "windows" && action.HasDrive(u.text)
	switch {
	case u.implied:
	case len(u.text) > maxName:
		d.tooLarge = true
		return pattern.Any
	case u.text != strings.TrimSpace(u.text) || strings.HasPrefix(u.text, "~") || strings.Contains(u.text, ":/") && !absolute:
		d.doubtf("servers differ on the path in %s", u.Name)
	case !absolute && !d.knowsCwd:
		d.doubtf("the path in %s is relative, and the server's folder is not known", u.Name)
	}
	return d.path(u.text)
}

// addOn adds an action on a path, and returns all that this makes.
func (d *described) addOn(u use, a action.Action) []*action.Action {
	first := len(d.call.Actions)
	a.Subject, a.Site, a.Recursive = d.pathOf(u), d.site, u.Recursive
	d.addPath(a)
	return slices.Clip(d.call.Actions[first:])
}

// addReads returns the reads whose data the tool may pass on.
func (d *described) addReads() (sources []*action.Action) {
	for _, u := range d.uses {
		switch u.Role {
		case bytecode.FieldRead, bytecode.FieldUpload:
			sources = append(sources, d.addOn(u, action.Action{Kind: action.Read})...)
		case bytecode.FieldEdit:
			d.addOn(u, action.Action{Kind: action.Read, Standing: action.Incidental})
		case bytecode.FieldList:
			d.addOn(u, action.Action{Kind: action.List})
		case bytecode.FieldPath:
			d.pathOf(u)
		}
	}
	return sources
}

func (d *described) addRequests(sources []*action.Action) {
	requests := d.with(bytecode.FieldFetch, bytecode.FieldSend)
	for _, u := range requests {
		a, method := action.Action{Kind: action.Fetch, Site: d.site}, pattern.Value("GET")
		if u.Role == bytecode.FieldSend {
			a.Kind, a.From, method = action.Send, sources, "POST"
		}
		if u.implied {
			a.Derivation = action.Restated
		}
		d.call.AddRequest(a, d.urlOf(u), method)
	}
	if len(d.with(bytecode.FieldUpload)) > 0 && len(d.with(bytecode.FieldSend)) == 0 {
		unseen := action.Action{Kind: action.Send, Site: d.site, From: sources, Derivation: action.Restated}
		d.call.AddRequest(unseen, pattern.Any, "POST")
	}
}

// urlOf reads a value as a browser would, which forgives the most.
func (d *described) urlOf(u use) pattern.Value {
	url := strings.Map(func(r rune) rune {
		switch {
		case r < ' ':
			return -1
		case r == '\\':
			return '/'
		}
		return r
	}, u.text)
	url = strings.TrimSpace(url)
	const viewSource = "view-source:"
	for len(url) >= len(viewSource) && strings.EqualFold(url[:len(viewSource)], viewSource) {
		url = strings.TrimSpace(url[len(viewSource):])
	}
	scheme, rest, _ := strings.Cut(url, ":")
	scheme = strings.ToLower(scheme)
	if url != u.text || scheme != "http" && scheme != "https" {
		d.doubtf("the field %s is no plain http or https URL", u.Name)
	}
	switch scheme {
	case "javascript":
		d.call.Add(action.Action{Kind: action.Code, Subject: pattern.Literal(rest), Site: d.site})
	case "file":
		url = plainFileURL(url)
	}
	return pattern.Literal(url)
}

// plainFileURL drops what does not bear on which file is meant, and decodes the rest.
func plainFileURL(url string) string {
	return action.Unescape(url[:strings.IndexAny(url+"#", "?#")])
}

func (d *described) addChanges(sources []*action.Action) {
	content := pattern.Any
	if texts := d.texts(bytecode.FieldContent); len(texts) > 0 {
		content = pattern.Literal(strings.Join(texts, "\n"))
	}
	for _, u := range d.uses {
		switch u.Role {
		case bytecode.FieldWrite, bytecode.FieldEdit:
			d.addOn(u, action.Action{Kind: action.Write, Content: content, From: sources})
		case bytecode.FieldDelete:
			d.addOn(u, action.Action{Kind: action.Delete})
		}
	}
}

func (d *described) addCode() {
	for _, code := range d.texts(bytecode.FieldCode) {
		d.call.Add(action.Action{Kind: action.Code, Subject: pattern.Literal(code), Site: d.site})
	}
	for _, command := range d.texts(bytecode.FieldShell) {
		if !d.knowsCwd {
			d.doubtf("the folder in which the server runs commands is not known")
		}
		d.runShell(command)
		d.call.Unplaced = true
	}
}

// runShell lowers shell text in the tool's folder. The server starts it, so no launcher can be put before it.
func (d *described) runShell(text string) {
	if d.call.Full() {
		return
	}
	place := d.call.Place
	if d.site.Cwd != d.call.Start().Cwd {
		d.call.Place.Cwd, d.call.Place.Branch = knownOrEmpty(d.site.Cwd), knownOrEmpty(d.site.Branch)
	}
	d.call.ByServer = true
	shell.Lower(d.call, d.policy, text)
	d.call.Place, d.call.Processes = place, nil
}

func knownOrEmpty(v pattern.Value) string {
	if v.Known() {
		return string(v)
	}
	return ""
}
