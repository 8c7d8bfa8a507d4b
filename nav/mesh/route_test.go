package mesh_test

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/queue"
	"github.com/throng/throng/nav/mesh"
	"github.com/throng/throng/terrain"
)

func TestAPathBendsLikeLightWhereTheCostChanges(t *testing.T) {
	room := []mesh.Outline{{Boundary: box(1, 1, 100, 100)}}
	query := must(mesh.FromOutlines(room, []mesh.Area{{Boundary: box(-9, 50, 200, 200), Cost: 3}}, 0)).NewQuery()
	best := math.Inf(1)
	for x := 10.0; x < 60; x += 0.01 {
		best = min(best, math.Hypot(x-10, 30)+3*math.Hypot(60-x, 10))
	}
	if path := query.Find(mesh.At(10, 20), mesh.At(60, 60)); math.Abs(float64(path.Cost)-best) > 0.01 || len(path.Points) != 3 {
		t.Errorf("%v should cost %v", path, best)
	}
}

// eightWayCosts is Dijkstra's algorithm between the centres of cells.
func eightWayCosts(ground *terrain.Map, from image.Point) []float64 {
	width := ground.Width()
	costs := slices.Repeat([]float64{math.Inf(1)}, width*ground.Height())
	cost := func(x, y int) float64 {
		if c := ground.Cost(terrain.Ground, image.Pt(x, y)); c != terrain.Blocked {
			return float64(c)
		}
		return math.Inf(1)
	}
	var open queue.Heap
	costs[from.Y*width+from.X] = 0
	for open.Push(0, int32(from.Y*width+from.X)); !open.Empty(); {
		at := int(open.Pop())
		for d := range 9 {
			x, y, dx, dy := at%width, at/width, d%3-1, d/3-1
			total := costs[at] + (cost(x, y)+cost(x+dx, y+dy))/2*math.Sqrt(float64(dx*dx+dy*dy))
			if next := at + dy*width + dx; !math.IsInf(total+cost(x+dx, y)+cost(x, y+dy), 1) && total < costs[next]-1e-9 {
				costs[next] = total
				open.Push(queue.Key(total, 0), int32(next))
			}
		}
	}
	return costs
}

// paid adds up what a path costs, cell by cell. Along a border it pays for the cheaper side.
func paid(ground *terrain.Map, points []mesh.Waypoint) (sum float64) {
	for i := 1; i < len(points); i++ {
		leg := points[i].Sub(points[i-1].Vec2)
		steps, aside := int(20*leg.Len())+1, leg.Unit().Left().Scale(0.01)
		for step := range steps {
			p := points[i-1].Add(leg.Scale((float32(step) + 0.5) / float32(steps)))
			cost := min(ground.Cost(terrain.Ground, ground.CellAt(p.Add(aside))), ground.Cost(terrain.Ground, ground.CellAt(p.Sub(aside))))
			sum += float64(cost) * float64(leg.Len()) / float64(steps)
		}
	}
	return sum
}

func TestPathsOverMarshesAndRoadsCostAboutAsMuchAsOnCells(t *testing.T) {
	random := rand.New(rand.NewPCG(21, 22))
	for _, roads := range []bool{false, true} {
		ground := must(terrain.New(160, 140, 1))
		if roads {
			must(0, ground.Fill(0, ground.Cells(), 4))
		}
		for i := range 30 {
			cells, cost := randomCells(random, ground, 45), uint8(2+random.IntN(9))
			if roads {
				cells, cost = image.Rectangle{Min: cells.Min, Max: cells.Min.Add(image.Pt(2+i%2*70, 72-i%2*70))}, terrain.Open
			}
			must(0, ground.Fill(0, cells, cost))
			must(0, ground.Fill(0, randomCells(random, ground, 8), terrain.Blocked))
		}
		query := must(mesh.FromTerrain(ground, terrain.Ground, 0)).NewQuery()
		var sum, worst, count float64
		for range 5 {
			from := randomCell(random, ground)
			best := eightWayCosts(ground, from)
			for range 40 {
				to := randomCell(random, ground)
				if want := best[to.Y*ground.Width()+to.X]; want > 0 && !math.IsInf(want, 1) {
					path := query.Find(center(ground, from), center(ground, to))
					got := paid(ground, path.Points)
					if math.Abs(got-float64(path.Cost)) > 0.02*got+0.5 {
						t.Fatalf("%v costs %v", path, got)
					}
					sum, worst, count = sum+got/want, max(worst, got/want), count+1
				}
			}
		}
		t.Logf("roads %v: %.3f of the 8-way cost on average, %.3f at worst", roads, sum/count, worst)
		if !(sum/count < 1.02 && worst < 1.1) {
			t.Error("that is too dear")
		}
	}
}

