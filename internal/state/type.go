package state

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// kind is how a number is stored. The values are part of the file format.
type kind byte

const (
	boolean  kind = 'b'
	signed   kind = 'i'
	unsigned kind = 'u'
	floating kind = 'f'
)

// blank is the path of a field that only fills a gap.
const blank = "_"

// leaf is a number in a value, or an array of numbers.
type leaf struct {
	path          string // as Go would select it, such as "area.Min.X"; empty if the value is the number
	kind          kind
	width         int
	offset, count int
}

func (l *leaf) end() int { return l.offset + l.count*l.width }

// at returns the bytes of the leaf's i-th number in a value.
func (l *leaf) at(value []byte, i int) []byte { return value[l.offset+i*l.width:][:l.width] }

// Type describes the memory of plain data: numbers, booleans, and arrays and structs of them.
type Type struct {
	size   int
	leaves []leaf // by offset
	gaps   []gap
	digest uint64
}

// gap is a word with padding in it, whose bytes Go does not define.
type gap struct {
	offset int
	keep   uint64
}

var types sync.Map // from reflect.Type to *Type

// TypeOf returns the description of T, or nil if T holds a pointer.
func TypeOf[T any]() *Type {
	goType := reflect.TypeFor[T]()
	known, ok := types.Load(goType)
	if !ok {
		var t *Type
		if leaves, plain := appendLeaves(nil, goType, "", 0); plain {
			t = newType(int(goType.Size()), leaves)
		}
		known, _ = types.LoadOrStore(goType, t)
	}
	return known.(*Type)
}

// MustTypeOf is TypeOf, but panics if T holds a pointer.
func MustTypeOf[T any]() *Type {
	t := TypeOf[T]()
	if t == nil {
		panic(fmt.Sprintf("%v holds a pointer, which can be neither hashed nor saved", reflect.TypeFor[T]()))
	}
	return t
}

func appendLeaves(leaves []leaf, t reflect.Type, path string, offset int) (_ []leaf, plain bool) {
	if l, ok := numbersIn(t); ok {
		l.path, l.offset = path, offset
		return append(leaves, l), true
	}
	plain = t.Kind() == reflect.Struct || t.Kind() == reflect.Array
	if t.Kind() == reflect.Array {
		for i := 0; i < t.Len() && plain; i++ {
			leaves, plain = appendLeaves(leaves, t.Elem(), fmt.Sprintf("%s[%d]", path, i), offset+i*int(t.Elem().Size()))
		}
		return leaves, plain
	}
	for i := 0; plain && i < t.NumField(); i++ {
		field := t.Field(i)
		leaves, plain = appendLeaves(leaves, field.Type, Join(path, field.Name), offset+int(field.Offset))
	}
	return leaves, plain
}

// numbersIn describes a number, or an array of numbers.
func numbersIn(t reflect.Type) (l leaf, ok bool) {
	l.count = 1
	if t.Kind() == reflect.Array {
		l.count, t = t.Len(), t.Elem()
	}
	l.width = int(t.Size())
	switch k := t.Kind(); {
	case k == reflect.Bool:
		l.kind = boolean
	case k >= reflect.Int && k <= reflect.Int64:
		l.kind = signed
	case k >= reflect.Uint && k <= reflect.Uintptr:
		l.kind = unsigned
	case k == reflect.Float32 || k == reflect.Float64:
		l.kind = floating
	case k == reflect.Complex64 || k == reflect.Complex128:
		l.kind, l.width, l.count = floating, l.width/2, 2*l.count
	}
	return l, l.kind != 0
}

// Join returns the path of a field, or of an index, within something.
func Join(outer, inner string) string {
	if outer == "" || inner == "" || inner[0] == '[' {
		return outer + inner
	}
	return outer + "." + inner
}

func (l *leaf) isBlank() bool { return slices.Contains(strings.Split(l.path, "."), blank) }

func newType(size int, leaves []leaf) *Type {
	t := &Type{size: size, leaves: leaves}
	at := 0
	for _, l := range append(slices.Clip(leaves), leaf{offset: size}) {
		for ; at < l.offset; at += 8 {
			t.gaps = append(t.gaps, gap{at, ^uint64(0) << (8 * min(l.offset-at, 8))})
		}
		at = l.end()
	}
	t.digest = xxh3.Hash(t.appendTo(nil))
	return t
}

// Size returns the bytes that a value takes.
func (t *Type) Size() int { return t.size }

// Digest is equal for types with the same fields in the same places.
func (t *Type) Digest() uint64 { return t.digest }

// Clean returns values with zeros for their padding. If that takes a copy, it is in scratch.
func (t *Type) Clean(values []byte, scratch *[]byte) []byte {
	if len(t.gaps) == 0 {
		return values
	}
	*scratch = append(slices.Grow((*scratch)[:0], len(values)+8), values...)
	roomy := (*scratch)[:len(values)+8]
	for _, g := range t.gaps {
		for at := g.offset; at < len(values); at += t.size {
			word := roomy[at : at+8]
			binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)&g.keep)
		}
	}
	return *scratch
}

// byPath returns the leaves that hold data.
func (t *Type) byPath() map[string]*leaf {
	named := make(map[string]*leaf, len(t.leaves))
	for i := range t.leaves {
		if l := &t.leaves[i]; !l.isBlank() {
			named[l.path] = l
		}
	}
	return named
}

// BytesOf returns the memory of some values.
func BytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(values[0]))
}

// Key names a piece of state. Its scope tells whose it is.
type Key struct{ Scope, Name string }

// String writes the scope and the name.
func (k Key) String() string { return Join(k.Scope, k.Name) }

func compareKeys(a, b Key) int {
	return cmp.Or(cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Name, b.Name))
}

// Digest tells keys apart.
func (k Key) Digest() uint64 { return xxh3.HashStringSeed(k.Name, xxh3.HashString(k.Scope)) }

// Mix is the output function of SplitMix64 (Steele, Lea and Flood, 2014).
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Digest returns a checksum of a value. Unlike a Visitor's, it is for use within one process.
func Digest[T comparable](value T) uint64 { return maphash.Comparable(seed, value) }

var seed = maphash.MakeSeed()
