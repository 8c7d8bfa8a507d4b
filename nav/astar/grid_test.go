package astar_test

import (
	"errors"
	"flag"
	"image"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/testenv"
	"github.com/throng/throng/nav/astar"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/movingai"
)

var (
	every  = flag.Int("every", 400, "solve one in this many rows of each benchmark map")
	rounds = flag.Int("rounds", 10, "random maps in each property test")
)

var jumping = astar.Options{Method: astar.JumpPoints}

func TestBenchmarkMapsAreSolvedOptimally(t *testing.T) {
	var s astar.GridSearch
	for _, path := range must(filepath.Glob(testenv.Data(t, "maps/*.map"))) {
		m, problems := must(movingai.Load(path)), must(movingai.LoadProblems(path+".scen"))
		grid := must(astar.NewGrid(m, small))
		for row := len(problems) / 2 % *every; row < len(problems); row += *every {
			p := problems[row]
			for _, options := range []astar.Options{{}, jumping} {
				status := find(grid, &s, m.CellCenter(p.Start), m.CellCenter(p.Goal), options)
				if !m.SolidCell(terrain.Ground, p.Start) && (status != astar.Found || math.Abs(s.Cost()-p.Optimal) > 0.01) {
					t.Errorf("%s, row %d, %+v: %v at %v, not %v", filepath.Base(path), row, options, status, s.Cost(), p.Optimal)
				}
			}
		}
	}
}

// priceOf walks a path from cell to cell.
func priceOf(t *testing.T, m *terrain.Map, steps []geom.Vec2, options astar.Options) (price float64) {
	t.Helper()
	wantRoom(t, m, 0.5, 0.01, steps)
	for i := 1; i < len(steps); i++ {
		length := float64(steps[i].Sub(steps[i-1]).Len())
		if length == 0 || length > 1.5 || options.FourWay && length > 1 {
			t.Fatalf("%+v: a step from %v to %v", options, steps[i-1], steps[i])
		}
		if options.Method == astar.BreadthFirst {
			price++
		} else {
			price += length * float64(m.Cost(terrain.Ground, m.CellAt(steps[i-1])))
		}
	}
	return price
}

func wantBest(t *testing.T, m *terrain.Map, grid *astar.Grid, s *astar.GridSearch, random *rand.Rand, options astar.Options) {
	t.Helper()
	from := openCell(m, random)
	costs := oracle(m, from, options)
	for range 6 {
		to := openCell(m, random)
		status := find(grid, s, m.CellCenter(from), m.CellCenter(to), options)
		steps := s.Steps(nil)
		end := m.CellAt(steps[len(steps)-1])
		if _, reachable := costs[to]; reachable != (status == astar.Found) || reachable != (end == to) || steps[0] != m.CellCenter(from) {
			t.Fatalf("%+v from %v to %v: %v, ending at %v", options, from, to, status, end)
		}
		gap := func(cell image.Point) float32 { return m.CellCenter(cell).Sub(m.CellCenter(to)).LenSq() }
		for cell := range costs {
			if status == astar.Nearest && gap(cell) < gap(end) {
				t.Fatalf("%v is nearer to %v than %v", cell, to, end)
			}
		}
		price, limit := priceOf(t, m, steps, options), costs[end]*float64(max(options.Weight, 1))
		if math.Abs(price-s.Cost()) > 0.001 || price > limit+0.001 {
			t.Fatalf("%+v from %v to %v: costs %v, claims %v, and the best is %v", options, from, to, price, s.Cost(), costs[end])
		}
	}
}

func TestEveryMethodAgreesWithAnOracle(t *testing.T) {
	var s astar.GridSearch
	for seed := range *rounds {
		random := rand.New(rand.NewPCG(1, uint64(seed)))
		m := randomMap(random, 30, []uint8{terrain.Blocked, terrain.Blocked, 2, 9, terrain.MaxCost}[:2+seed%2*3]...)
		grid := must(astar.NewGrid(m, small))
		for _, options := range []astar.Options{{}, jumping, {Method: astar.Dijkstra}, {Method: astar.BreadthFirst}, {Weight: 1.5}} {
			wantBest(t, m, grid, &s, random, options)
			options.FourWay = true
			wantBest(t, m, grid, &s, random, options)
		}
	}
}

