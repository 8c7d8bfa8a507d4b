// Package kernels is the vector code that turns walls into half-planes.
package kernels

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/terrain"
)

const (
	// MaxWallPlanes is how many walls an agent heeds: the nearest that no nearer one hides.
	MaxWallPlanes = halfplane.Max / 2
	never         = math.MaxFloat32
)

// Bodies is a run of agents, in columns with lanes.MaxWidth spare elements.
type Bodies struct {
	Size         int
	X, Y, Radius []float32
	Reach        []float32 // how far from its centre each heeds walls; zero for one that heeds none
	VX, VY       []float32 // only Fence reads these
	Urgency      []float32 // 1 / the time horizon; Brush can do without
}

// slowed turns a plane of steps into one of velocities, if there is a horizon.
func (b *Bodies) slowed(i int, plane halfplane.Plane) halfplane.Plane {
	if len(b.Urgency) > 0 {
		plane.Offset = lanes.Min(plane.Offset, 0) * lanes.Load(b.Urgency, i)
	}
	return plane
}

type body struct {
	Pos, Vel geom.Vec2
	Radius   float32
}

// Surroundings is the walls near one batch of lanes.
type Surroundings struct {
	Bodies
	Group  []float32 // the Reach of each lane that takes part
	Walls  []terrain.Wall
	Shrink float32 // the share of its radius that a body has for walls

	Near   []int     // scratch: the walls that some lane may have to heed
	DistSq []float32 // scratch: a row of lanes for each of Near

	Planes halfplane.Table
	Column int
	Count  int // how many of the batch's half-planes are in use, by these lanes or by others
}

// Extents is the areas that the batches of a block see.
type Extents struct {
	Bodies
	// At each batch's first agent: Left > Right if no lane has a reach.
	Left, Right, Bottom, Top []float32
}

//lanes:kernel
func (e *Extents) measure() {
	for i := 0; i < e.Size; i += lanes.Width() {
		x, y, reach := lanes.Load(e.X, i), lanes.Load(e.Y, i), float32(lanes.Load(e.Reach, i)*1.001)
		if reach == 0 || lanes.Index(i) >= int32(e.Size) {
			reach = -never
			lanes.Store(e.Reach, i, 0)
		}
		lanes.Store(e.Left, i, lanes.Lowest(x-reach))
		lanes.Store(e.Right, i, lanes.Highest(x+reach))
		lanes.Store(e.Bottom, i, lanes.Lowest(y-reach))
		lanes.Store(e.Top, i, lanes.Highest(y+reach))
	}
}

// fence finds the half-planes of velocities that meet no wall before the horizon.
//
//lanes:kernel
func (s *Surroundings) fence() { s.planes(true) }

// brush finds the half-planes of steps that keep a body out of the walls.
// Their offsets are positive only where it is in one already.
//
//lanes:kernel
func (s *Surroundings) brush() { s.planes(false) }

// planes turns the walls that an agent faces into half-planes, nearest first,
// leaving out those that lie wholly behind an earlier half-plane.
func (s *Surroundings) planes(cones bool) {
	self := body{Pos: geom.V(lanes.Load(s.X, s.Column), lanes.Load(s.Y, s.Column)), Radius: float32(lanes.Load(s.Radius, s.Column) * s.Shrink)}
	reach, urgency := lanes.Load(s.Group, 0), float32(1)
	if cones {
		self.Vel, urgency = geom.V(lanes.Load(s.VX, s.Column), lanes.Load(s.VY, s.Column)), lanes.Load(s.Urgency, s.Column)
	}
	near, next, nextSq := 0, int32(0), float32(never)
	for w := range len(s.Walls) {
		a, b := s.Walls[w].A, s.Walls[w].B
		distSq := self.Pos.OnSegment(a, b).Sub(self.Pos).LenSq()
		heeded := distSq < reach*reach && b.Sub(a).Cross(self.Pos.Sub(a)) < 0
		if !heeded {
			distSq = never
		}
		if distSq < nextSq {
			next, nextSq = int32(w), distSq
		}
		lanes.Store(s.DistSq, near*lanes.Width(), distSq)
		s.Near[near] = w
		near += lanes.Some(heeded)
	}
	count := 0
	for ; count < MaxWallPlanes && lanes.Any(nextSq < never); count++ {
		var plane halfplane.Plane
		chosen := next
		if cones {
			plane = facing(self, s.Walls[next], urgency)
		} else {
			plane = touching(self, s.Walls[next])
		}
		if count >= s.Count {
			s.Planes.Store(count, s.Column, halfplane.Plane{})
		}
		stored := plane
		if !cones {
			stored = s.slowed(s.Column, plane)
		}
		if nextSq < never {
			s.Planes.Store(count, s.Column, stored)
		}
		// A wall is hidden if the discs round both its ends are outside the half-plane.
		scaled := halfplane.Plane{Normal: plane.Normal.Scale(urgency), Offset: plane.Offset}
		depth := float32(self.Radius*urgency) - float32(halfplane.Epsilon*reach*urgency)
		if plane.Normal.LenSq() == 0 {
			depth = never
		}
		nextSq = never
		for i := range near {
			w := s.Near[i]
			distSq := lanes.Load(s.DistSq, i*lanes.Width())
			hidden := scaled.Violation(s.Walls[w].A.Sub(self.Pos)) >= depth && scaled.Violation(s.Walls[w].B.Sub(self.Pos)) >= depth
			if hidden || chosen == int32(w) {
				distSq = never
			}
			if distSq < nextSq {
				next, nextSq = int32(w), distSq
			}
			lanes.Store(s.DistSq, i*lanes.Width(), distSq)
		}
	}
	if count > s.Count {
		s.Count = count
	}
}

// touching returns the steps that stop short of the line that touches a wall nearest to self.
func touching(self body, wall terrain.Wall) halfplane.Plane {
	// Working from the agent keeps precision far from the origin.
	away := geom.Vec2{}.OnSegment(wall.A.Sub(self.Pos), wall.B.Sub(self.Pos)).Neg()
	normal := away.Unit()
	if normal.LenSq() == 0 {
		normal = wall.Dir.Right()
	}
	return halfplane.Plane{Normal: normal, Offset: self.Radius - normal.Dot(away)}
}
