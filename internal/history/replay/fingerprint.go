package replay

import (
	"encoding/binary"
	"hash/maphash"
)

// fingerprint stands for an id where millions are remembered. As bytes, it needs no padding in a map.
type fingerprint [8]byte

func fingerprintOf(seed maphash.Seed, id string) (f fingerprint) {
	binary.LittleEndian.PutUint64(f[:], maphash.String(seed, id))
	return f
}