func TestJumpsStayRightAfterEdits(t *testing.T) {
	var s, plain astar.GridSearch
	for seed := range *rounds {
		random := rand.New(rand.NewPCG(2, uint64(seed)))
		m := randomMap(random, 110, terrain.Blocked)
		body := flow.Body{Radius: []float32{0.5, 0.2, 1}[seed%3]}
		grid := must(astar.NewGrid(m, body))
		for edit := range 20 {
			scribble(m, random, terrain.Blocked, terrain.Open)
			if a := m.CellCenter(anyCell(m, random)); edit%5 == 0 {
				check(m.AddObstacle([]geom.Vec2{a.Add(geom.V(0.5, 0.4)), a.Add(geom.V(0.5+float32(edit%2*9), 12))}, 0))
			}
			for range 8 {
				from, to := m.CellCenter(anyCell(m, random)), m.CellCenter(anyCell(m, random))
				// A weight turns off all that relies on uniform ground, and this one is too small to matter.
				got, want := find(grid, &s, from, to, jumping), find(grid, &plain, from, to, astar.Options{Weight: 1.0000002})
				if got != want || math.Abs(s.Cost()-plain.Cost()) > 0.001 {
					t.Fatalf("seed %d, from %v to %v: %v at %v, not %v at %v", seed, from, to, got, s.Cost(), want, plain.Cost())
				}
			}
			wantRoom(t, m, body.Radius, 0.3*body.Radius, s.Path(nil))
		}
	}
}

func TestWideBodiesTakeWideGaps(t *testing.T) {
	m := must(terrain.New(40, 40, 2))
	check(m.Fill(0, image.Rect(20, 0, 21, 40), terrain.Blocked))
	check(m.Fill(0, image.Rect(20, 5, 21, 6), terrain.Open))
	check(m.Fill(0, image.Rect(20, 15, 21, 17), terrain.Open))
	check(m.Fill(0, image.Rect(20, 30, 21, 33), terrain.Open))
	var s astar.GridSearch
	for radius, gap := range map[float32]float32{1: 11, 2: 32, 3: 63, 4: 0} {
		status := find(must(astar.NewGrid(m, flow.Body{Radius: radius})), &s, geom.V(11, 11), geom.V(71, 11), jumping)
		steps := s.Steps(nil)
		wantRoom(t, m, radius, 0.01, steps)
		through := slices.ContainsFunc(steps, func(p geom.Vec2) bool { return geom.Abs(p.X-41) <= 1 && p.Y == gap })
		if through != (gap != 0) || through != (status == astar.Found) {
			t.Errorf("radius %v: %v by %v", radius, status, s.Path(nil))
		}
	}
	if find(must(astar.NewGrid(m, flow.Body{Radius: 4, Class: terrain.Air})), &s, geom.V(12, 12), geom.V(72, 12), jumping); s.Cost() != 60 {
		t.Errorf("a flyer's path costs %v", s.Cost())
	}
}

func TestAPointOnABorderIsInOneCellAsStartAndAsGoal(t *testing.T) {
	for _, polygon := range []bool{false, true} {
		m := must(terrain.New(9, 9, 1))
		check(m.Fill(0, image.Rect(4, 0, 5, 4), terrain.Blocked))
		if polygon {
			check(m.AddObstacle([]geom.Vec2{geom.V(0, 8), geom.V(1, 9)}, 0))
		}
		grid := must(astar.NewGrid(m, small))
		var s astar.GridSearch
		for i := range 9 * 7 {
			cell := image.Pt(i%9, i/9)
			corner := m.Area(image.Rectangle{cell, cell}).Min
			if find(grid, &s, corner, corner, astar.Options{}); m.SolidCell(terrain.Ground, cell) {
				continue
			}
			if path := s.Path(nil); len(path) != 1 || path[0] != m.CellCenter(cell) {
				t.Fatalf("from %v to itself, the path is %v", corner, path)
			}
		}
	}
}

func TestTiesGoToTheDeeperNode(t *testing.T) {
	grid := must(astar.NewGrid(must(terrain.New(300, 300, 1)), small))
	var s astar.GridSearch
	if find(grid, &s, geom.V(0.5, 0.5), geom.V(290.5, 100.5), astar.Options{FourWay: true}); s.Work() != 390 {
		t.Errorf("%d nodes were visited for 390 steps", s.Work())
	}
}

