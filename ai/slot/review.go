package slot

import (
	"math"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

const (
	patience     = 3   // seconds for which an agent may be stuck before it chooses again
	closeUpEvery = 4   // reviews
	mostTries    = 512 // places in one ring
	rangedRows   = 16  // the most rings within range
)

// review frees the places that are no longer good, and then gives out places, to the nearest first.
func (s *siege) review() {
	var largest float32
	for i := range s.members {
		largest = max(largest, s.members[i].radius)
	}
	s.taken.reset(s.members, s.center, largest)
	s.queue, s.crowded = s.queue[:0], s.crowded[:0]
	for i := range s.members {
		m := &s.members[i]
		m.distance, m.admitted = s.distance(m.pos), s.config.Admit == nil || s.config.Admit(m.row)
		near, rank := s.isNear(m), m.distance
		if m.fresh = false; !near {
			m.phase = Approaching
			m.vacate()
			continue
		}
		m.phase = max(m.phase, Waiting)
		if s.isStuck(m) {
			m.vacate()
			rank = math.MaxFloat32
		} else if m.placed && !s.mayKeep(m) {
			m.vacate()
		}
		if m.placed {
			s.taken.add(i)
		}
		if m.phase == Waiting {
			s.queue = append(s.queue, uint64(math.Float32bits(rank))<<32|uint64(i))
		}
	}
	slices.Sort(s.queue)
	for _, key := range s.queue {
		s.advance(int(uint32(key)))
	}
	for i := range s.members {
		s.trade(i)
	}
}

// trade swaps places between a member and the one whose place it is passing over, if that shortens
// their ways. A crowd then shuffles along, where otherwise each would push through to a place of its own.
func (s *siege) trade(i int) {
	a := &s.members[i]
	if !a.placed || a.inPlace {
		return
	}
	j := s.taken.owner(a, a.pos)
	if j < 0 {
		return
	}
	b := &s.members[j]
	now := a.pos.Sub(a.place).LenSq() + b.pos.Sub(b.place).LenSq()
	then := a.pos.Sub(b.place).LenSq() + b.pos.Sub(a.place).LenSq()
	switch {
	case a.build != b.build || then+float32(a.radius*a.radius) >= now || s.agent(a).Class != s.agent(b).Class:
	case a.ring == 0 && !b.admitted, b.ring == 0 && (!a.admitted || b.inPlace && !b.shoots()):
	case a.ring == 0 && b.ring > 0 && b.pos.Sub(a.place).LenSq() > a.pos.Sub(a.place).LenSq(): // a slot goes to the nearest
	default:
		held := spot{a.place, a.ring, a.index}
		s.assign(i, spot{b.place, b.ring, b.index})
		s.assign(j, held)
	}
}

func (s *siege) assign(i int, to spot) {
	m := &s.members[i]
	m.vacate()
	m.placed, m.place, m.ring, m.index, m.stalls = true, to.place, to.ring, to.index, 0
	if to.ring == 0 {
		m.phase = Holding
	}
	s.outermost = max(s.outermost, to.ring)
	s.taken.add(i)
}

// isNear reports whether a member should have a place. Further off, its side of approach is not yet known.
func (s *siege) isNear(m *member) bool {
	state := s.view.State[m.row]
	stride := float32(s.view.MaxSpeed[m.row] * s.dt * float32(s.period))
	limit := s.distanceOf(m.build, s.outermost+1) + float32(musterMargin*m.radius) + stride
	switch {
	case !state.InSpace():
		return false
	case m.phase > Approaching:
		return m.distance <= 2*limit
	case m.distance > limit:
		return false
	}
	return m.Range > 0 || !m.fresh && (state != kernel.Moving || s.view.Remaining[m.row] <= limit) ||
		s.isExposed(m, s.agent(m).Class, m.pos, false)
}

func (s *siege) agent(m *member) kernel.Agent {
	agent, _ := s.world.Agent(s.view.IDs[m.row])
	return agent
}

func (s *siege) isStuck(m *member) bool {
	crawl := float32(0.1 * s.view.MaxSpeed[m.row])
	if !m.placed || m.inPlace || geom.V(s.view.VX[m.row], s.view.VY[m.row]).LenSq() > crawl*crawl {
		m.stalls = 0
		return false
	}
	if m.stalls++; float32(m.stalls)*float32(s.period)*s.dt < patience {
		return false
	}
	m.stalls = 0
	return true
}

func (s *siege) mayKeep(m *member) bool {
	if m.ring == 0 && !m.admitted {
		return false
	}
	if least, most := s.band(m.build); m.shoots() {
		slack := float32(placeSlack * m.radius)
		if distance := s.distance(m.place); distance < least-slack || distance > max(most-float32(slack/2), least+slack) {
			return false
		}
	}
	if s.taken.owner(m, m.place) >= 0 || !s.isOpen(m, m.place, m.shoots()) {
		return false
	}
	return m.inPlace || s.reachOf(m).Has(m.place) && !s.isObstructed(m, m.place)
}

func (s *siege) reachOf(m *member) kernel.Reach { return s.world.ReachOf(m.row, s.regions[:]) }

// isOpen reports whether a member fits at a place, with no wall between it and the target.
func (s *siege) isOpen(m *member, place geom.Vec2, shooting bool) bool {
	class, radius := s.agent(m).Class, s.view.Radius[m.row]
	return max(geom.Abs(place.X), geom.Abs(place.Y)) <= kernel.MaxCoord && !s.ground.Solid(class, place) &&
		s.ground.Depth(class, place, radius) <= 0.05*radius && s.isExposed(m, class, place, shooting)
}

func (s *siege) isExposed(m *member, class terrain.Class, from geom.Vec2, shooting bool) bool {
	to := s.project(from, s.girth+float32(0.05*m.radius)) // just short of a footprint's own wall
	if shooting && s.config.Sees != nil {
		return s.config.Sees(m.row, from, to)
	}
	return !s.ground.Crosses(class, from, to)
}

// isObstructed reports whether someone who is no part of this siege stands on a place.
// That also settles who gets a place that two targets share.
func (s *siege) isObstructed(m *member, place geom.Vec2) bool {
	s.seeker = m
	_, found := s.world.Nearest(kernel.Circle(place, m.radius/2), kernel.Filter{Except: s.Target.Agent, Accept: s.obstructs})
	return found
}

func (s *siege) standsFast(hit kernel.Hit) bool {
	switch state := s.view.State[hit.Row]; {
	case state == kernel.Moving || s.targets.Rows()[hit.Row] == s.Target:
		return false
	case state == kernel.Idle:
		return s.world.Relation(s.view.Team[hit.Row], s.view.Team[s.seeker.row]) != kernel.Ally
	}
	return true
}

// crowding is what this review has learnt of the rings for members of one sort,
// so that a hundred who wait cost one search and not a hundred.
type crowding struct {
	build
	class    terrain.Class
	from     geom.Vec2 // where one of them is: the rest can walk there
	noSlot   bool
	openRing int32 // the waiting rings before it are full
}

func (s *siege) crowdingFor(m *member, reach kernel.Reach) *crowding {
	class := s.agent(m).Class
	for i := range s.crowded {
		if c := &s.crowded[i]; c.build == m.build && c.class == class && reach.Has(c.from) {
			return c
		}
	}
	s.crowded = append(s.crowded, crowding{build: m.build, class: class, from: m.pos, openRing: 1})
	return &s.crowded[len(s.crowded)-1]
}

// spot is a place that has been found free.
type spot struct {
	place       geom.Vec2
	ring, index int32
}

// advance gives a waiting member a place further in, if there is one that nobody is better placed for.
func (s *siege) advance(i int) {
	m := &s.members[i]
	for m.phase == Waiting {
		found, ok := s.findSpot(m)
		if !ok {
			return
		}
		taker := i
		if m.placed {
			taker = s.nearestWaiting(i, found)
		}
		if s.assign(taker, found); taker == i {
			return
		}
	}
}

func (s *siege) findSpot(m *member) (spot, bool) {
	reach := s.reachOf(m)
	known := s.crowdingFor(m, reach)
	if m.admitted && !known.noSlot {
		found, ok, whole := s.findSlot(m, reach)
		if ok {
			return found, true
		}
		known.noSlot = whole
	}
	last := m.ring - 1
	if !m.placed {
		last = s.outermost + 2
	} else if !s.closingUp {
		last = 0
	}
	for number := known.openRing; number <= last; number++ {
		r := s.ringFor(m.build, number)
		if found, ok := s.search(m, &r, reach, false); ok {
			found.ring = number
			return found, true
		}
		if number == known.openRing {
			known.openRing++
		}
	}
	return spot{}, false
}

// findSlot also reports whether it has tried every slot.
func (s *siege) findSlot(m *member, reach kernel.Reach) (best spot, ok, whole bool) {
	if m.Range == 0 {
		r := s.ringFor(m.build, 0)
		best, ok = s.search(m, &r, reach, false)
		return best, ok, r.count <= mostTries
	}
	least, most := s.band(m.build)
	most = max(most-m.radius, least) // so that it is in range anywhere in its slot
	pitch, nearest := float32(slotPitch*m.radius), float32(math.MaxFloat32)
	step := max(pitch, (most-least)/(rangedRows-1))
	for row := range int((most-least)/step) + 1 {
		r := s.ring(most-float32(float32(row)*step), pitch, maxSlots)
		if whole = whole || row == 0 && r.count <= mostTries; geom.Abs(r.out-m.distance) >= nearest {
			continue
		}
		if found, free := s.search(m, &r, reach, true); free && found.place.Sub(m.pos).Len() < nearest {
			best, ok, nearest = found, true, found.place.Sub(m.pos).Len()
		}
	}
	return best, ok, whole
}

// search tries the places of a ring from a member's own side, and then alternately to either hand.
func (s *siege) search(m *member, r *ring, reach kernel.Reach, shooting bool) (spot, bool) {
	index, lean := r.facing(m.pos)
	for try := range min(r.count, mostTries) {
		lean = -lean
		index = (index + try*lean + r.count) % r.count
		place := r.place(index)
		if s.taken.owner(m, place) < 0 && s.isOpen(m, place, shooting) && reach.Has(place) && !s.isObstructed(m, place) {
			return spot{place: place, index: index}, true
		}
	}
	return spot{}, false
}

// nearestWaiting returns who is nearest to a spot that a member has found, of those like it who would gain by it.
func (s *siege) nearestWaiting(finder int, found spot) int {
	like := &s.members[finder]
	best, least, class := finder, like.pos.Sub(found.place).LenSq(), s.agent(like).Class
	for i := range s.members {
		m := &s.members[i]
		if m.ring <= found.ring || m.build != like.build || found.ring == 0 && !m.admitted {
			continue
		}
		if distSq := m.pos.Sub(found.place).LenSq(); distSq < least && s.agent(m).Class == class && s.reachOf(m).Has(found.place) {
			best, least = i, distSq
		}
	}
	return best
}
