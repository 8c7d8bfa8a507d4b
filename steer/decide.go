package steer

import (
	"github.com/throng/throng/grid"
)

// decide finds a block's neighbours, and lets those whose turn it is choose a velocity.
func (c *Crowd) decide(chunk, worker int) {
	w, e, set := c.workers[worker], &c.scratch, c.config.ISA
	s, handled := &w.survey, c.agents.Handling != nil
	c.describe(&s.Block, chunk)
	s.Memory, s.Sight = unwrapped(c.agents.Memory), e.sight[s.First:]
	if s.Reach(set); handled {
		c.lookFurther(s)
	}
	w.searcher.Nearest(&c.index, grid.Query{
		Lo: s.First, Hi: s.First + s.Size, K: s.K, Range: s.Range, Guess: s.Guess, Mask: e.mask[s.First:], Found: s.Neighbors, Stride: stride, Clear: s.Clear,
	})
	s.Survey(set)
	for _, care := range s.Care[:s.Cares] {
		c.takeCare(w, care)
	}
	if e.deciders[chunk] > 0 {
		bodies := c.bodies(&s.Block, s.WallReach, s.WallUrgency)
		if s.ObstacleUrgency == 0 {
			s.Walls = w.finder.Brush(c.ground, &bodies, e.class[s.First:])
		} else {
			s.Walls = w.finder.Fence(c.ground, &bodies, e.class[s.First:])
		}
	}
	if s.Choose(set); handled {
		c.sample(w)
		c.handle(w)
	}
}
