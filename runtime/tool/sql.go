package tool

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"rulec/runtime/action"
	"rulec/runtime/internal/dialect"
	"rulec/runtime/pattern"
)

// maxSQL bounds the SQL that is read in one call, since it is read once for each dialect.
const maxSQL = 256 << 10

// sqlSearch collects the SQL in the input of an MCP tool, whose server gives no hint but its names.
type sqlSearch struct {
	// database says that the tool is named as one that runs queries, and prose that it is named as one that takes questions.
	database, prose  bool
	described, texts []string
}

// sql gives an MCP tool's action the impact of the SQL in its input, and adds what else that SQL does.
// A description may already have found some.
func (l *lowering) sql(named *action.Action, described ...string) {
	name := string(named.Subject)
	own := name[strings.LastIndex(name, "__")+1:]
	search := sqlSearch{
		database: hasWord(name, "sql db database postgres postgresql pg mysql mariadb sqlite duckdb mssql bigquery snowflake clickhouse") &&
			hasWord(own, "sql query execute exec run"),
		prose:     hasWord(own, "search docs doc documentation find lookup ask"),
		described: described, texts: slices.Clip(described),
	}
	for _, field := range l.input {
		search.visit(field.Name, field.Value)
	}
	impact, budget := dialect.Read, maxSQL
	for _, text := range search.texts {
		budget -= len(text)
		if budget < 0 {
			named.SQL = pattern.Any
			l.opaque("the tool's SQL is past the limit on its size")
			return
		}
		found, effects := dialect.SQL(text)
		impact = max(impact, found)
		named.SQL = pattern.Value(impact.String())
		l.sqlEffects(effects)
	}
}

func (s *sqlSearch) visit(field string, value gjson.Result) {
	switch {
	case value.IsArray():
		for _, element := range value.ForEach {
			s.visit(field, element)
		}
	case value.IsObject():
		for key, member := range value.ForEach {
			s.visit(key.Str, member)
		}
	case value.Type == gjson.String && strings.TrimSpace(value.Str) != "" && s.isSQL(field, value.Str):
		if slices.Contains(s.described, value.Str) {
			return
		}
		s.texts = append(s.texts, value.Str)
	}
}

func (s *sqlSearch) isSQL(field, text string) bool {
	words := WordsOf(field)
	if len(words) == 0 {
		return false
	}
	switch words[len(words)-1] {
	case "sql", "sqls", "ddl", "dml":
		return true
	case "query", "queries", "q", "statement", "statements", "stmt", "command", "commands", "script", "text", "string":
		if slices.Contains(words, "sql") {
			return true
		}
		// A message or a note may quote SQL without running it.
		if s.prose || hasWord(field, "text string") && !hasWord(field, "query statement") {
			return false
		}
		return s.database && !strings.HasPrefix(strings.TrimSpace(text), "{") || dialect.LooksLikeSQL(text[:min(len(text), maxSQL)])
	}
	return false
}

func (l *lowering) sqlEffects(effects dialect.Effects) {
	switch {
	case effects.Unclear != "":
		l.opaque("SQL code that is not understood: " + effects.Unclear)
	case len(effects.Commands) > 0 || effects.Environment:
		l.opaque("the SQL runs a command, or reads the environment, where the tool's server runs")
	}
	for _, name := range effects.Reads {
		l.addPath(action.Action{Kind: action.Read, Subject: pattern.Wildcards(name, pattern.Name, true), Site: l.site})
	}
	for _, name := range effects.Writes {
		l.addPath(action.Action{Kind: action.Write, Subject: pattern.Literal(name), Site: l.site, Content: pattern.Any})
	}
}

func hasWord(name, words string) bool {
	own := WordsOf(name)
	return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return slices.Contains(own, word) })
}

// WordsOf splits a name in snake, kebab or camel case into words in lower case.
func WordsOf(name string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}
