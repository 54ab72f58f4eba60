package transcript

import "strings"

// relayed are the elements in which a client passes on the words of a task or of another agent.
var relayed = [...]string{"task-notification", "agent-message", "teammate-message", "cross-session-message"}

// OwnWords parts a prompt into what the person wrote and what they pasted, and drops what the client added.
func OwnWords(prompt string) (own, pasted string) {
	for _, name := range relayed {
		if strings.HasPrefix(strings.TrimSpace(prompt), "<"+name) {
			return "", ""
		}
	}
	own, pasted = cutElements(prompt, "pasted_content", "[pasted text]")
	for _, name := range relayed {
		own, _ = cutElements(own, name, "")
	}
	for _, added := range [...]string{"system-reminder", "ide_selection", "ide_opened_file", "bash-stdout", "bash-stderr", "local-command-stdout", "command-message"} {
		own, _ = cutElements(own, added, "")
	}
	for _, tag := range [...]string{"</command-name>\n", "<command-name>", "</command-name>", "<command-args>", "</command-args>"} {
		own = strings.ReplaceAll(own, tag, " ")
	}
	return own, pasted
}

// cutElements replaces each <name …>…</name …>. An element reaches to the last closing tag that
// repeats its attributes, so that its content cannot close it early.
func cutElements(text, name, replacement string) (kept, cut string) {
	for {
		before, rest, found := strings.Cut(text, "<"+name)
		if !found {
			return kept + text, cut
		}
		attributes, content, _ := strings.Cut(rest, ">")
		kept, text = kept+before+replacement, ""
		for _, closing := range [...]string{"</" + name + attributes + ">", "</" + name + ">"} {
			if end := strings.LastIndex(content, closing); end >= 0 {
				content, text = content[:end], content[end+len(closing):]
				break
			}
		}
		cut += content + "\n"
	}
}
