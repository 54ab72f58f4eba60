package gitsource

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"rulec/internal/deployment/pack"
	"rulec/internal/guard/folders"
)

// The modes of a tree's entries that are no files.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

type entry struct {
	mode, object, name string
	size               int
}

// Pack returns the sources below a folder, or of the whole commit for "".
func (r *Revision) Pack(ctx context.Context, folder string) (pack.Files, error) {
	return r.files(ctx, folder, func(string) bool { return false })
}

// Policy is Pack, with the lock and the vendored packs.
func (r *Revision) Policy(ctx context.Context, folder string) (pack.Files, error) {
	return r.files(ctx, folder, func(name string) bool {
		return name == pack.LockFile || strings.HasPrefix(name, pack.VendorFolder+"/") && folders.IsSource(path.Base(name))
	})
}

func (r *Revision) files(ctx context.Context, folder string, also func(name string) bool) (pack.Files, error) {
	all, err := r.list(ctx)
	if err != nil {
		return nil, err
	}
	var wanted []entry
	size, taken := 0, map[string]string{}
	for _, e := range all {
		name, inside := strings.CutPrefix(e.name, folder+"/")
		if folder == "" {
			name, inside = e.name, true
		}
		if !inside || strings.Contains("/"+path.Dir(name), "/.") && path.Dir(name) != "." && !also(name) {
			continue
		}
		if !folders.IsSource(path.Base(name)) && !also(name) {
			if err := r.checkLeftOut(ctx, e, all); err != nil {
				return nil, err
			}
			continue
		}
		size += e.size
		switch other := taken[strings.ToLower(name)]; {
		case e.mode == linkMode, e.mode == submoduleMode:
			return nil, fmt.Errorf("%q is a link or a submodule, and a source must be a plain file", e.name)
		case !pack.IsPortable(name):
			return nil, fmt.Errorf("%q is not a name that every system can give a file", e.name)
		case other != "":
			return nil, fmt.Errorf("%q and %q are one file on macOS and Windows", other, e.name)
		case size > pack.MaxSize || len(wanted) == pack.MaxFiles:
			return nil, fmt.Errorf("its sources are past the limit of %d MB or %d files", pack.MaxSize>>20, pack.MaxFiles)
		}
		taken[strings.ToLower(name)], e.name = e.name, name
		wanted = append(wanted, e)
	}
	if len(wanted) == 0 {
		return nil, fmt.Errorf("commit %.12s has no %s file in %q", r.Commit, folders.SourceExtension, "/"+folder)
	}
	return r.read(ctx, wanted)
}

// checkLeftOut refuses what is no source but may hold rules, which would be lost without a word.
func (r *Revision) checkLeftOut(ctx context.Context, e entry, all []entry) error {
	switch base := path.Base(e.name); {
	case folders.IsMisnamedSource(base):
		return fmt.Errorf("%q would be left out; name it NAME%s, or NAME%[2]s.off", e.name, folders.SourceExtension)
	case strings.HasPrefix(base, "."):
	case e.mode == submoduleMode:
		return fmt.Errorf("%q is a submodule, which is not fetched; name a folder without it, as in URL//FOLDER@REF", e.name)
	case e.mode == linkMode && e.size <= 4096:
		target, err := r.git(ctx, "cat-file", "blob", e.object)
		if err != nil {
			return err
		}
		below := path.Join(path.Dir(e.name), target) + "/"
		if slices.ContainsFunc(all, func(e entry) bool { return strings.HasPrefix(e.name, below) && folders.IsSource(path.Base(e.name)) }) {
			return fmt.Errorf("%q is a link to a folder of sources, which is not followed", e.name)
		}
	}
	return nil
}

func (r *Revision) list(ctx context.Context) (all []entry, err error) {
	listing, err := r.git(ctx, "ls-tree", "-r", "-l", "-z", "--full-tree", r.Commit)
	for line := range strings.SplitSeq(listing, "\x00") {
		head, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(head); len(fields) == 4 {
			size, _ := strconv.Atoi(fields[3]) // a submodule has none
			all = append(all, entry{mode: fields[0], object: fields[2], name: name, size: size})
		}
	}
	return all, err
}

func (r *Revision) read(ctx context.Context, entries []entry) (pack.Files, error) {
	var objects strings.Builder
	for _, e := range entries {
		objects.WriteString(e.object + "\n")
	}
	rest, err := r.run(ctx, invocation{args: []string{"cat-file", "--batch"}, input: objects.String()})
	if err != nil {
		return nil, err
	}
	files := pack.Files{}
	for _, e := range entries {
		_, rest, _ = strings.Cut(rest, "\n") // past the object's heading
		if len(rest) <= e.size {
			return nil, fmt.Errorf("git gave only a part of %q", e.name)
		}
		files[e.name], rest = rest[:e.size], rest[e.size+1:]
	}
	return files, nil
}
