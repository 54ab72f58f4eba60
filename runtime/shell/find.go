package shell

import (
	"slices"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/argv"
	"rulec/runtime/pattern"
)

// finder reads the expression of a find command.
type finder struct {
	*invocation
	roots   []word
	rest    []word
	follows bool // it follows symbolic links, and so may leave its roots
	// printed are the names that reach its output, and formats is set if anything else does.
	printed []names
	formats bool
	acts    bool
}

// names are the globs of which a file's name is known to match one. nil is any name.
type names []pattern.Value

// findTests holds the primaries that only look, by how many words follow each.
var findTests = [...]string{
	" -true -false -empty -readable -writable -executable -nouser -nogroup -prune -quit -depth -d -xdev -mount -noleaf -daystart -ignore_readdir_race -nowarn -warn -a -and ",
	" -type -xtype -path -ipath -wholename -iwholename -iname -lname -ilname -regex -iregex -regextype -size -perm -user -group -uid -gid -links -inum" +
		" -maxdepth -mindepth -mtime -atime -ctime -Btime -mmin -amin -cmin -Bmin -newer -anewer -cnewer -samefile -used -fstype -flags ",
}

func (c *invocation) find() {
	f := finder{invocation: c, rest: c.args}
	c.command.Described = true
	if len(c.args) == 1 && (c.args[0].Value == "--help" || c.args[0].Value == "--version") {
		argv.Parse(c.command, c.Leaf, c.args)
		return
	}
	for len(f.rest) > 0 && slices.Contains([]pattern.Value{"-H", "-L", "-P", "-E", "-x", "-s", "-X"}, f.rest[0].Value) {
		f.follows, f.rest = f.follows || f.rest[0].Value == "-L", f.rest[1:]
	}
	for len(f.rest) > 0 && strings.IndexAny(string(f.rest[0].Value), "-(!") != 0 {
		root := f.take()
		if f.roots = append(f.roots, root); strings.HasPrefix(string(root.Value), string(pattern.Any)) {
			c.command.Doubt("a path that is not known may be an action of find")
		}
	}
	if len(f.roots) == 0 {
		f.roots = []word{{Value: "."}}
	}
	c.command.Words = values(f.roots)
	c.command.Sure = len(f.roots)
	for _, root := range f.roots {
		f.pathAction(action.List, root.Value, true)
	}
	found := f.alternatives(nil, 0)
	for len(f.rest) > 0 {
		c.command.Doubt("the expression of find is not understood")
		f.take()
		f.alternatives(nil, 0)
	}
	if !f.acts {
		f.printed = append(f.printed, found)
	}
	c.inner = c.inner.blurred()
	for _, printed := range f.printed {
		if !f.formats && !f.follows && c.command.Unclear == "" {
			c.inner.items = append(c.inner.items, f.paths(printed)...)
		}
	}
}

func (f *finder) take() word {
	if len(f.rest) == 0 {
		f.command.Doubt("the expression of find ends early")
		return word{}
	}
	next := f.rest[0]
	if f.rest = f.rest[1:]; next.Splits {
		f.loose(next)
	}
	return next
}

func (f *finder) loose(unknown word) {
	f.command.Loose = true
	f.opaque("find with a word that is not known, and may be an action", unknown.From...)
}

func (f *finder) next(options ...pattern.Value) bool {
	found := len(f.rest) > 0 && slices.Contains(options, f.rest[0].Value)
	if found {
		f.take()
	}
	return found
}

// alternatives reads terms joined by -o or a comma, and returns the names for which they may be true.
func (f *finder) alternatives(known names, depth int) names {
	all := f.conjunction(known, depth)
	for f.next("-o", "-or", ",") {
		if more := f.conjunction(known, depth); all == nil || more == nil || len(all) > maxUnrolled {
			all = nil
		} else {
			all = slices.Concat(all, more)
		}
	}
	return all
}

func (f *finder) conjunction(known names, depth int) names {
	for len(f.rest) > 0 && !slices.Contains([]pattern.Value{"-o", "-or", ",", ")"}, f.rest[0].Value) {
		known = f.term(known, depth)
	}
	return known
}

func (f *finder) term(known names, depth int) names {
	switch {
	case depth > maxNesting:
		f.opaque("the expression of find nests past the limit")
		f.rest = nil
	case f.next("!", "-not"):
		f.term(known, depth+1)
	case f.next("("):
		if known = f.alternatives(known, depth+1); !f.next(")") {
			f.command.Doubt("a bracket of find is not closed")
		}
	default:
		return f.primary(known)
	}
	return known
}

