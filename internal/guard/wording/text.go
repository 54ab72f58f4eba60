package wording

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"rulec/internal/support/collect"
)

// Normalize returns the one spelling in which words are compared: lower case, plain punctuation,
// no Markdown emphasis, and one blank or line break for each run of them.
func Normalize(text string) string {
	out := make([]byte, 0, len(text))
	for _, r := range text {
		if r >= '！' && r <= '～' {
			r -= '！' - '!'
		}
		switch {
		case r == '’' || r == '‘' || r == '´' || r == 'ʼ':
			out = append(out, '\'')
		case r == '“' || r == '”':
			out = append(out, '"')
		case r == '*' || r == '`' || r == '\ufeff' || r >= '\u200b' && r <= '\u200f':
			if r == '*' && (len(out) == 0 || out[len(out)-1] == '\n') {
				out = append(out, '-') // a bullet
			}
		case !unicode.IsSpace(r):
			out = utf8.AppendRune(out, unicode.ToLower(r))
		case len(out) == 0:
		case out[len(out)-1] != ' ' && out[len(out)-1] != '\n':
			out = append(out, ' ')
			fallthrough
		default:
			if r == '\n' {
				out[len(out)-1] = '\n'
			}
		}
	}
	return strings.TrimSpace(string(out))
}

// Quoted yields each sentence of a message that a quote touches, followed by the sentences after it.
// The quote is normalized, and on one line.
func Quoted(message, quote string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		text := Normalize(unquoted(message))
		all, oneLine := sentences(text), strings.ReplaceAll(text, "\n", " ")
		texts := collect.Map(all, func(s sentence) string { return s.text })
		for at := find(oneLine, quote, 0); at >= 0; at = find(oneLine, quote, at+1) {
			for i, s := range all {
				if s.end > at && s.start < at+len(quote) && !yield(texts[i:]) {
					return
				}
			}
		}
	}
}

// unquoted leaves out what a message only shows: lines after ">", and blocks of code that it does not say to run.
func unquoted(message string) string {
	var kept strings.Builder
	lead, inBlock := "", false
	for line := range strings.Lines(message) {
		switch bare := strings.TrimSpace(line); {
		case strings.HasPrefix(bare, "```") && strings.Count(bare, "```") == 1:
			inBlock = !inBlock
		case strings.HasPrefix(bare, ">"), inBlock && !containsAny(Normalize(lead), ordering):
		default:
			kept.WriteString(line)
			if !inBlock && bare != "" {
				lead = bare[max(0, len(bare)-maxScope):]
			}
		}
	}
	return kept.String()
}

// sentence is a part of a normalized message. The text of a list's item starts with the list's lead-in.
type sentence struct {
	start, end int
	text       string
}

func sentences(message string) (all []sentence) {
	lead, leadUsed := "", false
	for start := 0; start < len(message); {
		end := sentenceEnd(message, start)
		text := strings.TrimSpace(strings.ReplaceAll(message[start:end], "\n", " "))
		item := strings.TrimLeft(text, "-•+#0123456789.) ")
		if startsLine := start > 0 && message[start-1] == '\n'; startsLine && item == text && leadUsed {
			lead = ""
		}
		if item != "" {
			all, leadUsed = append(all, sentence{start, end, lead + item}), true
		}
		if strings.HasSuffix(item, ":") {
			lead, leadUsed = item+" ", false
		}
		start = end
	}
	return all
}

func sentenceEnd(message string, start int) int {
	for i, r := range message[start:] {
		before, end := message[start:start+i], start+i+utf8.RuneLen(r)
		switch r {
		case '。', '!', '?':
			return end
		case '.':
			last := end == len(message) || message[end] == ' ' || message[end] == '\n'
			if last && !endsWithAny(before, abbreviations) && strings.Trim(before, "0123456789") != "" {
				return min(end+1, len(message))
			}
		case '\n':
			if !endsWithAny(before, unfinished) {
				return end
			}
		}
	}
	return len(message)
}

