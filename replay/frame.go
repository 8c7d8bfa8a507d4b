package replay

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/throng/throng/kernel"
)

// A file is the magic, the format's version in four bytes, and frames. A frame is its kind, the length of
// its body as a varint, the body, and a CRC-32C of all these parts of the file so far.
const (
	magic         = "THRONGRP"
	formatVersion = 1
	preambleSize  = len(magic) + 4
	sumSize       = 4
)

type kind uint8

// The kinds of frame. Their numbers and bodies never change.
const (
	frameHeader  kind = iota + 1 // JSON
	frameState                   // a snapshot that the World goes on from
	frameCalls                   // a message of package wire
	framePatch                   // see appendPatch
	frameStep                    // empty
	frameHash                    // the tick as a varint, and the hash in eight bytes
	frameWitness                 // the tick as a varint, and a snapshot that is only for comparing
	frameEnd                     // endMark
)

const endMark = "THRONGEND"

type header struct {
	SimulationVersion int      `json:"simulation_version"`
	Label             string   `json:"label"`
	Stages            []string `json:"stages"`
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}

// frameWriter gathers frames until they are flushed.
type frameWriter struct {
	pending []byte
	sum     uint32
}

func (f *frameWriter) begin() {
	f.pending = binary.LittleEndian.AppendUint32([]byte(magic), formatVersion)
	f.sum = crc32.Checksum(f.pending, castagnoli)
}

func (f *frameWriter) add(what kind, body []byte) {
	start := len(f.pending)
	f.pending = append(binary.AppendUvarint(append(f.pending, byte(what)), uint64(len(body))), body...)
	f.sum = crc32.Update(f.sum, castagnoli, f.pending[start:])
	f.pending = binary.LittleEndian.AppendUint32(f.pending, f.sum)
}

// position is the start of a frame, and what it takes to read on from there.
type position struct {
	offset int64
	sum    uint32
}

var (
	errCut    = errors.New("is cut short")
	errBadSum = errors.New("fails its checksum")
)

type frameReader struct {
	in *bufio.Reader
	position
	end  int64
	body []byte
}

func newFrameReader(file io.ReaderAt, from position, end int64) *frameReader {
	return &frameReader{in: bufio.NewReader(io.NewSectionReader(file, from.offset, end-from.offset)), position: from, end: end}
}

// peek returns the kind of the next frame, or zero if there is none.
func (f *frameReader) peek() kind {
	if head, err := f.in.Peek(1); err == nil {
		return kind(head[0])
	}
	return 0
}

// next returns a body that is valid until the next call, or io.EOF after the last frame.
func (f *frameReader) next() (kind, []byte, error) {
	left := f.end - f.offset
	if left == 0 {
		return 0, nil, io.EOF
	}
	head, err := f.in.Peek(int(min(left, 1+binary.MaxVarintLen64)))
	if err != nil {
		return 0, nil, unexpected(err)
	}
	length, n := binary.Uvarint(head[1:])
	if room := left - int64(1+n+sumSize); n <= 0 || room < 0 || length > uint64(room) {
		return 0, nil, errCut
	}
	summed := 1 + n + int(length)
	f.body = slices.Grow(f.body[:0], summed+sumSize)[:summed+sumSize]
	if _, err := io.ReadFull(f.in, f.body); err != nil {
		return 0, nil, unexpected(err)
	}
	sum := crc32.Update(f.sum, castagnoli, f.body[:summed])
	if sum != binary.LittleEndian.Uint32(f.body[summed:]) {
		return 0, nil, errBadSum
	}
	f.position = position{f.offset + int64(len(f.body)), sum}
	return kind(f.body[0]), f.body[1+n : summed], nil
}

// unexpected keeps a file that has shrunk from passing for one that has ended.
func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// cutNumber takes a varint off the front of a body.
func cutNumber(body []byte) (number uint64, rest []byte, ok bool) {
	number, n := binary.Uvarint(body)
	return number, body[max(n, 0):], n > 0
}

// appendPatch writes varints: 1 for a column, the size of a value, the length, the number of keys, and each key's
// signed step from the one before. Then come the values, and the name.
func appendPatch(body []byte, p *kernel.Patch) []byte {
	column := 0
	if p.Column {
		column = 1
	}
	for _, number := range [...]int{column, p.Size, p.Len, len(p.Keys)} {
		body = binary.AppendUvarint(body, uint64(number))
	}
	var before uint64
	for _, key := range p.Keys {
		body, before = binary.AppendVarint(body, int64(key-before)), key
	}
	return append(append(body, p.Values...), p.Name...)
}

func readPatch(body []byte) (p kernel.Patch, err error) {
	var numbers [4]int
	malformed := corrupt("a write to the game's state is malformed")
	for i := range numbers {
		number, rest, ok := cutNumber(body)
		if !ok || number >= 1<<31 {
			return p, malformed
		}
		numbers[i], body = int(number), rest
	}
	p.Column, p.Size, p.Len = numbers[0] != 0, numbers[1], numbers[2]
	var key uint64
	for range numbers[3] {
		step, n := binary.Varint(body)
		if n <= 0 {
			return p, malformed
		}
		key, body = key+uint64(step), body[n:]
		p.Keys = append(p.Keys, key)
	}
	size := p.Size * len(p.Keys)
	if size > len(body) {
		return p, malformed
	}
	p.Values, p.Name = slices.Clone(body[:size]), string(body[size:])
	return p, nil
}
