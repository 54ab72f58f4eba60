package client

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/guard/transcript"
	"rulec/runtime/disk"
)

// The notes that claudeSaid keeps between records. Each goes on with an id.
const (
	dueAnswer    = "answer "
	duePrefilled = "prefilled " // the agent gave answers with its question
	dueText      = "text "      // and then a blank and the command's name

	maxDue = 8
)

// claudeSaid reads the answers to AskUserQuestion, and slash commands.
func claudeSaid(record []byte, path string, due []string) (said transcript.Said, stillDue []string) {
	if len(due) == 0 && !bytes.Contains(record, []byte(`"AskUserQuestion"`)) && !bytes.Contains(record, []byte("command-name")) {
		return said, nil
	}
	field := transcript.Parse(record).Map()
	kind, content := field["type"].Str, field["message"].Get("content")
	if field["isSidechain"].Bool() || kind != "user" && kind != "assistant" {
		return said, due
	}
	if i := slices.IndexFunc(due, func(note string) bool { return strings.HasPrefix(note, dueText) }); i >= 0 {
		name, follows := strings.CutPrefix(due[i], dueText+field["parentUuid"].Str+" ")
		if follows && kind == "user" && field["isMeta"].Bool() {
			said = commandText(name, cmp.Or(content.Str, content.Get("0.text").Str), field["cwd"].Str, path)
		}
		due = slices.Delete(due, i, i+1)
	}
	for _, block := range content.Array() {
		switch id := block.Get("tool_use_id").Str; {
		case kind == "assistant" && block.Get("type").Str == "tool_use" && block.Get("name").Str == "AskUserQuestion":
			note := dueAnswer
			if input := block.Get("input"); input.Get("answers").Exists() || input.Get("annotations").Exists() || input.Get("response").Exists() {
				note = duePrefilled
			}
			due = append(due[max(0, len(due)+1-maxDue):], note+block.Get("id").Str)
		case kind == "user" && (slices.Contains(due, dueAnswer+id) || slices.Contains(due, duePrefilled+id)):
			said = chosenAnswers(field, slices.Contains(due, duePrefilled+id))
			due = slices.DeleteFunc(due, func(note string) bool { return note == dueAnswer+id || note == duePrefilled+id })
		}
	}
	if name, source := calledCommand(field); name != "" {
		due = append(due, dueText+field["uuid"].Str+" "+name)
		if source == transcript.PrintMode && !field["promptSource"].Exists() { // any other call is a prompt as well
			said = transcript.Said{Message: transcript.Message{Source: source, Text: content.Str}, Command: name}
		}
	}
	said.ID = field["uuid"].Str + "." + transcript.Digest([]byte(field["timestamp"].Str+said.Text))
	return said, due
}

// chosenAnswers returns the labels that a person chose and the text that they typed, if the record proves that one did.
func chosenAnswers(field map[string]gjson.Result, prefilled bool) (said transcript.Said) {
	result, decision := field["toolUseResult"], field["permissionDecision"]
	// A hook can answer in the person's place, and so does the client when they are away.
	if decision.Get("decision").Str != "accept" || !strings.HasPrefix(decision.Get("source").Str, "user_") || result.Get("afkTimeoutMs").Exists() {
		return said
	}
	notes, lines := result.Get("annotations").Map(), []string{result.Get("response").Str}
	for question, answer := range result.Get("answers").ForEach {
		if note := notes[question.Str]; !note.Get("unanswered").Exists() {
			said.Questions, lines = append(said.Questions, question.Str), append(lines, answer.Str, note.Get("notes").Str)
		}
	}
	said.Text = strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
	switch {
	case prefilled:
		said.Source = transcript.Unverified
	case strings.HasPrefix(field["entrypoint"].Str, "sdk"): // a program answered, perhaps for a person
		said.Source = transcript.PrintMode
	default:
		said.Source = transcript.Typed
	}
	return said
}

// calledCommand returns the slash command that a person, or a script in their place, calls in a record.
func calledCommand(field map[string]gjson.Result) (name string, source transcript.Source) {
	text := field["message"].Get("content").Str
	switch {
	case field["type"].Str != "user" || field["isMeta"].Bool() || field["isCompactSummary"].Bool() || !strings.HasPrefix(text, "<command-"):
		return "", ""
	case field["origin"].Get("kind").Str == "human":
		source = transcript.Typed
	case !field["origin"].Exists() && field["turnOrigin"].Str == "sdk":
		source = transcript.PrintMode
	default:
		return "", ""
	}
	_, name, _ = strings.Cut(text, "<command-name>")
	name, _, _ = strings.Cut(name, "</command-name>")
	return name, source
}

// commandText returns the lines of an expanded command that also stand in its file. The others may be the
// output of an inline command, which is no more the user's word than a tool's result is.
func commandText(name, expanded, cwd, transcriptPath string) (said transcript.Said) {
	file, source := commandFile(strings.TrimPrefix(name, "/"), cwd, filepath.Dir(filepath.Dir(filepath.Dir(transcriptPath))))
	var kept []string
	for line := range strings.Lines(file) {
		line = strings.TrimRight(line, "\r\n")
		// The arguments are left as $ARGUMENTS or $1; the message that called the command has them.
		fixed, _, _ := strings.Cut(line, "$")
		if !strings.Contains(line, "!`") && strings.Contains(expanded, strings.TrimSpace(fixed)) {
			kept = append(kept, line)
		}
	}
	if text := strings.TrimSpace(strings.Join(kept, "\n")); text != "" {
		said = transcript.Said{Message: transcript.Message{Source: source, Text: text}, Command: name}
	}
	return said
}

// commandFile returns the text of a command or skill. The project's comes first, so that it never passes for the user's own.
func commandFile(name, cwd, settings string) (text string, source transcript.Source) {
	path := filepath.Join(strings.Split(name, ":")...)
	if !filepath.IsLocal(path) || strings.ContainsAny(name, `*?[\`) {
		return "", ""
	}
	read := func(folder, path string) (string, bool) {
		for _, file := range [...]string{filepath.Join(folder, "skills", path, "SKILL.md"), filepath.Join(folder, "commands", path+".md")} {
			if text, found := new(disk.Disk).ReadFile(file); found {
				return strings.TrimPrefix(text, "\ufeff"), true
			}
		}
		return "", false
	}
	for dir := cwd; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if folder := filepath.Join(dir, ".claude"); folder != settings {
			if text, found := read(folder, path); found {
				return text, transcript.ProjectCommand
			}
		}
	}
	if text, found := read(settings, path); found {
		return text, transcript.OwnCommand
	}
	// A repository's settings can ask for a plugin, so its commands count as the project's.
	plugin, rest, _ := strings.Cut(name, ":")
	versions, _ := filepath.Glob(filepath.Join(settings, "plugins", "cache", "*", plugin, "*"))
	for _, folder := range slices.Backward(versions) {
		if text, found := read(folder, filepath.Join(strings.Split(rest, ":")...)); found {
			return text, transcript.ProjectCommand
		}
	}
	return "", ""
}
