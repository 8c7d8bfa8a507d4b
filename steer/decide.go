package steer

import (
	"github.com/throng/throng/geom"
)

// decide finds a block's neighbours, and lets those whose turn it is choose a velocity.
func (c *Crowd) decide(chunk, worker int) {
	w, block, extra := c.workers[worker], c.block(chunk), &c.extras[chunk]
	s, q := &w.survey, &w.query
	s.Block, s.Minds, s.Waited, s.Remaining = block, c.minds, extra.waited[:], extra.remaining[:]
	clear(s.Due)
	for _, i := range extra.deciders {
		s.Due[i] = 1
	}
	if s.Reach(c.config.ISA); c.agents.Handling != nil {
		c.lookFurther(w, block.First, extra.deciders)
	}
	q.Lo, q.Hi, q.Found, q.Mask, q.Clear = block.First, block.First+block.Size, block.Neighbors, extra.mask[:], block.Blind
	w.searcher.Nearest(&c.index, *q)
	s.Survey(c.config.ISA)
	if len(extra.deciders) > 0 {
		c.avoid(w, q.Lo, q.Hi, extra.deciders)
	}
	if c.agents.Handling != nil {
		c.handle(w, &block)
	}
}

// avoid turns the survey's findings into a preferred velocity, and that into an admissible one.
func (c *Crowd) avoid(w *worker, lo, hi int, deciders []uint8) {
	a, b, rows, dt := &c.agents, w.avoider, c.index.Rows()[lo:hi], c.config.Dt
	for _, i := range deciders {
		row := rows[i]
		c.reflect(w, int(i), row)
		b.Class[i] = a.Class[row]
	}
	b.Begin(c.bodies, lo, hi)
	w.sampling.Walls = b.Fence(c.ground)
	if b.Solve(dt); a.Handling != nil {
		c.sample(w, deciders)
	}
	for _, i := range deciders {
		row, rank := rows[i], lo+int(i)
		m := &a.Memory[row]
		m.wanted, m.chosen = geom.V(a.PrefX[row], a.PrefY[row]), geom.V(b.VX[i], b.VY[i])
		c.steps[rank].By = m.carry(m.chosen, c.bodies[rank].Vel, dt).Scale(dt)
	}
}
