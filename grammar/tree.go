// Package grammar turns .gate text into a tree. It knows the shape of the
// language but few of its words: the compiler checks those, so that it can
// offer the nearest spelling.
package grammar

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// Position is a place in a source file.
type Position = lexer.Position

// File is one parsed source file.
type File struct {
	Decls []*Decl
}

// Decl is a top-level declaration. Exactly one of its forms is set.
type Decl struct {
	Pos       Position
	EndPos    Position
	Use       *Use       `parser:"  @@"`
	Server    *Server    `parser:"| @@"`
	Program   *Program   `parser:"| @@"`
	Set       *Set       `parser:"| @@"`
	Condition *Condition `parser:"| @@"`
	Rule      *Rule      `parser:"| @@"`
	Block     *Block     `parser:"| @@"`
}

// Name is a bare word.
type Name struct {
	Pos  Position
	Text string `parser:"@Word"`
}

// Use takes in `std`, one of its packs, a quoted file, or a pack from git, which `as` may name.
type Use struct {
	Target *Value `parser:"'use':Word @@"`
	As     *Name  `parser:"('as':Word @@)?"`
}

// Set defines or extends a named list of patterns.
type Set struct {
	Extend  bool  `parser:"('set':Word | @'extend':Word)"`
	Name    *Name `parser:"@@"`
	Kind    *Name `parser:"(':':Punct @@)? '=':Punct"`
	Members *List `parser:"@@"`
}

// Condition names alternatives for reuse.
type Condition struct {
	Name *Name   `parser:"'condition':Word @@"`
	When []*Expr `parser:"'{':Punct ('when':Word @@)* '}':Punct"`
}

// Rule is a rule of any tier.
type Rule struct {
	Tier      string      `parser:"@('allow':Word | 'soft_deny':Word | 'ask':Word | 'hard_deny':Word | 'hold':Word)"`
	Name      *Name       `parser:"@@"`
	Where     *Where      `parser:"@@?"`
	Overrides []*Selector `parser:"('overrides':Word @@ (',':Punct @@)*)?"`
	Items     []*RuleItem `parser:"'{':Punct @@* '}':Punct"`
}

// Selector picks rules by a category, a glob or a name. Exactly one of its forms is set.
type Selector struct {
	Pos      Position
	Category *string `parser:"  (?= 'category':Word String) 'category':Word @String"`
	Glob     *string `parser:"| @String"`
	Name     string  `parser:"| @Word"`
}

// Single returns the name of the one rule that the selector means, and false if it may mean several.
func (s *Selector) Single() (string, bool) {
	if s.Glob != nil && !strings.ContainsAny(*s.Glob, "*?{") {
		return *s.Glob, true
	}
	return s.Name, s.Name != ""
}

// Where says in which sandbox profile an allow's calls run.
type Where struct {
	Pos        Position
	Unconfined bool  `parser:"  @'unconfined':Word"`
	Only       bool  `parser:"| @'only':Word? 'in':Word"`
	Profile    *Name `parser:"  @@"`
}

// RuleItem is a `when` line, a case, or an attribute such as `reason`.
type RuleItem struct {
	Pos   Position
	When  *Expr  `parser:"  'when':Word @@"`
	Case  *Case  `parser:"| @@"`
	Key   *Name  `parser:"| @@"`
	Value *Value `parser:"  ((?= String | '[':Punct) @@)?"`
}

// Case is a claim about a rule.
type Case struct {
	Pos     Position
	Matches bool      `parser:"(@'matches':Word | 'ignores':Word)"`
	Call    *Call     `parser:"@@"`
	Details []*Detail `parser:"@@*"`
}

// Detail sets a case's place, or the verdict that it must get. It has either a Fact or a Key.
type Detail struct {
	Fact  *Name  `parser:"( 'with':Word @@"`
	Key   string `parser:"| @('in':Word | 'on':Word | 'as':Word | 'listing':Word | 'gives':Word | 'sandbox':Word | 'undo':Word) )"`
	Value *Value `parser:"@@"`
}

