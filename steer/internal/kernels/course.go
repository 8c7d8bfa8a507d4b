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

// conclude turns a batch's findings into the velocities that its agents would like.
func (s *Survey) conclude(i int, self *Disc, own *Mind, found *findings, crowding float32) {
	body := &s.Bodies[lanes.Index(s.First+i)]
	perSpeed, perRadius := 1/own.Speed, 1/self.Radius
	way, beats := body.Preferred.Scale(perSpeed), lanes.Load(s.Waited, i)*s.Dt*body.MaxSpeed*perRadius
	pace := clamp(body.Vel.Dot(way)*perSpeed, 0, 1)
	lag := 1 - own.Pace - float32((pace-own.Pace)*lanes.Min(beats*(1.0/lagBeats), 1))
	if lag < 1e-3 {
		lag = 0
	}

	streaming := clamp((float32(lanes.Load(s.Remaining, i)*perRadius)-2)*(1.0/homeStretch), 0, 1)
	bias := found.bias * streaming
	if own.Claim != 0 {
		bias *= 0.5
	}
	if bias < 0.1 || self.Bits&Settled != 0 {
		bias = 0
	}
	course := way.Add(found.nudge.Scale(lanes.Max(streaming, 0.3)))
	course = course.Add(way.Right().Scale(bias * bearingOf(self, way, crowding)))
	course = course.Sub(way.Scale(lanes.Min(course.Dot(way)+backing, 0)))
	speed := own.Speed
	if speed > 0.99*body.MaxSpeed {
		speed *= eagerness
	}
	want := course.Limit(1).Scale(speed)
	if self.Bits&Moving == 0 {
		want = found.nudge.Limit(0.5).Scale(body.MaxSpeed)
	}
	storeVec(s.WantX, s.WantY, i, want)
	lanes.Store(s.Beats, i, beats)
	lanes.Store(s.Lag, i, lag)
	lanes.Store(s.Bias, i, bias)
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
