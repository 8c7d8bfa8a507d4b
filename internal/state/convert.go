package state

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
)

// A type may have grown since it was saved, but a small file must not be able to claim a great deal of memory.
const mostGrowth, freeGrowth = 64, 1 << 20

// admit returns an entry with values of the present type, which have been checked.
func (v *Visitor) admit(e *Entry, typ *Type) *Entry {
	if len(e.blocks) > 0 { // made by this program
		return e
	}
	if e.Type.digest != typ.digest {
		e = v.convert(e, typ)
	}
	lenient := v.checks.Lenient(e.Key)
	for i := range typ.leaves {
		l := &typ.leaves[i]
		if l.kind != boolean && (l.kind != floating || lenient) {
			continue
		}
		for value := range slices.Chunk(e.data, max(typ.size, 1)) {
			for k := range l.count {
				if n := l.at(value, k); l.kind == boolean && n[0] > 1 || l.kind == floating && math.IsNaN(floatIn(n)) {
					v.Require(false, Join(e.String(), l.path)+" is "+l.format(n))
				}
			}
		}
	}
	return e
}

// convert matches fields by name. Those that the entry lacks are zero.
func (v *Visitor) convert(e *Entry, typ *Type) *Entry {
	n, present := e.Len(), typ.byPath()
	if n*typ.size > mostGrowth*len(e.data)+freeGrowth {
		v.Refuse(fmt.Errorf("%w: %v has grown from %d bytes a value to %d", ErrMismatch, e.Key, e.Type.size, typ.size))
	}
	converted := &Entry{Key: e.Key, Type: typ, counts: e.counts, data: make([]byte, n*typ.size)}
	for i := range e.Type.leaves {
		from := &e.Type.leaves[i]
		to := present[from.path]
		if !from.isBlank() && (to == nil || to.count < from.count) {
			path := from.path
			if to != nil || path == "" {
				path += "[]"
			}
			v.Refuse(v.checks.Lost(e, path))
		}
		for row := 0; to != nil && row < n; row++ {
			for k := range min(from.count, to.count) {
				if old := from.at(e.data[row*e.Type.size:], k); !to.store(to.at(converted.data[row*typ.size:], k), from, old) {
					v.Refuse(fmt.Errorf("%w: the type of %s cannot hold the saved %s", ErrMismatch, Join(e.String(), from.path), from.format(old)))
				}
			}
		}
	}
	return converted
}

func bitsIn(number []byte) uint64 {
	var word [8]byte
	copy(word[:], number)
	return binary.LittleEndian.Uint64(word[:])
}

func intIn(number []byte) int64 {
	unused := 64 - 8*len(number)
	return int64(bitsIn(number)<<unused) >> unused
}

func floatIn(number []byte) float64 {
	if len(number) == 4 {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(number)))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(number))
}

// exact returns one of the leaf's numbers, or nil for NaN.
func (l *leaf) exact(number []byte) *big.Float {
	switch {
	case l.kind == signed:
		return new(big.Float).SetInt64(intIn(number))
	case l.kind != floating:
		return new(big.Float).SetUint64(bitsIn(number))
	case math.IsNaN(floatIn(number)):
		return nil
	}
	return big.NewFloat(floatIn(number))
}

// store sets one of the leaf's numbers to one of another leaf, and reports whether it holds that exactly.
func (l *leaf) store(number []byte, from *leaf, old []byte) bool {
	if l.kind == from.kind && l.width == from.width {
		copy(number, old)
		return true
	}
	value := from.exact(old)
	if value == nil {
		return false
	}
	bits, _ := value.Uint64()
	switch nearest, _ := value.Float64(); {
	case l.kind == signed:
		whole, _ := value.Int64()
		bits = uint64(whole)
	case l.kind == floating && l.width == 4:
		bits = uint64(math.Float32bits(float32(nearest)))
	case l.kind == floating:
		bits = math.Float64bits(nearest)
	}
	copy(number, binary.LittleEndian.AppendUint64(nil, bits))
	return l.exact(number).Cmp(value) == 0 && (l.kind != boolean || bits <= 1)
}

func (l *leaf) format(number []byte) string {
	switch bits := bitsIn(number); {
	case l.kind == signed:
		return strconv.FormatInt(intIn(number), 10)
	case l.kind == floating && math.IsNaN(floatIn(number)):
		return fmt.Sprintf("NaN (%#x)", bits)
	case l.kind == floating:
		return strconv.FormatFloat(floatIn(number), 'g', -1, 8*l.width)
	case l.kind == boolean && bits <= 1:
		return strconv.FormatBool(bits == 1)
	default:
		return strconv.FormatUint(bits, 10)
	}
}
