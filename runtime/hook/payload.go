package hook

import (
	"errors"
	"fmt"
	"io"
	"unsafe"
)

// MaxPayload bounds a hook's input. Writing a file of 10 MB is ordinary.
const MaxPayload = 32 << 20

// usualPayload holds nearly every payload.
const usualPayload = 16 << 10

// readPayload makes no copy of a large payload: it takes room for the largest at once, of which
// the system provides only the pages that are filled.
func readPayload(stdin io.Reader) (string, error) {
	payload := make([]byte, usualPayload)
	size, err := io.ReadFull(stdin, payload)
	if err == nil {
		whole := make([]byte, MaxPayload+1)
		copy(whole, payload)
		payload = whole
		size, err = io.ReadFull(stdin, payload[usualPayload:])
		size += usualPayload
	}
	switch {
	case err == nil:
		// A client that cannot finish writing may take the hook for broken.
		_, _ = io.Copy(io.Discard, stdin)
		return "", fmt.Errorf("the hook's payload is larger than the limit of %d MB", MaxPayload>>20)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return unsafe.String(unsafe.SliceData(payload), size), nil
	}
	return "", err
}
