package steer

import (
	"slices"

	"github.com/throng/throng/steer/internal/kernels"
	"github.com/throng/throng/terrain"
)

// gather copies a block of agents into the order of ranks, finds whose turn it is to decide,
// and proposes the steps of those who keep to their last decision.
func (c *Crowd) gather(chunk, worker int) {
	t, e, a := &c.workers[worker].intake, &c.columns[chunk], &c.agents
	t.Block = c.block(chunk)
	rows := c.index.Rows()[t.First:][:t.Size]
	gatherFloats(rows, &e.vx, &e.vy, &e.radius, &e.speed, a.VX, a.VY, a.Radius, a.MaxSpeed)
	gatherWishes(rows, e, a)
	gatherNatures(rows, t, a)
	gatherLabels(rows, (*[stride]int32)(t.Labels), &e.class, a)
	for i := range stride - blockSize {
		e.rows[len(rows)+i] = e.rows[len(rows)-1]
	}
	c.takeTurns(t.First, e.waited[:t.Size])
	x, y := c.index.Positions()
	t.X, t.Y, t.Memory, t.ClaimRoutes, t.Sight, t.Mask = x[t.First:], y[t.First:], unwrapped(a.Memory), c.claimRoutes, e.sight[:], e.mask[:]
	t.Tick, t.Deadline = int32(c.tick), c.deadline()
	t.Take(c.config.ISA)
	e.deciders = t.Deciders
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

func gatherFloats(rows []uint32, toA, toB, toC, toD *[stride]float32, a, b, c, d []float32) {
	b, c, d, _, _, _, _ = b[:len(a)], c[:len(a)], d[:len(a)], toA[:len(rows)], toB[0], toC[0], toD[0]
	for i, row := range rows {
		toA[i], toB[i], toC[i], toD[i] = a[row], b[row], c[row], d[row]
	}
}

func gatherWishes(rows []uint32, e *columns, a *Agents) {
	x, y, remaining, _ := a.PrefX, a.PrefY[:len(a.PrefX)], a.Remaining[:len(a.PrefX)], e.rows[:len(rows)]
	for i, row := range rows {
		e.prefX[i], e.prefY[i], e.remaining[i], e.rows[i] = x[row], y[row], remaining[row], int32(row)
	}
}

func gatherNatures(rows []uint32, t *kernels.Intake, a *Agents) {
	traits, purposes := a.Traits, a.Purpose[:len(a.Traits)]
	mass, packed, purpose := t.Mass[:len(rows)], t.Traits[:len(rows)], t.Purpose[:len(rows)]
	for i, row := range rows {
		from := &traits[row]
		mass[i], packed[i], purpose[i] = from.Mass, int32(uint8(from.Priority))|int32(from.Layers)<<8|int32(from.Ignores)<<16, int32(purposes[row])
	}
}

func gatherLabels(rows []uint32, labels *[stride]int32, class *[stride]terrain.Class, a *Agents) {
	flags, teams, classes, _, _ := a.Flags, a.Team[:len(a.Flags)], a.Class[:len(a.Flags)], labels[:len(rows)], class[0]
	for i, row := range rows {
		labels[i], class[i] = int32(teams[row])<<kernels.TeamShift|int32(flags[row]&(Held|Gathered|Asleep|Hindered))<<kernels.FlagShift, classes[row]
	}
}
