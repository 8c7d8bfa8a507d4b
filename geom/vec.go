// Package geom is plane geometry that gives the same bits on every machine.
//
// Go may fuse a*b + c into one instruction on arm64 and with GOAMD64=v3, which
// rounds differently. Every product here is wrapped in float32(), which forbids that.
package geom

import "math"

// Vec2 is a point or a vector, in world units.
type Vec2 struct{ X, Y float32 }

// V returns the vector (x, y).
func V(x, y float32) Vec2 { return Vec2{x, y} }

// Add returns a + b.
func (a Vec2) Add(b Vec2) Vec2 { return Vec2{a.X + b.X, a.Y + b.Y} }

// Sub returns a - b.
func (a Vec2) Sub(b Vec2) Vec2 { return Vec2{a.X - b.X, a.Y - b.Y} }

// Neg returns -a.
func (a Vec2) Neg() Vec2 { return Vec2{-a.X, -a.Y} }

// Scale returns a times s.
func (a Vec2) Scale(s float32) Vec2 { return Vec2{float32(a.X * s), float32(a.Y * s)} }

// Dot returns the dot product.
func (a Vec2) Dot(b Vec2) float32 { return float32(a.X*b.X) + float32(a.Y*b.Y) }

// Cross returns the determinant of a and b, which is positive when b points left of a.
// Throughout Throng, left is the side towards which the x axis turns to reach the y axis.
func (a Vec2) Cross(b Vec2) float32 { return float32(a.X*b.Y) - float32(a.Y*b.X) }

// Left returns a turned a quarter to the left.
func (a Vec2) Left() Vec2 { return Vec2{-a.Y, a.X} }

// Right returns a turned a quarter to the right.
func (a Vec2) Right() Vec2 { return Vec2{a.Y, -a.X} }

// LenSq returns the squared length.
func (a Vec2) LenSq() float32 { return a.Dot(a) }

// Len returns the length.
func (a Vec2) Len() float32 { return Sqrt(a.LenSq()) }

// Unit returns a scaled to length 1, or the zero vector if a is too short to have a direction.
func (a Vec2) Unit() Vec2 {
	var inverse float32
	if length := a.Len(); length > 0 {
		inverse = 1 / length
	}
	return a.Scale(inverse)
}

// Limit returns a, shortened to the given length if it is longer.
func (a Vec2) Limit(length float32) Vec2 {
	if lenSq := a.LenSq(); lenSq > length*length {
		a = a.Scale(length / Sqrt(lenSq))
	}
	return a
}

// OnSegment returns the point of the segment from p to q that is nearest to a.
func (a Vec2) OnSegment(p, q Vec2) Vec2 {
	span := q.Sub(p)
	along, lenSq := a.Sub(p).Dot(span), span.LenSq()
	if along >= lenSq {
		p = q
	} else if along > 0 {
		p = p.Add(span.Scale(along / lenSq))
	}
	return p
}

// Finite reports whether neither coordinate is NaN or infinite.
func (a Vec2) Finite() bool { return Finite(a.X) && Finite(a.Y) }

// Sqrt returns the correctly rounded square root of x.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Abs returns x without its sign.
func Abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// Finite reports whether x is neither NaN nor infinite.
func Finite(x float32) bool { return Abs(x) <= math.MaxFloat32 }
