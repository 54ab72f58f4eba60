package sandbox

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rulec/internal/guard/folders"
	"rulec/internal/support/collect"
	"rulec/runtime"
	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// The rules judge a call's paths before any of it runs. So confined code could lay a link as bait, and have
// the rest of the call, which runs outside, follow it to what is withheld: `python3 a.py; cat out.txt`.

// Use is a path or glob that a call reads or writes.
type Use struct {
	Path   pattern.Value
	Writes bool
}

// unconfinedUses returns the paths that a call uses in its shell and in the commands that are not confined.
func unconfinedUses(d *runtime.Decision) (uses []Use) {
	for _, a := range d.Call.Actions {
		confined := slices.ContainsFunc(d.Confined, func(c runtime.Confinement) bool { return c.Whole() && slices.Contains(c.Actions, a) })
		path, _, _ := strings.Cut(string(a.Subject), string(deepEnd))
		if confined || !a.Kind.OnPath() || a.Standing == action.Guessed || !a.Local() || !strings.HasPrefix(path, "/") || folders.Within(path, "/dev") {
			continue
		}
		if a.Kind == action.Delete {
			path = filepath.Dir(path) // it does not follow the last name
		}
		uses = collect.AppendNew(uses, Use{pattern.Value(path), a.Kind == action.Write || a.Kind == action.Delete})
	}
	return uses
}

// paths yields each path that a use names now, followed by the folders above it.
func (u Use) paths(disk files) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for path := range disk.expand("", u.Path, nil) {
			var way []string
			for ; len(path) > 1; path = filepath.Dir(path) {
				way = append(way, path)
			}
			if len(way) > 0 && !yield(way) {
				return
			}
		}
	}
}

// destinations returns where each link on the way to these paths leads.
func destinations(uses []Use) map[string]string {
	disk, links := files{}, map[string]string{}
	for _, use := range uses {
		for way := range use.paths(disk) {
			for _, path := range way {
				if disk.isLink(path) {
					links[path] = disk.real(path)
				}
			}
		}
	}
	return links
}

// removeBait removes each new link by which one of these uses would do what the plan withholds.
func (p *Plan) removeBait(uses []Use, before map[string]string) {
	disk := files{}
	for _, use := range uses {
		for way := range use.paths(disk) {
			real := disk.real(way[0])
			if access := p.accessTo(real); access == Writable || access == ReadOnly && !use.Writes {
				continue
			}
			for _, path := range way {
				link := filepath.Join(disk.real(filepath.Dir(path)), filepath.Base(path))
				if disk.isLink(path) && before[path] != disk.real(path) && p.accessTo(link) == Writable && os.Remove(link) == nil {
					fmt.Fprintf(os.Stderr, "rulec: the new link %q was removed, since the rest of this call would follow it to %q, which the sandbox withholds\n",
						path, real)
				}
			}
		}
	}
}
