package obj

import (
	"math"
	"slices"
)

// triangulate clips ears from a face, so that a concave one gains no ground. Triangles keep its winding.
func (p *parser) triangulate(face []int32) {
	if len(face) > 3 {
		turn := p.flatten(face)
		// A face that crosses itself may run out of ears: what is left of it becomes a fan.
		for at, misses := 1, 0; len(face) > 3 && misses < len(face); at %= len(face) {
			a, b, c := face[(at+len(face)-1)%len(face)], face[at], face[(at+1)%len(face)]
			intrudes := func(v int32) bool {
				return turn(a, b, v) >= 0 && turn(b, c, v) >= 0 && turn(c, a, v) >= 0 &&
					p.Vertices[v] != p.Vertices[a] && p.Vertices[v] != p.Vertices[b] && p.Vertices[v] != p.Vertices[c]
			}
			if bend := turn(a, b, c); bend < 0 || bend > 0 && slices.ContainsFunc(face, intrudes) {
				at, misses = at+1, misses+1
				continue
			}
			p.Triangles = append(p.Triangles, [3]int32{a, b, c})
			face, misses = slices.Delete(face, at, at+1), 0
		}
	}
	for i := 2; i < len(face); i++ {
		p.Triangles = append(p.Triangles, [3]int32{face[0], face[i-1], face[i]})
	}
}

// flatten looks at a face along the axis where it is widest, and returns a test that is positive for three
// vertices that turn as the face does.
func (p *parser) flatten(face []int32) func(a, b, c int32) float64 {
	turn := func(axis int, a, b, c int32) float64 {
		gap := func(to int32, axis int) float64 {
			return float64(p.Vertices[to][axis%3]) - float64(p.Vertices[a][axis%3])
		}
		return float64(gap(b, axis+1)*gap(c, axis+2)) - float64(gap(b, axis+2)*gap(c, axis+1))
	}
	widest, most := 0, 0.0
	for axis := range 3 {
		area := 0.0
		for i := 2; i < len(face); i++ {
			area += turn(axis, face[0], face[i-1], face[i])
		}
		if math.Abs(area) > math.Abs(most) {
			widest, most = axis, area
		}
	}
	return func(a, b, c int32) float64 { return turn(widest, a, b, c) * most }
}
