package steer

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

const (
	// sleepTime is how many seconds an agent rests before it falls asleep.
	sleepTime = 0.5
	// An idle agent ignores a push that is less than these shares of its longest step and its radius.
	frictionOfStep, frictionOfRadius = 0.08, 0.02
)

func (c *Crowd) aim(w *worker, chunk int) {
	k := &w.contacts
	k.Block, k.Steps, k.Limit = c.block(chunk), c.steps, c.limits[chunk*stride:][:stride]
}

func (c *Crowd) push(chunk, worker int) {
	w := c.workers[worker]
	c.aim(w, chunk)
	k := &w.contacts
	k.Push(c.config.ISA)
	from, to := c.steps[k.First:][:k.Size], c.spare[k.First:][:k.Size]
	for i := range to {
		to[i] = from[i]
		to[i].By = geom.V(k.X[i], k.Y[i])
	}
}

func (c *Crowd) move(chunk, worker int) {
	w, a := c.workers[worker], &c.agents
	c.aim(w, chunk)
	k, b := &w.contacts, w.avoider
	rows := c.index.Rows()[k.First:][:k.Size]
	b.Begin(c.bodies, k.First, k.First+k.Size)
	if c.ground != nil {
		for i, row := range rows {
			b.WallReach[i], b.Class[i] = c.discs[k.First+i].Radius+k.Limit[i], a.Class[row]
		}
	}
	k.Walls = b.Brush(c.ground)
	k.Restrain(c.config.ISA)
	perStep, drowsy := 1/c.config.Dt, uint16(min(sleepTime/c.config.Dt, 1<<15)+1)
	for i, row := range rows {
		body, m := &c.bodies[k.First+i], &a.Memory[row]
		step, idle := geom.V(k.X[i], k.Y[i]), c.minds[k.First+i].Speed == 0
		least := float32(1e-6 * body.Radius)
		if idle {
			least = lanes.Min(frictionOfStep*k.Limit[i], frictionOfRadius*body.Radius)
		}
		// It stops before it turns back, so that it cannot shake. Standing still is always safe.
		if step.LenSq() <= least*least || step.Dot(body.Vel) < 0 {
			step = geom.Vec2{}
		}
		a.X[row], a.Y[row] = body.Pos.X+step.X, body.Pos.Y+step.Y
		a.VX[row], a.VY[row] = step.X*perStep, step.Y*perStep
		m.shoved = idle && step != geom.Vec2{}
		switch {
		case !idle || step != geom.Vec2{}:
			m.idleTicks = 0
			a.Flags[row] &^= Asleep
		case a.Flags[row]&Asleep != 0:
		case m.idleTicks < drowsy:
			m.idleTicks++
		default:
			*m = Memory{}
			a.Flags[row] |= Asleep
		}
	}
}
