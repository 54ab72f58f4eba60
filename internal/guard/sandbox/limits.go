package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rulec/internal/guard/folders"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/disk"
	"rulec/runtime/pattern"
)

// wanted says why a pattern's paths are looked for.
type wanted struct {
	rule *bytecode.Rule // decides on each path; nil if all are withheld
	kind action.Kind
	// certain is set for the tiers that nothing lifts. Their search spares no folder.
	certain bool
	// reserved says that a path that is absent must stay so.
	reserved bool
	// list says that the paths are ignore files, whose folders are then searched. Every path of that search is listed.
	list, listed bool
}

func (w wanted) access() Access {
	if w.kind == action.Read {
		return Hidden
	}
	return ReadOnly
}

// find limits the paths that a set names. Those that take a search are found later, all in one walk.
func (p *planner) find(set bytecode.Set, w wanted) {
	for member := range set.Members() {
		switch {
		case member.Form == bytecode.Regexp:
			p.searchEverywhere(deepEnd+"/"+pattern.Name, w)
		case member.Form == bytecode.UnderRoot && pattern.Floats(member.Text) && member.Text != deepEnd:
			p.searchEverywhere(member.Text, w)
		default:
			for _, root := range p.roots(member.Form, true) {
				p.findBelow(root, member.Text, w)
				p.findMoved(pattern.Value(root)+member.Text, w)
			}
		}
	}
}

// findMoved looks for a pattern where a variable has moved its folder, as if a link led there.
func (p *planner) findMoved(glob pattern.Value, w wanted) {
	for _, move := range p.ticket.Moves {
		usual := filepath.Join(p.files.real(filepath.Dir(move.Usual)), filepath.Base(move.Usual))
		// A pattern for all of a folder also names the one file in it that a variable moves.
		rest, inside := pattern.Within(glob, usual)
		if !inside && pattern.MatchPath(glob, pattern.Value(usual)) != pattern.Yes {
			continue
		}
		unmoved := p.files
		real := p.files.real(move.Real)
		p.files = files{usual: {real: real, info: p.files.info(real)}}
		if !inside {
			rest = deepEnd
		}
		p.findBelow(usual, rest, w)
		p.files = unmoved
	}
}

// findListed looks for what the project's ignore files of one name list.
func (p *planner) findListed(name string, w wanted) {
	w.list, w.reserved = true, false
	for _, root := range p.roots(bytecode.UnderProject, true) {
		p.findBelow(root, deepEnd+"/"+pattern.Value(name), w)
	}
}

// searchEverywhere looks for a pattern that has no anchor, in the places where it can be afforded.
func (p *planner) searchEverywhere(glob pattern.Value, w wanted) {
	projects, roots := p.roots(bytecode.UnderProject, true), p.roots(bytecode.UnderTemp, true)
	for _, root := range projects {
		p.findBelow(root, glob, w)
	}
	w.reserved = false
	// A policy may add folders to the workspace. One that is a checkout is searched like the project.
	for _, root := range p.workspace {
		if !slices.Contains(roots, root) && !slices.Contains(projects, root) && !folders.Within(root, "/dev") {
			p.searchIn(root, glob[len(deepEnd):], w, p.files.exists(root+"/.git"))
		}
	}
	if w.kind != action.Read && !w.certain {
		return // tests make repositories and settings of their own in temporary folders
	}
	if w.certain {
		roots = append(roots, p.roots(bytecode.UnderHome, true)...)
	}
	for _, root := range roots {
		if p.matters(root, w) {
			p.searchIn(root, glob[len(deepEnd):], w, false)
		}
	}
}

// matters reports whether the command could do what is wanted to anything at or below a path.
func (p *planner) matters(path string, w wanted) bool {
	granted := p.Writes
	if w.kind == action.Read {
		granted = p.Reads
	}
	// The sandbox has its own /proc, or no right to look into other processes.
	return !folders.Within(path, "/proc") &&
		(granted == nil || slices.ContainsFunc(granted, func(dir string) bool { return folders.Within(path, dir) || folders.Within(dir, path) }))
}

