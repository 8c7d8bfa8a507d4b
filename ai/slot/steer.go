package slot

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// jamReviews is for how many reviews an agent pushes in vain before any spot at the right distance will do.
const jamReviews = 4

// steer sends each member on its way. Those that approach share an order, and so a route.
func (s *siege) steer() {
	mate := int32(-1)
	for i := range s.members {
		if m := &s.members[i]; m.phase == Approaching && s.isOnOrder(m) {
			mate = int32(m.row)
			break
		}
	}
	for i := range s.members {
		m := &s.members[i]
		row := int32(m.row)
		if m.phase != m.was {
			s.ask(change{row: row, kind: report})
		}
		switch {
		case m.phase != Approaching:
			s.walk(m)
		case !s.isOnOrder(m):
			if mate < 0 {
				mate = row
			}
			s.ask(change{row, approach, mate})
		}
	}
}

func (s *siege) isOnOrder(m *member) bool {
	return m.course.Order() != 0 && m.course == s.world.Course(m.row)
}

func (s *siege) walk(m *member) {
	aim, slack := s.nextAim(m)
	// A new goal costs a look at the way, or a route, so a distant aim may be left to drift a while.
	ours := m.course.Order() == 0 && m.course != kernel.Course{} && m.course == s.world.Course(m.row)
	if ours && aim.Sub(m.aim).LenSq() <= max(slack*slack, aim.Sub(m.pos).LenSq()/16) {
		gaveUp := m.placed && !m.inPlace && s.view.State[m.row] == kernel.Arrived
		if !gaveUp {
			return
		}
	}
	if aim != m.place && m.placed && !m.inPlace && !s.isClear(m, aim) {
		m.direct, aim = true, m.place
	}
	m.aim = geom.R(-kernel.MaxCoord, -kernel.MaxCoord, kernel.MaxCoord, kernel.MaxCoord).Clamp(aim)
	s.ask(change{row: int32(m.row), kind: walk})
}

func (s *siege) isClear(m *member, aim geom.Vec2) bool {
	class := s.agent(m).Class
	return s.ground.Depth(class, aim, m.radius/2) == 0 && !s.ground.Crosses(class, m.pos, aim)
}

// nextAim returns the point that a member should walk to now, and by how much its last one may differ.
func (s *siege) nextAim(m *member) (aim geom.Vec2, slack float32) {
	near := float32(placeSlack * m.radius)
	if !m.placed {
		return m.pos, 4 * m.radius
	}
	away := m.pos.Sub(m.place)
	off := away.Len()
	// Those who are each other's targets would circle for ever, each after an exact place at the other.
	brawling := s.fights && (m.inPlace || m.stalls > 0 || off <= laneOffset*m.radius)
	m.inPlace, m.jammed = off <= near, m.jammed || m.stalls >= jamReviews
	if !m.shoots() && (brawling || m.jammed) {
		m.inPlace = geom.Abs(s.distance(m.pos)-s.distanceOf(m.build, m.ring)) <= near
		if m.jammed = m.jammed && m.inPlace; m.inPlace {
			return m.pos, near
		}
	}
	if aim = m.place; !m.inPlace && !m.direct {
		aim = s.roundabout(m, away, off)
	}
	if speed := s.view.MaxSpeed[m.row]; speed > 0 && !s.fights && !m.shoots() && !m.direct {
		// An agent slows over its last radius, so it keeps pace only with a goal that is ahead of it.
		aim = aim.Add(s.vel.Limit(speed).Scale(max(m.radius/speed, s.dt)))
	}
	return aim, 0.1 * m.radius
}

// roundabout returns a member's place if it can walk straight there, and otherwise a point ahead
// of it on a lane outside the slots.
func (s *siege) roundabout(m *member, away geom.Vec2, off float32) geom.Vec2 {
	lane, steep := s.distance(m.place), float32(-0.3)
	if m.ring == 0 && m.Range == 0 { // it must come in from the front, between its neighbours
		lane, steep = lane+float32(laneOffset*m.radius), 0.3
	} else if m.ring == 1 {
		lane -= float32(laneOffset * m.radius)
	}
	outward := m.place.Sub(s.foot(m.place)).Unit()
	if off <= 3*m.radius || away.Dot(outward) >= steep*off {
		return m.place
	}
	radial := m.pos.Sub(s.foot(m.pos))
	distance, ahead := radial.Len(), radial.Unit().Left()
	if distance < lane && m.ring > 0 || m.Range > 0 { // on its way out, it need only keep off the slots
		inmost := s.distanceOf(build{radius: m.radius}, 0) + float32(laneOffset*m.radius)
		if radial.Dot(away) <= 0 {
			return m.place
		}
		lane = min(max(distance, inmost), max(lane, inmost))
	}
	if m.pos.Sub(s.center).Cross(m.place.Sub(s.center)) < 0 {
		ahead = ahead.Neg()
	}
	return s.project(m.pos.Add(ahead.Scale(max(4*m.radius, distance-lane))), lane)
}
