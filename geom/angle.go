package geom

import "math"

// Direction returns the unit vector at an angle to the left of the x axis, in radians: its cosine and sine.
// An angle that is not finite gives the zero vector.
func Direction(angle float32) Vec2 {
	if !Finite(angle) {
		return Vec2{}
	}
	x := math.Remainder(float64(angle), 2*math.Pi) // exact, unlike math.Sin
	// Taylor's series in Horner's form. At pi, the first term left out is below 1e-12.
	cos, sin, square := 1.0, 1.0, float64(x*x)
	for n := 24.0; n > 0; n -= 2 {
		cos, sin = 1-square*cos/(n*(n-1)), 1-square*sin/(n*(n+1))
	}
	return Vec2{float32(cos), float32(x * sin)}
}

// Turn returns a turned by the angle of a [Direction].
func (a Vec2) Turn(by Vec2) Vec2 { return a.Scale(by.X).Add(a.Left().Scale(by.Y)) }
