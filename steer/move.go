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
	step(rows, bodies.X, k.StepX, a.X, a.VX, 1/c.config.Dt)
	step(rows, bodies.Y, k.StepY, a.Y, a.VY, 1/c.config.Dt)
	for _, i := range k.Idle[:k.Idlers] {
		c.rest(&a.Memory[rows[i]].of, &a.Flags[rows[i]], k.StepX[i] != 0 || k.StepY[i] != 0)
	}
}

// step moves some agents along one axis.
func step(rows []int32, from, by, pos, vel []float32, perStep float32) {
	from, by, vel = from[:len(rows)], by[:len(rows)], vel[:len(pos)]
	for i, row := range rows {
		pos[row], vel[row] = from[i]+by[i], by[i]*perStep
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
