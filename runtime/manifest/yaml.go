package manifest

import (
	"slices"
	"strconv"
	"strings"

	"rulec/runtime/pattern"
)

// readYAML reads the first document of a text, and gives up on syntax that it does not know.
//
// The YAML libraries compile regexps and fill tables when a program starts, which every call of the hook would
// pay for. So this reads the part of YAML that manifests use, and a test holds it equal to a library.
func readYAML(host Host, text string) *node {
	root, ok := parseYAML(text)
	if !ok {
		host.GiveUp("its YAML is not understood")
	}
	return root
}

func parseYAML(text string) (root *node, ok bool) {
	p := yamlParser{text: text, anchors: map[string]*node{}}
	p.skipBlank()
	if p.atMarker("---") {
		p.at += len("---")
	}
	root = p.block(-1, false)
	p.skipBlank()
	return root, !p.failed && (p.done() || p.atMarker("---") || p.atMarker("..."))
}

type yamlParser struct {
	text    string
	at      int
	anchors map[string]*node
	depth   int
	copied  int // entries, by merge keys
	failed  bool
}

func (p *yamlParser) done() bool   { return p.failed || p.at >= len(p.text) }
func (p *yamlParser) rest() string { return p.text[p.at:] }
func (p *yamlParser) column() int  { return p.at - strings.LastIndexByte(p.text[:p.at], '\n') - 1 }

func (p *yamlParser) line() string {
	line, _, _ := strings.Cut(p.rest(), "\n")
	return line
}

