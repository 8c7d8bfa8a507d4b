// Package state lets each piece of simulation state be declared once, by name, in a method that takes a
// [Visitor]. That one declaration hashes it, saves it into a [Set] and loads it back. A Set describes
// itself, so it can be written to a file, compared with another, and loaded after the types have changed.
//
// Values are kept as they lie in memory, which is the same on all little-endian 64-bit machines.
package state

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// The causes of errors, for errors.Is.
var (
	ErrCorrupt   = errors.New("the snapshot is corrupt")
	ErrTruncated = errors.New("the snapshot is cut short")
	ErrNewer     = errors.New("the snapshot is from a newer release")
	ErrMismatch  = errors.New("the snapshot does not fit this world")
)

// Runner is a parallel-for, as in package soa.
type Runner interface {
	Workers() int
	For(chunks int, job func(chunk, worker int))
}

type mode uint8

const (
	hashing mode = iota
	saving
	loading
)

// Visitor goes through some state once for each Hash, Save or Load. The zero value is ready,
// and one that is used again on the same state allocates nothing.
type Visitor struct {
	// Runner shares out the work on large slices. It may be nil.
	Runner Runner

	mode   mode
	set    *Set
	checks *Checks
	scope  string
	sum    uint64

	tracks  map[Key]*track
	visited []*track // in this pass
	last    *track
	pass    uint64
	bulk    bulk
}

// Checks is how to load a Set that may come from anywhere.
type Checks struct {
	// Foreign is set if the Set comes from another version of the simulation.
	Foreign bool
	// Lenient reports whether the values under a key may be NaN.
	Lenient func(Key) bool
	// Lost is told of each key that was not visited, with an empty path, and of each field that
	// the present type lacks. An error from it ends the load.
	Lost func(e *Entry, path string) error
}

// track is a Visitor's place in the values under one key.
type track struct {
	key       Key
	keyDigest uint64
	goType    reflect.Type
	typ       *Type
	pass      uint64
	next      *track // the one that followed it last time, which spares most lookups

	entry         *Entry // nil if a Set that is being loaded lacks the key
	visit, offset int
	pending       Entry  // the short runs, which are hashed together
	digest        uint64 // of the long ones
}

// Hashing reports whether the visit is for a hash, which may skip what is large and follows from the rest.
func (v *Visitor) Hashing() bool { return v.mode == hashing }

// Loading reports whether the visit overwrites the state.
func (v *Visitor) Loading() bool { return v.mode == loading }

// Checking reports whether what is being loaded may be nonsense.
func (v *Visitor) Checking() bool { return v.checks != nil }

// Foreign reports whether what is being loaded comes from another version of the simulation.
func (v *Visitor) Foreign() bool { return v.checks != nil && v.checks.Foreign }

// Enter sets the scope of the names that follow, and returns the scope before.
func (v *Visitor) Enter(scope string) (outer string) {
	outer, v.scope = v.scope, scope
	return outer
}

// Has reports whether the Set that is being loaded has a name. In other visits it is true.
func (v *Visitor) Has(name string) bool {
	return v.mode != loading || v.set.Entry(Key{v.scope, name}) != nil
}

// Stored returns how many bytes the Set that is being loaded has under a name.
func (v *Visitor) Stored(name string) int {
	if e := v.set.Entry(Key{v.scope, name}); e != nil {
		return len(e.data)
	}
	return 0
}

// refusal ends a load from anywhere within it.
type refusal struct{ error }

// Refuse ends the load with an error, unless that is nil.
func (v *Visitor) Refuse(err error) {
	if err != nil {
		panic(refusal{err})
	}
}

// Require ends the load with ErrCorrupt unless ok.
func (v *Visitor) Require(ok bool, problem string) {
	if !ok {
		v.Refuse(fmt.Errorf("%w: %s", ErrCorrupt, problem))
	}
}

// Check ends the load with ErrCorrupt unless err is nil.
func (v *Visitor) Check(what string, err error) {
	if err != nil {
		v.Require(false, what+": "+err.Error())
	}
}

func (v *Visitor) begin(m mode, s *Set, checks *Checks) {
	if v.tracks == nil {
		v.tracks, v.last = map[Key]*track{}, new(track)
		v.bulk.init()
	}
	v.mode, v.set, v.checks, v.scope, v.sum, v.visited = m, s, checks, "", 0, v.visited[:0]
	v.pass++
}

// end keeps no Set alive.
func (v *Visitor) end() {
	for _, t := range v.visited {
		t.entry = nil
	}
	v.set, v.checks = nil, nil
}

