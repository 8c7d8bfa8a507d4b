package flow

import (
	"image"
	"math"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

const (
	patchSide = 8 // in squares
	// JamCost is what ground costs beyond its own when it is wholly covered by stalled bodies.
	JamCost = 8
	// jamReach is how far a stalled body is felt, in radii.
	jamReach = 3
	// A square's cost moves this share of the way to what it is seen to be, once a round, and
	// routes hear of it only when it has moved by costStep. So a crowd cannot swing between ways.
	jamBlend, costStep = 0.2, 0.25
)

// Congestion is a cost layer that follows where bodies are stalled. Time passes in rounds of a
// fixed number of ticks: report each stalled body once a round, and call Update once a tick.
type Congestion struct {
	Layer LayerID

	router  *Router
	step    float32 // the side of a square
	round   int
	across  int // patches in a row of the map
	down    int
	index   []int32    // 1 + the place in patches, for each patch of the map
	patches []jamPatch // those that have stalled bodies or costs
}

type jamPatch struct {
	at                   int32
	covered, level, told [patchSide * patchSide]float32
}

// NewCongestion returns a new layer whose squares are a number of cells wide.
// Both numbers count as at least 1.
func (r *Router) NewCongestion(cells, roundTicks int) *Congestion {
	cells, roundTicks = min(max(cells, 1), terrain.MaxSide), max(roundTicks, 1)
	side := cells * patchSide
	across, down := soa.Chunks(r.terrain.Width(), side), soa.Chunks(r.terrain.Height(), side)
	return &Congestion{
		Layer: r.NewLayer(), router: r, step: float32(cells) * r.terrain.CellSize(), round: roundTicks,
		across: across, down: down, index: make([]int32, across*down), patches: make([]jamPatch, 0, min(across*down, 512)),
	}
}

// Report adds a body at p that is stalled to some degree, from 0 to 1. Its area is spread evenly
// round it, over at least a square, so the cost has the scale of the bodies and not of the cells.
func (c *Congestion) Report(p geom.Vec2, radius, stalled float32) {
	if !p.Finite() || !(radius > 0 && stalled > 0) {
		return
	}
	radius = min(radius, MaxRadius*c.router.terrain.CellSize()) / c.step
	half := max(float32(jamReach*radius), 0.5)
	p = c.router.terrain.Bounds().Clamp(p).Scale(1 / c.step)
	box, share := geom.Rect{Min: p, Max: p}.Grow(half), math.Pi/4*radius*radius*min(stalled, 1)/(half*half)
	for y := floor(box.Min.Y); float32(y) < box.Max.Y; y++ {
		height := lanes.Min(float32(y+1), box.Max.Y) - lanes.Max(float32(y), box.Min.Y)
		for x := floor(box.Min.X); float32(x) < box.Max.X; x++ {
			c.cover(image.Pt(x, y), float32(share*height*(lanes.Min(float32(x+1), box.Max.X)-lanes.Max(float32(x), box.Min.X))))
		}
	}
}

func (c *Congestion) cover(square image.Point, share float32) {
	x, y := uint(min(max(square.X, 0), c.across*patchSide-1)), uint(min(max(square.Y, 0), c.down*patchSide-1))
	at := y/patchSide*uint(c.across) + x/patchSide
	if c.index[at] == 0 {
		c.patches = append(c.patches, jamPatch{at: int32(at)})
		c.index[at] = int32(len(c.patches))
	}
	c.patches[c.index[at]-1].covered[y%patchSide*patchSide+x%patchSide] += share
}

// Update refreshes the part of the layer whose turn it is. Patches of one sector share a turn.
func (c *Congestion) Update(tick uint64) {
	for i := range slices.Backward(c.patches) {
		p := &c.patches[i]
		origin := geom.V(float32(int(p.at)%c.across), float32(int(p.at)/c.across)).Scale(patchSide * c.step)
		sector := c.router.terrain.CellAt(origin).Div(sectorSide)
		if (tick+uint64(sector.X+7*sector.Y))%uint64(c.round) != 0 {
			continue
		}
		changed, lively := p.blend()
		if changed {
			// The grid is well formed, and the layer is ours.
			_ = c.router.SetLayer(c.Layer, Grid{Origin: origin, Step: c.step, Width: patchSide, Values: p.told[:]})
		}
		if last := len(c.patches) - 1; !lively {
			c.index[c.patches[last].at], c.index[p.at] = int32(i+1), 0
			*p, c.patches = c.patches[last], c.patches[:last]
		}
	}
}

func (p *jamPatch) blend() (changed, lively bool) {
	for i, covered := range p.covered {
		level := p.level[i] + float32(jamBlend*(float32(JamCost*min(covered, 1))-p.level[i]))
		if covered == 0 && level < costStep {
			level = 0
		}
		if geom.Abs(level-p.told[i]) >= costStep || level == 0 && p.told[i] != 0 {
			p.told[i], changed = level, true
		}
		p.covered[i], p.level[i], lively = 0, level, lively || level > 0
	}
	return changed, lively
}
