package environment

import (
	"path"
	"slices"
	"strings"

	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/manifest"
	"rulec/runtime/pattern"
)

// maxFiles bounds a list of configuration files.
const maxFiles = 64

// locate returns the files at the first place that is given, and whether the call itself chose them.
func (s *search) locate(places []string) (files []pattern.Value, chosen bool) {
	for _, place := range places {
		source, rest, isHole := strings.Cut(strings.TrimPrefix(place, "{"), "}")
		if !isHole && s.call.Place.Home == "" && !s.live() && strings.HasPrefix(place, "~/") {
			break // a call that is only described need not say where home is
		}
		if !isHole {
			return []pattern.Value{s.fixedPlace(place)}, false
		}
		source, isList := strings.CutSuffix(source, "...")
		given, chosen := s.option(source), true
		if name, isVariable := strings.CutPrefix(source, "$"); isVariable {
			given = s.variable(name)
			_, chosen = s.exported(name)
		}
		if given.value == "" {
			continue
		}
		names := []string{string(given.value)}
		if isList {
			names = strings.FieldsFunc(names[0], func(r rune) bool { return r == s.listSeparator() })
		}
		if len(names) == 0 || len(names) > maxFiles {
			return []pattern.Value{"/" + pattern.Deep}, chosen
		}
		return collect.Map(names, func(name string) pattern.Value { return s.resolve(pattern.Value(name + rest)) }), chosen
	}
	return nil, false
}

func (s *search) listSeparator() rune {
	if s.call.Place.OS == "windows" {
		return ';'
	}
	return ':'
}

func (s *search) fixedPlace(place string) pattern.Value {
	rest, inHome := strings.CutPrefix(place, "~/")
	if !inHome {
		return s.resolve(pattern.Literal(place))
	}
	for _, name := range [...]string{"HOME", "USERPROFILE"} {
		if _, moved := s.exported(name); moved {
			return "/" + pattern.Deep
		}
	}
	return s.resolve(s.call.Home() + "/" + pattern.Literal(rest))
}

func (s *search) resolve(name pattern.Value) pattern.Value {
	return s.call.Resolve(&s.action.Site, name)
}

// checkDefinitions doubts a name whose meaning the agent could have chosen.
func (s *search) checkDefinitions(places []string) answer {
	files, chosen := s.locate(places)
	usual := s.fixedPlace(places[len(places)-1])
	folder := path.Dir(string(usual))
	for _, file := range files {
		if found := s.checkUnchanged(file); found.value != "" {
			return found
		}
		inWorkspace := pattern.Inside(file, s.call.Roots.Project...) || pattern.Inside(file, s.call.Roots.Temp...)
		if (chosen || inWorkspace) && !pattern.Inside(file, folder) {
			return doubt("the agent may have written " + file.String() + ", which says what the name means")
		}
	}
	return answer{}
}

// checkUnchanged doubts a file that is not known, or that the call may change.
func (s *search) checkUnchanged(file pattern.Value) answer {
	if !file.Known() {
		return doubt("the place of its configuration is not known")
	}
	changes := func(a *action.Action) bool {
		if a.Kind != action.Write && a.Kind != action.Delete || a.Standing >= action.Inner && !a.Subject.Known() {
			return false
		}
		return pattern.MatchPath(a.Subject+"/"+pattern.Deep, file) != pattern.No || pattern.MatchPath(file, a.Subject) != pattern.No
	}
	if slices.ContainsFunc(s.call.Actions, changes) {
		return doubt("the call may change " + file.String())
	}
	return answer{}
}

// fromFile reads the tool's configuration. Of several files, the first that has the setting counts.
func (s *search) fromFile(clue bytecode.EnvironmentClue) answer {
	if other := s.changedBy(bytecode.Switches); other != "" {
		return doubt(other + " may switch it in the same call")
	}
	if s.followsUnseenCode() {
		return doubt("an earlier command of the call may switch it")
	}
	files, _ := s.locate(clue.Args[1:])
	for _, file := range files {
		if found := s.checkUnchanged(file); found.value != "" {
			return found
		}
	}
	keys, found := s.keys(clue.Args[0])
	if stated := s.stated(); stated.value != "" {
		return stated
	}
	if !s.live() {
		return s.unseen()
	}
	if found.value != "" {
		return found
	}
	for _, file := range files {
		switch setting := s.read(clue.Kind, string(file), keys); {
		case setting.Ambiguous:
			return doubt(file.String() + " is not understood")
		case setting.Text != "" || setting.Listed:
			return answer{pattern.Literal(setting.Text), "from " + file.String()}
		}
	}
	return answer{}
}

// keys splits a dotted key, and puts in the environments that it names in braces. The answer is set if one is in doubt.
func (s *search) keys(dotted string) ([]string, answer) {
	keys := strings.Split(dotted, ".")
	for i, key := range keys {
		if name, isHole := strings.CutPrefix(key, "{"); isHole {
			other := *s
			other.name, other.depth = strings.TrimSuffix(name, "}"), s.depth+1
			found, touches := other.run()
			if !touches || !found.value.Known() {
				return nil, doubt("it depends on " + other.name + ", which is not known")
			}
			keys[i] = string(found.value)
		}
	}
	return keys, answer{}
}

// read returns a file's setting. A file that is missing has none.
func (s *search) read(format bytecode.ClueKind, file string, keys []string) manifest.Found {
	disk := s.call.Place.Disk
	text, readable := disk.ReadFile(file)
	if !readable {
		return manifest.Found{Ambiguous: disk.Exists(file)}
	}
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	if format == bytecode.FromText {
		return manifest.Found{Text: strings.TrimSpace(text)}
	}
	parse := manifest.YAMLSettings
	if format == bytecode.FromJSON {
		parse = manifest.JSONSettings
	}
	settings, understood := parse(text)
	if !understood {
		return manifest.Found{Ambiguous: true}
	}
	return settings.At(keys)
}
