package grid

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid/internal/kernels"
	"github.com/throng/throng/internal/lanes"
)

// Shape is an area to look in. It finds the bodies that touch it. The zero Shape finds nothing,
// and nor does one with a NaN, a negative size, or an origin more than 1e12 away.
type Shape struct {
	kind   shapeKind
	origin geom.Vec2
	reach  float32
	dir    geom.Vec2 // of a ray or a cone
	edge   geom.Vec2 // a cone's left edge, if it faced along x
	width  float32   // a ray's radius
	box    geom.Rect
}

type shapeKind uint8

const (
	nowhere shapeKind = iota
	circle
	box
	cone
	ray
)

// endless stands for any longer distance. Its square is finite.
const endless = 1e12

// Circle is the points within radius of center. The radius may be infinite.
func Circle(center geom.Vec2, radius float32) Shape {
	if !(radius >= 0 && geom.Abs(center.X) <= endless && geom.Abs(center.Y) <= endless) {
		return Shape{}
	}
	return Shape{kind: circle, origin: center, reach: lanes.Min(radius, endless)}
}

// Box is a rectangle. Distances are from its middle.
func Box(area geom.Rect) Shape {
	if !(area.Min.X <= area.Max.X && area.Min.Y <= area.Max.Y) {
		return Shape{}
	}
	world := geom.R(-endless, -endless, endless, endless)
	area = geom.Rect{Min: world.Clamp(area.Min), Max: world.Clamp(area.Max)}
	return Shape{kind: box, origin: area.Center(), reach: area.Size().Len(), box: area}
}

// Cone is the points within reach of apex, and no more than halfAngle radians to either side of facing.
// With a halfAngle of pi or more, or no facing, it is a Circle.
func Cone(apex, facing geom.Vec2, halfAngle, reach float32) Shape {
	if !(halfAngle >= 0) {
		return Shape{}
	}
	return ConeTo(apex, facing, geom.Direction(min(halfAngle, math.Pi)), reach)
}

// ConeTo is Cone for the [geom.Direction] of the half angle, which can be worked out once.
func ConeTo(apex, facing, halfAngle geom.Vec2, reach float32) Shape {
	s := Circle(apex, reach)
	if !facing.Finite() || !halfAngle.Finite() {
		return Shape{}
	}
	if dir := facing.Unit(); s.kind == circle && dir != (geom.Vec2{}) && halfAngle.X > -1 {
		s.kind, s.dir, s.edge = cone, dir, halfAngle
	}
	return s
}

// Ray is what a disc of some radius, which may be zero, sweeps on its way from one point to another.
// Distances are how far it gets before it touches a body.
func Ray(from, to geom.Vec2, radius float32) Shape {
	s := Circle(from, radius)
	if s.kind == nowhere || Circle(to, 0).kind == nowhere {
		return Shape{}
	}
	s.kind, s.width, s.reach, s.dir = ray, s.reach, to.Sub(from).Len(), to.Sub(from).Unit()
	if s.reach == 0 {
		s.dir = geom.V(1, 0)
	}
	return s
}

// Touches reports whether a body is in the shape. The distance is from the shape's origin
// to the body's surface, and is negative inside a disc; for a Ray it is along the ray.
func (s *Shape) Touches(core geom.Rect, radius float32) (distance float32, ok bool) {
	return s.touches(core, radius, nearestIn(core, s.origin).Len()-radius)
}

// nearestIn returns the way from p to the nearest point of a box.
func nearestIn(r geom.Rect, p geom.Vec2) geom.Vec2 {
	return geom.V(lanes.Min(lanes.Max(p.X, r.Min.X), r.Max.X), lanes.Min(lanes.Max(p.Y, r.Min.Y), r.Max.Y)).Sub(p)
}

func (s *Shape) touches(core geom.Rect, radius, gap float32) (distance float32, ok bool) {
	switch s.kind {
	case circle:
		return gap, gap <= s.reach
	case box:
		apart := geom.V(
			max(core.Min.X-s.box.Max.X, s.box.Min.X-core.Max.X, 0),
			max(core.Min.Y-s.box.Max.Y, s.box.Min.Y-core.Max.Y, 0),
		)
		return gap, apart.Len() <= radius
	case cone:
		return gap, gap <= s.reach && s.coneTouches(core, radius)
	case ray:
		distance = cast(s.origin, s.dir, core, radius+s.width)
		return distance, distance <= s.reach
	default:
		return 0, false
	}
}

