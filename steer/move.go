package steer

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/steer/internal/kernels"
)

// sleepTime is how many seconds an agent rests before it falls asleep.
const sleepTime = 0.5

func (c *Crowd) push(chunk, worker int) {
	k := &c.workers[worker].contacts
	k.Block, k.Steps = c.block(chunk), c.steps
	k.Push(c.config.ISA)
	to := c.spare[k.First:][:k.Size]
	from, x, y, blind := c.steps[k.First:][:len(to)], k.X[:len(to)], k.Y[:len(to)], k.Blind[:len(to)]
	for i := range to {
		to[i] = kernels.Step{By: geom.V(x[i], y[i]), Weight: from[i].Weight, Blind: blind[i]}
	}
}

func (c *Crowd) move(chunk, worker int) {
	w, a := c.workers[worker], &c.agents
	k, b := &w.contacts, w.avoider
	k.Block, k.Steps = c.block(chunk), c.steps
	rows := c.index.Rows()[k.First:][:k.Size]
	b.Begin(c.bodies, k.First, k.First+k.Size)
	if c.ground != nil {
		reach, class, radius, limit := b.WallReach[:len(rows)], b.Class[:len(rows)], k.Radius[:len(rows)], k.Limit[:len(rows)]
		for i, row := range rows {
			reach[i], class[i] = radius[i]+limit[i], a.Class[row]
		}
	}
	k.Walls = b.Brush(c.ground)
	k.Restrain(c.config.ISA)

	n, perStep := len(a.X), 1/c.config.Dt
	x, y, vx, vy, flags, memories := a.X, a.Y[:n], a.VX[:n], a.VY[:n], a.Flags[:n], a.Memory[:n]
	discs, stepX, stepY := c.discs[k.First:][:len(rows)], k.X[:len(rows)], k.Y[:len(rows)]
	for i, row := range rows {
		disc, step := &discs[i], geom.V(stepX[i], stepY[i])
		x[row], y[row], vx[row], vy[row] = disc.Pos.X+step.X, disc.Pos.Y+step.Y, step.X*perStep, step.Y*perStep
		if disc.Bits&kernels.Moving == 0 {
			c.rest(&memories[row], &flags[row], step != geom.Vec2{})
		}
	}
}

// rest follows an idle agent into sleep, or out of it.
func (c *Crowd) rest(m *Memory, flags *uint8, shoved bool) {
	switch m.shoved = shoved; {
	case shoved:
		m.idleTicks = 0
		*flags &^= Asleep
	case *flags&Asleep != 0:
	case float32(m.idleTicks)*c.config.Dt < sleepTime && m.idleTicks < 1<<15:
		m.idleTicks++
	default:
		*m = Memory{}
		*flags |= Asleep
	}
}
