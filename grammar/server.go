package grammar

// ServerKeyword starts the description of an MCP server. It is not among Keywords, so a program may have that name.
const ServerKeyword = "server"

// ServerKeywords start the items of a server's description that are no fields.
// None is reserved: followed by a colon, each is the name of a field.
var ServerKeywords = []string{"tool", "named", "runs", "implies"}

// Server describes the tools of an MCP server, or adds to a description.
type Server struct {
	Extend bool          `parser:"((?= 'extend':Word 'server':Word Word) @'extend':Word)? 'server':Word"`
	Name   *Name         `parser:"@@"`
	Items  []*ServerItem `parser:"'{':Punct @@* '}':Punct"`
}

// ServerItem is a tool, the server's other names, or an item that holds for all its tools.
type ServerItem struct {
	Pos    Position
	Tool   *Tool     `parser:"  (?= 'tool':Word (Word | String | '[':Punct)) @@"`
	Named  *List     `parser:"| (?= 'named':Word '[':Punct) 'named':Word @@"`
	Shared *ToolItem `parser:"| @@"`
}

// Tool describes some tools alike, for the calls that pass all its guards.
type Tool struct {
	Names  []*Value    `parser:"'tool':Word ((?! 'with':Word) @@)+"`
	Guards []*Guard    `parser:"('with':Word @@ ('and':Word @@)*)?"`
	Items  []*ToolItem `parser:"'{':Punct @@* '}':Punct"`
}

// Guard asks for a field to have one of some values.
type Guard struct {
	Field  *Value `parser:"@@"`
	Values *Value `parser:"@@"`
}

// ToolItem is the command that a tool stands for, or gives roles to fields or to a fixed text.
type ToolItem struct {
	Pos     Position
	Runs    *string  `parser:"  (?= 'runs':Word String) 'runs':Word @String"`
	Implies *string  `parser:"| ((?= 'implies':Word String) 'implies':Word @String"`
	Fields  []*Value `parser:"  | @@+)"`
	Roles   []*Name  `parser:"  ':':Punct @@ (',':Punct @@)*"`
}

func (l layout) server(s *Server) {
	var items []int
	for _, item := range s.Items {
		items = append(items, l.at(item.Pos))
		if item.Tool == nil {
			continue
		}
		var inner []int
		for _, field := range item.Tool.Items {
			inner = append(inner, l.at(field.Pos))
		}
		l.body(inner, false, false)
	}
	l.body(items, false, true)
}
