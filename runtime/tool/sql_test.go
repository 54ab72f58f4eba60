package tool_test

import (
	"strings"
	"testing"

	"rulec/runtime"
	"rulec/runtime/action"
)

func TestSQLInMCPInput(t *testing.T) {
	for _, c := range []struct{ tool, input, impact, others string }{
		{"mcp__db__query", `{"sql": "select 1"}`, "read", ""},
		{"mcp__db__query", `{"query": "vacuum"}`, "change", ""},
		{"mcp__db__query", `{"sql": "drop table a", "sql": "select 1"}`, "destroy", ""},
		{"mcp_db_query", `{"query": "truncate a"}`, "destroy", ""},
		{"mcp__cloud__run", `{"params": {"sqlStatements": ["select 1", "delete from a"]}}`, "destroy", ""},
		{"mcp__cloud__apply_migration", `{"name": "drop table a", "query": "create table a (b int)"}`, "change", ""},
		{"mcp__warehouse__query", `{"query": "/* tidy */ select 1; DROP TABLE IF EXISTS s.a CASCADE"}`, "destroy", ""},
		{"mcp__warehouse__query", `{"statement": "update a set b = 1"}`, "destroy", ""},
		{"mcp__warehouse__query", `{"q": "with x as (delete from a returning *) select * from x"}`, "destroy", ""},
		{"mcp__warehouse__query", `{"query": "select a, b from t where c = 1"}`, "read", ""},
		{"mcp__duckdb__query", `{"query": "select * from read_text('.env')"}`, "read", "read"},
		{"mcp__db__query", `{"sql": "copy a to program 'sh'"}`, "change", "opaque"},
		{"mcp__db__query", `{"sql": "` + strings.Repeat("select 1;", 40_000) + `"}`, "…", "opaque"},

		{"mcp__notes__query", `{"query": "how to delete a user"}`, "", ""},
		{"mcp__notes__query", `{"query": "drop table in postgres without locks"}`, "", ""},
		{"mcp__notes__query", `{"query": "delete from array by index"}`, "", ""},
		{"mcp__notes__query", `{"query": "update the set of rules; what's next"}`, "", ""},
		{"mcp__postgres__search_docs", `{"query": "drop table users"}`, "", ""},
		{"mcp__chat__post", `{"text": "drop table users"}`, "", ""},
		{"mcp__db__query", `{"query": "{\"delete\": \"users\"}", "sql_dialect": "drop"}`, "", ""},
		{"WebSearch", `{"query": "drop table users"}`, "", ""},
	} {
		call, err := runtime.Std().Lower(runtime.Call{Tool: c.tool, Input: c.input, Place: linux})
		if err != nil {
			t.Fatal(err)
		}
		var others []string
		for _, a := range call.Actions[1:] {
			if a.Derivation == action.NotDerived {
				others = append(others, a.Kind.String())
			}
		}
		if impact := call.Actions[0].SQL.String(); impact != c.impact || strings.Join(others, " ") != c.others {
			t.Errorf("%s %.80s: got %q and %q, want %q and %q", c.tool, c.input, impact, others, c.impact, c.others)
		}
	}
}
