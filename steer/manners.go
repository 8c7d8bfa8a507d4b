package steer

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/steer/internal/kernels"
)

const (
	lagBeats   = 3 // over which progress is averaged: see Memory.Stalled
	stalledLag = 0.6
	// bearing is the tangent of the angle by which an agent bears right where streams meet.
	bearing = 0.9
	// In the open, a dense stream splits into lanes instead. Each stream has one in every
	// lanePeriod radii, and steers for it by a tangent of up to laneBearing.
	lanePeriod, laneBearing = 44, 1.5
	// Within this many radii of its goal, an agent leaves its stream.
	homeStretch = 28
	// eagerness stretches the preferred velocity beyond the speed limit, so that avoidance
	// would rather turn than slow down.
	eagerness = 2.5
	// backing is the most that an agent steps back to keep clear, as a share of its speed.
	backing = 0.15
)

func clamp01(v float32) float32 { return min(max(v, 0), 1) }

// reflect updates the memory of an agent that has made its survey, and its preferred velocity.
func (c *Crowd) reflect(w *worker, i int, row uint32) {
	s, m, purpose := &w.survey, &c.agents.Memory[row], &c.agents.Purpose[row]
	body, speed := &c.bodies[s.First+i], c.minds[s.First+i].Speed
	beats := float32(m.waited) * c.config.Dt * body.MaxSpeed / body.Radius
	nudge := geom.V(s.NudgeX[i], s.NudgeY[i])
	if speed == 0 {
		*m = Memory{idleTicks: m.idleTicks, shoved: m.shoved}
		body.Preferred = nudge.Limit(0.5).Scale(body.MaxSpeed)
		return
	}
	way := body.Preferred.Scale(1 / speed)
	m.waited, m.seen, m.idleTicks, m.shoved = 0, uint8(s.Seen[i]), 0, false
	if !purpose.Grouped {
		contested := m.seen&kernels.SeenAhead != 0 && purpose.Remaining < 2*body.Radius
		if m.seen &^= kernels.SeenGathered; (contested || m.seen&kernels.SeenArrived != 0) && c.goalIsTaken(s, i, row) {
			m.seen |= kernels.SeenGathered
		}
	}
	m.trackProgress(body.Vel.Dot(way)/speed, beats)
	if m.claim != 0 || s.Claim[i] != 0 || m.lag > hemmedLag || m.frozen > 0 {
		if c.settleRightOfWay(w, i, row, way, beats); m.yielding() {
			m.bias, body.Preferred = s.Bias[i]/2, m.retreat.Scale(body.MaxSpeed)
			return
		}
	}
	streaming := clamp01((purpose.Remaining/body.Radius - 2) / homeStretch)
	course := way.Add(nudge.Scale(max(streaming, 0.3)))
	bias := s.Bias[i] * streaming
	if m.claim != 0 {
		bias /= 2
	}
	if bias < 0.1 || purpose.Grouped && c.agents.Flags[row]&Gathered != 0 {
		bias = 0
	} else {
		course = course.Add(way.Right().Scale(bias * c.bearingOf(row, way, s.Crowding[i])))
	}
	course = course.Sub(way.Scale(min(course.Dot(way)+backing, 0)))
	if speed > 0.99*body.MaxSpeed {
		speed *= eagerness
	}
	m.bias, body.Preferred = bias, course.Scale(speed/max(course.Len(), 1))
}

// goalIsTaken reports whether an agent touches one who is on its goal or settled by it,
// who is nearer to it or will not be moved, and whose own goal leaves no room for both.
func (c *Crowd) goalIsTaken(s *kernels.Survey, i int, row uint32) bool {
	self, goal := &c.discs[s.First+i], c.agents.Goal[row]
	for at := i; at < len(s.Neighbors); at += stride {
		other, otherRow := &c.discs[s.Neighbors[at]], c.index.Rows()[s.Neighbors[at]]
		radius := self.Radius + other.Radius
		if other.Pos.Sub(self.Pos).Len() > 1.3*radius {
			break
		}
		short := other.Pos.Sub(goal).Len()
		first := short < self.Pos.Sub(goal).Len() || c.agents.Memory[row].stalled > 0
		if (other.Bits&kernels.Gathered != 0 || short < radius) && first &&
			!c.agents.Purpose[otherRow].Grouped && c.agents.Goal[otherRow].Sub(goal).Len() < 0.9*radius {
			return true
		}
	}
	return false
}

func (m *Memory) trackProgress(pace, beats float32) {
	if m.lag += float32((1 - clamp01(pace) - m.lag) * min(beats/lagBeats, 1)); m.lag < 1e-3 {
		m.lag = 0
	}
	if m.stalled += float32(beats); m.lag < stalledLag {
		m.stalled = 0
	}
}

// bearingOf returns how hard an agent that is in a stream bears right, or if negative, left.
func (c *Crowd) bearingOf(row uint32, way geom.Vec2, crowding float32) float32 {
	const lookPeriod = 16 // decisions between looks for walls
	m, a := &c.agents.Memory[row], &c.agents
	if m.bias == 0 || (c.tick/uint64(c.period)+uint64(a.Key[row]))%lookPeriod == 0 {
		aside := way.Left().Scale(lanePeriod / 2 * a.Radius[row])
		m.confined = c.wallWithin(row, aside) || c.wallWithin(row, aside.Neg())
	}
	if m.confined {
		return bearing
	}
	// Lanes are fixed to the ground, along the nearest of eight directions, so that all agree on them.
	// Turning the way round puts a stream's lanes between those of its opposite.
	const sine = 0.38 // of a sixteenth of a turn
	axis := geom.V(signBeyond(way.X, sine), signBeyond(way.Y, sine)).Unit()
	periods := float64(geom.V(a.X[row], a.Y[row]).Dot(axis.Right()) / float32(lanePeriod*a.Radius[row]))
	wave := float32(4*geom.Abs(float32(periods-math.Floor(periods))-0.5)) - 1
	dense := clamp01(4 * crowding)
	return float32((1-dense)*bearing/2) + float32(dense*laneBearing*wave)
}

func signBeyond(v, threshold float32) float32 {
	switch {
	case v > threshold:
		return 1
	case v < -threshold:
		return -1
	}
	return 0
}

// wallWithin reports whether a step would take an agent's centre through a wall.
func (c *Crowd) wallWithin(row uint32, step geom.Vec2) bool {
	pos := geom.V(c.agents.X[row], c.agents.Y[row])
	return c.ground != nil && c.ground.Crosses(c.agents.Class[row], pos, pos.Add(step))
}
