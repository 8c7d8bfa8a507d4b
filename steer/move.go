package steer

import (
	"github.com/throng/throng/steer/internal/kernels"
)

// sleepTime is how many seconds an agent rests before it falls asleep.
const sleepTime = 0.5

func (c *Crowd) push(chunk, worker int) {
	k := &c.workers[worker].contacts
	c.describe(&k.Block, chunk)
	k.Push(c.config.ISA)
}

func (c *Crowd) move(chunk, worker int) {
	w, a := c.workers[worker], &c.agents
	k := &w.contacts
	c.describe(&k.Block, chunk)
	bodies := c.bodies(&k.Block, k.Reach, nil)
	if c.ground != nil {
		k.Extend(c.config.ISA)
	}
	k.Walls, k.Columns = w.finder.Brush(c.ground, &bodies, c.scratch.class[k.First:]), c.outputs
	k.Restrain(c.config.ISA)
	rows := k.Rows[:k.Size]
	step(rows, k.StepX, k.StepY, a, 1/c.config.Dt)
	for _, i := range k.Idle[:k.Idlers] {
		c.rest(&a.Memory[rows[i]].of, &a.Flags[rows[i]], k.StepX[i] != 0 || k.StepY[i] != 0)
	}
}

func step(rows []int32, byX, byY []float32, a *Agents, perStep float32) {
	byX, byY = byX[:len(rows)], byY[:len(rows)]
	x, y, vx, vy := a.X, a.Y[:len(a.X)], a.VX[:len(a.X)], a.VY[:len(a.X)]
	for i, row := range rows {
		dx, dy := byX[i], byY[i]
		x[row], y[row], vx[row], vy[row] = x[row]+dx, y[row]+dy, dx*perStep, dy*perStep
	}
}

// rest follows an idle agent into sleep, or out of it.
func (c *Crowd) rest(m *kernels.Memory, flags *uint8, shoved bool) {
	switch m.Notes &^= kernels.Shoved; {
	case shoved:
		m.Notes, m.IdleTicks = m.Notes|kernels.Shoved, 0
		*flags &^= Asleep
	case float32(m.IdleTicks)*c.config.Dt < sleepTime && m.IdleTicks < 1<<15:
		m.IdleTicks++
	default:
		*m = kernels.Memory{}
		*flags = *flags&^Hindered | Asleep
	}
}
