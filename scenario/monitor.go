package scenario

import (
	"math"
	"math/bits"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

const (
	// maxStride is the longest step of the crowd model, in units of max_speed x dt.
	maxStride = 1.25
	// A deeper overlap than this, at the start or under a new block, is being freed.
	trapped = 0.1
	// A step shorter than this share of max_speed x dt is too small to be seen as shaking.
	visibleStride = 0.05
	// jitterWindow is the number of ticks over which an agent's shakes are counted.
	jitterWindow = 20
)

// The measures that are taken of each agent at each tick. Of each, the worst is kept.
const (
	wallDepth = iota
	stride
	jitter
	notFinite
	crossedWall
	heldMoved
	measureCount
)

// peak is the highest value of a measure, and where it was first seen.
type peak struct {
	value float32
	agent uint32
	tick  int
	pos   geom.Vec2
}

// tally is what some agents did. Cores keep their own, which are then merged.
type tally struct {
	peaks         [measureCount]peak
	steps, shakes int64
	anyAway       bool // at the latest tick
	inWall        bool // at the latest tick, deeper than trapped
}

func (t *tally) merge(other *tally) {
	for i, p := range other.peaks {
		if p.value > t.peaks[i].value {
			t.peaks[i] = p
		}
	}
	t.steps, t.shakes = t.steps+other.steps, t.shakes+other.shakes
	t.anyAway, t.inWall = t.anyAway || other.anyAway, t.inWall || other.inWall
}

// track is what is remembered of one agent.
type track struct {
	pos, step          geom.Vec2 // step is zero if it was too small to see
	depth              float32
	clear              float32 // no wall is nearer than this to pos
	arrivedAt, movedAt int32   // ticks; arrivedAt is -1 until then
	visited            uint32  // a bit for each via
	shakes             uint32  // a bit for each recent tick
	events             uint32  // a bit for each kind
	reversed           bool
	away               bool // in a link
}

// Monitor measures a Run against the scenario's expectations and the rules of the crowd model.
type Monitor struct {
	run    *Run
	tracks []track // by agent; nil if there is nothing to follow
	tally
	tick, from int
	version    uint64 // of the terrain, at the last look
	edited     bool   // the map, or an agent's place or size, since the look before
	freeing    bool   // agents are being freed, which lifts the speed rule

	finder      pairFinder
	discs       []disc
	closest     pair
	closestTick int
}

// Watch returns the Run's Monitor. The first call must come before the first Step, unless the Run was
// resumed from one that was watched.
func (r *Run) Watch() *Monitor {
	if r.monitor != nil {
		return r.monitor
	}
	s := r.scenario
	m := &Monitor{run: r, from: s.tickFrom(s.expect.from), closest: pair{ratio: 1}, finder: pairFinder{counts: r.collide}}
	r.monitor = m
	// The other models promise nothing, and are what gets timed: leave their caches alone if possible.
	if s.config.Model != kernel.Crowd && !s.expectsAnything() {
		return m
	}
	m.tracks = make([]track, len(r.groupOf))
	view := r.World.View()
	for row, id := range view.IDs {
		m.tracks[id.Slot()] = track{pos: geom.V(view.X[row], view.Y[row]), arrivedAt: -1}
	}
	m.Observe()
	return m
}

func (s *Scenario) expectsAnything() bool {
	return s.expect != limits{} || slices.ContainsFunc(s.groups, func(g group) bool {
		e := g.expect
		return e.arriveBy != nil || e.within != nil || e.restBy != nil || e.endState != "" || e.via != nil || e.events != nil
	})
}

// Observe measures the tick that has just been made. Call it after every Step. It uses all cores.
func (m *Monitor) Observe() {
	m.tick = m.run.Tick()
	if m.tracks == nil {
		return
	}
	version := m.run.ground.Version()
	m.edited, m.version = m.tick == 0 || version != m.version, version
	m.edited = m.edited || slices.ContainsFunc(m.run.upsets, func(u upset) bool { return u.jumped == m.tick || u.reshaped == m.tick })
	m.freeing = m.freeing || m.edited
	for _, e := range m.run.World.Events() {
		m.observeEvent(e)
	}
	view := m.run.World.View()
	m.discs = slices.Grow(m.discs[:0], len(view.IDs))[:len(view.IDs)]
	m.anyAway, m.inWall = false, false
	for _, part := range inParts(len(view.IDs), func(lo, hi int) (t tally) {
		for row := lo; row < hi; row++ {
			m.observeAgent(&t, &view, row)
		}
		return t
	}) {
		m.merge(&part)
	}
	if m.anyAway {
		m.discs = slices.DeleteFunc(m.discs, func(d disc) bool { return m.tracks[d.id].away })
	}
	if m.peaks[notFinite].value == 0 {
		m.observePairs()
	}
}

func (m *Monitor) observePairs() {
	if m.tick >= m.from {
		if found := m.finder.closest(m.discs, m.closest); found.ratio < m.closest.ratio {
			m.closest, m.closestTick = found, m.tick
		}
	}
	if m.freeing && !m.inWall {
		m.freeing = m.finder.closest(m.discs, pair{ratio: 1 - trapped}).ratio < 1-trapped
	}
	if m.from > 0 && m.tick == m.from { // The file says when freeing must be over.
		m.freeing = false
	}
}

func (m *Monitor) note(t *tally, measure int, value float32, agent uint32) {
	if value > t.peaks[measure].value {
		t.peaks[measure] = peak{value, agent, m.tick, m.tracks[agent].pos}
	}
}

func (m *Monitor) observeAgent(t *tally, view *kernel.View, row int) {
	agent, pos, radius := view.IDs[row].Slot(), geom.V(view.X[row], view.Y[row]), view.Radius[row]
	if !finite(view, row) {
		m.note(t, notFinite, 1, agent)
		return
	}
	m.discs[row] = disc{pos.X, pos.Y, radius, int32(agent)}
	g, track := &m.run.scenario.groups[m.run.groupOf[agent]], &m.tracks[agent]
	upset := &m.run.upsets[m.run.groupOf[agent]]
	if upset.jumped == m.tick && m.tick > 0 {
		track.jump(pos, m.tick)
	}
	from := m.follow(g, track, pos)
	if track.away = !view.State[row].InSpace(); track.away {
		t.anyAway = true
		return
	}
	guided := g.order.kind == "guide" // Walls and speed are then the game's affair.
	if !guided && (pos != from || m.edited || track.clear == 0) {
		m.sound(track, g.class, pos.Sub(from).Len(), radius)
	}
	t.inWall = t.inWall || track.depth > trapped
	if m.tick >= m.from {
		m.note(t, wallDepth, track.depth, agent)
	}
	if track.arrivedAt < 0 && view.State[row] == kernel.Arrived &&
		(g.expect.within == nil || m.run.distanceLeft(view.IDs[row]) <= *g.expect.within) {
		track.arrivedAt = int32(m.tick)
	}
	if pos == from || guided {
		track.step, track.reversed, track.shakes = geom.Vec2{}, false, track.shakes<<1
		return
	}
	if g.order.kind == "hold" {
		m.note(t, heldMoved, 1, agent)
	}
	m.observeStep(t, agent, g.class, from, (view.MaxSpeed[row]+upset.knock)*m.run.scenario.Dt())
}

// sound updates how deep in a wall an agent is. In the open it looks well ahead, and
// then need not look again for some steps.
func (m *Monitor) sound(track *track, class terrain.Class, moved, radius float32) {
	const lookout = 4 // radii
	ground := m.run.ground
	if track.clear -= moved; track.clear < radius || m.edited {
		reach := float32(lookout * radius)
		if track.depth > 0 {
			reach = radius
		}
		track.clear = reach - ground.Depth(class, track.pos, reach)
	}
	if track.depth = 0; track.clear < radius {
		track.depth = ground.Depth(class, track.pos, radius) / radius
	}
}

func finite(view *kernel.View, row int) bool {
	return geom.V(view.X[row], view.Y[row]).Finite() && geom.V(view.VX[row], view.VY[row]).Finite()
}

// observeStep measures a move that is not nil. fullStep is max_speed x dt.
func (m *Monitor) observeStep(t *tally, agent uint32, class terrain.Class, from geom.Vec2, fullStep float32) {
	track := &m.tracks[agent]
	step := track.pos.Sub(from)
	length := step.Len()
	// A step cannot have crossed a wall that is further away than it is long.
	if 2*length >= track.clear && m.run.ground.Crosses(class, from, track.pos) {
		m.note(t, crossedWall, 1, agent)
	}
	if m.tick > m.from && !m.freeing {
		rounding := float32((geom.Abs(from.X) + geom.Abs(from.Y) + float32(8*length)) * 0x1p-23)
		m.note(t, stride, min((length-rounding)/fullStep, math.MaxFloat32), agent)
	}
	if length <= visibleStride*fullStep {
		step = geom.Vec2{}
	}
	reversed := step.Dot(track.step) < 0
	track.shakes <<= 1
	if m.tick > m.from {
		t.steps++
		if reversed && track.reversed {
			t.shakes, track.shakes = t.shakes+1, track.shakes|1
			m.note(t, jitter, float32(bits.OnesCount32(track.shakes%(1<<jitterWindow)))/jitterWindow, agent)
		}
	}
	track.step, track.reversed = step, reversed
}

func (m *Monitor) observeEvent(e kernel.Event) {
	track := &m.tracks[e.Agent.Slot()]
	track.events |= 1 << e.Kind
	switch e.Kind {
	case kernel.EventExited:
		m.follow(&m.run.scenario.groups[m.run.groupOf[e.Agent.Slot()]], track, e.Pos)
		if track.arrivedAt < 0 {
			track.arrivedAt = int32(m.tick)
		}
	case kernel.EventLinkLeft: // a jump, perhaps onto others
		track.jump(e.Pos, m.tick)
		m.freeing = true
	default:
	}
}

func (t *track) jump(to geom.Vec2, tick int) {
	t.pos, t.step, t.clear, t.movedAt = to, geom.Vec2{}, 0, int32(tick)
}

// follow moves a track to pos, notes the rects on the way, and returns where it was.
func (m *Monitor) follow(g *group, track *track, pos geom.Vec2) (from geom.Vec2) {
	from, track.pos = track.pos, pos
	if pos != from {
		track.movedAt = int32(m.tick)
	}
	for i, v := range g.expect.via {
		if enters(from, pos, v.rect) {
			track.visited |= 1 << i
		}
	}
	return from
}

// enters reports whether the step from a to b touches r, which may be thinner than the step is long.
func enters(a, b geom.Vec2, r geom.Rect) bool {
	if !r.Overlaps(around(a, 0).Include(b)) {
		return false
	}
	var left, right bool
	for _, corner := range []geom.Vec2{r.Min, r.Max, {X: r.Min.X, Y: r.Max.Y}, {X: r.Max.X, Y: r.Min.Y}} {
		side := b.Sub(a).Cross(corner.Sub(a))
		left, right = left || side >= 0, right || side <= 0
	}
	return left && right
}
