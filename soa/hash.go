package soa

import (
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Hasher is a 64-bit checksum of raw memory, for telling simulations apart; it is no defence
// against forgery. It is the same on all little-endian 64-bit machines. The zero value is ready.
type Hasher struct {
	// Two CRCs with coprime polynomials are as strong as one of 64 bits, and both run in hardware.
	ieee, castagnoli uint32
}

// Write adds bytes to the checksum. It never fails.
func (h *Hasher) Write(data []byte) (int, error) {
	h.write(data)
	return len(data), nil
}

// Sum64 returns the checksum of all that was written.
func (h *Hasher) Sum64() uint64 { return uint64(h.ieee)<<32 | uint64(h.castagnoli) }

func (h *Hasher) write(data []byte) {
	for block := range slices.Chunk(data, 24<<10) { // the second pass finds it in the first-level cache
		h.ieee = crc32.Update(h.ieee, crc32.IEEETable, block)
		h.castagnoli = crc32.Update(h.castagnoli, castagnoli, block)
	}
}

// writeMasked leaves out padding, whose bytes Go does not define.
func (h *Hasher) writeMasked(data, mask []byte) {
	if mask == nil {
		h.write(data)
		return
	}
	clean := make([]byte, min(len(mask), len(data)))
	for block := range slices.Chunk(data, len(mask)) {
		for i, b := range block {
			clean[i] = b & mask[i]
		}
		h.write(clean[:len(block)])
	}
}

// Hash adds values and their count to a checksum. It panics if T is not plain data.
func Hash[T any](h *Hasher, values ...T) {
	shape := layoutOf(reflect.TypeFor[T]())
	if !shape.plain {
		panic(fmt.Sprintf("soa: %v holds a pointer, which cannot be hashed", reflect.TypeFor[T]()))
	}
	h.write(bytesOf([]uint64{uint64(len(values))}))
	h.writeMasked(bytesOf(values), shape.mask)
}

// Hash adds the table to a checksum: its rows in order, except for local columns,
// and what decides the ids of future rows.
func (t *Table) Hash(h *Hasher) {
	Hash(h, t.slots...)
	Hash(h, t.free...)
	for _, c := range t.columns {
		c.hash(h)
	}
}

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(values[0]))
}

// layout describes a type's memory.
type layout struct {
	size  int
	plain bool   // it holds no pointer
	mask  []byte // for some values in a row, 0 at padding and 0xff elsewhere; nil if there is no padding
}

var layouts sync.Map // from reflect.Type to layout

func layoutOf(typ reflect.Type) layout {
	if known, ok := layouts.Load(typ); ok {
		return known.(layout)
	}
	mask := make([]byte, typ.Size())
	shape := layout{size: len(mask), plain: markFields(mask, typ)}
	if shape.plain && slices.Contains(mask, 0) {
		shape.mask = slices.Repeat(mask, Chunks(1024, len(mask)))
	}
	layouts.Store(typ, shape)
	return shape
}

// markFields sets the bytes of mask that hold data, and reports whether typ is plain.
func markFields(mask []byte, typ reflect.Type) bool {
	plain := true
	switch kind := typ.Kind(); {
	case kind == reflect.Struct:
		for field := range typ.Fields() {
			plain = plain && markFields(mask[field.Offset:], field.Type)
		}
	case kind == reflect.Array:
		for i := range uintptr(typ.Len()) {
			plain = plain && markFields(mask[i*typ.Elem().Size():], typ.Elem())
		}
	case kind >= reflect.Bool && kind <= reflect.Complex128:
		for i := range typ.Size() {
			mask[i] = 0xff
		}
	default:
		plain = false
	}
	return plain
}
