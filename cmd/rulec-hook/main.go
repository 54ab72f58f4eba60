// A process this short has no use for a thread count that follows its container's limits.
//
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0

// Rulec-hook is the process that an agent starts for every tool call. It is `rulec hook`
// without the compiler, cobra or network code, since start-up is nearly all of its cost.
package main

import (
	"os"

	"rulec/runtime/hook"
)

func main() {
	growStack(len(os.Args))
	os.Exit(hook.Main(os.Args[1:]))
}

// growStack has the runtime enlarge the stack once, while it is empty. Growing it step by step
// under deep calls faults in the binary's stack maps, for about 7% of a call's time.
//
//go:noinline
func growStack(n int) byte {
	if n > 0 {
		return 0 // the frame is reserved on entry; writing to it would only touch more pages
	}
	var frame [48 << 10]byte
	frame[-n] = 1
	return frame[len(frame)-1+n]
}
