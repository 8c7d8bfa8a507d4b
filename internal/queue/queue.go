// Package queue is the priority queue of the searches for paths and plans. Unlike the bucket queue of package flow
// it is exact, and keys may fall, as they do under a weighted or inconsistent estimate.
package queue

import (
	"math"
	"math/bits"
)

// Key ranks a node by its estimated total cost, and among equals puts first the one with the least
// still to go. Neither may be negative or NaN. The total keeps 33 significant bits.
func Key(total float64, toGo float32) uint64 {
	const tieBits = 20
	return math.Float64bits(total)>>tieBits<<tieBits | uint64(math.Float32bits(toGo)>>(31-tieBits))
}

const vacant = math.MaxUint64

// Heap yields items by their least key. To lower an item's key, push it again and skip it when it
// comes out the second time. The zero Heap is empty.
type Heap struct {
	// Each entry has four children. Keys past the last are vacant, so that all four can be read.
	keys  []uint64
	items []int32
	count int

	// The least entry is kept aside, because a search often pushes what it pops next.
	frontKey  uint64
	frontItem int32
	hasFront  bool
}

// Reset empties the heap, and keeps its memory.
func (h *Heap) Reset() {
	for i := range h.keys[:h.count] {
		h.keys[i] = vacant
	}
	h.count, h.hasFront = 0, false
}

// Empty reports whether there is nothing to pop.
func (h *Heap) Empty() bool { return h.count == 0 && !h.hasFront }

// Push adds an item.
func (h *Heap) Push(key uint64, item int32) {
	if h.hasFront {
		if key <= h.frontKey {
			key, item, h.frontKey, h.frontItem = h.frontKey, h.frontItem, key, item
		}
	} else if h.count == 0 || key <= h.keys[0] {
		h.frontKey, h.frontItem, h.hasFront = key, item, true
		return
	}
	if h.count+4 >= len(h.keys) {
		h.Reserve(2*h.count + 64)
	}
	h.raise(h.count, key, item)
	h.count++
}

// Reserve makes room for a number of items.
func (h *Heap) Reserve(count int) {
	for len(h.keys) <= count+4 {
		h.keys, h.items = append(h.keys, vacant), append(h.items, 0)
	}
}

func (h *Heap) raise(at int, key uint64, item int32) {
	keys, items := h.keys, h.items[:len(h.keys)]
	for at > 0 {
		parent := (at - 1) >> 2
		if keys[parent] <= key {
			break
		}
		keys[at], items[at], at = keys[parent], items[parent], parent
	}
	keys[at], items[at] = key, item
}

// Pop removes the item with the least key. The heap must not be empty.
func (h *Heap) Pop() int32 {
	if h.hasFront {
		h.hasFront = false
		return h.frontItem
	}
	h.count--
	keys, items, last := h.keys, h.items[:len(h.keys)], h.count
	least, key, item := items[0], keys[last], items[last]
	if keys[last] = vacant; last == 0 {
		return least
	}
	// The hole sinks to a leaf without a branch on the keys, which no CPU could predict.
	hole := 0
	for first := 1; first < last; first = 4*hole + 1 {
		four := (*[4]uint64)(keys[first : first+4])
		left, right := min(four[0], four[1]), min(four[2], four[3])
		side := below(right, left)
		child := first + int(2*side+(below(four[1], four[0])&^side|below(four[3], four[2])&side))
		keys[hole], items[hole], hole = min(left, right), items[child], child
	}
	h.raise(hole, key, item)
	return least
}

func below(a, b uint64) uint64 {
	_, borrow := bits.Sub64(a, b, 0)
	return borrow
}
