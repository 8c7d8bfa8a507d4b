package state

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Set is a copy of some state. The zero value is empty. Only saving into it changes it.
type Set struct {
	entries map[Key]*Entry
	stamps  map[string]uint64 // by scope: see Visitor.Unchanged
	saves   uint64
}

// Saves returns how often the Set has been saved into.
func (s *Set) Saves() uint64 { return s.saves }

// Entry is all that was saved under one key: a run of values for each visit.
type Entry struct {
	Key
	Type   *Type
	counts []uint32 // by visit
	data   []byte
	blocks []shared // by visit, in place of data; nil where the count is zero
	kept   bool     // by the save under way
}

// Entries returns what the Set holds, in the order of the keys.
func (s *Set) Entries() (all []*Entry) {
	for _, e := range s.entries {
		if len(e.counts) > 0 {
			all = append(all, e)
		}
	}
	slices.SortFunc(all, func(a, b *Entry) int { return compareKeys(a.Key, b.Key) })
	return all
}

// Entry returns what was saved under a key, or nil.
func (s *Set) Entry(key Key) *Entry {
	if e := s.entries[key]; e != nil && len(e.counts) > 0 {
		return e
	}
	return nil
}

// Attach stores bytes under a key, until the next save. It is for what no visit declares.
func (s *Set) Attach(key Key, data []byte) {
	s.entries[key] = &Entry{Key: key, Type: MustTypeOf[byte](), counts: []uint32{uint32(len(data))}, data: slices.Clone(data)}
}

// Clone returns a copy of an entry that holds no blocks.
func (e *Entry) Clone() *Entry {
	return &Entry{Key: e.Key, Type: e.Type, counts: slices.Clone(e.counts), data: slices.Clone(e.data)}
}

// Len returns the number of values, of all visits.
func (e *Entry) Len() (n int) {
	for _, count := range e.counts {
		n += int(count)
	}
	return n
}

// ValuesOf returns a copy of the values of all visits, or nil if the entry is nil or of another type.
func ValuesOf[T any](e *Entry) []T {
	if e == nil || e.Type.digest != MustTypeOf[T]().digest {
		return nil
	}
	values := make([]T, e.Len())
	copy(BytesOf(values), e.data)
	return values
}

// dropBlocksFrom lets go of the blocks of later visits.
func (e *Entry) dropBlocksFrom(visit int) {
	for len(e.blocks) > visit {
		last := len(e.blocks) - 1
		if e.blocks[last] != nil {
			e.blocks[last].Release()
		}
		e.blocks[last], e.blocks = nil, e.blocks[:last]
	}
}

// Block is a large value that does not change once it is made, so that Sets can share it with its owner.
type Block[T any] struct {
	Value T
	users atomic.Int32
	pool  *Pool[T]
}

// shared is a Block of any type.
type shared interface {
	bytes() []byte
	Release()
}

func (b *Block[T]) bytes() []byte { return bytesAt(&b.Value) }

// Shared reports whether someone besides the caller holds the block, which must then stay as it is.
func (b *Block[T]) Shared() bool { return b.users.Load() > 1 }

// Release gives up the caller's hold. A block that is forgotten instead is left to the garbage collector.
func (b *Block[T]) Release() {
	if b != nil && b.users.Add(-1) == 0 {
		b.pool.free.Put(b)
	}
}

// Pool recycles the blocks that no one holds. The zero value is ready.
type Pool[T any] struct{ free sync.Pool }

// Recycled returns a block with any value in it, held by the caller, or nil if none is free.
func (p *Pool[T]) Recycled() *Block[T] {
	if b, ok := p.free.Get().(*Block[T]); ok {
		return p.Adopt(b)
	}
	return nil
}

// Adopt returns a new block, held by the caller.
func (p *Pool[T]) Adopt(b *Block[T]) *Block[T] {
	b.pool = p
	b.users.Store(1)
	return b
}

// Share visits a block, which may be nil. It is left out of the hash and of comparisons,
// so it must follow from state that is not.
func Share[T any](v *Visitor, name string, block **Block[T], pool *Pool[T]) {
	if v.mode == hashing {
		return
	}
	t := trackOf[T](v, name)
	e, visit := t.entry, t.visit
	if v.mode == saving {
		t.visit++
		saveBlock(e, visit, *block)
		return
	}
	var saved *Block[T]
	if e != nil && visit < len(e.blocks) {
		t.visit++
		if saved, _ = e.blocks[visit].(*Block[T]); saved == *block {
			return
		} else if saved != nil {
			saved.users.Add(1)
		}
	} else if data, count := t.take(); count > 0 {
		saved = pool.Adopt(new(Block[T]))
		copy(saved.bytes(), data)
	}
	(*block).Release()
	*block = saved
}

func saveBlock[T any](e *Entry, visit int, block *Block[T]) {
	if visit == len(e.blocks) {
		e.blocks = append(e.blocks, nil)
	}
	e.counts = append(e.counts, 0)
	if old, _ := e.blocks[visit].(*Block[T]); old != block {
		old.Release()
		if e.blocks[visit] = nil; block != nil {
			block.users.Add(1)
			e.blocks[visit] = block
		}
	}
	if block != nil {
		e.counts[visit] = 1
	}
}
