package terrain_test

import (
	"image"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

var everywhere = geom.R(-1e10, -1e10, 1e10, 1e10)

func vectors(xy ...float32) []geom.Vec2 {
	var points []geom.Vec2
	for pair := range slices.Chunk(xy, 2) {
		points = append(points, geom.V(pair[0], pair[1]))
	}
	return points
}

// rubble scatters blocks of up to the given side.
func rubble(t testing.TB, random *rand.Rand, m *terrain.Map, blocks, side int) {
	for range blocks {
		corner := image.Pt(random.IntN(m.Width()), random.IntN(m.Height()))
		succeed(t, m.Fill(0, image.Rect(0, 0, 1+random.IntN(side), 1+random.IntN(side)).Add(corner), terrain.Blocked))
	}
}

// star returns a simple polygon, usually concave, in either winding.
func star(random *rand.Rand, center geom.Vec2, radius float64) []geom.Vec2 {
	points := make([]geom.Vec2, 2+random.IntN(9))
	for i := range points {
		sin, cos := math.Sincos((float64(i) + 0.4*random.Float64()) * 2 * math.Pi / float64(len(points)))
		points[i] = center.Add(geom.V(float32(cos), float32(sin)).Scale(float32(radius * (0.2 + 0.8*random.Float64()))))
	}
	if random.IntN(2) == 0 {
		slices.Reverse(points)
	}
	return points
}

func pointIn(random *rand.Rand, r geom.Rect) geom.Vec2 {
	return r.Min.Add(geom.V(random.Float32()*r.Size().X, random.Float32()*r.Size().Y))
}

// windsAround is a point-in-polygon oracle that sums angles.
func windsAround(polygon []geom.Vec2, p geom.Vec2) bool {
	angle := 0.0
	for i := range polygon {
		a, b := polygon[i].Sub(p), polygon[(i+1)%len(polygon)].Sub(p)
		angle += math.Atan2(float64(a.Cross(b)), float64(a.Dot(b)))
	}
	return math.Abs(angle) > math.Pi
}

func checkOutlinesClose(t *testing.T, walls []terrain.Wall) {
	t.Helper()
	type joint struct{ at, in, out geom.Vec2 }
	starts, ends := map[joint]int{}, map[joint]int{}
	for _, w := range walls {
		starts[joint{w.A, w.Before, w.Dir}]++
		ends[joint{w.B, w.Dir, w.After}]++
		if w.B.Sub(w.A).Unit().Sub(w.Dir).Len() > 1e-6 {
			t.Fatalf("%v has the wrong direction", w)
		}
	}
	if !maps.Equal(starts, ends) {
		t.Fatal("Before and After do not join the walls into closed outlines")
	}
}

func TestCellWallsAreTheFacesOfSolidCells(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for _, size := range []image.Point{{1, 1}, {63, 5}, {64, 64}, {65, 128}, {150, 37}} {
		m := must(terrain.New(size.X, size.Y, 1))
		rubble(t, random, m, size.X*size.Y/10, 3)
		type face struct{ start, dir geom.Vec2 }
		want, got := map[face]int{}, map[face]int{}
		for _, cell := range cellsOf(m.Cells()) {
			for _, out := range vectors(1, 0, 0, 1, -1, 0, 0, -1) {
				if m.Cost(terrain.Ground, cell) != terrain.Blocked && m.Cost(terrain.Ground, cell.Add(image.Pt(int(out.X), int(out.Y)))) == terrain.Blocked {
					want[face{m.CellCenter(cell).Add(out.Sub(out.Right()).Scale(0.5)), out.Right()}]++
				}
			}
		}
		walls := m.Walls(terrain.Ground, everywhere, nil)
		for _, w := range walls {
			for p := w.A; p != w.B; p = p.Add(w.Dir) {
				got[face{p, w.Dir}]++
			}
			if along := int(w.B.Dot(w.Dir)); w.After == w.Dir && along%64 != 0 {
				t.Errorf("%v could be longer", w)
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("%v: the walls cover %d faces, want %d", size, len(got), len(want))
		}
		checkOutlinesClose(t, walls)
	}
}

func TestCellsThatTouchAtACornerAreOneWall(t *testing.T) {
	m := must(terrain.New(2, 2, 1))
	succeed(t, m.SetCosts(0, []uint8{terrain.Blocked, 1, 1, terrain.Blocked}))
	walls := m.Walls(terrain.Ground, geom.R(1, 1, 1, 1), nil)
	if len(walls) != 4 {
		t.Fatalf("%d walls meet in the middle", len(walls))
	}
	for _, w := range walls {
		if w.After != w.Dir.Right() || w.Before != w.Dir.Left() {
			t.Errorf("%v has a corner that an agent could go round", w)
		}
	}
	if !m.Crosses(terrain.Ground, geom.V(0.5, 1.5), geom.V(1.5, 0.5)) {
		t.Error("a step slips between the two cells")
	}
}

func TestQueriesAgreeWithBruteForce(t *testing.T) {
	for seed, cellSize := range []float32{1, 0.1, 2.7, 32} {
		random := rand.New(rand.NewPCG(6, uint64(seed)))
		m := must(terrain.New(140, 90, cellSize))
		rubble(t, random, m, 25, 14)
		var polygons [][]geom.Vec2
		for range 20 {
			polygons = append(polygons, star(random, pointIn(random, m.Bounds()), 12*float64(cellSize)))
			succeed(t, m.AddObstacle(polygons[len(polygons)-1], 0))
		}
		all := m.Walls(terrain.Ground, everywhere, nil)
		checkOutlinesClose(t, all)
		for i := range 1000 {
			p, radius := pointIn(random, m.Bounds().Grow(5*cellSize)), 8*cellSize*random.Float32()
			area := geom.Rect{Min: p, Max: p}.Grow(radius)
			if i%2 == 0 { // exactly on the borders of cells
				area = m.Area(m.CellsIn(area))
			}
			want := slices.DeleteFunc(slices.Clone(all), func(w terrain.Wall) bool { return !area.Overlaps(geom.Rect{Min: w.A, Max: w.A}.Include(w.B)) })
			if got := m.Walls(terrain.Ground, area, nil); !slices.Equal(got, want) {
				t.Fatalf("in %v:\n got %v\nwant %v", area, got, want)
			}
			solid := m.BaseCost(terrain.Ground, m.CellAt(p)) == terrain.Blocked ||
				slices.ContainsFunc(polygons, func(polygon []geom.Vec2) bool { return windsAround(polygon, p) })
			checkProbes(t, m, all, p, radius, solid)
			to := pointIn(random, geom.Rect{Min: p, Max: p}.Grow(radius))
			if !solid && m.Solid(terrain.Ground, to) && !m.Crosses(terrain.Ground, p, to) {
				t.Fatalf("%v to %v enters something solid without crossing a wall", p, to)
			}
			if m.Depth(terrain.Ground, p, 2*radius) == 0 && m.Crosses(terrain.Ground, p, to) {
				t.Fatalf("%v to %v crosses a wall in the open", p, to)
			}
		}
	}
}

func checkProbes(t *testing.T, m *terrain.Map, all []terrain.Wall, p geom.Vec2, radius float32, solid bool) {
	t.Helper()
	distance := radius
	for _, w := range all {
		distance = min(distance, p.OnSegment(w.A, w.B).Sub(p).Len())
	}
	want := radius - distance
	if solid {
		want = radius + distance
	}
	if got := m.Depth(terrain.Ground, p, radius); m.Solid(terrain.Ground, p) != solid || geom.Abs(got-want) > 1e-5*radius {
		t.Fatalf("at %v: depth %v, want %v; solid should be %v", p, got, want, solid)
	}
	if !solid && distance > 0 && m.Cost(terrain.Ground, m.CellAt(p)) == terrain.Blocked && m.Depth(terrain.Ground, p, 1.42*m.CellSize()) == 0 {
		t.Fatalf("routing avoids %v, which is far from any wall", p)
	}
}

func TestRoutingAvoidsWhatPolygonsReachInto(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 100 {
		m := must(terrain.New(24, 24, 0.5))
		polygon := star(random, pointIn(random, m.Bounds()), 8)
		for i, p := range polygon { // on a half-cell lattice, edges run along borders and through corners
			polygon[i] = geom.V(float32(int(p.X*4))/4, float32(int(p.Y*4))/4)
		}
		if m.AddObstacle(polygon, 0) != nil {
			continue // rounding made it cross itself
		}
		for _, cell := range cellsOf(m.Cells()) {
			if m.Cost(terrain.Ground, cell) == terrain.Blocked {
				continue
			}
			if depth := m.Depth(terrain.Ground, m.CellCenter(cell), 0.249); depth > 0 {
				t.Fatalf("%v is open, but %v reaches into it", cell, polygon)
			}
			for _, next := range []image.Point{cell.Add(image.Pt(1, 0)), cell.Add(image.Pt(0, 1))} {
				if m.Cost(terrain.Ground, next) != terrain.Blocked && m.Crosses(terrain.Ground, m.CellCenter(cell), m.CellCenter(next)) {
					t.Fatalf("a route from %v to %v passes through %v", cell, next, polygon)
				}
			}
		}
	}
}

func TestAPolygonAlongBordersBlocksOnlyItsCells(t *testing.T) {
	m := must(terrain.New(12, 12, 0.1))
	succeed(t, m.AddObstacle(vectors(0.3, 0.3, 0.3, 0.7, 0.9, 0.7, 0.9, 0.3, 0.3, 0.3), 0))
	succeed(t, m.Lift(must(m.Place(terrain.Footprint{Cells: m.Cells()}))))
	for _, cell := range cellsOf(m.Cells()) {
		if blocked := m.Cost(terrain.Ground, cell) == terrain.Blocked; blocked != cell.In(image.Rect(3, 3, 9, 7)) {
			t.Errorf("%v: blocked is %v", cell, blocked)
		}
	}
	if len(m.ObstacleWalls(terrain.Ground, everywhere, nil)) != 4 || m.CellCost(terrain.Ground, image.Pt(5, 5)) != terrain.Open {
		t.Error("the polygon cannot be told apart from the cells")
	}
	if middle := geom.V(0.5, 0.5); m.Depth(terrain.Air, middle, 0.4) > 0 || m.Cost(terrain.Air, m.CellAt(middle)) != terrain.Open {
		t.Error("the polygon stops flyers")
	}
}

func TestPolygonWallsIgnoreWindingAndOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	var polygons [][]geom.Vec2
	first, second := terrain.Plane(), terrain.Plane()
	for i := range 200 {
		polygons = append(polygons, star(random, geom.V(float32(i%15*30), float32(i/15*30)), 10))
		succeed(t, first.AddObstacle(polygons[i], 0))
	}
	for _, i := range random.Perm(len(polygons)) {
		slices.Reverse(polygons[i])
		succeed(t, second.AddObstacle(polygons[i], 0))
	}
	walls := first.Walls(terrain.Ground, everywhere, nil)
	if !slices.Equal(walls, second.Walls(terrain.Ground, everywhere, nil)) || first.Checksum() != second.Checksum() {
		t.Error("equal polygons give different walls")
	}
	for _, w := range walls {
		middle, left := w.A.Add(w.B).Scale(0.5), w.Dir.Left().Scale(0.001)
		if thin := w.After == w.Dir.Neg(); first.Solid(terrain.Ground, middle.Add(left)) == thin || first.Solid(terrain.Ground, middle.Sub(left)) {
			t.Fatalf("the solid is not to the left of %v", w)
		}
	}
}

func TestQueriesAllocateNothing(t *testing.T) {
	m := must(terrain.New(64, 64, 1))
	rubble(t, rand.New(rand.NewPCG(9, 9)), m, 100, 3)
	succeed(t, m.AddObstacle(vectors(10, 10, 30, 12, 20, 30), 0))
	walls := m.Walls(terrain.Ground, everywhere, nil)
	if allocs := testing.AllocsPerRun(10, func() {
		walls = m.Walls(terrain.Ground, everywhere, walls[:0])
		m.Depth(terrain.Ground, geom.V(20, 20), 9)
		m.Crosses(terrain.Ground, geom.V(1, 1), geom.V(50, 50))
	}); allocs > 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func BenchmarkWalls(b *testing.B) {
	for _, c := range []struct {
		name                   string
		blocks, side, polygons int
	}{{"open", 0, 0, 0}, {"cliffs", 600, 40, 0}, {"rubble", 100_000, 2, 0}, {"polygons", 0, 0, 5000}} {
		b.Run(c.name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(10, 10))
			m := must(terrain.New(1024, 1024, 1))
			rubble(b, random, m, c.blocks, c.side)
			for range c.polygons {
				succeed(b, m.AddObstacle(star(random, pointIn(random, m.Bounds()), 4), 0))
			}
			areas := make([]geom.Rect, 4096)
			for i := range areas {
				p := pointIn(random, m.Bounds())
				areas[i] = geom.Rect{Min: p, Max: p}.Grow(10)
			}
			walls, found := m.Walls(terrain.Ground, everywhere, nil), 0
			for i := 0; b.Loop(); i++ {
				walls = m.Walls(terrain.Ground, areas[i%len(areas)], walls[:0])
				found += len(walls)
			}
			b.ReportMetric(float64(found)/float64(b.N), "walls/op")
		})
	}
}

