package state

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
)

// The file format, which docs/snapshots.md describes. Every later release must read it.
const (
	magic      = "\x89THRONG\n"
	format     = 1
	headerSize = len(magic) + 4 + 4 + 8 + 4
	sumSize    = 4

	// maxPadding is in bytes in a row. Go pads up to a word for each nested struct that ends in an empty field.
	maxPadding = 32
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	le         = binary.LittleEndian
)

func appendNumbers(dst []byte, numbers ...int) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	return dst
}

func appendText(dst []byte, text string) []byte {
	return append(appendNumbers(dst, len(text)), text...)
}

func (t *Type) appendTo(dst []byte) []byte {
	dst = appendNumbers(dst, t.size, len(t.leaves))
	for _, l := range t.leaves {
		dst = appendNumbers(appendText(dst, l.path), int(l.kind), l.width, l.offset, l.count)
	}
	return dst
}

// Write writes the Set as a file, with the version of the simulation that made it. Equal Sets give equal bytes.
func (s *Set) Write(to io.Writer, simulation uint32) (written int64, err error) {
	entries := s.Entries()
	heads, length := make([][]byte, len(entries)), 0
	for i, e := range entries {
		heads[i] = appendNumbers(e.Type.appendTo(appendText(appendText(nil, e.Scope), e.Name)), len(e.counts))
		for _, count := range e.counts {
			heads[i] = appendNumbers(heads[i], int(count))
		}
		length += len(heads[i]) + e.Len()*e.Type.size
	}
	header := le.AppendUint64(le.AppendUint32(le.AppendUint32([]byte(magic), format), simulation), uint64(length))
	out, sum := bufio.NewWriterSize(counter{to, &written}, 64<<10), uint32(0)
	_, _ = out.Write(le.AppendUint32(header, crc32.Checksum(header, castagnoli))) // Flush returns the first error
	put := func(data []byte) {
		sum = crc32.Update(sum, castagnoli, data)
		_, _ = out.Write(data)
	}
	var scratch []byte
	for i, e := range entries {
		put(heads[i])
		for part := range slices.Chunk(e.data, max(e.Type.size, 1)*1024) {
			put(e.Type.Clean(part, &scratch))
		}
		for _, block := range e.blocks {
			if block != nil {
				put(e.Type.Clean(block.bytes(), &scratch))
			}
		}
	}
	_, _ = out.Write(le.AppendUint32(nil, sum))
	err = out.Flush()
	return written, err
}

type counter struct {
	to      io.Writer
	written *int64
}

func (c counter) Write(data []byte) (int, error) {
	n, err := c.to.Write(data)
	*c.written += int64(n)
	return n, err
}

// Read reads one file's bytes and no more. It takes memory as they arrive, whatever length the file claims.
func Read(from io.Reader) (s *Set, simulation uint32, err error) {
	header := make([]byte, headerSize)
	n, err := io.ReadFull(from, header)
	switch {
	case !bytes.HasPrefix([]byte(magic), header[:min(n, len(magic))]):
		return nil, 0, fmt.Errorf("%w, or no snapshot at all: it begins with %q", ErrCorrupt, header[:min(n, len(magic))])
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, 0, fmt.Errorf("%w: it has %d bytes, and the header alone takes %d", ErrTruncated, n, headerSize)
	case err != nil:
		return nil, 0, err
	}
	fields := header[len(magic):]
	version, simulation, length := le.Uint32(fields), le.Uint32(fields[4:]), le.Uint64(fields[8:])
	switch {
	case le.Uint32(fields[16:]) != crc32.Checksum(header[:headerSize-sumSize], castagnoli) || version == 0 || length > math.MaxInt64/2:
		return nil, 0, fmt.Errorf("%w: its header is damaged", ErrCorrupt)
	case version > format:
		return nil, 0, fmt.Errorf("%w: its format is version %d, and this release reads up to version %d", ErrNewer, version, format)
	}
	body, err := io.ReadAll(io.LimitReader(from, int64(length)+sumSize))
	switch {
	case err != nil:
		return nil, 0, err
	case uint64(len(body)) < length+sumSize:
		return nil, 0, fmt.Errorf("%w: it has %d of its %d bytes", ErrTruncated, headerSize+len(body), uint64(headerSize)+length+sumSize)
	case le.Uint32(body[length:]) != crc32.Checksum(body[:length], castagnoli):
		return nil, 0, fmt.Errorf("%w: its checksum is wrong", ErrCorrupt)
	}
	s, err = parse(body[:length])
	return s, simulation, err
}

// parser reads a body. After its first problem it gives only zeros.
type parser struct {
	rest    []byte
	problem string
}

func (p *parser) require(ok bool, problem string) {
	if !ok && p.problem == "" {
		p.problem, p.rest = problem, nil
	}
}

func (p *parser) number(limit int) int {
	n, size := binary.Uvarint(p.rest)
	if p.require(size > 0 && n <= uint64(limit), "a number is out of range"); p.problem != "" {
		return 0
	}
	p.rest = p.rest[size:]
	return int(n)
}

func (p *parser) bytes(n int) (data []byte) {
	if p.require(n <= len(p.rest), "it runs past the end"); p.problem == "" {
		data, p.rest = p.rest[:n:n], p.rest[n:]
	}
	return data
}

func (p *parser) text() string { return string(p.bytes(p.number(len(p.rest)))) }

func (p *parser) typ() *Type {
	size, end := p.number(math.MaxInt32), 0
	var leaves []leaf
	for n := p.number(len(p.rest)); n > 0 && p.problem == ""; n-- {
		l := leaf{p.text(), kind(p.number(math.MaxUint8)), p.number(8), p.number(size), p.number(size)}
		widths := map[kind]int{boolean: 1, signed: 15, unsigned: 15, floating: 4 | 8}[l.kind]
		p.require(l.width&widths != 0 && l.width&(l.width-1) == 0, "a field has no known type")
		p.require(l.offset >= end && l.offset-end <= maxPadding && l.end() <= size, "a field is out of place")
		leaves, end = append(leaves, l), l.end()
	}
	if p.require(size-end <= maxPadding, "a type is larger than its fields"); p.problem != "" {
		return newType(0, nil)
	}
	return newType(size, leaves)
}

func parse(body []byte) (*Set, error) {
	const mostEntries = 1 << 18
	s, p := &Set{entries: map[Key]*Entry{}}, parser{rest: body}
	for len(p.rest) > 0 {
		e := &Entry{Key: Key{p.text(), p.text()}, Type: p.typ()}
		e.counts = make([]uint32, p.number(len(p.rest)))
		total := 0
		for i := range e.counts {
			e.counts[i] = uint32(p.number(math.MaxInt32 - total))
			total += int(e.counts[i])
		}
		e.data = p.bytes(total * e.Type.size)
		p.require(s.entries[e.Key] == nil, "it comes twice")
		if p.require(len(s.entries) < mostEntries, "there are too many"); p.problem != "" {
			return nil, fmt.Errorf("%w: entry %.80q: %s", ErrCorrupt, e.Key, p.problem)
		}
		s.entries[e.Key] = e
	}
	return s, nil
}
