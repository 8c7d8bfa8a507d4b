package carve

import (
	"math"
	"math/rand/v2"
	"testing"
)

// depthOf counts the loops round a point, and measures how near it is to one.
func depthOf(segments []Segment, x, y float64) (depth int, clearance float64) {
	clearance = math.Inf(1)
	for _, s := range segments {
		ax, ay, dx, dy := float64(s.A.X)-x, float64(s.A.Y)-y, float64(s.B.X-s.A.X), float64(s.B.Y-s.A.Y)
		if (ay > 0) != (float64(s.B.Y) > y) && ax-ay*dx/dy > 0 {
			depth += int(s.Rise) * int(math.Copysign(1, dy))
		}
		share := min(max(-(ax*dx+ay*dy)/(dx*dx+dy*dy), 0), 1)
		clearance = min(clearance, math.Hypot(ax+share*dx, ay+share*dy))
	}
	return depth, clearance
}

func randomLoops(random *rand.Rand, side int32) (loops []Segment) {
	for range 1 + random.IntN(4) {
		corners := make([]Point, 3+random.IntN(5))
		for i := range corners {
			corners[i] = Point{random.Int32N(side + 1), random.Int32N(side + 1)}
		}
		for i, a := range corners {
			if b := corners[(i+1)%len(corners)]; a != b {
				loops = append(loops, Segment{a, b, 1})
			}
		}
	}
	return loops
}

// Small squares make nearly every crossing degenerate, and the largest tries the range of the arithmetic.
func TestTangledLoopsBecomeConvexPolygonsOfTheRightDepth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var c Carver
	var out Polygons
	for round := range 600 {
		side := [...]int32{4, 16, 64, 1 << 15, MaxSide}[round%5]
		loops := randomLoops(random, side)
		pieces := c.Untangle(side, loops)
		for i := range pieces {
			for k := range i {
				if _, crossed := crossing(&pieces[i], &pieces[k]); crossed {
					t.Fatalf("%v still crosses %v, from %v", pieces[i], pieces[k], loops)
				}
			}
		}
		c.Triangulate(side, pieces)
		const level = 100
		c.Label(func(x, y float64) int {
			depth, _ := depthOf(pieces, x, y)
			return depth
		}, func(depth int, _, _ float64) uint8 { return uint8(level + depth) })
		c.Merge(&out)
		first, area := int32(0), int64(0)
		for i, end := range out.Ends {
			corners, x, y := out.Corners[first:end], 0.0, 0.0
			for k, p := range corners {
				q := corners[(k+1)%len(corners)]
				if turn(p, q, corners[(k+2)%len(corners)]) < 0 {
					t.Fatalf("%v is not convex, from %v", corners, loops)
				}
				area += turn(Point{}, p, q)
				x, y = x+float64(p.X)/float64(len(corners)), y+float64(p.Y)/float64(len(corners))
			}
			if depth, clearance := depthOf(loops, x, y); clearance > 0.75 && depth != int(out.Labels[i])-level {
				t.Fatalf("%v has depth %d, not %d, from %v", corners, int(out.Labels[i])-level, depth, loops)
			}
			first = end
		}
		if area != 2*int64(side)*int64(side) {
			t.Fatalf("the polygons cover %d of a square of side %d, from %v", area/2, side, loops)
		}
	}
}
