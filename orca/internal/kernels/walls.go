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

// Surroundings is the walls near one batch of lanes.
type Surroundings struct {
	Bodies  []Body
	First   int       // the rank of the first lane
	Reach   []float32 // how far each lane looks; zero for those that take no part
	Urgency []float32 // 1 / each lane's obstacle horizon
	Walls   []terrain.Wall
	Shrink  float32 // the share of its radius that a body has for walls

	Near   []int     // scratch: the walls that some lane may have to heed
	DistSq []float32 // scratch: a row of lanes for each of Near

	Planes halfplane.Table // what the lanes do not need stays as it is
	Column int
	Count  int // how many half-planes the lanes needed at most
}

// Extents is the areas that the batches of a block see.
type Extents struct {
	Bodies      []Body
	First, Size int
	Reach       []float32
	// At each batch's first agent: Left > Right if no lane has a reach.
	Left, Right, Bottom, Top []float32
}

//lanes:kernel
func (e *Extents) measure() {
	for i := 0; i < e.Size; i += lanes.Width() {
		pos, reach := e.Bodies[lanes.Index(e.First+i)].Pos, float32(lanes.Load(e.Reach, i)*1.001)
		if reach == 0 || lanes.Index(i) >= int32(e.Size) {
			reach = -never
			lanes.Store(e.Reach, i, 0)
		}
		lanes.Store(e.Left, i, lanes.Lowest(pos.X-reach))
		lanes.Store(e.Right, i, lanes.Highest(pos.X+reach))
		lanes.Store(e.Bottom, i, lanes.Lowest(pos.Y-reach))
		lanes.Store(e.Top, i, lanes.Highest(pos.Y+reach))
	}
}

// fence finds the half-planes of velocities that meet no wall before the horizon.
//
//lanes:kernel
func (s *Surroundings) fence() { s.planes(true) }

// brush finds the half-planes of steps that keep a body out of the walls.
// Their offsets are positive only where it is in one already. Urgency must be 1.
//
//lanes:kernel
func (s *Surroundings) brush() { s.planes(false) }

// planes turns the walls that an agent faces into half-planes, nearest first,
// leaving out those that lie wholly behind an earlier half-plane.
func (s *Surroundings) planes(cones bool) {
	self, reach, urgency := s.Bodies[lanes.Index(s.First)], lanes.Load(s.Reach, 0), lanes.Load(s.Urgency, 0)
	self.Radius = float32(self.Radius * s.Shrink)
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
		if lanes.Any(heeded) {
			near++
		}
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
		if nextSq < never {
			s.Planes.Store(count, s.Column, plane)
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
	s.Count = count
}

// touching returns the steps that stop short of the line that touches a wall nearest to self.
func touching(self Body, wall terrain.Wall) halfplane.Plane {
	// Working from the agent keeps precision far from the origin.
	away := geom.Vec2{}.OnSegment(wall.A.Sub(self.Pos), wall.B.Sub(self.Pos)).Neg()
	normal := away.Unit()
	if normal.LenSq() == 0 {
		normal = wall.Dir.Right()
	}
	return halfplane.Plane{Normal: normal, Offset: self.Radius - normal.Dot(away)}
}