func TestCrossesAgreesWithEveryWall(t *testing.T) {
	const cell = 0.3
	rng := rand.New(rand.NewPCG(1, 1))
	ground, err := terrain.New(128, 20, cell)
	for i := 0; i < 120 && err == nil; i++ {
		err = ground.Fill(0, image.Rect(0, 0, 1, 1).Add(image.Pt(rng.IntN(128), rng.IntN(20))), terrain.Blocked)
	}
	if err != nil {
		t.Fatal(err)
	}
	side := func(a, b, p geom.Vec2) float64 {
		x, y := float64(a.X), float64(a.Y)
		return float64((float64(b.X)-x)*(float64(p.Y)-y)) - float64((float64(b.Y)-y)*(float64(p.X)-x))
	}
	walls, crossings := ground.Walls(terrain.Ground, ground.Bounds(), nil), 0
	for range 5000 { // often through corners, and along walls
		from := geom.V(float32(rng.IntN(257)), float32(rng.IntN(41))).Scale(cell / 2)
		to := from.Add(geom.V(float32(rng.IntN(41)-20), float32(rng.IntN(21)-10)).Scale(cell / 2))
		want := slices.ContainsFunc(walls, func(w terrain.Wall) bool {
			return side(w.A, w.B, from) <= 0 && side(w.A, w.B, to) > 0 && side(from, to, w.A) >= 0 && side(from, to, w.B) <= 0
		})
		if ground.Crosses(terrain.Ground, from, to) != want {
			t.Fatalf("from %v to %v: want %v", from, to, want)
		}
		if want {
			crossings++
		}
	}
	if crossings < 1000 || crossings > 4000 {
		t.Errorf("%d of 5000 steps cross a wall", crossings)
	}
}
