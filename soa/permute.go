package soa

import "fmt"

const permuteChunk = 4096

// permutation is the state of a Permute, kept in the table so that its jobs are built only once.
type permutation struct {
	order   []uint32
	moving  column
	scratch []uint64

	gatherJob, storeJob, relinkJob func(chunk, worker int)
}

// Permute reorders every column in parallel: the new row i is the old row order[i].
// order must hold each row exactly once. Permute allocates only when the table has grown.
func (t *Table) Permute(run Runner, order []uint32) {
	if len(order) != t.Len() {
		panic(fmt.Sprintf("soa: an order of %d rows for a table of %d", len(order), t.Len()))
	}
	if len(order) == 0 {
		return
	}
	t.makeScratch()
	t.order = order
	chunks := Chunks(len(order), permuteChunk)
	for _, t.moving = range t.columns {
		t.moving.borrowSpare()
		run.For(chunks, t.gatherJob)
		run.For(chunks, t.storeJob)
	}
	run.For(chunks, t.relinkJob)
	t.order = nil
}

func (t *Table) makeScratch() {
	widest := 0
	for _, c := range t.columns {
		widest = max(widest, c.plainSize())
	}
	if words := widest*cap(t.ids.rows)/8 + 1; words > len(t.scratch) {
		t.scratch = make([]uint64, words)
	}
}

func (t *Table) gatherChunk(chunk, _ int) {
	lo, hi := Span(chunk, permuteChunk, len(t.order))
	t.moving.gather(t.order, lo, hi)
}

func (t *Table) storeChunk(chunk, _ int) { t.moving.store(Span(chunk, permuteChunk, len(t.order))) }

func (t *Table) relinkChunk(chunk, _ int) {
	lo, hi := Span(chunk, permuteChunk, len(t.order))
	for i, id := range t.ids.rows[lo:hi] {
		t.slots[id.Slot()].row = uint32(lo + i)
	}
}
