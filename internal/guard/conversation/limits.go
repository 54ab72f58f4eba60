package conversation

import (
	"slices"

	"rulec/internal/guard/transcript"
	"rulec/internal/guard/wording"
	"rulec/runtime"
	"rulec/runtime/bytecode"
)

// limit is a hold on one rule that a file of instructions, or the text of a slash command, sets.
type limit struct {
	rule, topic, said, source string
	message                   int // the Number of the command's message; 0 for a file
	onRequest, mainOnly       bool
	lifted                    bool
}

// maxLimits keeps the state small, whatever a repository's files hold.
const maxLimits = 200

// limitsIn returns the holds that a Markdown text sets.
func (c *Conversation) limitsIn(text, source string) (limits []limit) {
	written := wording.Limits(text)
	if len(written) == 0 {
		return nil
	}
	words := wording.Of(c.policy)
	for _, rule := range HoldableRules(c.policy) {
		if rule.Tier == bytecode.SoftDeny {
			continue // its topics are things, such as "secret", of which files say much that is no limit
		}
		topics := topicsOf(rule)
		// No file means to hold every edit by "don't change code without approval".
		holdsEdits := words.ForbidsAny("don't change any file", topics)
		for _, w := range written {
			for i, topic := range topics {
				covers, mainOnly := w.Covers(topic)
				if topic == "" || !covers || holdsEdits && !w.IsTotal() {
					continue
				}
				said := runtime.New(c.policy).Redactor().Text(w.Said)
				limits = addLimit(limits, limit{rule: rule.Name, topic: wording.Bare(rule.Topics[i]), said: said, source: source, onRequest: w.OnRequest, mainOnly: mainOnly})
				break
			}
		}
	}
	return limits
}

// addLimit adds a limit, unless its source has already said as much in other words.
func addLimit(limits []limit, l limit) []limit {
	same := func(old limit) bool {
		return old.rule == l.rule && old.source == l.source && old.onRequest == l.onRequest && old.mainOnly == l.mainOnly
	}
	if len(limits) == maxLimits || slices.ContainsFunc(limits, same) {
		return limits
	}
	return append(limits, l)
}

func (c *Conversation) limitsOn(rule bytecode.RuleInfo) (holds []Hold) {
	for _, l := range c.limits {
		if l.rule == rule.Name && !l.lifted {
			holds = append(holds, Hold{
				Rule: rule, Topic: l.topic, Said: l.said, Source: l.source, Standing: true,
				message: l.message, onRequest: l.onRequest, mainOnly: l.mainOnly,
			})
		}
	}
	return holds
}

// requestLife is for how many messages a request waits that the agent has not yet acted on.
const requestLife = 4

// requestFor returns the request that meets a limit such as "never push unless asked". It serves every
// call until the person speaks again, since a commit that a hook rejects must be made twice.
func (c *Conversation) requestFor(h Hold) (request Consent, found bool) {
	if !h.onRequest {
		return request, false
	}
	messages, _ := c.Messages() // without them there is no request
	words, topics, key := wording.Of(c.policy), topicsOf(h.Rule), "@"+h.Rule.Name
	for _, m := range slices.Backward(messages[max(0, len(messages)-requestLife):]) {
		latest := m.Number == messages[len(messages)-1].Number && !c.awaited
		if m.Source != transcript.Typed || m.Number <= h.message || !latest && c.spent[key] >= m.Number || !words.Orders(m.Text, topics) {
			continue
		}
		takesBack := func(p prohibition) bool {
			return p.message > m.Number && (wording.Interrupts(p.text) || words.ForbidsAny(p.text, topics))
		}
		return Consent{m.Number, []string{key}}, !slices.ContainsFunc(c.prohibitions, takesBack)
	}
	return request, false
}

// Serve notes that the agent has acted on these requests.
func (c *Conversation) Serve(requests []Consent) {
	for _, request := range requests {
		c.stale = c.stale || c.spent[request.topics[0]] < request.message
		c.spend(request)
	}
}