// findBelow limits what a glob names below a folder.
func (p *planner) findBelow(dir string, glob pattern.Value, w wanted) {
	head, rest, deep := strings.Cut(string(glob), string(deepEnd))
	whole := deep && rest == ""
	// To keep every name in a folder from being written, the folder is read-only.
	if folder, ok := strings.CutSuffix(head, "/"+string(pattern.Name)); ok && !deep && w.kind != action.Read && w.rule != nil {
		if pattern.Value(folder).Known() && p.denies(*w.rule, w.kind, p.clean(dir+folder+"/"+anyName)) {
			p.limit(dir+folder, w)
		}
	}
	worthListing := func(dir string) bool { return p.matters(dir, w) }
	for path := range p.files.expand(dir, pattern.Value(head), worthListing) {
		switch {
		case !deep:
			p.consider(path, w)
		case whole:
			p.considerWhole(path, w)
		case p.files.exists(path) && p.matters(p.files.real(path), w):
			p.searchIn(path, pattern.Value(rest), w, true)
		}
	}
}

// anyName stands for a file that no exception to a rule names.
const anyName = "\u2205"

// consider limits one path, if its rule agrees.
func (p *planner) consider(path string, w wanted) {
	info := p.files.info(p.files.real(path))
	switch folder := info != nil && info.IsDir() && !folders.IsPlaceholder(p.files.real(path), info); {
	case info == nil && !w.reserved:
	case !p.matters(p.files.real(path), w):
		p.keepMode(p.files.real(path), w)
	case w.list:
		if p.call.Place.ListedBy == nil {
			p.call.Place.ListedBy = disk.Here(p.ticket.Cwd, p.ticket.Project).ListedBy
		}
		w.list, w.listed = false, true
		p.searchIn(filepath.Dir(path), "/"+pattern.Name, w, true)
	case w.rule == nil:
		p.limit(path, w)
	case folder && w.listed:
		if p.denies(*w.rule, w.kind, p.clean(path+"/"+anyName)) {
			p.limit(path, w)
		}
	case folder && w.kind == action.Read, !p.denies(*w.rule, w.kind, p.clean(path)):
	case folder:
		// A pattern that names a folder and nothing in it leaves the files in it alone.
		if p.writable(filepath.Dir(p.files.real(path))) {
			p.add(Limit{Path: p.files.real(path), Access: Pinned, Folder: true, Rule: w.rule.Name()})
		}
	default:
		p.limit(path, w)
	}
}

// considerWhole limits a folder of which a pattern names all, or as much of it as its rule agrees to.
func (p *planner) considerWhole(path string, w wanted) {
	info := p.files.info(p.files.real(path))
	switch {
	case info == nil && !w.reserved:
	case info != nil && !info.IsDir():
		p.consider(path, w)
	case w.kind != action.Read && info == nil && !p.matters(p.files.real(path), w):
	case w.rule == nil:
		p.limit(path, w)
	case p.denies(*w.rule, w.kind, p.clean(path+"/"+anyName)):
		p.limitAllBut(path, p.exceptionsIn(path, w), w)
	case info != nil && p.matters(p.files.real(path), w):
		p.searchIn(path, "/"+pattern.Name, w, true)
	}
}

// limitAllBut limits a folder, but for some that lie in it.
func (p *planner) limitAllBut(dir string, exceptions []string, w wanted) {
	if w.kind != action.Read || len(exceptions) == 0 {
		p.limit(dir, w)
		p.followLinksIn(dir, w)
		for _, path := range exceptions {
			if real := p.files.real(path); p.writable(real) {
				p.open(real)
				p.considerWhole(path, w)
			}
		}
		return
	}
	// Nothing can be seen below a hidden folder, so each entry is decided alone.
	for _, entry := range p.files.list(dir) {
		if path := dir + "/" + entry.Name(); entry.IsDir() {
			p.considerWhole(path, w)
		} else {
			p.consider(path, w)
		}
	}
}

