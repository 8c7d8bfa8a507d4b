package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

const (
	lagBeats = 3 // over which progress is averaged
	// bearing is the tangent of the angle by which an agent bears right where streams meet.
	bearing = 0.9
	// LanePeriod is how many radii apart the lanes are into which a dense stream splits in the open.
	// An agent steers for one by a tangent of up to laneBearing.
	LanePeriod, laneBearing = 44, 1.5
	// Within this many radii of its goal, an agent leaves its stream.
	homeStretch = 28
	// eagerness stretches the preferred velocity beyond the speed limit, so that avoidance
	// would rather turn than slow down.
	eagerness = 2.5
	// backing is the most that an agent steps back to keep clear, as a share of its speed.
	backing = 0.15
)

// The reasons in Survey.Care.
const (
	CareLook      = 1 << (8 + iota) // it is in a stream, and should look whether walls are near
	CareGoal                        // its own goal may be taken
	CareRight                       // it may have to claim the way, or to give way
	CareHindrance                   // its flag is out of date, or may be

	// lookPeriod is how many decisions an agent in a stream makes between looks for walls.
	lookPeriod = 16
)

// Before these, nothing changes the right of way: see package steer. Times are in beats.
const (
	HemmedLag   = 0.3
	ShoveAfter  = 12
	WedgedAfter = 12
	FrozenAfter = 120
)

// reflect turns a batch's findings into memories, and into the velocities that its agents would like.
func (s *Survey) reflect(i int, due bool, self *Disc, own *Mind, found *findings, crowding float32) (care int32) {
	row, speed, remaining := lanes.Load(s.Rows, i), lanes.Load(s.Speed, i), lanes.Load(s.Remaining, i)
	stored := &s.Memory[row]
	m, perSpeed, perRadius := *stored, 1/own.Speed, 1/self.Radius
	way, beats := loadVec(s.PrefX, s.PrefY, i).Scale(perSpeed), float32(lanes.Load(s.Waited, i)*s.Dt*speed*perRadius)
	want, bias := found.course(self, own, way, speed, float32(remaining*perRadius), crowding)
	storeVec(s.WantX, s.WantY, i, want)

	pace := clamp(own.Vel.Dot(way)*perSpeed, 0, 1)
	if m.Lag -= float32((pace + m.Lag - 1) * lanes.Min(beats*(1.0/lagBeats), 1)); m.Lag < 1e-3 {
		m.Lag = 0
	}
	if bias != 0 && (m.Bias == 0 || (s.Round+row)&(lookPeriod-1) == 0) {
		care = CareLook
	}
	seen := found.seen
	if self.Bits&Grouped == 0 {
		if seen &^= SeenGathered; seen&SeenArrived != 0 || seen&SeenAhead != 0 && remaining < 2*self.Radius {
			care |= CareGoal
		}
	}
	sight := int32(lanes.Min(lanes.Load(s.Clear, i)*perRadius*sightPerRadius, 254)) + 1
	stamp := s.Tick&0xff<<tickShift | sight<<sightShift
	m.Notes, m.Bias, m.IdleTicks = m.Notes&Open|seen|stamp, bias, 0
	if m.Claim|found.claim == 0 && m.Lag <= HemmedLag {
		m.Stalled, m.Frozen = 0, 0
	} else if m.age(own.Vel, speed, beats); m.Claim|found.claim != 0 || m.mayClaim(self.Bits&Grouped != 0) {
		care |= CareRight
	}
	if self.Bits&Moving == 0 {
		m, care = Memory{Outlook: Outlook{Notes: stored.Notes&Shoved | stamp}, Aside: Aside{IdleTicks: stored.IdleTicks}}, 0
		if found.claim != 0 {
			care = CareRight
		}
	}
	if (m.Notes&SeenHindrance != 0) != (self.Bits&Hindered != 0) || m.Notes&SeenGathered != 0 && own.Claim != 0 {
		care |= CareHindrance
	}
	if !due {
		m, care = *stored, 0
	}
	stored.Outlook, stored.Standing, stored.Aside = m.Outlook, m.Standing, m.Aside
	return care
}

// mayClaim errs towards yes.
func (m *Memory) mayClaim(grouped bool) bool {
	seen := m.Notes & (Shoved - 1)
	wedged := m.Frozen > FrozenAfter || m.Frozen > WedgedAfter && seen&SeenLeader == 0
	shoves := m.Stalled > ShoveAfter && (!grouped || seen&^SeenArrived == SeenAhead)
	return seen&SeenOpposer != 0 || seen&SeenAhead != 0 && (wedged || shoves)
}

// course returns the velocity that an agent would like, and how much it is in a stream that meets another.
func (f *findings) course(self *Disc, own *Mind, way geom.Vec2, topSpeed, radiiToGo, crowding float32) (want geom.Vec2, bias float32) {
	streaming := clamp((radiiToGo-2)*(1.0/homeStretch), 0, 1)
	bias = f.bias * streaming
	if own.Claim != 0 {
		bias *= 0.5
	}
	if bias < 0.1 || self.Bits&settled == settled {
		bias = 0
	}
	course := way.Add(f.nudge.Scale(lanes.Max(streaming, 0.3)))
	course = course.Add(way.Right().Scale(bias * bearingOf(self, way, crowding)))
	course = course.Sub(way.Scale(lanes.Min(course.Dot(way)+backing, 0)))
	speed, longest := own.Speed, float32(1)
	if speed > 0.99*topSpeed {
		speed *= eagerness
	}
	if self.Bits&Moving == 0 {
		course, longest, speed = f.nudge, 0.5, topSpeed
	}
	return course.Limit(longest).Scale(speed), bias
}

// bearingOf returns how hard an agent that is in a stream bears right, or if negative, left.
func bearingOf(self *Disc, way geom.Vec2, crowding float32) float32 {
	if self.Bits&Open == 0 {
		return bearing
	}
	// Lanes are fixed to the ground, along the nearest of eight directions, so that all agree on them.
	// Turning the way round puts a stream's lanes between those of its opposite.
	axis := geom.V(eighth(way.X), eighth(way.Y)).Unit()
	periods := self.Pos.Dot(axis.Right()) / float32(LanePeriod*self.Radius)
	periods = lanes.Min(geom.Abs(periods), 1<<24) // the wave is even
	wave := float32(4*geom.Abs(periods-float32(int32(periods))-0.5)) - 1
	dense := lanes.Min(4*crowding, 1)
	return float32((1-dense)*(bearing/2)) + float32(dense*laneBearing*wave)
}

// eighth rounds one part of a unit vector to -1, 0 or 1.
func eighth(v float32) float32 {
	const sine = 0.38 // of a sixteenth of a turn
	switch {
	case v > sine:
		return 1
	case v < -sine:
		return -1
	}
	return 0
}
