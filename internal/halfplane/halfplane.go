// Package halfplane solves ORCA's linear programs (van den Berg et al., "Reciprocal n-body
// collision avoidance", 2011) by incremental insertion. It is written for the vector kernels:
// see package lanes.
package halfplane

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

const (
	// Max is the most half-planes in one program.
	Max = 64
	// Epsilon is the sine of the angle below which two boundaries count as parallel.
	Epsilon = 1e-5
)

// Plane permits the velocities v with Normal·v >= Offset. Normal has length 1,
// except in the zero Plane, which permits everything.
type Plane struct {
	Normal geom.Vec2
	Offset float32
}

// Set is the half-planes of one agent.
type Set [Max]Plane

// Violation returns how far v lies outside the half-plane.
func (p Plane) Violation(v geom.Vec2) float32 { return p.Offset - p.Normal.Dot(v) }

// Closest returns the velocity nearest to want that is no faster than speed and that the first
// count planes permit. If there is none, met is less than count, and v is the answer for that many.
func (s *Set) Closest(count int, speed float32, want geom.Vec2) (v geom.Vec2, met int32) {
	return s.optimize(count, speed, want.Limit(speed), want, false)
}

// optimize is the two-dimensional program, starting from v, the optimum with no planes. It looks
// for the point nearest to goal or, if furthest is set, the one furthest in the direction goal.
func (s *Set) optimize(count int, speed float32, v, goal geom.Vec2, furthest bool) (geom.Vec2, int32) {
	met := int32(count)
	for i := range count {
		plane := s[i]
		if met == int32(count) && plane.Violation(v) > 0 {
			// The new optimum lies on this plane's boundary.
			along := plane.Normal.Right()
			low, high, feasible := s.interval(i, speed)
			t := goal.Dot(along)
			if !furthest {
				t = lanes.Min(lanes.Max(t, low), high)
			} else if t > 0 {
				t = high
			} else {
				t = low
			}
			if feasible {
				v = plane.Normal.Scale(plane.Offset).Add(along.Scale(t))
			} else {
				met = int32(i)
			}
		}
	}
	return v, met
}

// interval is the one-dimensional program: the stretch of boundary i that the speed and the
// earlier planes permit, measured from its point nearest to the origin.
func (s *Set) interval(i int, speed float32) (low, high float32, feasible bool) {
	plane := s[i]
	along, foot := plane.Normal.Right(), plane.Normal.Scale(plane.Offset)
	chordSq := float32(speed*speed) - float32(plane.Offset*plane.Offset)
	high = geom.Sqrt(lanes.Max(chordSq, 0))
	low = -high
	var excluded float32 // by the parallel planes
	for j := range i {
		slope, shortfall := s[j].Normal.Dot(along), s[j].Violation(foot)
		t := shortfall / slope
		if slope > Epsilon {
			low = lanes.Max(low, t)
		}
		if slope < -Epsilon {
			high = lanes.Min(high, t)
		}
		if geom.Abs(slope) <= Epsilon {
			excluded = lanes.Max(excluded, shortfall)
		}
	}
	return low, high, chordSq >= 0 && low <= high && excluded <= speed*(Epsilon/10)
}

// LeastViolation is the three-dimensional program, for when Closest fails. It returns the velocity
// that keeps to the first hard planes, which must permit standing still, and has the least worst
// violation of the others. v and met are what Closest returned.
func (s *Set) LeastViolation(hard, count int, speed float32, v geom.Vec2, met int32) geom.Vec2 {
	if met < int32(hard) { // by rounding alone
		v = geom.Vec2{}
	}
	var worst float32
	var bisectors Set
	for i := range hard {
		bisectors[i] = s[i]
	}
	for i := hard; i < count; i++ {
		plane := s[i]
		violated := int32(i) >= met && plane.Violation(v) > worst
		if lanes.Any(violated) { // outside the lanes' condition, so that the stores need no blend
			for j := hard; j < i; j++ {
				bisectors[j] = plane.noBetterThan(s[j])
			}
		}
		if violated {
			better, reached := bisectors.optimize(i, speed, plane.Normal.Scale(speed), plane.Normal, true)
			if reached == int32(i) { // v is feasible there, so only rounding can make this fail
				v = better
			}
			worst = plane.Violation(v)
		}
	}
	return v
}

// noBetterThan returns the velocities that violate p at least as much as q.
func (p Plane) noBetterThan(q Plane) Plane {
	normal := q.Normal.Sub(p.Normal)
	lenSq := normal.LenSq()
	inverse := 1 / geom.Sqrt(lenSq)
	if lenSq <= Epsilon*Epsilon || q.Normal.LenSq() == 0 {
		inverse = 0
	}
	return Plane{normal.Scale(inverse), float32((q.Offset - p.Offset) * inverse)}
}

// Parting returns a way out for agents that coincide: opposite for the two of a pair,
// and different for each pair in a pile.
func Parting(apart int32) geom.Vec2 {
	n := float32(apart)
	return geom.V(-n, n*(3-geom.Abs(n))).Unit()
}