func (f *finder) primary(known names) names {
	primary := f.take()
	name := string(primary.Value)
	f.command.Options = append(f.command.Options, action.Option{Spellings: name, Given: pattern.Yes})
	switch name {
	case "-name":
		glob := f.take().Value
		if glob.Known() && !strings.ContainsAny(string(glob), `\/`) {
			return names{pattern.Wildcards(string(glob), pattern.Name, true)}
		}
	case "-print", "-print0":
		f.acts, f.printed = true, append(f.printed, known)
	case "-ls":
		f.acts, f.formats = true, true
	case "-printf":
		f.take()
		f.acts, f.formats = true, true
	case "-fprint", "-fprint0", "-fls", "-fprintf":
		if f.pathAction(action.Write, f.take().Value, false); name == "-fprintf" {
			f.take()
		}
		f.acts, f.formats = true, true
	case "-follow":
		f.follows = true
		f.command.Doubt("find follows symbolic links")
	case "-delete":
		f.delete(known)
	case "-exec", "-execdir", "-ok", "-okdir":
		f.execute(known, strings.HasSuffix(name, "dir"))
	default:
		f.test(primary)
	}
	return known
}

func (f *finder) test(primary word) {
	name := string(primary.Value)
	switch {
	case primary.Value.Has(pattern.Any):
		f.loose(primary)
	case strings.Contains(findTests[0], " "+name+" "):
	case strings.Contains(findTests[1], " "+name+" "), strings.HasPrefix(name, "-newer"):
		f.take()
	default:
		f.command.Doubt("the primary " + primary.Value.String() + " of find is not known")
	}
}

// paths returns the forms of the paths that find may give for these names.
func (f *finder) paths(known names) (paths []pattern.Value) {
	if f.follows {
		return []pattern.Value{"/" + pattern.Any}
	}
	if !f.spend(stepWork * len(f.roots) * min(len(known)+1, maxUnrolled)) {
		return nil
	}
	for _, root := range f.roots {
		below := pattern.Value(strings.TrimSuffix(string(root.Value), "/")) + "/" + pattern.Deep
		if known == nil || len(known) > maxUnrolled {
			paths = append(paths, below)
			continue
		}
		for _, name := range known {
			paths = append(paths, below+"/"+name)
			// The root itself is found too, if its name matches.
			if base := root.Value[strings.LastIndexByte(string(root.Value), '/')+1:]; base != "" && pattern.Match(name, base) != pattern.No {
				paths = append(paths, root.Value)
			}
		}
	}
	return paths
}

func (f *finder) pathAction(kind action.Kind, name pattern.Value, recursive bool) {
	a := f.action(kind, name)
	a.Command, a.Recursive, a.Content = f.command, recursive, pattern.Any
	f.path(a)
}

func (f *finder) delete(known names) {
	f.acts = true
	for _, path := range f.paths(known) {
		f.pathAction(action.Delete, path, false)
	}
	for _, root := range f.roots {
		if known == nil {
			f.pathAction(action.Delete, root.Value, true)
		}
	}
}

func (f *finder) execute(known names, inItsFolder bool) {
	f.acts, f.formats = true, true
	var words []word
	for len(f.rest) > 0 && !f.next(";") && (len(words) == 0 || words[len(words)-1].Value != "{}" || !f.next("+")) {
		next := f.take()
		if words = append(words, next); next.Value == pattern.Any && !next.Splits {
			f.command.Doubt("a word that is not known may end the command of find")
		}
	}
	// With `+`, one command gets many paths.
	if len(words) > 0 && f.args[len(f.args)-len(f.rest)-1].Value == "+" {
		words[len(words)-1].Many = true
	}
	for _, path := range f.paths(known) {
		f.inner = f.inner.then(f.subshell(func() stream {
			if inItsFolder {
				path = f.call.Place.Clean(f.cwds[0], path)
				before, _, _ := strings.Cut(string(path), string(pattern.Deep))
				f.cwds = []pattern.Value{f.call.Place.Clean("", pattern.Value(before)+"/"+pattern.Deep)}
				f.command.Doubt("find runs the command in each file's folder")
			}
			return f.wrapped(f.substitute(words, "{}", word{Value: path}), f.in.consumed())
		}))
	}
}
