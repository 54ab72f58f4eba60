package importer

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"rulec/compiler"
	"rulec/internal/authoring/draft"
	"rulec/internal/authoring/probe"
	"rulec/internal/settings/native"
	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

const star = string(pattern.Any)

// command translates an entry on a command's text, or says what stands in the way.
func (im *importer) command(it *item) (obstacle string) {
	it.group = "commands"
	if it.tier == native.Allow {
		return im.allowCommand(it)
	}
	if it.Content == "" {
		it.examples, it.translations = []compiler.Call{{Command: "true"}}, []translation{{whens: []string{`tool "Bash"`}}}
		return ""
	}
	if it.DeadStar() {
		it.Glob = pattern.Value(strings.ReplaceAll(string(it.Glob), "*", star)) // as it was meant, which denies no less
	}
	for _, filler := range []string{probe.Filler, "one two", "--flag one"} {
		text := strings.ReplaceAll(string(it.Glob), star, filler)
		it.examples = append(it.examples, compiler.Call{Command: text})
		if it.Open {
			it.examples = append(it.examples, compiler.Call{Command: text + " " + filler})
		}
	}
	restrictions, byText := im.restrictions(it), textCondition(it.Entry)
	for _, when := range restrictions {
		if !strings.HasPrefix(when, "by ") { // a pipe was denied even if no data flowed through it
			it.translations = append(it.translations, translation{whens: []string{when}})
		}
	}
	for _, when := range restrictions {
		it.translations = append(it.translations, translation{whens: []string{when, byText}})
	}
	it.translations = append(it.translations, translation{whens: []string{byText}})
	return ""
}

// regexpOf writes text as it stands between the slashes of a regexp.
func regexpOf(text string) string {
	return strings.NewReplacer("/", `\/`, "\n", `\n`, "\r", `\r`).Replace(regexp.QuoteMeta(text))
}

// textCondition matches the entry's text wherever a command can start in the call.
func textCondition(e native.Entry) string {
	text := strings.NewReplacer(star, ".*", " ", `\s+`).Replace(regexpOf(string(e.Glob)))
	end := `\s*($|[;&|)<>#\n]|\d>)`
	if e.Open {
		end = `($|[\s;&|)<>])`
	}
	return `tool "Bash" and field command /(?s)(^|[\s;&|(\/])` + text + end + "/"
}

// marker stands for a star while the shell's parser reads an entry.
const marker = "RULECSTAR"

func withStars(word string) pattern.Value {
	return pattern.Value(strings.ReplaceAll(word, marker, star))
}

// restrictions returns conditions on what the entry's command does, the more precise first.
func (im *importer) restrictions(it *item) []string {
	line := native.Split(strings.ReplaceAll(string(it.Glob), star, marker))
	if line.Complex || len(line.Parts) == 0 || len(line.Parts) > 2 || len(line.Reads)+len(line.Writes) > 0 {
		return nil
	}
	first := line.Parts[0]
	if strings.HasPrefix(first.Words[0], marker) || len(first.Assigns) > 0 || strings.Contains(path.Base(first.Words[0]), " ") {
		return nil
	}
	it.group = strings.ReplaceAll(first.Words[0][strings.LastIndexByte(first.Words[0], '/')+1:], marker, "")
	if len(line.Parts) == 1 {
		return []string{im.restriction("run", first, it.Exact(), true), im.restriction("run", first, it.Exact(), false)}
	}
	if !strings.Contains(line.Text, " | ") {
		return nil
	}
	return []string{im.restriction("by", line.Parts[1], false, true) + " and from (" + im.restriction("by", first, false, true) + ")"}
}

// restriction names the program and subcommands, and then each further word as a flag or as raw text.
func (im *importer) restriction(subject string, part native.Part, exact, asFlags bool) string {
	program := withStars(withoutExe(part.Words[0][strings.LastIndexByte(part.Words[0], '/')+1:]))
	head, words := subject+" "+draft.Word(program), part.Words[1:]
	var conditions []string
	if strings.HasSuffix(string(program), star) && len(words) > 0 || strings.Contains(strings.TrimSuffix(string(program), star), star) {
		head = subject + " " + draft.Pattern(program.Prefix()+star)
	}
	command := im.lowered(part)
	for i := 0; command != nil && i < command.Depth && len(words) > 0 && !strings.Contains(words[0], marker) && !strings.HasPrefix(words[0], "-"); i++ {
		head, words = head+" "+draft.Word(command.Words[i]), words[1:]
	}
	for _, word := range words {
		raw := "argument " + draft.Pattern(withStars(word))
		switch flags := im.flagsIn(command, word); {
		case word == marker:
		case asFlags && flags != "":
			// The client also denied the word where it is no flag, or a later one undoes it.
			conditions = append(conditions, "("+flags+" or "+raw+")")
		case strings.Contains(strings.TrimSuffix(strings.TrimPrefix(word, marker), marker), marker):
			// A star inside a word may span several arguments.
			conditions = append(conditions, "argument "+draft.Pattern(withStars(word).Prefix()+star))
		case word == "~" || strings.HasPrefix(word, "~/"):
			conditions = append(conditions, `field command `+draft.Pattern(pattern.Any+" "+withStars(word)+pattern.Any), "argument "+draft.Pattern("/"+pattern.Any+withStars(word[1:])))
		default:
			conditions = append(conditions, raw)
		}
	}
	if exact && command != nil && len(command.Operands()) == 0 {
		conditions = append(conditions, "no operands")
		if len(words) == 0 {
			conditions = append(conditions, "no subcommand", "no options")
		}
	}
	return strings.Join(append([]string{head}, conditions...), " and ") + atPath(part.Words[0])
}

// lowered returns the command as the engine reads it, or nil.
func (im *importer) lowered(part native.Part) *action.Command {
	for _, f := range im.std.Command(part.Text).Findings {
		if f.Action.Kind == action.Run {
			return f.Action.Command
		}
	}
	return nil
}

// flagsIn returns the condition for a word that is one flag or a bundle of them, or "".
func (im *importer) flagsIn(command *action.Command, word string) string {
	if command == nil || !draft.IsFlag(word) || strings.Contains(word, marker) {
		return ""
	}
	if command.Given(word) == pattern.Yes {
		return "flag " + word
	}
	var flags []string
	for _, letter := range word[1:] {
		flags = append(flags, "-"+string(letter))
	}
	if slices.ContainsFunc(flags, func(flag string) bool { return command.Given(flag) != pattern.Yes }) {
		return ""
	}
	return "flag " + strings.Join(flags, " and flag ")
}
