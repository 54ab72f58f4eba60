// Bench measures rulec beside its peers. Contestants take turns within one run, so that their
// ratios hold on a busy machine. Commands from the corpus are only judged, never run.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"
)

var (
	corpus = flag.String("corpus", "../../shared/corpus/traffic.jsonl", "calls as JSON lines, each with a command")
	only   = flag.String("only", "events,hook,matcher,engine,commands,sandbox,undo,live", "the parts to run")
	rounds = flag.Int("rounds", 1000, "calls of each hook")
	peers  = flag.Bool("peers", true, "install other guards from npm, and time them too")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	// A real home is in no temporary folder, where a sandbox would have more to protect.
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(cache, "rulec-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	w, err := newWorkspace(dir)
	if err != nil {
		return err
	}
	parts := map[string]func(*workspace) error{
		"hook": benchHook, "matcher": benchMatcher, "engine": benchEngine, "commands": benchCommands,
		"events": benchEvents, "sandbox": benchSandbox, "undo": benchUndo, "live": benchLive,
	}
	for name := range strings.SplitSeq(*only, ",") {
		if parts[name] == nil {
			return fmt.Errorf("unknown part %q", name)
		}
		fmt.Printf("\n## %s\n\n", name)
		if err := parts[name](w); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// contestant is one thing to time. It sits out all but every nth round, if it is slow.
type contestant struct {
	name  string
	every int
	run   func(round int) error
}

// race gives the contestants turns, each round starting with another, and returns their median times.
func race(rounds int, contestants []contestant) ([]time.Duration, error) {
	times := make([][]time.Duration, len(contestants))
	for round := range rounds {
		for turn := range contestants {
			i := (round + turn) % len(contestants)
			if c := contestants[i]; round%max(1, c.every) == 0 {
				start := time.Now()
				if err := c.run(round); err != nil {
					return nil, fmt.Errorf("%s: %w", c.name, err)
				}
				times[i] = append(times[i], time.Since(start))
			}
		}
	}
	medians := make([]time.Duration, len(contestants))
	for i := range times {
		slices.Sort(times[i])
		medians[i] = times[i][len(times[i])/2]
	}
	return medians, nil
}

func row(cells ...any) {
	for _, cell := range cells {
		fmt.Print("| ", cell, " ")
	}
	fmt.Println("|")
}

func heading(cells ...any) {
	row(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func ratio(a, b time.Duration) string { return fmt.Sprintf("%.2f×", float64(a)/float64(b)) }

// short rounds a time to three digits.
func short(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
