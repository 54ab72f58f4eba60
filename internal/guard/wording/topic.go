package wording

import (
	"slices"
	"strings"
)

// Words such as "bounce" and "get rid of" mean many things, so a rule's topic can say what a request must look like:
//
//	"deploy"      any request that names it
//	"reseed!"     only a plain order, with this as its verb or its object
//	"purge ..."   only a plain order with this verb, and with one of the rule's objects
//	"... branch"  such an object; "... it" stands for any pronoun or path
//	"(several)"   a plural asks for several calls
const (
	orderMark   = "!"
	verbMark    = " ..."
	objectMark  = "... "
	severalMark = "(several)"
)

// Bare returns a topic without its mark. It is empty for an entry that names no topic by itself.
func Bare(topic string) string {
	if topic == severalMark || strings.HasPrefix(topic, objectMark) {
		return ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(topic, verbMark), orderMark)
}

// TakesPlurals reports whether a rule with these topics lets a bare plural ask for several calls.
func TakesPlurals(topics []string) bool { return slices.Contains(topics, severalMark) }

var (
	// handling verbs act on a thing itself, and so make an order of a noun: "add a cron job".
	handling = []string{"add", "install", "set up", "setup", "set", "create", "write", "make", "update", "change", "edit", "fix", "configure", "enable", "disable",
		"remove", "delete", "replace", "put", "run", "start", "use", "load", "read", "show", "print", "get", "take", "open", "file", "post", "send", "store",
		"save", "point", "renew", "serve", "bind", "clean up", "prune", "purge", "do", "i want", "i need", "i'd like"}
	// urging words may come before an order's verb, as the polite ones do.
	urging = []string{"i need you to", "we need to", "you need to", "could we", "don't forget to", "and", "but"}
	// places lead from a verb to the thing that it changes: "add the linter to the hook".
	places = []string{"to", "in", "into", "from", "on", "with", "as"}
	// closing words may follow an object.
	closing = []string{"that", "which", "called", "named", "so", "saying", "please", "now", "again", "too", "first", "if", "when", "once", "for", "but", "i", "we", "you",
		"here", "locally", "today", "one", "entirely", "completely", "using", "via", "since", "because"}
	pronouns = []string{"it", "them", "this", "that", "these", "those", "everything", "both", "all"}
	// trailing words end a Chinese order.
	trailing = []string{"掉", "了", "吧", "一下"}
)

// Requests reports whether a sentence that prohibits nothing asks for a topic, which is one of a rule's normalized topics.
func (w Reader) Requests(text, topic string, topics []string) bool {
	bare := Bare(topic)
	if !w.Asks(text, bare) {
		return false
	}
	if bare == topic && Mentions(text, topic) {
		return true
	}
	o := order{topic: bare, needsObject: strings.HasSuffix(topic, verbMark)}
	for _, entry := range topics {
		if object, found := strings.CutPrefix(entry, objectMark); found {
			o.objects = append(o.objects, object)
		}
	}
	subject := ""
	for _, step := range stepsOf(strings.ReplaceAll(text, ": ", ", ")) {
		step = skipAll(step, polite, urging)
		// In "the hook is broken, fix it", the object stands in the step before.
		if verb, found := strings.CutSuffix(strings.TrimRight(step, ".! "), " it"); found && subject != "" && o.isGivenBy(verb+" "+subject) {
			return true
		}
		if o.isGivenBy(step) {
			return true
		}
		subject = strings.TrimSpace(upTo(step, verdicts, 0))
		if !startsWithAny(step, articles) {
			subject = ""
		}
	}
	return false
}

// order is what a step must say to ask for a marked topic, or for an unmarked one in another form.
type order struct {
	topic       string
	needsObject bool
	objects     []string
}

func (o order) isGivenBy(step string) bool {
	if first := []rune(o.topic)[0]; first > '\x7f' && !spaced(first) {
		return o.isGivenUnspaced(step)
	}
	words, wanted := wordsOf(step), wordsOf(o.topic)
	if len(words) == 0 || len(wanted) == 0 {
		return false
	}
	if rest, found := cutVerb(words, wanted); found {
		// A particle may be parted from its verb by any object at all: "tear the mock down".
		parted := len(wanted) == 2 && slices.Contains(particles, wanted[1]) && !Mentions(step, o.topic)
		if o.needsObject || parted && o.objects != nil {
			return o.fits(rest)
		}
		return parted || endsObject(rest) || slices.Contains(articles, rest[0]) || slices.Contains(pronouns, rest[0])
	}
	if object, found := cutAny(step, handling); found && !o.needsObject && isObject(wordsOf(object), o.topic) {
		return true
	}
	return o.isWishedBy(words, wanted[0])
}

