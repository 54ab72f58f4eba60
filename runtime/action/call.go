package action

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/runtime/pattern"
)

// MaxActions bounds the work on one call. Real calls have a few dozen actions at most.
const MaxActions = 1000

// Call collects the actions of one tool call.
type Call struct {
	Place   Place
	Roots   Roots
	Input   string  // the tool's input, as JSON
	Fields  []Field // the top level of Input
	Command string  // the shell command, if the call runs one
	Actions []*Action
	Guide   Guide // nil unless the call is live
	// Processes are noted only where a sandbox works.
	Processes []Process
	// Unplaced says that the shell starts other programs too, before which nothing can be written.
	Unplaced bool
	// ToolDoubt says why a described MCP tool needs an allow of its own.
	ToolDoubt string
	// ByServer says that an MCP server runs the commands, with variables and settings of its own.
	ByServer bool
	// Facts are the environments and the account, as far as rules have asked for them.
	Facts []Fact

	account *Account
	globs   map[pattern.Value]Listing
	spare   []Action // allocated ahead, since most calls need a handful
	links   []link
}

// Field is one member of a tool's input.
type Field struct {
	Name  string
	Value gjson.Result
}

// UnseenInput is a field that marks a command into which the agent can go on typing, with no hook to see that.
const UnseenInput = "unseen_input"

// TakesUnseenInput reports whether the call has the field UnseenInput.
func (c *Call) TakesUnseenInput() bool {
	return slices.ContainsFunc(c.Fields, func(f Field) bool { return f.Name == UnseenInput })
}

// link is a symbolic link that the call itself makes.
type link struct{ path, target pattern.Value }

// NewCall starts an empty call.
func NewCall(place Place, input string) *Call {
	return &Call{Place: place, Roots: place.Roots(), Input: input, Actions: make([]*Action, 0, 8)}
}

// Start returns the site at which the call begins.
func (c *Call) Start() Site {
	site := Site{Cwd: "/" + pattern.Deep, Branch: pattern.Any}
	if c.Place.Cwd != "" {
		site.Cwd = c.Resolve(&site, pattern.Literal(c.Place.Cwd))
	}
	if c.Place.Branch != "" {
		site.Branch = pattern.Literal(c.Place.Branch)
	} else if c.Place.Disk != nil {
		site.Branch = c.BranchAt(site.Cwd)
	}
	return site
}

// Home returns the home folder, or an unknown value.
func (c *Call) Home() pattern.Value {
	if len(c.Roots.Home) == 0 {
		return pattern.Any
	}
	return pattern.Value(c.Roots.Home[0])
}

// Full reports whether the call has reached MaxActions, and ends with an opaque action that says so.
func (c *Call) Full() bool { return len(c.Actions) > MaxActions }

// Add records an action.
func (c *Call) Add(a Action) *Action {
	if len(c.spare) == 0 {
		c.spare = make([]Action, max(4, len(c.Actions)))
	}
	added := &c.spare[0]
	c.spare = c.spare[1:]
	*added = a
	added.Index = int32(min(len(c.Actions), MaxActions))
	switch {
	case len(c.Actions) < MaxActions:
		c.Actions = append(c.Actions, added)
	case !c.Full():
		why := fmt.Sprintf("more than the limit of %d actions", MaxActions)
		c.Actions = append(c.Actions, &Action{Kind: Opaque, Subject: pattern.Value(why), Site: a.Site, Index: MaxActions})
	}
	return added
}

// AddPath records an action on a path as it was written, and on all that links make it stand for.
func (c *Call) AddPath(a Action) []*Action {
	if c.Full() {
		return nil
	}
	first := len(c.Actions)
	full := c.Place.join(a.Cwd, a.Subject)
	if a.Recursive {
		full = entered(full)
	}
	written := c.Place.clean(full)
	// Deleting a link leaves its target alone.
	followLast := a.Kind != Delete || strings.HasSuffix(string(full), "/") || strings.HasSuffix(string(full), "/.")
	real := c.resolve(&a.Site, full, followLast)
	if real != written {
		alias := a
		alias.Subject, alias.Standing = written, max(a.Standing, Incidental)
		c.addResolved(alias)
	}
	a.Subject = real
	c.addUsualSpellings(a)
	c.addResolved(a)
	if a.Skip != nil {
		// A recursive read that asks for protected names by glob is denied without a look at the disk.
		for _, name := range a.Skip.Include {
			named := a
			named.Subject, named.Recursive, named.Skip = c.Place.clean(real+"/"+name), false, nil
			named.Standing = max(a.Standing, Inner)
			c.Add(named)
		}
	}
	if a.Standing >= Inner && (real.Has(pattern.Any) || real.Has(pattern.Name)) {
		return slices.Clip(c.Actions[first:]) // it is not certain to name any link
	}
	for _, target := range c.linksMatching(&a.Site, real, followLast) {
		a.Subject = target
		c.addUsualSpellings(a)
		c.addResolved(a)
	}
	return slices.Clip(c.Actions[first:])
}

