// Package rules holds the sources of the standard policy, std.
package rules

import "embed"

// FS holds the packs at its top, and the program descriptions in programs/.
//
//go:embed *.gate */*.gate
var FS embed.FS
