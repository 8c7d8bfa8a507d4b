package steer

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/steer/internal/kernels"
)

// The default time horizons, in beats: in the open, in a crush or behind a leader, and for walls.
const longHorizon, shortHorizon, wallHorizon = 4, 0.5, 1

// coastTime is about how many seconds a shoved agent slides on. Without that,
// pressure would only seep through a packed group.
const coastTime = 0.1

// decide finds a block's neighbours, lets those who are due choose, and proposes everyone's step.
func (c *Crowd) decide(chunk, worker int) {
	w, block := c.workers[worker], c.block(chunk)
	lo, hi := block.First, block.First+block.Size
	c.findNeighbors(w, &block)
	if c.chooseDeciders(w, lo, hi) {
		w.survey.Block, w.survey.Minds = block, c.minds
		w.survey.Survey(c.config.ISA)
		c.avoid(w, lo, hi)
	}
	c.propose(w, lo, hi, c.limits[chunk*stride:][:stride])
}

func (c *Crowd) findNeighbors(w *worker, block *kernels.Block) {
	q := &w.query
	q.Lo, q.Hi, q.Found = block.First, block.First+block.Size, block.Neighbors
	for i := range block.Size {
		body := &c.bodies[q.Lo+i]
		reach := c.config.NeighborDist
		if reach == 0 {
			reach = float32(10 * body.Radius)
		}
		// Contacts must see whoever can be reached within a tick, whatever the setting.
		q.Range[i] = lanes.Max(reach, float32(3*body.Radius)+float32(4*body.MaxSpeed*c.config.Dt))
		q.Mask[i] = c.discs[q.Lo+i].Bits >> kernels.MaskShift & kernels.LayerBits
	}
	w.searcher.Nearest(&c.index, *q)
	for i := range block.Size { // from a distance to a gap
		radius := c.bodies[q.Lo+i].Radius
		if q.Clear[i] -= radius; !c.agents.Mixed {
			q.Clear[i] -= radius
		}
	}
}

// chooseDeciders reports whether any agent of the block decides in this tick. Whole strips take
// turns, which keeps the lanes of a batch together; one that keeps changing strips has a deadline,
// and one whose wishes have changed much does not wait.
func (c *Crowd) chooseDeciders(w *worker, lo, hi int) (some bool) {
	s, period := &w.survey, int64(c.period)
	perStrip, phase := 1/float64(c.agents.StripHeight), int64(c.tick%uint64(period))
	asIfTen := geom.Sqrt(10 / float32(c.config.MaxNeighbors))
	clear(s.Due)
	strip, turn := math.Inf(1), false
	for i, row := range c.index.Rows()[lo:hi] {
		body, memory := &c.bodies[lo+i], &c.agents.Memory[row]
		if along := float64(float64(body.Pos.Y) * perStrip); along < strip || along >= strip+1 {
			strip = math.Floor(along)
			turn = (int64(strip)+phase)%period == 0
		}
		memory.waited++
		changed := body.Preferred.Sub(memory.wanted).LenSq() > 0.5*memory.wanted.LenSq()
		if body.MaxSpeed == 0 || !turn && !changed && int64(memory.waited) < period+(period+1)/2 {
			continue
		}
		// How near the last of its neighbours is tells how dense the crowd is.
		spacing := w.query.Clear[i]/body.Radius + 2
		s.Crowding[i] = clamp01((7 - float32(spacing*asIfTen)) / 3)
		perBeat, fastest := body.MaxSpeed/body.Radius, 0.5/float32(c.config.Dt*float32(period))
		s.Pressing[i], s.Relaxed[i] = lanes.Min(perBeat/shortHorizon, fastest), lanes.Min(perBeat/longHorizon, fastest)
		if c.config.TimeHorizon != 0 {
			s.Relaxed[i] = 1 / c.config.TimeHorizon
			s.Pressing[i] = lanes.Max(s.Pressing[i], s.Relaxed[i])
		}
		s.Due[i], some = 1, true
	}
	return some
}

// avoid turns the survey's findings into a preferred velocity, and that into an admissible one.
func (c *Crowd) avoid(w *worker, lo, hi int) {
	s, b, rows := &w.survey, w.avoider, c.index.Rows()[lo:hi]
	b.Begin(c.bodies, lo, hi)
	if c.ground != nil {
		c.fence(w, lo, hi)
	}
	for i, row := range rows {
		if s.Due[i] != 0 {
			c.reflect(w, i, row)
		}
	}
	b.Solve(c.config.Dt)
	for i, row := range rows {
		if s.Due[i] != 0 {
			m := &c.agents.Memory[row]
			m.wanted, m.chosen = geom.V(c.agents.PrefX[row], c.agents.PrefY[row]), geom.V(b.VX[i], b.VY[i])
		}
	}
}

func (c *Crowd) fence(w *worker, lo, hi int) {
	b := w.avoider
	for i, row := range c.index.Rows()[lo:hi] {
		b.WallReach[i], b.WallUrgency[i] = 0, 1
		if body := &c.bodies[lo+i]; w.survey.Due[i] != 0 && c.minds[lo+i].Speed > 0 {
			b.WallUrgency[i] = lanes.Min(body.MaxSpeed/body.Radius/wallHorizon, w.survey.Pressing[i])
			if c.config.ObstacleHorizon != 0 {
				b.WallUrgency[i] = 1 / c.config.ObstacleHorizon
			}
			b.WallReach[i], b.Class[i] = body.MaxSpeed/b.WallUrgency[i]+body.Radius, c.agents.Class[row]
		}
	}
	b.Fence(c.ground)
}

func (c *Crowd) propose(w *worker, lo, hi int, limits []float32) {
	a, dt := &c.agents, c.config.Dt
	for i, row := range c.index.Rows()[lo:hi] {
		speed, step := c.bodies[lo+i].MaxSpeed, &c.steps[lo+i]
		limits[i] = haste * speed * dt
		m := &a.Memory[row] // between decisions it follows its route's small turns
		v := geom.V(a.PrefX[row], a.PrefY[row]).Sub(m.wanted).Add(m.chosen)
		if m.shoved && v == (geom.Vec2{}) {
			v = c.bodies[lo+i].Vel.Scale(coastTime / (coastTime + dt))
		}
		step.By = v.Limit(speed).Scale(dt)
		step.Weight, step.Blind = c.minds[lo+i].Weight, lanes.Min(w.query.Clear[i], 2*limits[i])
	}
	clear(limits[hi-lo:])
}
