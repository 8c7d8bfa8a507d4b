// Package snapedit takes snapshot files apart and puts them together again, for tests.
// It follows the description in docs/snapshots.md, and shares no code with the reader.
package snapedit

import (
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"slices"
)

var (
	le    = binary.LittleEndian
	table = crc32.MakeTable(crc32.Castagnoli)
)

// Header returns that of a file whose body has some length.
func Header(format, simulation uint32, length uint64) []byte {
	header := le.AppendUint64(le.AppendUint32(le.AppendUint32([]byte("\x89THRONG\n"), format), simulation), length)
	return le.AppendUint32(header, crc32.Checksum(header, table))
}

// Seal returns a file with a body, and the right checksums.
func Seal(format, simulation uint32, body []byte) []byte {
	return le.AppendUint32(append(Header(format, simulation, uint64(len(body))), body...), crc32.Checksum(body, table))
}

// Body returns a copy of a file's.
func Body(file []byte) []byte { return slices.Clone(file[len(Header(0, 0, 0)) : len(file)-4]) }

type entry struct {
	name       string
	fields     []string
	head, data []byte // parts of the body
}

func entries(body []byte) (all []entry) {
	number := func() int {
		n, size := binary.Uvarint(body)
		body = body[size:]
		return int(n)
	}
	text := func() (s string) {
		n := number()
		s, body = string(body[:n]), body[n:]
		return s
	}
	for len(body) > 0 {
		start, name, size, values := body, text()+" "+text(), number(), 0
		var fields []string
		for range number() {
			fields = append(fields, name+" "+text())
			_, _, _, _ = number(), number(), number(), number()
		}
		for range number() {
			values += number()
		}
		all, body = append(all, entry{name, fields, start[:len(start)-len(body)], body[:values*size]}), body[values*size:]
	}
	return all
}

// Values returns the part of a body that holds the values of an entry, given as "scope name".
func Values(body []byte, name string) []byte {
	all := entries(body)
	return all[slices.IndexFunc(all, func(e entry) bool { return e.name == name })].data
}

// Fields returns those of all the entries of a body, each as "scope name path".
func Fields(body []byte) (all []string) {
	for _, e := range entries(body) {
		all = append(all, e.fields...)
	}
	return all
}

// Mutate returns a changed copy of a body. Each eight bytes of edits name one of the entries that
// keep accepts, a place in it, and a number to put there. So a small entry is as likely to suffer as a large one.
func Mutate(body, edits []byte, keep func(name string) bool) []byte {
	body = slices.Clone(body)
	all := slices.DeleteFunc(entries(body), func(e entry) bool { return !keep(e.name) })
	for ; len(edits) >= 8; edits = edits[8:] {
		e, at := all[int(le.Uint16(edits))%len(all)], int(le.Uint32(edits[1:])>>8)
		switch number, how := edits[5:7], edits[7]%16; {
		case how == 0 || len(e.data) == 0:
			e.head[at%len(e.head)] = number[0]
		case how < 6: // the sign and the exponent of a float
			copy(e.data[min(at%len(e.data)&^3+2, len(e.data)):], number)
		case how < 10:
			copy(e.data[at%len(e.data)&^3:], le.AppendUint32(nil, uint32(int8(number[0]))))
		default:
			e.data[at%len(e.data)] = number[0]
		}
	}
	return body
}

// Edits returns random ones for Mutate, the same for each seed.
func Edits(seed, count int) []byte {
	edits, random := make([]byte, 0, 8*count), rand.New(rand.NewPCG(uint64(seed), 0))
	for range count {
		edits = le.AppendUint64(edits, random.Uint64())
	}
	return edits
}
