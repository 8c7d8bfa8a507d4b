package formation

import (
	"iter"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

const (
	// A formation steers once a beat, which is about as often as its members decide how to avoid each other.
	beatSeconds = 0.1
	// It looks for losses, edits and better slots once in so many beats, or half as often if it is large.
	reviewBeats = 5
	// catchUp is the share of the way to its slot that a member tries to make up in a second.
	catchUp = 2
	// Within closePitches of its place, that becomes a member's own goal.
	closePitches = 3
	// Below this share of the pace, one that lags counts as stuck.
	stuckPace   = 0.25
	large       = 100
	spanMembers = 512
)

// span is some members of one group for a worker to steer, and what it finds.
type span struct {
	group    *group
	members  []member
	review   bool
	lags     lags
	pace     float32
	restless bool // someone has yet to arrive
	changed  bool // someone has left, or is no longer of its kind
	handOver bool

	mark mark // the last that was looked up, since neighbours tend to share a rank
	back float32
}

// step serves the formations whose beat it is. Their turns are spread over the ticks.
func (m *Manager) step(b *kernel.Batch) {
	m.events, m.view = m.events[:0], b.View
	m.noteEdits()
	for g, beat := range m.due(b.Tick) {
		m.lead(b, g, beat)
	}
	m.spans = m.spans[:0]
	for g, beat := range m.due(b.Tick) {
		// Looking a beat before the review lets that find what has changed.
		if review := g.isReviewed(beat + 1); review || g.phase != Formed {
			m.spans = m.appendSpans(m.spans, g, review)
		}
	}
	m.steerAll(true)
}

// due yields the groups that have a beat in a tick, and its number.
func (m *Manager) due(tick uint64) iter.Seq2[*group, uint64] {
	return func(yield func(*group, uint64) bool) {
		for i := (m.beat - tick%m.beat) % m.beat; i < uint64(len(m.groups)); i += m.beat {
			if g := &m.groups[i]; g.order != 0 && !yield(g, (tick+i)/m.beat) {
				return
			}
		}
	}
}

func (g *group) isReviewed(beat uint64) bool {
	if g.count > large {
		return beat%(2*reviewBeats) == 0
	}
	return beat%reviewBeats == 0
}

// lead makes the decisions that concern a formation as a whole.
func (m *Manager) lead(b *kernel.Batch, g *group, beat uint64) {
	review := g.isReviewed(beat)
	if !review && g.phase >= Forming {
		return
	}
	if review && (g.depleted || !m.isWhole(g) || m.groundChanged(g)) {
		if m.closeRanks(g); g.order == 0 {
			return
		}
	} else if review && (g.phase == Forming || g.phase == Marching && max(g.lags.most, -g.lags.least) > g.pitch) {
		m.rematch(g, worthSwapping)
	}
	switch {
	case g.phase == Gathering && m.isWhole(g):
		m.muster(b, g)
	case g.phase == Marching:
		m.marchOn(b, g)
	}
}

func (m *Manager) isWhole(g *group) bool {
	members := m.of(g)
	for i := range members {
		if _, ok := m.rowOf(g, members[i].id); !ok {
			return false
		}
	}
	return true
}

// noteEdits tells the groups of the terrain's new edits.
func (m *Manager) noteEdits() {
	ground := m.world.Config().Terrain
	m.changes = m.edits.Take(ground, m.changes[:0])
	for i := 0; i < len(m.groups) && len(m.changes) > 0; i++ {
		g := &m.groups[i]
		area := geom.Rect{Min: g.goal, Max: g.goal}.Grow(g.extent + g.pitch + g.body.Radius)
		for _, change := range m.changes {
			g.edited = g.edited || change.Cells.Empty() || ground.Area(change.Cells).Overlaps(area) // a polygon may have no cells
		}
	}
}

// groundChanged reports an edit among the places, or a goal that has been cut off or opened up.
func (m *Manager) groundChanged(g *group) bool {
	if g.edited {
		g.edited = false
		return true
	}
	if g.phase == Formed && !g.cutOff {
		return false
	}
	_, leader := m.center(m.of(g))
	return m.canReach(leader, g.plan.At) == g.cutOff
}

func (m *Manager) appendSpans(spans []span, g *group, review bool) []span {
	for members := m.of(g); len(members) > 0; {
		count := min(len(members), spanMembers)
		spans = append(spans, span{group: g, members: members[:count], review: review, lags: noLags, back: -1, pace: kernel.MaxSpeed})
		members = members[count:]
	}
	return spans
}

// steerAll guides the members of all spans, and takes what they found to their groups.
func (m *Manager) steerAll(mayEnd bool) {
	m.world.Runner().For(len(m.spans), m.steerChunks)
	for i := 0; i < len(m.spans); {
		g, restless := m.spans[i].group, false
		g.lags, g.pace = noLags, kernel.MaxSpeed
		for ; i < len(m.spans) && m.spans[i].group == g; i++ {
			s := &m.spans[i]
			g.lags.add(s.lags)
			g.pace = min(g.pace, s.pace)
			g.depleted, restless = g.depleted || s.changed, restless || s.restless
			if s.handOver {
				m.handOver(g, s.members)
			}
		}
		if mayEnd && g.phase == Forming && !restless && !g.depleted {
			g.phase, m.events = Formed, append(m.events, Event{g.id, Formed})
		}
	}
}

func (m *Manager) steerSpan(chunk, _ int) {
	s, view := &m.spans[chunk], &m.view
	g, guides, ground := s.group, m.guides.Rows(), m.world.Config().Terrain
	for i := range s.members {
		member := &s.members[i]
		row, ok := m.rowOf(g, member.id)
		if !ok || view.Radius[row] != member.radius || m.tags.Rows()[row].rank != member.rank {
			if s.changed = true; !ok {
				continue
			}
		}
		state, guide := view.State[row], kernel.Guide{Active: true}
		if speed := view.MaxSpeed[row]; speed > 0 && state != kernel.Unreachable {
			s.pace = lanes.Min(s.pace, speed)
			s.restless = s.restless || state != kernel.Arrived || !member.own
		}
		switch {
		case state == kernel.Crossing || state == kernel.Unreachable && !member.own || g.phase == Formed:
		case g.phase == Marching:
			guide = s.keepStation(ground, view, member, row)
		case g.phase == Forming:
			guide = s.makeForPlace(ground, view, member, row)
		default:
			guide.Pace = g.pace
		}
		// One that stayed on the order would arrive at its goal, which is not its place.
		if reach := float32(4*member.radius) + float32(2*view.MaxSpeed[row]*m.dt); !member.own && view.Pos(row).Sub(g.goal).LenSq() < reach*reach {
			member.own = true
		}
		guides[row], s.handOver = guide, s.handOver || member.isUnsent()
	}
}

// keepStation steers for a moving slot. Out of sight of it, a member follows the field.
func (s *span) keepStation(ground *terrain.Map, view *kernel.View, member *member, row int) kernel.Guide {
	g, pos, guide := s.group, view.Pos(row), kernel.Guide{Active: true}
	if back := -member.offset.X; back != s.back {
		s.mark, s.back = g.markAt(back), back
	}
	k := &s.mark
	target := g.beside(k, member.offset.Y)
	off, sight := target.Sub(pos), g.halfWidth+g.depth+float32(8*g.pitch)
	var lag float32
	if far := off.LenSq(); far < member.radius*member.radius || far < sight*sight && inSight(ground, member.class, pos, target, member.radius) {
		guide.Steers, guide.Velocity = true, k.dir.Scale(g.speed).Add(off.Scale(catchUp))
		// One that is ahead waits for its slot, and goes back only while the formation is held up.
		if short := float32((g.speed-g.pace)/2) - guide.Velocity.Dot(k.dir); short > 0 {
			guide.Velocity = guide.Velocity.Add(k.dir.Scale(short))
		}
		lag = off.Dot(k.dir) + geom.Abs(off.Cross(k.dir))
	} else if lag = min(view.Remaining[row], kernel.MaxCoord) - (g.remaining + g.lead - member.offset.X); lag < 0 {
		guide.Pace = g.slowed(-lag)
	}
	if view.MaxSpeed[row] > 0 && view.State[row] == kernel.Moving {
		// Nobody waits for one that is stuck, or a long way off.
		waited := lanes.Max(lag, 0)
		if lag > 2*g.braking() && (lag > 3*sight || geom.V(view.VX[row], view.VY[row]).Len() < stuckPace*g.pace) {
			waited = 0
		}
		s.lags.add(lags{lag, lag, waited, float32(waited * waited)})
	}
	return guide
}

// makeForPlace goes straight for a place in sight, and otherwise follows the field until it is no more help.
func (s *span) makeForPlace(ground *terrain.Map, view *kernel.View, member *member, row int) kernel.Guide {
	g, pos, guide := s.group, view.Pos(row), kernel.Guide{Active: true}
	off, near := member.place.Sub(pos), float32(closePitches*g.pitch)
	distance := off.Len()
	if !member.own && (s.review || !member.inSight) {
		member.inSight = g.isNear(distance/2) && inSight(ground, member.class, pos, member.place, member.radius)
	}
	if !g.plan.Hurry && (member.own || member.inSight) {
		guide.Pace = g.pace
	}
	switch remaining := view.Remaining[row]; {
	case member.own:
	case member.inSight && distance > near:
		guide.Steers, guide.Velocity = true, off.Scale(view.MaxSpeed[row]/distance)
	case member.inSight, view.State[row] == kernel.Arrived, remaining > 0 && remaining <= member.place.Sub(g.goal).Len()+near:
		member.own = true
	}
	return guide
}