// coneTouches is for a body in reach: either its nearest point is between the edges, or it meets one of them.
func (s *Shape) coneTouches(core geom.Rect, radius float32) bool {
	sector := geom.Sector{Facing: s.dir, HalfAngle: s.edge, Reach: s.reach}
	if core.Min == core.Max {
		return sector.Touches(core.Min.Sub(s.origin), radius)
	} else if sector.Touches(nearestIn(core, s.origin), radius) {
		return true
	}
	left, right := s.edges()
	return cast(s.origin, left, core, radius) <= s.reach || cast(s.origin, right, core, radius) <= s.reach
}

func (s *Shape) edges() (left, right geom.Vec2) {
	return s.dir.Turn(s.edge), s.dir.Turn(geom.V(s.edge.X, -s.edge.Y))
}

// cast returns how far a ray goes before it is within radius of a box, or far if it never is.
func cast(from, dir geom.Vec2, core geom.Rect, radius float32) float32 {
	low, high := core.Min.Sub(from), core.Max.Sub(from)
	if core.Min == core.Max {
		return castAtDisc(dir, low, radius)
	}
	wide, tall := geom.V(radius, 0), geom.V(0, radius)
	return min(
		castAtBox(dir, low.Sub(wide), high.Add(wide)), castAtBox(dir, low.Sub(tall), high.Add(tall)),
		castAtDisc(dir, low, radius), castAtDisc(dir, geom.V(low.X, high.Y), radius),
		castAtDisc(dir, high, radius), castAtDisc(dir, geom.V(high.X, low.Y), radius),
	)
}

func castAtDisc(dir, center geom.Vec2, radius float32) float32 {
	along, aside := dir.Dot(center), geom.Abs(dir.Cross(center))
	if aside > radius {
		return far
	}
	halfChord := geom.Sqrt((radius - aside) * (radius + aside))
	if along+halfChord < 0 {
		return far
	}
	return lanes.Max(along-halfChord, 0)
}

func castAtBox(dir, low, high geom.Vec2) float32 {
	enter, leave := float32(0), float32(far)
	for _, axis := range [...]struct{ dir, low, high float32 }{{dir.X, low.X, high.X}, {dir.Y, low.Y, high.Y}} {
		if axis.dir != 0 {
			a, b := axis.low/axis.dir, axis.high/axis.dir
			enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
		} else if axis.low > 0 || axis.high < 0 {
			return far
		}
	}
	if enter > leave {
		return far
	}
	return enter
}

// share returns roughly what part of the surroundings of its origin the shape takes in.
func (s *Shape) share() float32 {
	if s.kind != cone {
		return 1
	}
	return geom.Sqrt(1.02-s.edge.X) * 0.6
}

// confine sets a walk's slabs round the shape.
func (s *Shape) confine(w *kernels.Walk) {
	switch {
	case s.kind == box:
		low, high := s.box.Min.Sub(s.origin), s.box.Max.Sub(s.origin)
		w.A = kernels.Slab{Normal: geom.V(1, 0), Low: low.X, High: high.X}
		w.B = kernels.Slab{Normal: geom.V(0, 1), Low: low.Y, High: high.Y}
	case s.kind == ray:
		w.A = kernels.Slab{Normal: s.dir, Low: -s.width, High: far}
		w.B = kernels.Slab{Normal: s.dir.Left(), Low: -s.width, High: s.width}
	case s.kind == cone && s.edge.X >= 0:
		left, right := s.edges()
		w.A, w.B = kernels.Slab{Normal: left.Right(), High: far}, kernels.Slab{Normal: right.Left(), High: far}
	default:
		return
	}
	w.Slabs = 2
}

// limit returns a place by gap that every body comes before, if it comes before the given place by distance.
func (s *Shape) limit(place kernels.Place, largest float32) kernels.Place {
	if s.kind != ray {
		return place
	}
	return kernels.Place{Gap: float32((place.Gap+s.width)*kernels.Slack) + float32(largest*1e-3), Row: kernels.NoRow}
}
