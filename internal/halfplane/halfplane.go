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
	// tolerance is the share of its speed by which an answer may violate a plane.
	tolerance = 1e-6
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

// Closest returns the velocity nearest to want that is no faster than speed and that the first count
// planes permit. If there is none, v is the answer for the planes before the first that rules all out.
func (s *Set) Closest(count int, speed float32, want geom.Vec2) (v geom.Vec2, feasible bool) {
	p := program{speed: speed, goal: want, v: want.Limit(speed), feasible: true}
	p.solve(s, count, false)
	return p.v, p.feasible
}

// program is the two-dimensional program. It looks for the point nearest to goal or, if furthest
// is set, the one furthest in the direction goal. At first v is the optimum with no planes.
type program struct {
	speed    float32
	goal, v  geom.Vec2
	feasible bool
}

func (p *program) solve(s *Set, count int, furthest bool) {
	// Once a lane has violated a plane, and for this many, a mispredicted branch costs more than needless work.
	const eager = 12
	i := 0
	if lanes.Width() > 1 {
		if !furthest {
			for i < count && !lanes.Any(s[i].Violation(p.v) > 0) {
				i++
			}
		}
		// The first loop's rounds do not wait for each other, and the second's are short.
		var optima [eager]optimum
		for j := i; j < count && j < eager; j++ {
			optima[j] = p.optimumOn(s, j, furthest)
		}
		for ; i < count && i < eager; i++ {
			p.meet(s[i], optima[i])
		}
	}
	for ; i < count; i++ {
		if lanes.Any(p.feasible && s[i].Violation(p.v) > 0) {
			p.meet(s[i], p.optimumOn(s, i, furthest))
		}
	}
}

// optimum is the best point on a plane's boundary. There is none if room is negative.
type optimum struct {
	at   geom.Vec2
	room float32
}

func (p *program) meet(plane Plane, best optimum) {
	violated := plane.Offset > plane.Normal.Dot(p.v)
	if p.feasible && best.room >= 0 && violated {
		p.v = best.at
	}
	p.feasible = p.feasible && !(violated && best.room < 0)
}

// optimumOn is the one-dimensional program, on the stretch of boundary i that the speed and the earlier planes permit.
// It measures along that from its point nearest to the origin.
func (p *program) optimumOn(s *Set, i int, furthest bool) optimum {
	plane := s[i]
	along, foot := plane.Normal.Right(), plane.Normal.Scale(plane.Offset)
	chordSq, slack := float32(p.speed*p.speed)-float32(plane.Offset*plane.Offset), float32(p.speed*tolerance)
	half := geom.Sqrt(lanes.Max(chordSq, 0))
	low, high := -p.speed, p.speed
	for j := range i {
		// Where the two are parallel, t is infinite. The slack keeps rounding from deciding its sign.
		other := s[j]
		slope := other.Normal.Dot(along)
		t := (other.Offset - slack - other.Normal.Dot(foot)) / slope
		if lanes.Bits(slope) < 0 {
			high = lanes.Min(t, high)
		} else {
			low = lanes.Max(t, low)
		}
	}
	low, high = lanes.Max(low, -half), lanes.Min(high, half)
	t := p.goal.Dot(along)
	if !furthest {
		t = lanes.Min(lanes.Max(t, low), high)
	} else if t > 0 {
		t = high
	} else {
		t = low
	}
	return optimum{foot.Add(along.Scale(t)), lanes.Min(chordSq, high-low)}
}

// LeastViolation is the three-dimensional program, for when Closest fails and returns v. It returns the velocity
// that keeps to the first hard planes, which must permit standing still, and has the least worst violation of the others.
//
// It takes the most violated plane next. That needs few rounds, and each lane makes use of every one.
func (s *Set) LeastViolation(hard, count int, speed float32, v geom.Vec2) geom.Vec2 {
	var taken, bisectors Set
	for i := range hard {
		bisectors[i] = s[i]
	}
	var worst float32
	plane, violation := s.mostViolated(hard, count, v)
	for i := hard; i < count && lanes.Any(violation > worst); i++ {
		taken[i] = plane
		for j := hard; j < i; j++ {
			bisectors[j] = plane.noBetterThan(taken[j])
		}
		p := program{speed: speed, goal: plane.Normal, v: plane.Normal.Scale(speed), feasible: true}
		if p.solve(&bisectors, i, true); violation > worst {
			if p.feasible { // v is feasible there, so only rounding can make this fail
				v = p.v
			}
			worst = lanes.Max(plane.Violation(v), 0) + float32(speed*Epsilon)
		}
		plane, violation = s.mostViolated(hard, count, v)
	}
	return v
}

func (s *Set) mostViolated(from, to int, v geom.Vec2) (plane Plane, violation float32) {
	for i := from; i < to; i++ {
		other := s[i]
		by := other.Violation(v)
		if by > violation {
			plane = other
		}
		violation = lanes.Max(by, violation)
	}
	return plane, violation
}

// noBetterThan returns the velocities that violate p at least as much as q.
func (p Plane) noBetterThan(q Plane) Plane {
	normal := q.Normal.Sub(p.Normal)
	lenSq := normal.LenSq()
	inverse := geom.Sqrt(lenSq) * (1 / lenSq) // neither waits for the other
	if lenSq <= Epsilon*Epsilon {
		inverse = 0
	}
	return Plane{normal.Scale(inverse), float32((q.Offset - p.Offset) * inverse)}
}
