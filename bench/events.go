package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// benchEvents reports on a million events, laid out as a Collector writes them. They take 1.6 GB, so they are piped.
func benchEvents(w *workspace) error {
	const events = 1_000_000
	heading("Events to a line", "Wall", "CPU", "Peak memory")
	for _, batch := range []int{5, 500} {
		cmd := exec.Command(w.path("rulec"), "replay", "--json", "--html", w.path("events.html"), "-")
		var out strings.Builder
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = w.project, []string{"HOME=" + w.home}, &out, os.Stderr
		in, err := cmd.StdinPipe()
		if err != nil {
			return err
		}
		start := time.Now()
		if err := cmd.Start(); err != nil {
			return err
		}
		if err := errors.Join(w.writeEvents(in, events, batch), in.Close(), cmd.Wait()); err != nil {
			return err
		}
		wall, state := time.Since(start), cmd.ProcessState
		var report struct{ Calls int }
		if err := json.Unmarshal([]byte(out.String()), &report); err != nil || report.Calls != events {
			return errors.Join(fmt.Errorf("the report has %d calls", report.Calls), err)
		}
		// A child inherits this process's high-water mark, so this part runs before the others.
		peak := state.SysUsage().(*syscall.Rusage).Maxrss
		if runtime.GOOS != "darwin" {
			peak <<= 10
		}
		row(batch, short(wall), short(state.UserTime()+state.SystemTime()), fmt.Sprint(peak>>20, " MB"))
	}
	return nil
}

// writeEvents writes a month of 500 machines. Each event has a command, and each conversation has ten calls.
func (w *workspace) writeEvents(to io.Writer, events, batch int) error {
	out, random := bufio.NewWriterSize(to, 1<<20), rand.New(rand.NewPCG(1, 1))
	start := time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	parameters := make([]string, len(w.lines))
	for i, line := range w.lines {
		input, _ := json.Marshal(map[string]string{"full_command": *line.Command}) // strings always marshal
		quoted, _ := json.Marshal(string(input))
		parameters[i] = string(quoted[1 : len(quoted)-1])
	}
	for n := 0; n < events; {
		machine := random.IntN(500)
		fmt.Fprintf(out, `{"resourceLogs":[{"resource":{"attributes":[%s]},"scopeLogs":[{"scope":{"name":"rulec"},"logRecords":[`,
			attributes("host.name", fmt.Sprint("laptop-", machine), "process.owner", fmt.Sprint("user", machine), "service.name", "rulec"))
		for i := range batch {
			at := start.Add(time.Duration(n) * 2500 * time.Millisecond)
			tier, outcome, decision := "allow", "allow", "accept"
			if random.IntN(10) == 0 {
				tier, outcome, decision = "soft_deny", "ask", "ask"
			}
			if i > 0 {
				fmt.Fprint(out, ",")
			}
			fmt.Fprintf(out, `{"timeUnixNano":"%d","observedTimeUnixNano":"%[1]d","severityNumber":9,"body":{"stringValue":"rulec.tool_decision"},"attributes":[%s,`+
				`{"key":"shadow","value":{"boolValue":false}},{"key":"duration_ms","value":{"doubleValue":1.25}}],"eventName":"tool_decision"}`,
				at.UnixNano(), attributes(
					"event.name", "tool_decision", "event.timestamp", at.Format("2006-01-02T15:04:05.000Z"), "log.record.uid", fmt.Sprintf("%032x", n),
					"outcome", outcome, "policy", "5f0c1e7a9b3d4c2e8f6a1b0d9c7e5a3f", "policy_version", fmt.Sprint(n/50_000+1, "-3f9c2e1a7b04"),
					"session.id", fmt.Sprintf("%036d", n/10), "decision", decision, "source", "hook", "tool_name", "Bash",
					"tool_use_id", fmt.Sprintf("toolu_%024d", n), "permission_mode", "default", "tool_parameters", parameters[n%len(parameters)],
					"client", "claude", "repository", fmt.Sprint("example.com/acme/repo", random.IntN(200)),
					"rule", fmt.Sprint(tier, "_rule", random.IntN(50)), "tier", tier, "layer", "rule"))
			n++
		}
		fmt.Fprint(out, "]}]}]}\n")
	}
	return out.Flush()
}

// attributes takes keys and values in turn, escaped for JSON.
func attributes(pairs ...string) string {
	var list []string
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, `{"key":"`+pairs[i]+`","value":{"stringValue":"`+pairs[i+1]+`"}}`)
	}
	return strings.Join(list, ",")
}