// isWishedBy reports whether a step wants a fitting thing done, and says no more: "the old branch should be deleted".
func (o order) isWishedBy(words []string, verb string) bool {
	at := slices.IndexFunc(words, func(word string) bool { return isParticiple(word, verb) })
	if at < 0 || at+1 < len(words) && !slices.Contains(particles, words[at+1]) && !startsWithAny(words[at+1], []string{"now", "please", "too", "today"}) {
		return false
	}
	subject := wordsOf(upTo(skipAll(strings.Join(words[:at], " "), wishing), wishing, 0))
	return len(subject) == 1 && slices.Contains(pronouns, subject[0]) || o.fits(subject)
}

// isGivenUnspaced reads Chinese, where the object follows its verb or is moved before it.
func (o order) isGivenUnspaced(step string) bool {
	before, after, found := strings.Cut(strings.TrimRight(step, ".!。 "), o.topic)
	if !found || before != "" && !startsWithAny(before, fronting) {
		return false
	}
	after = skipAll(after, trailing)
	for _, word := range slices.Backward(trailing) {
		after = strings.TrimSuffix(after, word)
	}
	return !o.needsObject || endsWithAny(before+after, o.objects) || o.fits(wordsOf(after))
}

// cutVerb returns what follows a topic that starts an order. The verb must be in its base form.
func cutVerb(words, wanted []string) (rest []string, found bool) {
	const longestObject = 4
	if words[0] != wanted[0] {
		return nil, false
	}
	rest = words[1:]
	if len(wanted) == 2 && slices.Contains(particles, wanted[1]) {
		at := slices.Index(rest, wanted[1])
		if at < 0 || at > longestObject {
			return nil, false
		}
		return slices.Concat(rest[:at], rest[at+1:]), true
	}
	return cutWords(rest, wanted[1:])
}

// cutWords removes the wanted words from the start of a phrase, whatever its articles and plurals.
func cutWords(words, wanted []string) (rest []string, found bool) {
	for _, word := range wanted {
		for len(words) > 0 && words[0] != word && slices.Contains(articles, words[0]) {
			words = words[1:]
		}
		switch {
		case len(words) > 0 && isFormOf(words[0], word):
			words = words[1:]
		case !slices.Contains(articles, word):
			return nil, false
		}
	}
	return words, true
}

// fits reports whether the words after a verb name one of the rule's objects.
func (o order) fits(words []string) bool {
	return slices.ContainsFunc(o.objects, func(object string) bool {
		if object != "it" {
			return isObject(words, object)
		}
		return len(words) == 0 || (slices.Contains(pronouns, words[0]) || isLiteral(words[0])) && endsObject(words[1:])
	})
}

// isObject reports whether a noun is what a verb acts on, or the place in which it acts.
// In "the branch selector" and "the padding around the table", it is neither.
func isObject(words []string, noun string) bool {
	const longestLead = 8
	wanted, placed := wordsOf(noun), false
	for i, word := range words[:min(len(words), longestLead)] {
		// In "branch old", the noun has no article, and its name follows.
		if rest, found := cutWords(words[i:], wanted); found && (endsObject(rest) || i == 0 && len(rest) == 1 && !slices.Contains(articles, word)) {
			return true
		}
		isPlace := slices.Contains(places, word)
		if isPlace && placed || !isPlace && word != "of" && slices.Contains(prepositions, word) || i > 0 && word == "that" && !placed ||
			slices.Contains(embedding, word) || slices.Contains(relating, word) {
			return false
		}
		placed = placed || isPlace
	}
	return false
}

// relating words tie a thing to another that the verb leaves alone.
var relating = []string{"around", "above", "below", "between", "near", "behind", "over", "without", "like", "if"}

// endsObject reports whether the words after a noun leave it the head of its phrase.
func endsObject(rest []string) bool {
	return len(rest) == 0 || slices.Contains(prepositions, rest[0]) || slices.Contains(closing, rest[0]) || isLiteral(rest[0])
}

// isLiteral reports whether a word is a path, an option, a number or the like, and no word of the language.
func isLiteral(word string) bool {
	return strings.ContainsAny(word, "/._#~\"'\x000123456789") && !strings.Contains(word, "(") && !strings.HasSuffix(word, "'s")
}