// Where a cell may cost as much as a long way round, it matters just where a path enters dear ground.
func TestPathsOverVeryDearGroundCostAboutAsMuchAsOnCells(t *testing.T) {
	random := rand.New(rand.NewPCG(25, 26))
	for range 12 {
		ground := must(terrain.New(50, 50, 1))
		for range 12 {
			must(0, ground.Fill(0, randomCells(random, ground, 25), uint8(1+random.IntN(250))))
			must(0, ground.Fill(0, randomCells(random, ground, 6), terrain.Blocked))
		}
		query, from := must(mesh.FromTerrain(ground, terrain.Ground, 0)).NewQuery(), randomCell(random, ground)
		best := eightWayCosts(ground, from)
		for range 40 {
			to := randomCell(random, ground)
			path := query.Find(center(ground, from), center(ground, to))
			// A path never leaves and comes back by one portal, which may cost a short one a cell.
			if want := best[to.Y*ground.Width()+to.X]; float64(path.Cost) > 1.05*want+float64(ground.Cost(terrain.Ground, from)) {
				t.Errorf("%v costs %v on cells", path, want)
			}
		}
	}
}

func linksTaken(path mesh.Path) (links []int32) {
	for _, p := range path.Points {
		if p.Link != mesh.NoLink {
			links = append(links, p.Link)
		}
	}
	return links
}

func TestLinks(t *testing.T) {
	ground := must(terrain.New(400, 40, 1))
	must(0, ground.Fill(0, image.Rect(300, 0, 304, 40), terrain.Blocked))
	must(0, ground.Fill(0, image.Rect(350, 0, 354, 40), terrain.Blocked))
	m := must(mesh.FromTerrain(ground, terrain.Ground, 0.5))
	must(0, m.SetLinks([]mesh.Link{
		{From: mesh.At(299.9, 10), To: mesh.At(305, 10)},
		{From: mesh.At(355, 30), To: mesh.At(349, 30), TwoWay: true},
		{From: mesh.At(5, 20), To: mesh.At(280, 20), Cost: 1},
		{From: mesh.At(200, 20), To: mesh.At(250, 20), Cost: 90},
		{From: mesh.At(10, 5), To: mesh.At(110, 5), Cost: 1},
	}))
	query := m.NewQuery()
	check := func(from, to mesh.Point, status mesh.Status, cost float32, links ...int32) {
		t.Helper()
		path := query.Find(from, to)
		if path.Status != status || !slices.Equal(linksTaken(path), links) || geom.Abs(path.Cost-cost) > 0.02 {
			t.Errorf("%v should be %v by %v at a cost of %v", path, status, links, cost)
		}
		if rounded := (mesh.Path{Points: query.Round(2)}); !slices.Equal(linksTaken(rounded), links) {
			t.Errorf("rounded, it takes %v", linksTaken(rounded))
		}
	}
	check(mesh.At(290, 10), mesh.At(310, 10), mesh.Reached, 20, 0)
	check(mesh.At(310, 10), mesh.At(290, 10), mesh.CutOff, 5.5)
	check(mesh.At(290, 10), mesh.At(360, 30), mesh.Reached, 15+geom.V(44, 20).Len()+11, 0, 1)
	check(mesh.At(360, 30), mesh.At(290, 30), mesh.CutOff, 55.5, 1)
	check(mesh.At(40, 20), mesh.At(270, 20), mesh.Reached, 46, 2) // first away from the goal
	check(mesh.At(12, 5), mesh.At(100, 5), mesh.Reached, 13, 4)   // within one polygon
	check(mesh.At(190, 20), mesh.At(260, 20), mesh.Reached, 70)

	house := must(ground.Place(terrain.Footprint{Cells: image.Rect(304, 5, 312, 15)}))
	if m.Update(); m.LinkInUse(0) || !m.LinkInUse(1) {
		t.Error("only the link under the house should be out of use")
	}
	check(mesh.At(290, 20), mesh.At(320, 20), mesh.CutOff, 9.5)
	must(0, ground.Lift(house))
	m.Update()
	check(mesh.At(290, 10), mesh.At(310, 10), mesh.Reached, 20, 0)
}

func sharpestTurn(points []mesh.Waypoint) (degrees float64) {
	for i := 2; i < len(points); i++ {
		in, out := points[i-1].Sub(points[i-2].Vec2), points[i].Sub(points[i-1].Vec2)
		degrees = max(degrees, math.Abs(math.Atan2(float64(in.Cross(out)), float64(in.Dot(out))))*180/math.Pi)
	}
	return degrees
}

func TestRoundingSoftensCornersAndStaysOnTheMesh(t *testing.T) {
	for _, lane := range []int{10, 1} {
		ground := must(terrain.New(60, 30+lane, 1))
		must(0, ground.Fill(0, image.Rect(28, 0, 32, 30), terrain.Blocked))
		query := must(mesh.FromTerrain(ground, terrain.Ground, 0)).NewQuery()
		path := query.Find(mesh.At(25, 2), mesh.At(35, 2))
		rounded := query.Round(6)
		if before, after := sharpestTurn(path.Points), sharpestTurn(rounded); after > before/3 || length(rounded) > 1.03*length(path.Points) {
			t.Errorf("a turn of %.0f° became %.0f°, and a length of %v became %v", before, after, length(path.Points), length(rounded))
		}
		for i := 1; i < len(rounded); i++ {
			if entersBlockedCell(ground, rounded[i-1].Vec2, rounded[i].Vec2) {
				t.Errorf("leg %d of %v is blocked", i, rounded)
			}
		}
	}
}