// exceptionsIn returns the folders inside dir that a rule leaves out by name. An exception that is one
// file, or can lie anywhere as `**/README.md` can, is withheld with its folder.
func (p *planner) exceptionsIn(dir string, w wanted) (paths []string) {
	for member := range w.rule.Reach().Exceptions.Members() {
		folder := withoutDeepEnd(member.Text)
		if folder == member.Text || !folder.Known() {
			continue
		}
		for _, root := range p.roots(member.Form, true) {
			if path := root + string(folder); path != dir && folders.Within(path, dir) && p.files.exists(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// followLinksIn limits what the links in a withheld folder lead to, as when dotfiles are linked there one by one.
func (p *planner) followLinksIn(dir string, w wanted) {
	if !folders.Within(dir, p.files.real(p.ticket.Home)) || folders.Within(dir, p.roots(bytecode.UnderProject, true)...) {
		return
	}
	for _, entry := range p.files.list(dir) {
		if entry.Type() == fs.ModeSymlink {
			p.limit(dir+"/"+entry.Name(), w)
		}
	}
}

// limit withholds a path where it really is.
func (p *planner) limit(path string, w wanted) {
	real := p.files.real(path)
	if w.kind != action.Read && !w.certain && w.rule != nil && folders.Within(real, p.git...) {
		return // openGit protects what matters in it
	}
	if w.kind != action.Read && w.certain {
		p.noteLinks(path)
	}
	limit := Limit{Path: real, Access: w.access()}
	if w.rule != nil {
		limit.Rule = w.rule.Name()
	}
	info := p.files.info(real)
	if info != nil && !folders.IsPlaceholder(real, info) {
		limit.Folder = info.IsDir()
		// Names are listed more freely than files are read, so a folder is hidden even where it cannot be read.
		hidesNames := limit.Folder && w.kind == action.Read && !folders.Within(real, "/proc")
		if (limit.Folder || info.Mode().IsRegular() || info.Mode()&fs.ModeSocket != 0) && (p.matters(real, w) || hidesNames) {
			p.add(limit)
		} else {
			p.keepMode(real, w)
		}
		return
	}
	if !w.reserved {
		return
	}
	// What is absent is held at the first name that is missing.
	for parent := filepath.Dir(limit.Path); !p.isThere(parent); parent = filepath.Dir(parent) {
		limit.Path = parent
	}
	parent := filepath.Dir(limit.Path)
	limit.Folder, limit.Absent = true, true
	switch {
	case !p.writable(parent), !mayWrite(parent):
		return
	case !p.files.info(parent).IsDir():
		limit = Limit{Path: parent, Access: ReadOnly, Rule: limit.Rule}
	case strings.HasPrefix(filepath.Base(parent), ".") && p.writable(filepath.Dir(parent)) && !p.opened[parent]:
		// Its owner would stumble over an empty folder in place of a settings file, and no build writes beside one.
		limit.Path, limit.Absent = parent, false
	}
	p.add(limit)
}

// keepMode makes a hard-denied path read-only although it cannot be written anyway. With a network, only
// Landlock says so, which lets a command change modes: `chmod 0` on a client's settings would turn the hook off.
func (p *planner) keepMode(real string, w wanted) {
	hard := w.certain && (w.rule == nil || w.rule.Tier() == bytecode.HardDeny)
	info := p.files.info(real)
	if !p.Network || !hard || w.kind != action.Write || info == nil || folders.Within(real, "/dev") || folders.Within(real, "/proc") {
		return
	}
	p.noteModes(real)
	// One limit on the highest folder of home that has nothing to write in keeps the way there open too.
	path, home := real, p.files.real(p.ticket.Home)
	for dir := filepath.Dir(real); dir != home && folders.Within(dir, home) && !p.matters(dir, w); dir = filepath.Dir(dir) {
		path = dir
	}
	if path != real || mayWrite(real) {
		p.add(Limit{Path: path, Access: ReadOnly, Folder: p.files.info(path).IsDir()})
	}
}

func (p *planner) isThere(path string) bool {
	info := p.files.info(path)
	return info != nil && !folders.IsPlaceholder(path, info)
}

// noteLinks records the links on the way to a path that the command could replace.
func (p *planner) noteLinks(path string) {
	for ; len(path) > 1; path = filepath.Dir(path) {
		if p.files.isLink(path) {
			link := filepath.Join(p.files.real(filepath.Dir(path)), filepath.Base(path))
			if target, err := os.Readlink(link); err == nil && p.writable(link) {
				p.links[link] = target
			}
		}
	}
}
