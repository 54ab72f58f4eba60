//go:build !windows

package disk

import "os"

// Folder returns the system's usual spelling of a folder that a client names. Only Windows has others.
func Folder(dir string) string { return dir }

// Patiently tries an operation on a file again while another process is in its way, as happens only on Windows.
func Patiently(operation func() error) error { return operation() }

func readLink(name string) (string, error) { return os.Readlink(name) }