// addResolved also joins a reader to whatever wrote its file earlier in the call.
func (c *Call) addResolved(a Action) {
	if a.Kind == Read || a.Kind == Script {
		writers := c.Writers(a.Subject)
		if a.Standing >= Inner {
			// Within a script only what is certain counts, and a write to an unknown path may have gone anywhere.
			writers = slices.DeleteFunc(writers, func(write *Action) bool {
				mayWriteFolder := write.Subject != a.Subject && write.Command != nil && write.Command.Loose
				return mayWriteFolder || !sameFile(write.Subject, a.Subject)
			})
		}
		a.From = Flow(a.From, writers...)
	}
	c.Add(a)
}

// sameFile reports whether two paths that may overlap are known well enough to be taken for one file.
func sameFile(a, b pattern.Value) bool {
	if a != b {
		return a.Known() && b.Known()
	}
	return a[strings.LastIndexByte(string(a), '/')+1:].Known() || !a.Has(pattern.Any) && !a.Has(pattern.Deep)
}

// Writers returns the earlier writes to path, to a folder above it or to a file below it.
func (c *Call) Writers(path pattern.Value) []*Action {
	var writers []*Action
	for _, earlier := range c.Actions {
		if earlier.Kind != Write {
			continue
		}
		if pattern.MatchPath(earlier.Subject+"/"+pattern.Deep, path) != pattern.No ||
			pattern.MatchPath(path+"/"+pattern.Deep, earlier.Subject) != pattern.No {
			writers = append(writers, earlier)
		}
	}
	return writers
}

// Link notes that from here on, path stands for target.
func (c *Call) Link(path, target pattern.Value) { c.links = append(c.links, link{path, target}) }

// Resolve returns the clean path that name stands for at a site, with its links followed.
func (c *Call) Resolve(site *Site, name pattern.Value) pattern.Value {
	return c.resolve(site, entered(c.Place.join(site.Cwd, name)), true)
}

// BranchAt returns the branch that is checked out in a folder.
func (c *Call) BranchAt(dir pattern.Value) pattern.Value {
	branch := ""
	if c.Place.Disk != nil {
		if dir.Known() {
			branch = c.Place.Disk.Branch(string(dir))
		}
	} else if pattern.Inside(dir, c.Roots.Project...) {
		branch = c.Place.Branch
	}
	return cmp.Or(pattern.Literal(branch), pattern.Any)
}

// resolve follows the links on the disk, and those that the call made.
func (c *Call) resolve(site *Site, full pattern.Value, followLast bool) pattern.Value {
	live := c.Place.Disk != nil && site.Local()
	if !live && len(c.links) == 0 {
		return c.Place.clean(full)
	}
	cut := len(full.Prefix())
	if cut < len(full) || !followLast {
		cut = max(0, strings.LastIndexByte(string(full[:cut]), '/'))
	}
	head := full[:cut]
	if len(c.links) > 0 {
		head = c.followOwnLinks(head)
	}
	if live && head.Known() && head != "" {
		head = pattern.Literal(c.Place.Disk.Resolve(string(head)))
	}
	return c.Place.clean(head + full[cut:])
}

func (c *Call) followOwnLinks(full pattern.Value) pattern.Value {
	var done pattern.Value
	for name := range strings.SplitSeq(string(full), "/") {
		done = c.Place.clean(done + "/" + pattern.Value(name))
		for _, l := range slices.Backward(c.links) {
			switch pattern.MatchPath(l.path, done) {
			case pattern.Yes:
				done = l.target
			case pattern.Maybe:
				done = "/" + pattern.Deep
			}
		}
	}
	return done
}

// linksMatching returns where the links that a glob matches lead.
func (c *Call) linksMatching(site *Site, glob pattern.Value, followLast bool) []pattern.Value {
	if glob.Known() || pattern.Floats(glob) {
		return nil
	}
	var targets []pattern.Value
	for _, l := range c.links {
		if pattern.MatchPath(l.path+"/"+pattern.Deep, glob) != pattern.No {
			targets = append(targets, l.target+"/"+pattern.Deep)
		}
	}
	if c.Place.Disk != nil && site.Local() {
		listing := c.Glob(glob)
		if listing.Coverage == CutShort {
			targets = append(targets, "/"+pattern.Deep)
		}
		for _, match := range listing.Links {
			path := pattern.Literal(match)
			if real := c.resolve(site, path, followLast); real != c.Place.clean(path) {
				targets = append(targets, real)
			}
		}
	}
	return targets
}
