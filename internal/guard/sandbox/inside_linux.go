package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// orders are what the launcher tells its second stage. They go over a socket, since bubblewrap takes
// fewer arguments than a command may have, and must not see the command's environment.
type orders struct {
	Command
	network       bool
	landlock      int
	reads, writes []string
}

// send writes a length and texts that each end in a NUL. Each list starts with the number of its texts.
func send(socket int, o orders) error {
	data := make([]byte, 4)
	flags := []string{strconv.FormatBool(o.network), strconv.Itoa(o.landlock), strconv.FormatBool(o.reads == nil)}
	for _, list := range [...][]string{flags, o.reads, o.writes, o.Env, o.Args} {
		for _, text := range append([]string{strconv.Itoa(len(list))}, list...) {
			data = append(append(data, text...), 0)
		}
	}
	binary.NativeEndian.PutUint32(data, uint32(len(data)-4))
	for len(data) > 0 {
		n, err := unix.SendmsgN(socket, data, nil, nil, unix.MSG_NOSIGNAL)
		if err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
		data = data[max(0, n):]
	}
	return nil
}

func receive(socket io.Reader) (o orders, err error) {
	var size [4]byte
	if _, err := io.ReadFull(socket, size[:]); err != nil {
		return o, err
	}
	data := make([]byte, binary.NativeEndian.Uint32(size[:]))
	if _, err := io.ReadFull(socket, data); err != nil {
		return o, err
	}
	texts := strings.Split(string(data), "\x00")
	var flags []string
	for _, list := range [...]*[]string{&flags, &o.reads, &o.writes, &o.Env, &o.Args} {
		n, err := strconv.Atoi(texts[0])
		if err != nil || n < 0 || n+1 >= len(texts) {
			return o, errors.New("its orders are damaged")
		}
		*list, texts = texts[1:n+1], texts[n+1:]
	}
	if len(flags) != 3 || len(o.Args) == 0 {
		return o, errors.New("its orders are damaged")
	}
	if flags[2] == "true" {
		o.reads = nil
	}
	o.network = flags[0] == "true"
	o.landlock, err = strconv.Atoi(flags[1])
	return o, err
}

// inside is the launcher's second stage. It limits itself, and becomes the command.
func inside(descriptor string) int {
	// The limits hold for this thread, which exec makes the whole process.
	runtime.LockOSThread()
	o, err := confineSelf(descriptor)
	if err != nil {
		fmt.Fprintln(os.Stderr, "rulec:", err)
		return NotStarted
	}
	return become(o.Command)
}

func confineSelf(descriptor string) (o orders, err error) {
	number, err := strconv.Atoi(descriptor)
	if err != nil {
		return o, err
	}
	socket := os.NewFile(uintptr(number), "launcher")
	defer socket.Close()
	o, err = receive(socket)
	if err != nil {
		return o, err
	}
	if err := restrictFiles(o); err != nil {
		return o, fmt.Errorf("Landlock: %w", err) //nolint:staticcheck // a name
	}
	if !o.network {
		if err := restrictCalls(o.landlock); err != nil {
			return o, fmt.Errorf("seccomp: %w", err)
		}
	}
	// The launcher learns from this byte which process to send signals to, and answers once it is ready for the command.
	if _, err := socket.Write([]byte{1}); err != nil {
		return o, err
	}
	if _, err := io.ReadFull(socket, make([]byte, 1)); err != nil {
		return o, err
	}
	return o, unix.PthreadSigmask(unix.SIG_SETMASK, new(unix.Sigset_t), nil)
}