func TestSlicesGiveTheSamePathAndSeeEdits(t *testing.T) {
	m := must(terrain.New(200, 200, 1))
	random := rand.New(rand.NewPCG(3, 3))
	for range 300 {
		scribble(m, random, terrain.Blocked)
	}
	grid, from, to := must(astar.NewGrid(m, small)), geom.V(0.5, 0.5), geom.V(199.5, 199.5)
	for _, options := range []astar.Options{{}, jumping} {
		var whole, sliced astar.GridSearch
		check(sliced.Start(grid, from, to, options))
		if sliced.Run(50) != astar.Searching || sliced.Work() > 100 || len(sliced.Path(nil)) < 2 {
			t.Fatalf("after %d work, the path is %v", sliced.Work(), sliced.Path(nil))
		}
		must(m.Place(terrain.Footprint{Cells: m.CellsIn(geom.Rect{Min: sliced.Steps(nil)[3], Max: sliced.Steps(nil)[3]}.Grow(1))}))
		for sliced.Run(7) == astar.Searching {
			continue
		}
		if find(grid, &whole, from, to, options); !slices.Equal(whole.Path(nil), sliced.Path(nil)) {
			t.Errorf("%v in slices, and %v at once", sliced.Path(nil), whole.Path(nil))
		}
		path := whole.Path(nil)
		if n := testing.AllocsPerRun(3, func() { find(grid, &whole, from, to, options); path = whole.Path(path[:0]) }); n != 0 {
			t.Errorf("%v allocations", n)
		}
	}
}

func TestGoroutinesShareAnEditedGrid(t *testing.T) {
	m := must(terrain.New(64, 64, 1))
	grid := must(astar.NewGrid(m, small))
	check(m.Fill(0, image.Rect(30, 0, 31, 64), terrain.Blocked))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			var s astar.GridSearch
			if status := find(grid, &s, geom.V(0.5, 9.5), geom.V(60.5, 9.5), jumping); status != astar.Nearest || s.Cost() != 29 {
				t.Errorf("%v at %v", status, s.Cost())
			}
		})
	}
	group.Wait()
}

func TestBadSearchesAreRefused(t *testing.T) {
	m := must(terrain.New(8, 8, 1))
	grid, nan, p := must(astar.NewGrid(m, small)), float32(math.NaN()), geom.V(1, 1)
	var s astar.GridSearch
	for i, err := range []error{
		s.Start(nil, p, p, astar.Options{}), s.Start(grid, geom.V(nan, 0), p, astar.Options{}), s.Start(grid, p, geom.V(0, nan), astar.Options{}),
		s.Start(grid, p, p, astar.Options{Weight: 0.5}), s.Start(grid, p, p, astar.Options{Weight: nan}), s.Start(grid, p, p, astar.Options{Method: 9}),
	} {
		if !errors.Is(err, astar.ErrInvalid) || s.Run(1) != astar.NoPath || s.Path(nil) != nil {
			t.Errorf("case %d: %v", i, err)
		}
	}
	if _, err := astar.NewGrid(terrain.Plane(), small); err == nil {
		t.Error("a grid on a plane")
	}
	if status := find(grid, &s, p, geom.V(1e8, 1.5), jumping); status != astar.Nearest {
		t.Errorf("a goal off the map is %v", status)
	}
	if status := find(must(astar.NewGrid(m, flow.Body{Radius: 5})), &s, p, p, jumping); status != astar.NoPath {
		t.Errorf("a body that fits nowhere has %v", status)
	}
}

func BenchmarkGrid(b *testing.B) {
	for _, file := range must(filepath.Glob(testenv.Data(b, "maps/*.map"))) {
		for i, options := range []astar.Options{{}, jumping} {
			b.Run(filepath.Base(file)+"/"+[]string{"astar", "jps"}[i], func(b *testing.B) {
				m, problems := must(movingai.Load(file)), must(movingai.LoadProblems(file+".scen"))
				grid := must(astar.NewGrid(m, small))
				grid.Prepare(options.Method)
				var s astar.GridSearch
				var path []geom.Vec2
				work := 0
				for row := 0; b.Loop(); row += 997 {
					p := problems[row%len(problems)]
					find(grid, &s, m.CellCenter(p.Start), m.CellCenter(p.Goal), options)
					path, work = s.Path(path[:0]), work+s.Work()
				}
				b.ReportMetric(float64(work)/float64(b.N), "work")
			})
		}
	}
}
