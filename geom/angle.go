package geom

import "math"

// taylor is the factors of Taylor's series in Horner's form. At pi, the first term left out is below 1e-10.
var taylor = func() (terms [11]struct{ cos, sin float64 }) {
	for i := range terms {
		n := 2 * (len(terms) - i)
		terms[i].cos, terms[i].sin = 1/float64(n*(n-1)), 1/float64(n*(n+1))
	}
	return terms
}()

// Direction returns the unit vector at an angle to the left of the x axis, in radians: its cosine and sine.
// An angle that is not finite gives the zero vector.
func Direction(angle float32) Vec2 {
	if !Finite(angle) {
		return Vec2{}
	}
	x := float64(angle)
	if math.Abs(x) > math.Pi {
		x = math.Remainder(x, 2*math.Pi) // exact, unlike math.Sin
	}
	cos, sin, square := 1.0, 1.0, float64(x*x)
	for _, term := range &taylor {
		cos, sin = 1-float64(square*term.cos*cos), 1-float64(square*term.sin*sin)
	}
	return Vec2{float32(cos), float32(x * sin)}
}

// Turn returns a turned by the angle of a [Direction].
func (a Vec2) Turn(by Vec2) Vec2 { return a.Scale(by.X).Add(a.Left().Scale(by.Y)) }

// Sector is the points within Reach of the origin that are no further from Facing than some angle.
type Sector struct {
	Facing    Vec2 // of length 1
	HalfAngle Vec2 // its [Direction]
	Reach     float32
}

// Touches reports whether a disc whose surface is within Reach meets the sector.
func (s *Sector) Touches(center Vec2, radius float32) bool {
	// Turn the sector to face along x, and mirror its right half onto its left.
	p := Vec2{s.Facing.Dot(center), Abs(s.Facing.Cross(center))}
	outside := s.HalfAngle.Cross(p)
	if outside < 0 || s.HalfAngle.X <= -1 {
		return true
	}
	return outside <= radius && p.Sub(s.HalfAngle.Scale(min(max(s.HalfAngle.Dot(p), 0), s.Reach))).LenSq() <= radius*radius
}
