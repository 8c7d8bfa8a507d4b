package tiled

import (
	"image"
	"math"
	"slices"

	"github.com/throng/throng/geom"
)

const (
	// maxPixel is how far from the origin anything may lie.
	maxPixel = 1 << 29
	// curveSides is the number of sides that stand for a full circle.
	curveSides = 24
)

// point is measured in pixels, with y downwards.
type point struct {
	X float64 `xml:"x,attr"`
	Y float64 `xml:"y,attr"`
}

func pointOf(p image.Point) point   { return point{float64(p.X), float64(p.Y)} }
func (p point) add(q point) point   { return point{p.X + q.X, p.Y + q.Y} }
func (p point) times(q point) point { return point{float64(p.X * q.X), float64(p.Y * q.Y)} }
func (p point) inRange() bool       { return math.Abs(p.X) <= maxPixel && math.Abs(p.Y) <= maxPixel }

// direction returns the cosine and sine of an angle in degrees, exactly for quarter turns.
func direction(degrees float64) point {
	degrees = math.Mod(degrees, 360)
	d := geom.Direction(float32(degrees / 180 * math.Pi))
	if math.Mod(degrees, 90) == 0 {
		return point{math.Round(float64(d.X)), math.Round(float64(d.Y))}
	}
	if degrees != degrees {
		return point{degrees, degrees} // to be refused with the points that it spoils
	}
	return point{float64(d.X), float64(d.Y)}
}

type shape struct {
	points []point
	closed bool
}

func rectangle(size point) shape {
	return shape{[]point{{}, {size.X, 0}, size, {0, size.Y}}, true}
}

func (s shape) moved(move func(point) point) shape {
	s.points = slices.Clone(s.points)
	for i, p := range s.points {
		s.points[i] = move(p)
	}
	return s
}

// same reports whether t has the corners of s, from any of them and in either winding.
func (s shape) same(t shape) bool {
	n := len(s.points)
	if t.closed != s.closed || len(t.points) != n {
		return false
	}
	for i, p := range s.points {
		j := slices.Index(t.points, p)
		if next := s.points[(i+1)%n]; j < 0 || t.points[(j+1)%n] != next && t.points[(j+n-1)%n] != next {
			return false
		}
	}
	return true
}

// outline returns an object's shape before it is turned and placed.
func (o *object) outline() shape {
	size := point{o.Width, o.Height}
	switch {
	case o.Polygon != nil:
		return shape{o.Polygon, len(o.Polygon) > 2}
	case o.Polyline != nil:
		return shape{o.Polyline, false}
	case bool(o.Point) || size == point{}:
		return shape{[]point{{}}, false}
	case size.X == 0 || size.Y == 0:
		return shape{[]point{{}, size}, false}
	case bool(o.Ellipse):
		return rounded(size, size.times(point{0.5, 0.5}))
	case bool(o.Capsule):
		return rounded(size, point{min(size.X, size.Y), min(size.X, size.Y)}.times(point{0.5, 0.5}))
	default:
		return rectangle(size)
	}
}

// rounded returns a rectangle whose corners are quarters of an ellipse.
func rounded(size, radius point) shape {
	far := size.add(radius.times(point{-1, -1}))
	var points []point
	for quarter, center := range []point{far, {radius.X, far.Y}, radius, {far.X, radius.Y}} {
		for step := range curveSides/4 + 1 {
			points = append(points, center.add(direction(float64(90*quarter+step*360/curveSides)).times(radius)))
		}
	}
	if points = slices.Compact(points); points[0] == points[len(points)-1] {
		points = points[1:]
	}
	return shape{points, true}
}

// place turns a point of the outline clockwise and moves it to the object's position.
func (o *object) place(p point) point {
	if o.Rotation != nil {
		d := direction(*o.Rotation)
		p = d.times(point{p.X, p.X}).add(point{-d.Y, d.X}.times(point{p.Y, p.Y}))
	}
	return p.add(o.point)
}
