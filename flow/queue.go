package flow

import (
	"math/bits"
	"slices"
)

const queueWindow = 512

// queue is a monotone bucket queue. Keys beyond its window wait in a list until the window is
// empty. Items with one key leave last in, first out, wherever the window happens to lie.
type queue struct {
	buckets
	entries []entry // entry 0 stands for none
	later   []deferred
}

type buckets struct {
	heads  [queueWindow]int32
	filled [queueWindow / 64]uint64
	free   int32
	start  int64 // the key of heads[0]
	at     int64 // the bucket being emptied
}

type entry struct{ item, next int32 }

type deferred struct {
	key  int64
	item int32
}

func (q *queue) reset() {
	const usual = 256
	*q = queue{entries: append(slices.Grow(q.entries[:0], 2*usual), entry{}), later: slices.Grow(q.later[:0], usual), buckets: buckets{start: -1 << 40}}
}

// push adds an item. A key below the last one popped counts as equal to it.
func (q *queue) push(key int64, item int32) {
	bucket := max(key-q.start, q.at)
	if uint64(bucket) >= queueWindow {
		q.later = append(q.later, deferred{key, item})
		return
	}
	e := q.free
	if e == 0 {
		e = int32(len(q.entries))
		q.entries = append(q.entries, entry{})
	}
	slot := &q.entries[e]
	q.free = slot.next
	*slot = entry{item, q.heads[bucket]}
	q.heads[bucket] = e
	q.filled[bucket>>6] |= 1 << (bucket & 63)
}

// ready reports whether there is an item to pop.
func (q *queue) ready() bool { return q.heads[q.at&(queueWindow-1)] != 0 || q.advance() }

// key returns the key of the next item, once ready has found one.
func (q *queue) key() int64 { return q.start + q.at }

// due reports whether the next item's key is at most limit. Unlike ready, it never moves past
// limit, so that keys above that can still be pushed.
func (q *queue) due(limit int64) bool {
	for q.heads[q.at&(queueWindow-1)] == 0 && q.key() < limit {
		q.filled[q.at>>6] &^= 1 << (q.at & 63)
		if q.at == queueWindow-1 {
			q.slide(q.key() + 1)
		} else {
			q.at++
		}
	}
	return q.heads[q.at&(queueWindow-1)] != 0
}

func (q *queue) pop() int32 {
	head := &q.heads[q.at&(queueWindow-1)]
	e := *head
	slot := &q.entries[e]
	*head, slot.next, q.free = slot.next, q.free, e
	return slot.item
}

func (q *queue) advance() bool {
	q.filled[q.at>>6] &^= 1 << (q.at & 63)
	for word := q.at >> 6; word < int64(len(q.filled)); word++ {
		if q.filled[word] != 0 {
			q.at = word<<6 + int64(bits.TrailingZeros64(q.filled[word]))
			return true
		}
	}
	if len(q.later) == 0 {
		return false
	}
	least := q.later[0].key
	for _, d := range q.later {
		least = min(least, d.key)
	}
	q.slide(least)
	return true
}

// slide moves the empty window to a key.
func (q *queue) slide(start int64) {
	waiting := q.later
	q.start, q.at, q.later = start, 0, waiting[:0]
	for _, d := range waiting {
		q.push(d.key, d.item)
	}
}
