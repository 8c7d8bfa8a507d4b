package soa

import (
	"cmp"
	"slices"
)

// Outbox collects values from a parallel job, and hands them back in an order
// that does not depend on which worker ran which chunk.
type Outbox[T any] struct {
	trays []tray[T]
	runs  []run
}

type tray[T any] struct {
	values []T
	runs   []run
	_      [80]byte // keeps workers off each other's cache lines
}

// run is the values [lo, hi) of a worker's tray, which one chunk put there.
type run struct{ chunk, worker, lo, hi int }

// NewOutbox returns an outbox for the given number of workers.
func NewOutbox[T any](workers int) *Outbox[T] { return &Outbox[T]{trays: make([]tray[T], workers)} }

// Put adds a value on behalf of a chunk. Different workers may call it at once.
func (o *Outbox[T]) Put(chunk, worker int, value T) {
	t := &o.trays[worker]
	if len(t.runs) == 0 || t.runs[len(t.runs)-1].chunk != chunk {
		t.runs = append(t.runs, run{chunk, worker, len(t.values), len(t.values)})
	}
	t.values = append(t.values, value)
	t.runs[len(t.runs)-1].hi++
}

// Drain calls handle on each value, by chunk and then in the order put, and empties the outbox.
// Drain it after each job, and do not Put from handle.
func (o *Outbox[T]) Drain(handle func(T)) {
	o.runs = o.runs[:0]
	for i := range o.trays {
		o.runs = append(o.runs, o.trays[i].runs...)
	}
	slices.SortFunc(o.runs, func(a, b run) int { return cmp.Compare(a.chunk, b.chunk) })
	for _, r := range o.runs {
		for _, value := range o.trays[r.worker].values[r.lo:r.hi] {
			handle(value)
		}
	}
	for i := range o.trays {
		t := &o.trays[i]
		clear(t.values)
		t.values, t.runs = t.values[:0], t.runs[:0]
	}
}