// Call is a shell command, or a tool with its input.
type Call struct {
	Pos   Position
	Text  string  `parser:"@(String | Word)"`
	Input *Object `parser:"@@?"`
}

// Object is a tool's input.
type Object struct {
	Fields []*Field `parser:"'{':Punct (@@ ',':Punct?)* '}':Punct"`
}

// Field is one member of an Object.
type Field struct {
	Key   string   `parser:"@(Word | String) ':':Punct"`
	Value *Element `parser:"@@"`
}

// Expr is a list of alternatives joined by `or`.
type Expr struct {
	Pos Position
	Or  []*Conjunction `parser:"@@ ('or':Word @@)*"`
}

// Conjunction is a list of terms joined by `and`.
type Conjunction struct {
	And []*Term `parser:"@@ ('and':Word @@)*"`
}

// Term is a test or a bracketed expression, perhaps under `not` or `from`.
type Term struct {
	Pos   Position
	Not   *Term `parser:"  'not':Word @@"`
	From  *Term `parser:"| 'from':Word @@"`
	Group *Expr `parser:"| '(':Punct @@ ')':Punct"`
	Test  *Test `parser:"| @@"`
}

// Test is a subject and the rest of its line, such as `option --env in production`.
type Test struct {
	Quantifier string `parser:"@('any':Word | 'every':Word | 'no':Word)?"`
	Subject    *Name  `parser:"@@"`
	Args       []*Arg `parser:"((?! Newline) (?! EndOfTest) @@)*"`
}

// Arg is one argument of a test or of a program's item.
type Arg struct {
	Pos   Position
	Flag  string `parser:"  @Flag"`
	Value *Value `parser:"| @@"`
	Rest  bool   `parser:"| @'...':Punct"`
}

// Value is a literal or a name. Exactly one of its forms is set.
type Value struct {
	Pos    Position
	Word   string  `parser:"  @Word"`
	String *string `parser:"| @String"`
	Regexp string  `parser:"| @Regexp"`
	List   *List   `parser:"| @@"`
}

// Text returns a word or string as it stands, and false for any other form.
func (v *Value) Text() (string, bool) {
	if v.String != nil {
		return *v.String, true
	}
	return v.Word, v.Word != ""
}

// List is a bracketed list, with an optional comma after each element.
type List struct {
	Elements []*Element `parser:"'[':Punct (@@ ',':Punct?)* ']':Punct"`
}

// Element is a member of a List or an Object. Objects occur only in a tool's input.
type Element struct {
	Pos    Position
	Flag   string  `parser:"  @Flag"`
	Value  *Value  `parser:"| @@"`
	Object *Object `parser:"| @@"`
}

// Program describes programs, adds to a description, or is a template for others.
type Program struct {
	Keyword string   `parser:"(@('program':Word | 'programs':Word | 'template':Word) | @'extend':Word 'program':Word)"`
	Names   []*Value `parser:"@@+"`
	Body    *Body    `parser:"@@"`
}

// Body holds the items of a program or subcommand.
type Body struct {
	Items []*Item `parser:"'{':Punct @@* '}':Punct"`
}

// Item is a line of a description, such as `option -o --output: write`.
type Item struct {
	Key   *Name   `parser:"@@"`
	Args  []*Arg  `parser:"((?! Newline) (?! EndOfItem) @@ | (?= Flag) @@)*"`
	Roles []*Role `parser:"(':':Punct @@ (',':Punct @@)*)?"`
	Body  *Body   `parser:"@@?"`
}

// Role is a role or trait after an item's colon.
type Role struct {
	Name    *Name   `parser:"@@"`
	Repeats bool    `parser:"@'...':Punct?"`
	Default *string `parser:"('or':Word @String)?"`
}

// Block is a group of settings, such as `classifier { … }`.
type Block struct {
	Kind    *Name    `parser:"@@"`
	Label   *Value   `parser:"@@?"`
	Entries []*Entry `parser:"'{':Punct @@* '}':Punct"`
}

// Entry is one setting. Input is set where its value is a tool call.
type Entry struct {
	Key   *Name   `parser:"@@"`
	Value *Value  `parser:"@@"`
	Input *Object `parser:"@@?"`
}
