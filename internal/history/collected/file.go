package collected

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"

	"rulec/internal/support/bounded"
)

const (
	gzipMagic = "\x1f\x8b"
	zstdMagic = "\x28\xb5\x2f\xfd"
	// protoStart is the tag of a message's first field.
	protoStart = '\n'
	prefixSize = 4
	bufferSize = 64 << 10
)

// Unpacked returns the content of a stream, which may be compressed as a whole by gzip or zstd.
func Unpacked(r io.Reader) (*bufio.Reader, error) {
	in := bufio.NewReaderSize(r, bufferSize)
	start, _ := in.Peek(len(zstdMagic)) // the next read meets the same error
	var err error
	switch {
	case bytes.HasPrefix(start, []byte(gzipMagic)):
		r, err = gzip.NewReader(in)
	case string(start) == zstdMagic:
		r, err = newZstd(in)
	default:
		return in, nil
	}
	return bufio.NewReaderSize(r, bufferSize), err
}

// newZstd returns a decoder that starts no goroutine, and so needs no closing.
func newZstd(r io.Reader) (*zstd.Decoder, error) {
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(2*bounded.MaxLine))
}

// IsFramed reports whether each batch of a stream follows its length, as with `format: proto` or
// `compression: zstd`. Otherwise each is a line.
func IsFramed(in *bufio.Reader) bool {
	start, err := in.Peek(prefixSize + len(zstdMagic))
	if err != nil || binary.BigEndian.Uint32(start) > bounded.MaxLine {
		return false
	}
	batch := start[prefixSize:]
	return batch[0] == protoStart || batch[0] == '{' || string(batch) == zstdMagic
}

// ReadFrame returns the next batch of a framed stream, or io.EOF after the last.
func ReadFrame(in io.Reader) ([]byte, error) {
	var size uint32
	if err := binary.Read(in, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > bounded.MaxLine {
		return nil, bounded.TooLarge{What: "a batch", Limit: bounded.MaxLine}
	}
	batch := make([]byte, size)
	if n, _ := io.ReadFull(in, batch); n < len(batch) {
		return nil, io.ErrUnexpectedEOF
	}
	return batch, nil
}

// IsBatch reports whether a line is one that a Collector wrote, of logs or of any other signal.
func IsBatch(line []byte) bool {
	rest, isObject := bytes.CutPrefix(line, []byte("{"))
	rest = bytes.TrimLeft(rest, " ")
	for _, key := range [...]string{`"resourceLogs"`, `"resourceMetrics"`, `"resourceSpans"`} {
		if isObject && bytes.HasPrefix(rest, []byte(key)) {
			return true
		}
	}
	return false
}

// IsFile reports whether a Collector wrote a file. Its name tells nothing, since that is up to its owner.
func IsFile(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	in, err := Unpacked(file)
	if err != nil {
		return false, nil //nolint:nilerr // it only starts as an archive does
	}
	start, _ := in.Peek(64) // a shorter file is judged by what it has
	return IsBatch(bytes.TrimPrefix(start, []byte("\ufeff"))) || IsFramed(in), nil
}
