package compiler

import (
	"cmp"
	"path"
	"regexp/syntax"
	"slices"
	"strings"

	"rulec/grammar"
	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

const (
	// maxAlternatives bounds what one pattern's braces expand to.
	maxAlternatives = 1000
	// maxTerms bounds what braces and sets within sets multiply to in one policy.
	maxTerms = 200_000
)

// set is a named list of patterns. What they mean depends on where the set is used.
type set struct {
	name      *grammar.Name
	kind      *grammar.Name   // one of setKinds, or nil
	lists     []*grammar.List // its definition and its extensions
	terms     []term
	resolving bool
	resolved  bool
	compiled  [readingCount]*bytecode.SetSpec
}

// term is one pattern as written, with its braces expanded.
type term struct {
	pos    grammar.Position
	text   string
	regexp bool
	bare   bool // written without quotes
}

// reading says what a pattern is compared with.
type reading int

const (
	asText reading = iota
	asHost
	asBranch
	asPath
	readingCount
)

func (r *resolver) setTerms(s *set, pos grammar.Position) []term {
	if s.resolving {
		r.errorf(BadPattern, pos, "set `%s` contains itself", s.name.Text)
		return nil
	}
	if !s.resolved {
		s.resolving = true
		seen := map[term]bool{}
		for i, list := range s.lists {
			terms := r.listTerms(list, false)
			if i > 0 {
				terms = slices.Concat(collect.Map(terms, func(t term) []term { return r.spellings(s, t) })...)
			}
			for _, t := range terms {
				if key := (term{text: t.text, regexp: t.regexp}); !seen[key] {
					seen[key] = true
					s.terms = append(s.terms, t)
				}
			}
		}
		s.resolving, s.resolved = false, true
	}
	return s.terms
}

func (r *resolver) listTerms(list *grammar.List, bareIsText bool) []term {
	var terms []term
	for _, element := range list.Elements {
		switch {
		case element.Value != nil:
			terms = append(terms, r.terms(element.Value, bareIsText)...)
		case element.Flag != "":
			terms = append(terms, term{pos: element.Pos, text: element.Flag})
		default:
			r.errorf(BadPattern, element.Pos, "a list of patterns cannot hold an object")
		}
	}
	return terms
}

// terms flattens a value. A bare word names a set, unless bareIsText.
func (r *resolver) terms(v *grammar.Value, bareIsText bool) []term {
	if r.expanded > maxTerms {
		return nil
	}
	terms := r.expand(v, bareIsText)
	if r.expanded <= maxTerms && v.List == nil && !r.inStd(v.Pos) && len(terms) > 1 {
		r.expanded += len(terms)
		if r.expanded > maxTerms {
			r.errorf(PastLimit, v.Pos, "braces and sets expand past the limit of %d patterns in one policy", maxTerms)
		}
	}
	return terms
}

func (r *resolver) expand(v *grammar.Value, bareIsText bool) []term {
	switch {
	case v.List != nil:
		return r.listTerms(v.List, bareIsText)
	case v.Regexp != "":
		return r.regexpTerm(v)
	case v.String != nil:
		return r.globTerms(v)
	case bareIsText:
		return []term{{pos: v.Pos, text: v.Word, bare: true}}
	}
	if s, ok := r.sets.find(v.Pos, v.Word); ok {
		return r.setTerms(s, v.Pos)
	}
	hint := cmp.Or(suggestion(v.Word, r.sets.names()), "; text is written between double quotes")
	r.errorf(UnknownName, v.Pos, "unknown set `%s`%s", v.Word, hint)
	return nil
}

func (r *resolver) globTerms(v *grammar.Value) []term {
	if !pattern.Value(*v.String).Known() {
		r.errorf(BadPattern, v.Pos, "a pattern cannot hold control characters")
		return nil
	}
	texts, ok := pattern.Alternatives(*v.String, maxAlternatives)
	if !ok {
		r.errorf(PastLimit, v.Pos, "these braces give more than the limit of %d alternatives", maxAlternatives)
	}
	return collect.Map(texts, func(text string) term { return term{pos: v.Pos, text: text} })
}

func (r *resolver) regexpTerm(v *grammar.Value) []term {
	end := strings.LastIndexByte(v.Regexp, '/')
	source := v.Regexp[1:end]
	if strings.HasSuffix(v.Regexp, "i") {
		source = "(?i)" + source
	}
	if _, err := syntax.Parse(source, syntax.Perl); err != nil {
		r.errorf(BadPattern, v.Pos, "%v", err)
		return nil
	}
	return []term{{pos: v.Pos, text: source, regexp: true}}
}

// patterns compiles a value. All uses of a set with one reading share the result.
func (r *resolver) patterns(v *grammar.Value, as reading) *bytecode.SetSpec {
	if s, named := r.sets.find(v.Pos, v.Word); named {
		if s.compiled[as] == nil {
			s.compiled[as] = r.members(r.setTerms(s, v.Pos), as)
		}
		return s.compiled[as]
	}
	return r.members(r.terms(v, false), as)
}

func (r *resolver) members(terms []term, as reading) *bytecode.SetSpec {
	return &bytecode.SetSpec{Members: collect.Map(terms, func(t term) bytecode.Member { return r.member(t, as) })}
}

func (r *resolver) member(t term, as reading) bytecode.Member {
	switch {
	case t.regexp:
		return bytecode.Member{Form: bytecode.Regexp, Text: pattern.Value(t.text)}
	case as == asPath:
		return r.pathMember(t)
	case as == asBranch && t.text == "{branch}":
		return bytecode.Member{Form: bytecode.CurrentBranch}
	case as == asHost:
		if strings.Contains(t.text, "/") || strings.Count(t.text, ":") == 1 {
			r.errorf(BadPattern, t.pos, "%q is matched against a host, which has no scheme, port or path; use `url` for those", t.text)
		}
		t.text = strings.ToLower(t.text)
	}
	return bytecode.Member{Text: pattern.Wildcards(t.text, pattern.Any, false)}
}

var anchors = map[string]bytecode.Form{
	"{project}": bytecode.UnderProject, "{home}": bytecode.UnderHome, "~": bytecode.UnderHome, "{tmp}": bytecode.UnderTemp,
	"": bytecode.UnderRoot,
}

func (r *resolver) pathMember(t term) bytecode.Member {
	text := t.text
	if action.HasDrive(text) {
		text = "/" + strings.ToLower(text[:1]) + strings.ReplaceAll(text[2:], `\`, "/")
	}
	first, rest, hasSlash := strings.Cut(text, "/")
	form, anchored := anchors[first]
	switch {
	case text == "":
		r.errorf(BadPattern, t.pos, "an empty pattern matches no path")
	case anchored:
	case strings.HasPrefix(first, "{") && strings.HasSuffix(first, "}"), strings.HasPrefix(first, "$"):
		r.unknown(t.pos, "folder", first, []string{"{project}", "{home}", "{tmp}"})
	case first == "**":
		form, rest = bytecode.UnderRoot, text
	case hasSlash || text == ".":
		form, rest = bytecode.UnderProject, text
	default:
		form, rest = bytecode.UnderProject, "**/"+text
	}
	if strings.HasSuffix(rest, "/") {
		rest += "**"
	}
	if slices.Contains(strings.Split(rest, "/"), "..") {
		r.errorf(BadPattern, t.pos, "paths are matched after `..` is resolved, so a pattern with it matches nothing")
	}
	if i := strings.IndexByte(rest, '\\'); i >= 0 && !strings.ContainsAny(rest[i+1:min(len(rest), i+2)], `*?{},[]`) {
		r.errorf(BadPattern, t.pos, "write the path with forward slashes, on every system")
	}
	var glob pattern.Value
	for name := range strings.SplitSeq(path.Clean("/"+rest), "/") {
		if name != "" {
			glob += "/" + pattern.NameGlob(name, false)
		}
	}
	return bytecode.Member{Form: form, Text: glob}
}
