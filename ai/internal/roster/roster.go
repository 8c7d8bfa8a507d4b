// Package roster groups agents by their target. The groups are worked out afresh from a column,
// so there is no list to mend when an agent is removed, and none to hash or to save.
package roster

import (
	"math/bits"
	"slices"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

// groupsPerChunk ignores the number of workers, so that it cannot change a result.
const groupsPerChunk = 32

// Group is the agents that have one target. It is valid until the job that it was given to returns.
type Group struct {
	Target        kernel.Target
	Rows          []int32 // ascending
	Chunk, Worker int     // for a [soa.Outbox], and for scratch memory
}

// Roster runs a job on every group, on all of a World's workers.
type Roster struct {
	world   *kernel.World
	onChunk func(chunk, worker int)

	cells   []int32 // an open-addressed table of indexes into groups, plus one
	groups  []span
	members []member
	rows    []int32
}

type span struct {
	target       kernel.Target
	cell, lo, hi int32
}

type member struct{ row, group int32 }

// New returns a Roster. Calls of job for different groups may overlap.
func New(w *kernel.World, job func(Group)) *Roster {
	r := &Roster{world: w}
	r.onChunk = func(chunk, worker int) {
		lo, hi := soa.Span(chunk, groupsPerChunk, len(r.groups))
		for _, g := range r.groups[lo:hi] {
			job(Group{g.target, r.rows[g.lo:g.hi], chunk, worker})
		}
	}
	return r
}

// Run groups the rows by their targets, leaving out those that have none, and runs the job.
func (r *Roster) Run(targets []kernel.Target) {
	if len(r.cells) < 2*len(targets) {
		r.cells = make([]int32, 2<<bits.Len(uint(len(targets))))
	}
	r.groups, r.members = r.groups[:0], r.members[:0]
	for row, target := range targets {
		if target != (kernel.Target{}) {
			group := r.find(target)
			r.groups[group].hi++
			r.members = append(r.members, member{int32(row), group})
		}
	}
	var total int32
	for i := range r.groups {
		g := &r.groups[i]
		r.cells[g.cell] = 0
		g.lo, g.hi, total = total, total, total+g.hi
	}
	r.rows = slices.Grow(r.rows[:0], len(r.members))[:total]
	for _, m := range r.members {
		g := &r.groups[m.group]
		r.rows[g.hi] = m.row
		g.hi++
	}
	r.world.Runner().For(soa.Chunks(len(r.groups), groupsPerChunk), r.onChunk)
}

func (r *Roster) find(target kernel.Target) int32 {
	mask := uint64(len(r.cells) - 1)
	cell := (uint64(target.Agent) ^ uint64(target.Footprint)) * 0x9e3779b97f4a7c15 >> 32 & mask
	for ; r.cells[cell] != 0; cell = (cell + 1) & mask {
		if group := r.cells[cell] - 1; r.groups[group].target == target {
			return group
		}
	}
	r.groups = append(r.groups, span{target: target, cell: int32(cell)})
	r.cells[cell] = int32(len(r.groups))
	return r.cells[cell] - 1
}
