// Package hook answers one call of an agent's hook. rulec-hook and `rulec hook` are both this
// package; only the second has the Services that need a compiler or the network.
package hook

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"rulec/runtime"
	"rulec/runtime/bytecode"
	"rulec/runtime/client"
	"rulec/runtime/disk"
	"rulec/runtime/folders"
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

// Main is the whole of rulec-hook. It returns the exit status.
func Main(args []string) int {
	var options Options
	flags := options.Flags()
	if flags.Parse(args) != nil {
		return 2
	}
	if flags.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "rulec-hook: unexpected argument %q\n", flags.Arg(0))
		return 2
	}
	return Run(options, Services{}, os.Stdin, os.Stdout, os.Stderr)
}

// Run reads a payload and writes the client's reply. It returns the exit status: 2, which every
// client takes as a refusal, if no reply could be given.
func Run(o Options, services Services, stdin io.Reader, stdout, stderr io.Writer) int {
	agent, err := client.Named(o.Client)
	if err == nil {
		c := call{Options: o, Services: services, started: time.Now()}
		_, err = io.WriteString(stdout, c.reply(agent, stdin))
	}
	if err != nil {
		fmt.Fprintln(stderr, "rulec:", err)
		return 2
	}
	return 0
}

// call is one run of the hook.
type call struct {
	Options
	Services
	started time.Time
	event   *client.Event   // nil until the payload is read
	engine  *runtime.Engine // nil until the policy is open
}

// errHandOver means that the call needs one of the Services, and this binary lacks it.
var errHandOver = errors.New("this call needs the full rulec")

func (c *call) reply(agent client.Client, stdin io.Reader) string {
	var r ruling
	payload, err := readPayload(stdin)
	if err == nil {
		r, err = c.respond(agent, payload)
	}
	if errors.Is(err, errHandOver) || errors.Is(err, store.ErrNeedsCompiler) {
		var handed string
		if handed, err = handOver(c.Options, payload); err == nil {
			return handed
		}
	}
	if err != nil {
		r = ruling{Layer: ByFailure}
		r.Outcome, r.Reason = client.Deny, "rulec could not judge this call, so it is refused: "+err.Error()
	}
	return agent.Reply(c.event, c.conclude(r))
}

func readPayload(stdin io.Reader) (string, error) {
	payload, err := io.ReadAll(io.LimitReader(stdin, MaxPayload+1))
	if len(payload) > MaxPayload {
		return "", fmt.Errorf("the hook's payload is larger than the limit of %d MB", MaxPayload>>20)
	}
	return string(payload), err
}

func (c *call) respond(agent client.Client, payload string) (r ruling, err error) {
	defer bytecode.Recover(&err)
	if c.event, err = agent.Parse(payload); err != nil || c.event.Kind == client.Other {
		return abstain, err
	}
	if c.engine, err = c.openPolicy(); err != nil {
		return r, err
	}
	c.event.Call.Place = disk.Here(c.event.Cwd, c.event.Project)
	c.event.Call.Place.Subagent = c.event.AgentType
	return c.rule()
}

func (c *call) openPolicy() (*runtime.Engine, error) {
	if c.Policy == "" || c.Policy == store.Std {
		return runtime.Std(), nil
	}
	cache, err := folders.Cache(c.State)
	if err != nil {
		return nil, err
	}
	return store.Open(c.Policy, cache, c.Compile)
}