// Hash returns a checksum of what visit goes through. The order of different keys does not count.
func (v *Visitor) Hash(visit func(*Visitor)) uint64 {
	v.begin(hashing, nil, nil)
	visit(v)
	for _, t := range v.visited {
		short := xxh3.Hash(t.typ.Clean(t.pending.data, &v.bulk.scratch[0]))
		v.sum += Mix(Mix(Mix(t.keyDigest+t.digest)+short) + xxh3.Hash(BytesOf(t.pending.counts)))
	}
	v.end()
	return v.sum
}

// Save replaces what a Set holds with what visit goes through.
func (v *Visitor) Save(s *Set, visit func(*Visitor)) {
	if s.stamps == nil {
		s.entries, s.stamps = map[Key]*Entry{}, map[string]uint64{}
	}
	s.saves++
	v.begin(saving, s, nil)
	visit(v)
	for _, t := range v.visited {
		t.entry.dropBlocksFrom(t.visit)
	}
	for _, e := range s.entries {
		if !e.kept {
			e.counts, e.data = e.counts[:0], e.data[:0]
			e.dropBlocksFrom(0)
		}
		e.kept = false
	}
	v.end()
}

// Load overwrites what visit goes through. What the Set lacks becomes zero. Without checks, the Set must have
// been saved from the same declarations, and there is no error. After an error the state is half loaded.
func (v *Visitor) Load(s *Set, checks *Checks, visit func(*Visitor)) (err error) {
	v.begin(loading, s, checks)
	defer v.end()
	if checks == nil {
		visit(v)
		return nil
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			err = cause.error
		default: // an index that a check followed, say
			err = fmt.Errorf("%w: %v", ErrCorrupt, cause)
		}
	}()
	visit(v)
	v.RefuseUnvisited()
	return nil
}

// RefuseUnvisited puts to [Checks.Lost] the entries that a checked load has not visited so far.
// The load ends with that, so call it only to have such a refusal come before others.
func (v *Visitor) RefuseUnvisited() {
	for _, e := range v.set.Entries() {
		if t := v.tracks[e.Key]; t == nil || t.pass != v.pass {
			v.Refuse(v.checks.Lost(e, ""))
		}
	}
}

// Unchanged reports whether the rest of the scope can be skipped, given a digest of all of it:
// the digest stands for it in a hash, and a Set that was saved with the same one holds the same.
func (v *Visitor) Unchanged(digest uint64) bool {
	if v.mode == hashing {
		v.sum += Mix(digest + xxh3.HashString(v.scope))
		return true
	}
	stamp, known := v.set.stamps[v.scope]
	same := known && stamp == digest && !v.Checking()
	if v.mode == saving {
		v.set.stamps[v.scope] = digest
		for _, e := range v.set.entries {
			e.kept = e.kept || same && e.Scope == v.scope
		}
	}
	return same
}

func trackOf[T any](v *Visitor, name string) *track {
	t := v.find(name)
	if goType := reflect.TypeFor[T](); t.goType != goType {
		t.goType, t.typ = goType, MustTypeOf[T]()
	}
	if t.pass != v.pass {
		v.open(t)
	}
	return t
}

func (v *Visitor) trackAs(name string, typ *Type) *track {
	t := v.find(name)
	if t.goType, t.typ = nil, typ; t.pass != v.pass {
		v.open(t)
	}
	return t
}

func (v *Visitor) find(name string) *track {
	t := v.last.next
	if t == nil || t.key.Name != name || t.key.Scope != v.scope {
		key := Key{v.scope, name}
		if t = v.tracks[key]; t == nil {
			t = &track{key: key, keyDigest: key.Digest()}
			v.tracks[key] = t
		}
		v.last.next = t
	}
	v.last = t
	return t
}

// open readies a track for its first visit of a pass.
func (v *Visitor) open(t *track) {
	t.pass, t.visit, t.offset, t.digest = v.pass, 0, 0, 0
	v.visited = append(v.visited, t)
	switch v.mode {
	case loading:
		if t.entry = v.set.Entry(t.key); t.entry != nil && v.Checking() {
			t.entry = v.admit(t.entry, t.typ)
		}
		return
	case hashing:
		t.entry = &t.pending
	case saving:
		if t.entry = v.set.entries[t.key]; t.entry == nil {
			t.entry = &Entry{Key: t.key}
			v.set.entries[t.key] = t.entry
		}
	}
	e := t.entry
	e.Type, e.counts, e.data, e.kept = t.typ, e.counts[:0], e.data[:0], true
}

// take returns the values of the next visit.
func (t *track) take() (data []byte, count int) {
	if t.entry == nil || t.visit >= len(t.entry.counts) {
		return nil, 0
	}
	count = int(t.entry.counts[t.visit])
	data = t.entry.data[t.offset:][:count*t.typ.size]
	t.visit, t.offset = t.visit+1, t.offset+len(data)
	return data, count
}

func bytesAt[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}
