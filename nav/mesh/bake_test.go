package mesh_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/mesh"
)

// scene builds a level with y up.
type scene struct{ mesh.Level }

func above(x, y, height float32) mesh.Point { return mesh.Point{Vec2: geom.V(x, y), Height: height} }

func (s *scene) quad(corners ...mesh.Point) *scene {
	first := int32(len(s.Vertices))
	for _, p := range corners {
		s.Vertices = append(s.Vertices, [3]float32{p.X, p.Height, p.Y})
	}
	s.Triangles = append(s.Triangles, [3]int32{first, first + 1, first + 2}, [3]int32{first, first + 2, first + 3})
	return s
}

// ramp rises along x.
func (s *scene) ramp(x0, y0, x1, y1, from, to float32) *scene {
	return s.quad(above(x0, y0, from), above(x0, y1, from), above(x1, y1, to), above(x1, y0, to))
}

func (s *scene) floor(x0, y0, x1, y1, height float32) *scene {
	return s.ramp(x0, y0, x1, y1, height, height)
}

func TestWhatABodyCanPass(t *testing.T) {
	slope := func(degrees float64) *scene {
		rise := 5 * float32(math.Tan(degrees*math.Pi/180))
		return new(scene).floor(0, 0, 10, 10, 0).ramp(10, 0, 15, 10, 0, rise).floor(15, 0, 25, 10, rise)
	}
	step := func(rise float32) *scene {
		return new(scene).floor(0, 0, 10, 10, 0).ramp(10, 0, 10, 10, 0, rise).floor(10, 0, 25, 10, rise)
	}
	beam := func(height float32) *scene { return new(scene).floor(0, 0, 25, 10, 0).floor(12, 0, 13, 10, height) }
	door := func(width float32) *scene {
		return new(scene).floor(0, 0, 25, 10, 0).ramp(12, 0, 12, 4, 0, 3).ramp(12, 4+width, 12, 10, 0, 3)
	}
	for name, c := range map[string]struct {
		*scene
		mesh.BakeConfig
		passes bool
	}{
		"a slope of 40°":             {scene: slope(40), passes: true},
		"a slope of 50°":             {scene: slope(50)},
		"40° for one that takes 30°": {scene: slope(40), BakeConfig: mesh.BakeConfig{MaxSlope: 30}},
		"a step of 0.7":              {scene: step(0.7), passes: true},
		"a step of 1.1":              {scene: step(1.1)},
		"1.1 for one that takes 1.5": {scene: step(1.1), BakeConfig: mesh.BakeConfig{MaxStep: 1.5}, passes: true},
		"a beam at 2.3":              {scene: beam(2.3), passes: true},
		"a beam at 1.8":              {scene: beam(1.8)},
		"1.8 for one of 1.5":         {scene: beam(1.8), BakeConfig: mesh.BakeConfig{Height: 1.5}, passes: true},
		"a door of 2.4":              {scene: door(2.4), passes: true},
		"a door of 1.1":              {scene: door(1.1)},
		"1.1 for a radius of 0.25":   {scene: door(1.1), BakeConfig: mesh.BakeConfig{Radius: 0.25}, passes: true},
	} {
		for range 2 {
			goal := above(22, 5, 0)
			if last := c.Vertices[len(c.Vertices)-1]; last[0] == 25 {
				goal.Height = last[1]
			}
			level := mesh.Level{Triangles: c.Triangles}
			for _, v := range c.Vertices {
				if c.ZUp { // a quarter turn about x
					v = [3]float32{v[0], 10 - v[2], v[1]}
				}
				level.Vertices = append(level.Vertices, v)
			}
			if path := must(mesh.Bake(level, c.BakeConfig)).NewQuery().Find(mesh.At(3, 5), goal); (path.Status == mesh.Reached) != c.passes {
				t.Errorf("%s, z up %v: %v", name, c.ZUp, path)
			}
			c.ZUp = true
		}
	}
}