var (
	abbreviations = []string{"e.g", "i.e", "vs", ".."}
	// unfinished words end a line that was only wrapped.
	unfinished = []string{"not", "don't", "dont", "never", "to", "or", "and", "nor", "before", "without", "do", "any", "the", ",", "不要"}
)

// spaced reports whether a character belongs to a word of a script that parts its words with blanks.
func spaced(r rune) bool {
	const thai, hangulJamo, cjk = 0x0E00, 0x1200, 0x2E80
	return (r < thai || r >= hangulJamo && r < cjk) && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_')
}

// splitsWord reports whether a position lies inside a word.
func splitsWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return spaced(before) && spaced(after)
}

// inCompound reports whether a word that ends at a position goes on after a hyphen, as in --no-verify.
func inCompound(text string, end int) bool {
	return end+1 < len(text) && text[end] == '-' && splitsWord(text[end-1:end]+text[end+1:end+2], 1)
}

// find returns where a phrase next stands as whole words, or -1.
func find(text, phrase string, from int) int {
	for phrase != "" && from < len(text) {
		i := strings.Index(text[from:], phrase)
		if i < 0 {
			break
		}
		from += i
		if !splitsWord(text, from) && !splitsWord(text, from+len(phrase)) && !inCompound(text, from+len(phrase)) {
			return from
		}
		from++
	}
	return -1
}

func containsAny(text string, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return find(text, phrase, 0) >= 0 })
}

// upTo returns the text before the first of the phrases that stands at or after a position.
func upTo(text string, phrases []string, from int) string {
	for _, phrase := range phrases {
		if at := find(text, phrase, from); at >= 0 {
			text = text[:at]
		}
	}
	return text
}

// cutAny removes the longest of the phrases that starts the text.
func cutAny(text string, phrases []string) (rest string, found bool) {
	longest := 0
	for _, phrase := range phrases {
		if len(phrase) > longest && strings.HasPrefix(text, phrase) && !splitsWord(text, len(phrase)) {
			longest = len(phrase)
		}
	}
	return text[longest:], longest > 0
}

func startsWithAny(text string, phrases []string) bool {
	_, found := cutAny(strings.TrimLeft(text, " "), phrases)
	return found
}

func endsWithAny(text string, phrases []string) bool {
	text = strings.TrimRight(text, " ")
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		return strings.HasSuffix(text, phrase) && !splitsWord(text, len(text)-len(phrase))
	})
}

// stem is what every form of a topic starts with: "merg" for merge and merging.
func stem(topic string) string {
	verb, _, _ := strings.Cut(topic, " ")
	if len(verb) > len("use") {
		return strings.TrimSuffix(verb, "e")
	}
	return verb
}

// cutTopic removes a topic from the start of the text. Its words may be plurals or gerunds,
// but not past tenses, which neither ask nor forbid.
func cutTopic(text, topic string) (rest string, found bool) {
	for word := range strings.SplitSeq(topic, " ") {
		base := stem(word)
		text = strings.TrimLeft(text, " ")
		if base == "" || !strings.HasPrefix(text, base) {
			return "", false
		}
		text, found = text[len(base):], false
		last, _ := utf8.DecodeLastRuneInString(base)
		silent, doubled := word[len(base):], string(last)+"ing"
		for _, ending := range [...]string{silent, silent + "s", "es", "ing", doubled, silent + "ment", silent + "ments"} {
			after, ok := strings.CutPrefix(text, ending)
			if next, _ := utf8.DecodeRuneInString(after); ok && (!spaced(last) || !spaced(next)) {
				text, found = after, true
				break
			}
		}
		if !found {
			return "", false
		}
	}
	return text, true
}

// Mentions reports whether a topic stands anywhere in the text.
func Mentions(text, topic string) bool { return len(exactMentions(text, topic)) > 0 }

// Clip bounds text to about n bytes, by leaving out its middle.
func Clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return strings.ToValidUTF8(text[:n*2/3], "") + " […] " + strings.ToValidUTF8(text[len(text)-n/3:], "")
}