func (p *yamlParser) peek() byte {
	if p.done() {
		return 0
	}
	return p.text[p.at]
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

// atSign reports whether a sign comes next, with a space after it.
func (p *yamlParser) atSign(sign string) bool {
	after, found := strings.CutPrefix(p.rest(), sign)
	return found && (after == "" || isSpace(after[0]))
}

func (p *yamlParser) atMarker(marker string) bool { return p.atSign(marker) && p.column() == 0 }

// skipBlank passes spaces and comments, and reports whether it came to another line.
func (p *yamlParser) skipBlank() (newLine bool) {
	for {
		switch c := p.peek(); {
		case c == '#':
			p.at += len(p.line())
		case isSpace(c):
			newLine = newLine || c == '\n'
			p.at++
		default:
			return newLine
		}
	}
}

func (p *yamlParser) ended() bool { return p.done() || p.atMarker("---") || p.atMarker("...") }

func (p *yamlParser) enter() (leave func()) {
	p.depth++
	p.failed = p.failed || p.depth > maxDepth
	return func() { p.depth-- }
}

// block reads a value whose lines are indented by more than parent. A list that is a key's value may be level with it.
func (p *yamlParser) block(parent int, afterKey bool) *node {
	defer p.enter()()
	newLine := p.skipBlank()
	if p.ended() || newLine && p.column() <= parent && (!afterKey || p.column() < parent || !p.atSign("-")) {
		return &node{}
	}
	switch c := p.peek(); {
	case c == '&' || c == '!':
		property := p.name()
		// On the line of a key, it would belong to that key and not to the map.
		p.at += len(p.rest()) - len(strings.TrimLeft(p.rest(), " \t"))
		p.failed = p.failed || p.atKey()
		value := p.block(parent, afterKey)
		if c == '&' {
			p.anchors[property] = value
		}
		// A tag may change what text means.
		p.failed = p.failed || c == '!' && property != "!str"
		return value
	case p.atSign("-"):
		return p.blockList(p.column())
	case c == '|' || c == '>':
		return &node{text: p.blockScalar(parent)}
	case p.atSign("?"):
		p.failed = true
		return &node{}
	case (newLine || !afterKey) && p.atKey():
		return p.blockMap(p.column())
	case strings.IndexByte(`[{"'*`, c) >= 0:
		return p.flow()
	}
	return &node{text: p.plain(parent)}
}

// name reads an anchor, alias or tag, without its first character.
func (p *yamlParser) name() string {
	length := strings.IndexAny(p.rest(), " \t\n,]}")
	if length < 0 {
		length = len(p.rest())
	}
	name := p.rest()[1:length]
	p.at += length
	return name
}

func (p *yamlParser) blockList(indent int) *node {
	list := &node{}
	for !p.ended() && p.column() == indent && p.atSign("-") {
		p.at++
		list.children = append(list.children, p.block(indent, false))
		p.skipBlank()
	}
	return list
}

func (p *yamlParser) atKey() bool {
	probe := *p
	_, ok := probe.key()
	return ok
}

// key reads a key of a block, with its colon.
func (p *yamlParser) key() (key string, ok bool) {
	switch p.peek() {
	case '[', '{', '&', '*', '!':
		return "", false
	case '"', '\'':
		key = p.quoted()
		p.at += len(p.rest()) - len(strings.TrimLeft(p.rest(), " \t"))
	default:
		key = p.plainPart("")
	}
	if !p.atSign(":") {
		return "", false
	}
	p.at++
	return key, true
}

func (p *yamlParser) blockMap(indent int) *node {
	m := &node{isMap: true}
	for !p.ended() && p.column() == indent {
		key, ok := p.key()
		p.failed = p.failed || !ok
		p.add(m, key, p.block(indent, true))
		p.skipBlank()
	}
	return m
}

// add puts a value into a map. The key << takes in other maps, under the entries that are written out.
func (p *yamlParser) add(m *node, key string, value *node) {
	if key != "<<" {
		entry := *value
		entry.key = key
		m.children = append(m.children, &entry)
		return
	}
	for _, other := range value.list() {
		m.children = slices.Concat(other.entries(), m.children)
		p.copied += len(m.children)
		if p.copied > maxValue {
			p.failed = true
			return
		}
	}
}

// plainPart reads unquoted text up to the end of its line, a comment, a key's colon or one of stops.
func (p *yamlParser) plainPart(stops string) string {
	start := p.at
	for !p.done() && p.peek() != '\n' && !p.atSign(":") && strings.IndexByte(stops, p.peek()) < 0 {
		if p.peek() == '#' && p.at > 0 && isSpace(p.text[p.at-1]) {
			break
		}
		p.at++
	}
	return strings.TrimRight(p.text[start:p.at], " \t")
}

// lineBreaks passes the spaces from the end of a line on, and returns what they fold to.
func (p *yamlParser) lineBreaks() string {
	start := p.at
	for isSpace(p.peek()) {
		p.at++
	}
	if breaks := strings.Count(p.text[start:p.at], "\n"); breaks > 1 {
		return strings.Repeat("\n", breaks-1)
	}
	return " "
}

// plain reads unquoted text, which goes on in the lines that are indented by more than parent.
func (p *yamlParser) plain(parent int) string { return p.plainUntil(parent, "") }

func (p *yamlParser) plainUntil(parent int, stops string) string {
	var text strings.Builder
	text.WriteString(p.plainPart(stops))
	for p.peek() == '\n' {
		end := p.at
		fold := p.lineBreaks()
		if p.ended() || p.column() <= parent || strings.IndexByte("#"+stops, p.peek()) >= 0 {
			p.at = end
			break
		}
		text.WriteString(fold + p.plainPart(stops))
	}
	return text.String()
}

func (p *yamlParser) quoted() string {
	mark := p.peek()
	var text []byte
	for p.at++; !p.done(); {
		switch c := p.peek(); {
		case mark == '\'' && strings.HasPrefix(p.rest(), "''"):
			text, p.at = append(text, c), p.at+2
		case c == mark:
			p.at++
			return string(text)
		case c == '\\' && mark == '"':
			text = append(text, p.escape()...)
		case c == '\n':
			for len(text) > 0 && (text[len(text)-1] == ' ' || text[len(text)-1] == '\t') {
				text = text[:len(text)-1]
			}
			text = append(text, p.lineBreaks()...)
		default:
			text, p.at = append(text, c), p.at+1
		}
	}
	p.failed = true
	return ""
}

func (p *yamlParser) escape() string {
	char, _, tail, err := strconv.UnquoteChar(p.rest(), '"')
	if err == nil {
		p.at = len(p.text) - len(tail)
		return string(pattern.Literal(string(char)))
	}
	p.at++
	switch c := p.peek(); c {
	case '\n':
		return strings.TrimPrefix(p.lineBreaks(), " ")
	case ' ', '/', '\t':
		p.at++
		return string(rune(c))
	case 'e':
		p.at++
		return "\x1b"
	case '0':
		p.at++
		return "\x00"
	}
	p.failed = true
	return ""
}

// blockScalar reads the text under | or >. It always ends in one line break or none, which is all the same to a shell.
func (p *yamlParser) blockScalar(parent int) string {
	header, _, _ := strings.Cut(p.line(), "#")
	p.at += len(p.line())
	indent := 0
	if digit := strings.IndexAny(header, "123456789"); digit >= 0 {
		indent = max(parent, 0) + int(header[digit]-'0')
	}
	var lines []string
	for !p.done() {
		line, _, _ := strings.Cut(p.text[p.at+1:], "\n")
		content := strings.TrimLeft(line, " ")
		depth := len(line) - len(content)
		if content != "" && indent == 0 {
			indent = max(depth, parent+1, 1)
		}
		if content != "" && depth < indent {
			break
		}
		if indent == 0 {
			lines = append(lines, "")
		} else {
			lines = append(lines, line[min(indent, len(line)):])
		}
		p.at += len(line) + 1
	}
	text := strings.Join(lines, "\n")
	if header[0] == '>' {
		text = folded(lines)
	}
	text = strings.TrimRight(text, "\n")
	if text == "" || strings.Contains(header, "-") {
		return text
	}
	return text + "\n"
}

// folded joins lines with blanks, except around those that are empty or indented further.
func folded(lines []string) string {
	var text strings.Builder
	previous, empty := "", 0
	for _, line := range lines {
		if line == "" {
			empty++
			continue
		}
		switch {
		case previous != "" && (isSpace(previous[0]) || isSpace(line[0])):
			empty++
		case previous != "" && empty == 0:
			text.WriteByte(' ')
		}
		text.WriteString(strings.Repeat("\n", empty) + line)
		previous, empty = line, 0
	}
	return text.String()
}

// flow reads a value in brackets or quotes, an alias, or plain text within brackets.
func (p *yamlParser) flow() *node {
	defer p.enter()()
	p.skipBlank()
	switch p.peek() {
	case '"', '\'':
		return &node{text: p.quoted()}
	case '*':
		if value := p.anchors[p.name()]; value != nil {
			return value
		}
		p.failed = true
		return &node{}
	case '&':
		name := p.name()
		p.anchors[name] = p.flow()
		return p.anchors[name]
	case '[':
		return p.flowCollection(']')
	case '{':
		return p.flowCollection('}')
	case '!', '?':
		p.failed = true
	}
	return &node{text: p.plainUntil(-1, ",[]{}")}
}

func (p *yamlParser) flowCollection(end byte) *node {
	n := &node{isMap: end == '}'}
	for p.at++; ; p.at++ {
		p.skipBlank()
		if p.peek() != end {
			p.flowMember(n)
			p.skipBlank()
		}
		if p.peek() != ',' {
			break
		}
	}
	if p.peek() != end {
		p.failed = true
		return n
	}
	p.at++
	return n
}

func (p *yamlParser) flowMember(n *node) {
	first, value := p.flow(), &node{}
	p.skipBlank()
	isPair := p.peek() == ':'
	if isPair {
		p.at++
		value = p.flow()
	}
	switch {
	case n.isMap:
		p.add(n, first.text, value)
	case isPair:
		pair := &node{isMap: true}
		p.add(pair, first.text, value)
		n.children = append(n.children, pair)
	default:
		n.children = append(n.children, first)
	}
}