func TestFloorsAboveFloorsAreKeptApart(t *testing.T) {
	m := bridge()
	query, under, over := m.NewQuery(), above(41, 20, 0), above(41, 20, 4)
	low, _ := m.Locate(under)
	if high, found := m.Locate(above(41, 20, 9)); !found || high == low {
		t.Error("the deck and the yard are one polygon")
	}
	if query.Straight(under, over) || query.Straight(above(41, 12, 0), over) || !query.Straight(above(41, 12, 4), over) {
		t.Error("a straight walk should stay on its floor")
	}
	if path := query.Find(under, over); path.Status != mesh.Reached || path.Cost < 55 {
		t.Errorf("the way up should go round by the ramp: %v", path)
	}
	roof := above(7, 23, 6)
	if path := query.Find(over, roof); path.Status != mesh.CutOff {
		t.Errorf("the roof has no stair: %v", path)
	}
	must(0, m.SetLinks([]mesh.Link{{From: above(12, 23, 0), To: above(9, 23, 6)}}))
	if path := query.Find(over, roof); path.Status != mesh.Reached || geom.Abs(path.Points[len(path.Points)-1].Height-6) > 0.01 {
		t.Errorf("by the ladder: %v", path)
	}
}

// surfaceGap returns how far a point is from the nearest triangle straight above or below.
func surfaceGap(level mesh.Level, p mesh.Point) float32 {
	gap := float32(math.Inf(1))
	for _, triangle := range level.Triangles {
		var sum, height, least, most float32
		for i, index := range triangle {
			a, b := level.Vertices[triangle[(i+1)%3]], level.Vertices[triangle[(i+2)%3]]
			weight := geom.V(a[0], a[2]).Sub(p.Vec2).Cross(geom.V(b[0], b[2]).Sub(p.Vec2))
			sum, height, least, most = sum+weight, height+weight*level.Vertices[index][1], min(least, weight), max(most, weight)
		}
		if sum != 0 && (least > -1e-4 || most < 1e-4) {
			gap = min(gap, geom.Abs(height/sum-p.Height))
		}
	}
	return gap
}

// checkHeights walks paths, which must keep to the triangles and never jump between floors.
func checkHeights(t *testing.T, level mesh.Level, paths int, tolerance float32) {
	m, random := must(mesh.Bake(level, mesh.BakeConfig{})), rand.New(rand.NewPCG(1, 1))
	query, inner := m.NewQuery(), middles(m)
	for range paths {
		path := query.Find(inner[random.IntN(len(inner))], inner[random.IntN(len(inner))])
		for _, points := range [][]mesh.Waypoint{path.Points, query.Round(1.5)} {
			for i := 1; i < len(points); i++ {
				a, b, share := points[i-1], points[i], random.Float32()
				p := mesh.Point{Vec2: a.Add(b.Sub(a.Vec2).Scale(share)), Height: a.Height + (b.Height-a.Height)*share}
				gap := surfaceGap(level, p)
				for d := 0; d < 9 && gap > tolerance; d++ { // At a step, a voxel takes the higher side.
					gap = surfaceGap(level, above(p.X+0.3*float32(d%3-1), p.Y+0.3*float32(d/3-1), p.Height))
				}
				onStep := b.Sub(a.Vec2).Len() < 0.61 && gap < geom.Abs(a.Height-b.Height)
				if gap > tolerance && !onStep || geom.Abs(a.Height-b.Height) > 1+2*b.Sub(a.Vec2).Len() {
					t.Fatalf("between %v and %v the path is %v off the floor", a, b, gap)
				}
			}
		}
	}
}

func TestPathsFollowTheFloor(t *testing.T) {
	// A spiral ramp of four turns, across the borders of tiles.
	spiral := new(scene).floor(-40, -40, -39, -39, 0).floor(20, 20, 52, 52, 0)
	at := func(step int, radius float32) mesh.Point {
		return mesh.Point{Vec2: geom.V(36, 36).Add(geom.Direction(float32(step) * math.Pi / 12).Scale(radius)), Height: float32(step) / 6}
	}
	for step := range 96 {
		spiral.quad(at(step, 4), at(step+1, 4), at(step+1, 10), at(step, 10))
	}
	checkHeights(t, spiral.Level, 30, 0.5)
	path := must(mesh.Bake(spiral.Level, mesh.BakeConfig{})).NewQuery().Find(above(50, 30, 0), at(94, 7))
	if radius := path.Cost / (2 * math.Pi * 94 / 24); path.Status != mesh.Reached || radius < 4.6 || radius > 5.5 {
		t.Errorf("the way to the top is %v, and circles at %v from a middle of radius 4", path.Status, radius)
	}
	for _, name := range levels {
		t.Run(name, func(t *testing.T) { checkHeights(t, loadLevel(t, name), 8, 0.5) })
	}
}
