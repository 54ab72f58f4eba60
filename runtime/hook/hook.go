// Package hook answers one call of an agent's hook. rulec-hook and `rulec hook` are both this
// package; only the second has the Services that need a compiler or the network.
package hook

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"rulec/runtime"
	"rulec/runtime/bytecode"
	"rulec/runtime/client"
	"rulec/runtime/disk"
	"rulec/runtime/store"
)

// MaxPayload bounds a hook's input. Writing a file of 10 MB is ordinary.
const MaxPayload = 64 << 20

// Options are the hook's flags.
type Options struct {
	Client string
	Policy string // empty for the installed policy
	State  string // empty for the user's state and cache folders
}

// Flags returns a flag set that fills in o.
func (o *Options) Flags() *flag.FlagSet {
	flags := flag.NewFlagSet("rulec-hook", flag.ContinueOnError)
	flags.StringVar(&o.Client, "client", "claude", "the agent that calls the hook")
	flags.StringVar(&o.Policy, "policy", "", "a .gate file, a folder of them, bytecode, or std, in place of the installed policy")
	flags.StringVar(&o.State, "state", "", "the folder for what the hook keeps between calls")
	return flags
}

// Services are what the fast binary lacks. With one missing, a call that needs it is handed over.
type Services struct {
	Compile store.Compiler
}

// Run reads a payload and writes the client's reply. It returns the exit status: 2, which every
// client takes as a refusal, if no reply could be given.
func Run(o Options, services Services, stdin io.Reader, stdout, stderr io.Writer) int {
	agent, err := client.Named(o.Client)
	if err == nil {
		_, err = io.WriteString(stdout, reply(o, services, agent, stdin))
	}
	if err != nil {
		fmt.Fprintln(stderr, "rulec:", err)
		return 2
	}
	return 0
}

func reply(o Options, services Services, agent client.Client, stdin io.Reader) string {
	var event *client.Event
	var answer client.Answer
	payload, err := readPayload(stdin)
	if err == nil {
		event, answer, err = respond(o, services, agent, payload)
	}
	if errors.Is(err, store.ErrNeedsCompiler) {
		var handed string
		if handed, err = handOver(o, payload); err == nil {
			return handed
		}
	}
	if err != nil {
		answer = client.Answer{Outcome: client.Deny, Reason: "rulec could not judge this call, so it is refused: " + err.Error()}
	}
	return agent.Reply(event, answer)
}

func readPayload(stdin io.Reader) (string, error) {
	payload, err := io.ReadAll(io.LimitReader(stdin, MaxPayload+1))
	if len(payload) > MaxPayload {
		return "", fmt.Errorf("the hook's payload is larger than the limit of %d MB", MaxPayload>>20)
	}
	return string(payload), err
}

func respond(o Options, services Services, agent client.Client, payload string) (event *client.Event, answer client.Answer, err error) {
	defer bytecode.Recover(&err)
	if event, err = agent.Parse(payload); err != nil || event.Kind != client.BeforeTool {
		return event, client.Answer{Outcome: client.Abstain}, err
	}
	engine, err := o.openPolicy(services)
	if err != nil {
		return event, answer, err
	}
	event.Call.Place = disk.Here(event.Cwd, event.Project)
	event.Call.Place.Subagent = event.AgentType
	decision, err := engine.Decide(event.Call)
	if err != nil {
		return event, answer, err
	}
	return event, byRules(event, decision), nil
}

func (o Options) openPolicy(services Services) (*runtime.Engine, error) {
	if o.Policy == "" || o.Policy == store.Std {
		return runtime.Std(), nil
	}
	cache := filepath.Join(o.State, "cache")
	if o.State == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		cache = filepath.Join(home, ".cache", "rulec")
	}
	return store.Open(o.Policy, cache, services.Compile)
}

// byRules answers with no classifier: a soft case goes to the person, or to the client's own flow.
func byRules(event *client.Event, decision *runtime.Decision) client.Answer {
	outcome := client.Ask
	switch {
	case decision.Verdict == runtime.HardDeny:
		outcome = client.Deny
	case decision.Verdict == runtime.Allow && (event.Mode != client.Plans || decision.ReadOnly()):
		outcome = client.Allow
	case decision.Verdict <= runtime.Unknown && event.Mode != client.Bypasses:
		return client.Answer{Outcome: client.Abstain}
	}
	return client.Answer{Outcome: outcome, Reason: "rulec: " + decision.Reason()}
}
