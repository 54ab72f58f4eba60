package export

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"rulec/internal/calls"
	"rulec/internal/native"
)

// ReadHistory returns the commands that these files hold at least so many times. A line is
// a call as `rulec eval --jsonl` takes it, or else a command.
func ReadHistory(names []string, least int) ([]string, error) {
	seen := map[string]int{}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		for number, line := range calls.Lines(bytes.NewReader(data), &err) {
			command, err := commandOf(line)
			if err != nil {
				return nil, fmt.Errorf("%s:%d: %w", name, number, err)
			}
			for _, part := range native.Split(command).Parts {
				seen[part.Inner().Text]++
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	maps.DeleteFunc(seen, func(_ string, times int) bool { return times < least })
	return slices.Sorted(maps.Keys(seen)), nil
}

func commandOf(line []byte) (string, error) {
	if !bytes.HasPrefix(line, []byte(`{"`)) && !gjson.ValidBytes(line) || line[0] != '{' {
		return string(line), nil
	}
	call, err := calls.Parse(line)
	switch {
	case err != nil:
		return "", err
	case call.Command != nil:
		return *call.Command, nil
	case call.Tool == native.Bash:
		return gjson.GetBytes(call.Input, "command").Str, nil
	}
	return "", nil
}
