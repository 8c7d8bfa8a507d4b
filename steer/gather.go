package steer

import (
	"slices"

	"github.com/throng/throng/grid"
	"github.com/throng/throng/steer/internal/kernels"
	"github.com/throng/throng/terrain"
)

// gather copies a block of agents into the order of ranks, finds whose turn it is to decide,
// and proposes the steps of those who keep to their last decision.
func (c *Crowd) gather(chunk, worker int) {
	t, s, a := &c.workers[worker].intake, &c.scratch, &c.agents
	c.describe(&t.Block, chunk)
	lo, rows := t.First, c.index.Rows()[t.First:][:t.Size]
	gatherThree(rows, t.VX, t.VY, t.Radius, a.VX, a.VY, a.Radius)
	gatherThree(rows, t.PrefX, t.PrefY, t.Speed, a.PrefX, a.PrefY, a.MaxSpeed)
	gatherAims(rows, t, a)
	gatherTraits(rows, t, a)
	gatherLabels(rows, t.Labels, s.class[lo:], a)
	for i := len(rows); i%grid.Padding != 0; i++ {
		t.Rows[i] = t.Rows[i-1]
	}
	c.takeTurns(lo, t.Waited[:t.Size])
	x, y := c.index.Positions()
	t.X, t.Y, t.Memory, t.Columns = x[lo:], y[lo:], unwrapped(a.Memory), c.inputs
	t.ClaimRoutes, t.Sight, t.Mask, t.Tick, t.Deadline = s.claimRoutes, s.sight[lo:], s.mask[lo:], int32(c.tick), c.deadline()
	t.Take(c.config.ISA)
	s.deciders[chunk] = t.Deciders
}

// deadline returns the most ticks between two decisions of an agent.
func (c *Crowd) deadline() int32 { return int32(c.period + (c.period+1)/2) }

// takeTurns sets due to 1 or 0. Whole strips take turns, which keeps the lanes of a batch
// together, and an agent that keeps changing strips has a deadline.
func (c *Crowd) takeTurns(first int, due []float32) {
	clear(due)
	for ranks, number := range c.index.Strips(first, first+len(due)) {
		if (uint64(number)+c.tick)%uint64(c.period) == 0 {
			copy(due[ranks.From-first:ranks.To-first], ones)
		}
	}
}

var ones = slices.Repeat([]float32{1}, blockSize)

// Each of these loops copies as many columns as the registers hold.

//go:noinline
func gatherThree(rows []uint32, toA, toB, toC, a, b, c []float32) {
	toA, toB, toC, b, c = toA[:len(rows)], toB[:len(rows)], toC[:len(rows)], b[:len(a)], c[:len(a)]
	for i, row := range rows {
		toA[i], toB[i], toC[i] = a[row], b[row], c[row]
	}
}

func gatherAims(rows []uint32, t *kernels.Intake, a *Agents) {
	remaining, purposes := a.Remaining, a.Purpose[:len(a.Remaining)]
	toRemaining, toPurpose, toRow := t.Remaining[:len(rows)], t.Purpose[:len(rows)], t.Rows[:len(rows)]
	for i, row := range rows {
		toRemaining[i], toPurpose[i], toRow[i] = remaining[row], int32(purposes[row]), int32(row)
	}
}

func gatherTraits(rows []uint32, t *kernels.Intake, a *Agents) {
	traits, mass, packed := a.Traits, t.Mass[:len(rows)], t.Traits[:len(rows)]
	for i, row := range rows {
		from := &traits[row]
		mass[i], packed[i] = from.Mass, int32(uint8(from.Priority))|int32(from.Layers)<<8|int32(from.Ignores)<<16
	}
}

func gatherLabels(rows []uint32, labels []int32, class []terrain.Class, a *Agents) {
	flags, teams, classes := a.Flags, a.Team[:len(a.Flags)], a.Class[:len(a.Flags)]
	labels, class = labels[:len(rows)], class[:len(rows)]
	for i, row := range rows {
		labels[i], class[i] = int32(teams[row])<<kernels.TeamShift|int32(flags[row]&(Held|Gathered|Asleep|Hindered))<<kernels.FlagShift, classes[row]
	}
}
