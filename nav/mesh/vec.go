package mesh

import (
	"math"

	"github.com/throng/throng/geom"
)

// vec is a position on the lattice. In double precision, which side of a line between two corners
// a third lies on is exact.
type vec struct{ x, y float64 }

func widen(p geom.Vec2) vec { return vec{float64(p.X), float64(p.Y)} }

func (a vec) narrow() geom.Vec2      { return geom.V(float32(a.x), float32(a.y)) }
func (a vec) add(b vec) vec          { return vec{a.x + b.x, a.y + b.y} }
func (a vec) sub(b vec) vec          { return vec{a.x - b.x, a.y - b.y} }
func (a vec) scale(s float64) vec    { return vec{float64(a.x * s), float64(a.y * s)} }
func (a vec) dot(b vec) float64      { return float64(a.x*b.x) + float64(a.y*b.y) }
func (a vec) cross(b vec) float64    { return float64(a.x*b.y) - float64(a.y*b.x) }
func (a vec) length() float64        { return math.Sqrt(a.dot(a)) }
func (a vec) distance(b vec) float64 { return a.sub(b).length() }
func (a vec) right() vec             { return vec{a.y, -a.x} }
func (a vec) rounded() vec           { return vec{math.Floor(a.x + 0.5), math.Floor(a.y + 0.5)} }
func (a vec) plus(s float64) vec     { return vec{a.x + s, a.y + s} }
func (a vec) least(b vec) vec        { return vec{min(a.x, b.x), min(a.y, b.y)} }
func (a vec) most(b vec) vec         { return vec{max(a.x, b.x), max(a.y, b.y)} }

func (a vec) towards(b vec, share float64) vec { return a.add(b.sub(a).scale(share)) }

func (a vec) unit() vec {
	if length := a.length(); length > 0 {
		return vec{a.x / length, a.y / length}
	}
	return a
}

// onSegment returns the point between p and q that is nearest to a.
func (a vec) onSegment(p, q vec) vec {
	d := q.sub(p)
	return p.towards(q, min(max(a.sub(p).dot(d)/d.dot(d), 0), 1))
}

// turn is positive if c lies left of the line from a to b.
func turn(a, b, c vec) float64 { return b.sub(a).cross(c.sub(a)) }

// crossesRay is 1 if the segment from a to b passes the ray from p along the x axis upwards, and -1 if downwards.
func crossesRay(p, a, b vec) int {
	switch rising := b.y > p.y; {
	case rising == (a.y > p.y) || rising != (turn(a, b, p) > 0):
		return 0
	case rising:
		return 1
	}
	return -1
}
