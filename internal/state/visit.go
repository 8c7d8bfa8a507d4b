package state

import (
	"bytes"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"
)

// Value visits one value of plain data. Like the other visits, it may be repeated with one name and type.
func Value[T any](v *Visitor, name string, value *T) {
	t, memory := trackOf[T](v, name), bytesAt(value)
	if !v.Loading() {
		t.entry.counts, t.entry.data = append(t.entry.counts, 1), append(t.entry.data, memory...)
		return
	}
	data, _ := t.take()
	clear(memory[copy(memory, data):])
}

// Setting visits a value that is fixed at set-up. A load leaves it as it is, and reports whether the Set agrees.
func Setting[T comparable](v *Visitor, name string, value T) (same bool) {
	saved := value
	Value(v, name, &saved)
	return saved == value
}

// Slice visits a slice of plain data. A load keeps its storage if that is large enough.
func Slice[T any](v *Visitor, name string, values *[]T) {
	t := trackOf[T](v, name)
	if !v.Loading() {
		v.put(t, BytesOf(*values), len(*values))
		return
	}
	data, count := t.take()
	*values = slices.Grow((*values)[:0], count)[:count]
	v.copy(BytesOf(*values), data)
}

// Fixed visits a slice whose length a load must not change. If the Set lacks it, it becomes zeros.
func Fixed[T any](v *Visitor, name string, values []T) {
	v.fixed(trackOf[T](v, name), BytesOf(values), len(values))
}

// Untyped is Fixed for values whose type is known only from a Set.
func Untyped(v *Visitor, name string, typ *Type, memory []byte, count int) {
	v.fixed(v.trackAs(name, typ), memory, count)
}

func (v *Visitor) fixed(t *track, memory []byte, count int) {
	switch {
	case !v.Loading():
		v.put(t, memory, count)
	case t.entry == nil:
		clear(memory)
	default:
		data, saved := t.take()
		if saved != count {
			v.Require(false, fmt.Sprintf("%v has %d values where %d belong", t.key, saved, count))
		}
		v.copy(memory, data)
	}
}

// Count returns n or, in a load, how many values the Set has under a name. Visit that many, each with Value.
func Count(v *Visitor, name string, n int) int {
	if !v.Loading() {
		return n
	}
	e := v.set.Entry(Key{v.scope, name})
	if e == nil {
		return 0
	}
	if v.Checking() && (e.Type.size == 0 || e.Len() != len(e.counts)) {
		v.Require(false, e.String()+" is no list")
	}
	return len(e.counts)
}

// List visits the plain part of each of some things. A load changes their number. It keeps the things that lie
// beyond the length of the slice, so that their storage serves again. A name serves for one List only.
func List[E, T any](v *Visitor, name string, things *[]E, part func(*E) *T) {
	n := Count(v, name, len(*things))
	*things = slices.Grow(*things, max(n-len(*things), 0))[:n]
	for i := range *things {
		Value(v, name, part(&(*things)[i]))
	}
}

// Replay hashes or saves an entry of a Set, as the visits that made it would.
func (v *Visitor) Replay(e *Entry) {
	outer := v.Enter(e.Scope)
	t, data := v.trackAs(e.Name, e.Type), e.data
	for _, count := range e.counts {
		v.put(t, data[:int(count)*e.Type.size], int(count))
		data = data[int(count)*e.Type.size:]
	}
	v.Enter(outer)
}

const (
	longRun   = 1 << 10 // bytes
	bulkChunk = 128 << 10
)

func (v *Visitor) put(t *track, memory []byte, count int) {
	e := t.entry
	e.counts = append(e.counts, uint32(count))
	switch at := len(e.data); {
	case len(memory) < longRun || count == 1: // as Value does
		e.data = append(e.data, memory...)
	case v.Hashing():
		b := &v.bulk
		b.from, b.typ, b.step = memory, t.typ, max(bulkChunk/t.typ.size, 1)*t.typ.size
		b.sum.Store(0)
		v.run(b.hashJob)
		t.digest = Mix(t.digest) + b.sum.Load()
	default:
		if at+len(memory) > cap(e.data) { // with room to spare, or a growing crowd would allocate at every save
			e.data = slices.Grow(e.data, len(memory)+len(memory)/8)
		}
		e.data = e.data[:at+len(memory)]
		v.copy(e.data[at:], memory)
	}
}

func (v *Visitor) copy(to, from []byte) {
	if len(from) <= bulkChunk {
		copy(to, from)
		return
	}
	v.bulk.from, v.bulk.to, v.bulk.step = from, to, bulkChunk
	v.run(v.bulk.copyJob)
}

// bulk is the arguments of a job on a long run of values.
type bulk struct {
	from, to []byte
	typ      *Type
	step     int
	sum      atomic.Uint64
	scratch  [][]byte // by worker

	hashJob, copyJob func(chunk, worker int)
}

func (b *bulk) init() {
	b.scratch = make([][]byte, 1)
	part := func(chunk int) []byte { return b.from[chunk*b.step : min((chunk+1)*b.step, len(b.from))] }
	b.copyJob = func(chunk, _ int) { copy(b.to[chunk*b.step:], part(chunk)) }
	b.hashJob = func(chunk, worker int) {
		b.sum.Add(Mix(xxh3.Hash(b.typ.Clean(part(chunk), &b.scratch[worker])) + uint64(chunk)))
	}
}

func (v *Visitor) run(job func(chunk, worker int)) {
	b := &v.bulk
	if chunks := (len(b.from) + b.step - 1) / b.step; v.Runner == nil || chunks == 1 {
		for chunk := range chunks {
			job(chunk, 0)
		}
	} else {
		for len(b.scratch) < v.Runner.Workers() {
			b.scratch = append(b.scratch, nil)
		}
		v.Runner.For(chunks, job)
	}
	b.from, b.to = nil, nil
}

// Equal reports whether two slices of a type without padding hold the same bits.
func Equal[T any](a, b []T) bool { return bytes.Equal(BytesOf(a), BytesOf(b)) }
