package flow_test

import (
	"image"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/workers"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// game walks points about while everything changes, with a tight budget and a small cache.
type game struct {
	flow.Batch
	terrain   *terrain.Map
	router    *flow.Router
	runner    soa.Runner
	pcg       rand.PCG
	orders    [6]flow.Route
	footprint terrain.FootprintID
	layer     flow.LayerID
}

const gameCache = 1200 << 10

func batchOf(count int) flow.Batch {
	column := func() []float32 { return make([]float32, count) }
	return flow.Batch{
		Routes: make([]flow.Route, count), X: column(), Y: column(),
		DirX: column(), DirY: column(), Distance: column(), Status: make([]flow.Status, count),
	}
}

func newGame(runner soa.Runner, set isa.Set) *game {
	g := &game{Batch: batchOf(256), runner: runner, pcg: *rand.NewPCG(1, 11)}
	rng := rand.New(&g.pcg)
	g.terrain = clutter(rng, 150, 150, 12, 4)
	g.router = must(flow.NewRouter(g.terrain, runner, flow.Config{Budget: 6000, CacheBytes: gameCache, ISA: set}))
	g.layer = g.router.NewLayer()
	for i := range g.X {
		p := g.terrain.CellCenter(randomOpenCell(rng, g.terrain))
		g.X[i], g.Y[i] = p.X, p.Y
	}
	return g
}

func (g *game) meddle() {
	rng := rand.New(&g.pcg)
	p, k := g.terrain.CellCenter(randomOpenCell(rng, g.terrain)), rng.IntN(len(g.orders))
	switch event := rng.IntN(12); {
	case g.orders[k] == 0 || event == 0:
		g.router.Release(g.orders[k])
		req := flow.Request{Body: flow.Body{Radius: 0.5 * float32(1+k%2)}, Goals: []flow.Goal{flow.Point(p)}, Moving: k == 0}
		req.Weights = []flow.Weight{{Layer: g.layer, Scale: 2}}[:k/4]
		g.orders[k] = must(g.router.Open(req))
	case event == 1 && g.footprint != 0:
		check(g.terrain.Lift(g.footprint))
		g.footprint = 0
	case event == 2:
		g.footprint = must(g.terrain.Place(terrain.Footprint{Cells: randomCells(rng, g.terrain, 9)}))
	case event == 3:
		check(g.router.Stamp(g.layer, p, 9, 1))
	case event == 4:
		must(g.router.AddLink(flow.Link{From: p, To: geom.V(p.Y, p.X), Cost: 20}))
	case event == 5 && g.orders[0] != 0:
		check(g.router.MoveGoal(g.orders[0], 0, flow.Point(p)))
	}
	for i := range g.Routes {
		g.Routes[i] = g.orders[i%len(g.orders)]
	}
}

// tick returns a digest of the Router and of where its headings have led.
func (g *game) tick() uint64 {
	const chunk = 16
	g.meddle()
	g.router.Update()
	g.runner.For(len(g.X)/chunk, func(k, worker int) {
		for i := k * chunk; i < (k+1)*chunk; i++ {
			p := geom.V(g.X[i], g.Y[i])
			p = p.Add(g.router.Sample(worker, g.Routes[i], p).Dir.Scale(0.4))
			g.X[i], g.Y[i] = p.X, p.Y
		}
	})
	hash := g.router.Hash()
	for i := range g.X {
		hash = hash*31 + uint64(int64(g.X[i]*65536)) + uint64(int64(g.Y[i]*65536))<<32
	}
	return hash
}

func (g *game) play(ticks int) (hashes []uint64) {
	for range ticks {
		hashes = append(hashes, g.tick())
	}
	return hashes
}

func TestWorkersAndBackEndsDoNotChangeResults(t *testing.T) {
	serial := newGame(soa.Serial{}, isa.Auto)
	want := serial.play(200)
	for _, count := range []int{2, 3, 8} {
		pool := workers.New(count)
		if !slices.Equal(newGame(pool, isa.Auto).play(200), want) {
			t.Errorf("%d workers differ", count)
		}
		pool.Close()
	}
	for _, set := range isa.Available() {
		if !slices.Equal(newGame(soa.Serial{}, set).play(200), want) {
			t.Errorf("%v differs", set)
		}
	}
	if stats := serial.router.Stats(); stats.CacheBytes > gameCache*5/4 || stats.FieldsSolved < 200 {
		t.Errorf("%+v", stats)
	}
}

func TestCloneResumesExactly(t *testing.T) {
	want := newGame(soa.Serial{}, isa.Auto).play(120)
	original := newGame(soa.Serial{}, isa.Auto)
	twins, unfinished := map[int]*game{}, 0
	for tick := range want {
		if tick%13 == 5 {
			twin := *original
			twin.terrain, twin.X, twin.Y, twin.Routes = original.terrain.Clone(), slices.Clone(twin.X), slices.Clone(twin.Y), slices.Clone(twin.Routes)
			twin.router = must(original.router.Clone(twin.terrain, nil))
			twins[tick], unfinished = &twin, unfinished+twin.router.Stats().Waiting
		}
		if original.tick() != want[tick] {
			t.Fatalf("being cloned changed tick %d", tick)
		}
	}
	for tick, twin := range twins {
		if !slices.Equal(twin.play(len(want)-tick), want[tick:]) {
			t.Errorf("the clone of tick %d differs", tick)
		}
	}
	if unfinished == 0 {
		t.Error("no clone was taken with work waiting")
	}
}

func TestWorkKeepsToTheBudgetAndNobodyStarves(t *testing.T) {
	const budget = 8000
	rng := rand.New(rand.NewPCG(1, 12))
	m := clutter(rng, 300, 300, 8, 1)
	r := must(flow.NewRouter(m, nil, flow.Config{Budget: budget}))
	b := batchOf(30)
	for i := range b.X {
		p := m.CellCenter(randomOpenCell(rng, m))
		b.Routes[i], b.X[i], b.Y[i] = open(r, flow.Point(m.CellCenter(randomOpenCell(rng, m)))), p.X, p.Y
	}
	r.SampleAll(0, &b)
	r.Update()
	r.SampleAll(0, &b)
	if work := r.Stats().Work; work > 2*budget || slices.Contains(b.Status, flow.Ready) {
		t.Fatalf("one update did %d of work: %v", work, b.Status)
	}
	// An edit in every update keeps every search out of date.
	coarse := false
	for tick := 0; slices.Min(b.Status) < flow.Ready; tick++ {
		if tick == 400 {
			t.Fatalf("still waiting: %v", b.Status)
		}
		must(m.Place(terrain.Footprint{Cells: randomCells(rng, m, 1), Cost: 2}))
		r.Update()
		r.SampleAll(0, &b)
		coarse = coarse || slices.Contains(b.Status, flow.Coarse)
	}
	if !coarse {
		t.Error("nobody followed the coarse route")
	}
}

func TestTheLeastCacheStillGetsEveryoneThere(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 13))
	m := clutter(rng, 200, 100, 8, 1)
	r := must(flow.NewRouter(m, nil, flow.Config{CacheBytes: flow.MinCacheBytes}))
	b := batchOf(40)
	for i := range b.X {
		p := m.CellCenter(randomOpenCell(rng, m))
		b.Routes[i], b.X[i], b.Y[i] = open(r, flow.Point(m.CellCenter(randomOpenCell(rng, m)))), p.X, p.Y
	}
	for range 1500 {
		r.Update()
		r.SampleAll(0, &b)
		for i := range b.X {
			if to := geom.V(b.X[i], b.Y[i]).Add(geom.V(b.DirX[i], b.DirY[i]).Scale(min(0.4, b.Distance[i]))); !m.Solid(terrain.Ground, to) {
				b.X[i], b.Y[i] = to.X, to.Y
			}
		}
	}
	if slices.Max(b.Distance) > 1 || r.Stats().CacheBytes > flow.MinCacheBytes*3/2 {
		t.Errorf("%v still to go, with %+v", b.Distance, r.Stats())
	}
}

func TestSteadyTickAllocatesNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 14))
	m := clutter(rng, 200, 200, 8, 3)
	r := must(flow.NewRouter(m, nil, flow.Config{CacheBytes: 2 << 20}))
	layer, b := r.NewLayer(), batchOf(300)
	route := must(r.Open(flow.Request{Body: soldier, Goals: []flow.Goal{{}}, Weights: []flow.Weight{{Layer: layer, Scale: 1}}, Moving: true}))
	for i, p := range pointsOn(rng, m, len(b.X)) {
		b.Routes[i], b.X[i], b.Y[i] = route, p.X, p.Y
	}
	cycle := func() {
		for k := range 8 {
			at := geom.V(float32(10+20*k), 100)
			check(m.Fill(0, m.CellsIn(geom.R(60, 60, 70, 70)), []uint8{terrain.Open, terrain.Blocked}[k%2]))
			check(r.MoveGoal(route, 0, flow.Point(at)))
			check(r.ClearLayer(layer))
			check(r.Stamp(layer, at, 20, 2))
			r.Update()
			r.SampleAll(0, &b)
			r.Sample(0, route, at)
			r.Hash()
		}
	}
	for range 4 {
		cycle()
	}
	if allocs := testing.AllocsPerRun(8, cycle); allocs > 0 {
		t.Errorf("%v allocations in 8 ticks", allocs)
	}
}

func heapInUse() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// BenchmarkHugeMap loads TheFrozenSea tiled to 4096 x 4096, and routes from corner to corner.
func BenchmarkHugeMap(b *testing.B) {
	const side, cache = 4096, 16 << 20
	tile, _ := loadBenchmark(b, "TheFrozenSea")
	for b.Loop() {
		before := heapInUse()
		m, costs := mapWith(side, side), make([]uint8, side*side)
		for i := range costs {
			if costs[i] = tile.Costs(terrain.Ground)[i/side%1024*1024+i%1024]; i%1024 < 4 || i/side%1024 < 4 {
				costs[i] = terrain.Open
			}
		}
		check(m.SetCosts(terrain.AllClasses, costs))
		r := must(flow.NewRouter(m, nil, flow.Config{CacheBytes: cache}))
		if _, arrived := r.Trace(open(r, flow.Point(geom.V(3072+886, 3072+886))), geom.V(150, 150), nil); !arrived {
			b.Fatal("no way across")
		}
		b.ReportMetric(float64(heapInUse()-before-cache)/(side*side), "B/cell")
		runtime.KeepAlive(r)
	}
}

func TestEveryBackEndSamplesLikeSample(t *testing.T) {
	for _, set := range isa.Available() {
		rng := rand.New(rand.NewPCG(1, 15))
		m := clutter(rng, 130, 500, 7, 3)
		check(m.AddObstacle([]geom.Vec2{{X: 5, Y: 5}, {X: 40.3, Y: 22.7}}, 0))
		r, b := must(flow.NewRouter(m, nil, flow.Config{ISA: set, Budget: 9000})), batchOf(3001)
		must(r.AddLink(flow.Link{From: geom.V(100, 100), To: geom.V(20, 30), Cost: 1}))
		routes := []flow.Route{0, 99}
		for _, radius := range []float32{0.3, 0.5, 1} {
			routes = append(routes, must(r.Open(flow.Request{Body: flow.Body{Radius: radius}, Goals: []flow.Goal{flow.Area(geom.R(20, 30, 28, 35))}})))
		}
		for i, p := range pointsOn(rng, mapWith(134, 134), len(b.X)) {
			b.Routes[i], b.X[i], b.Y[i] = routes[i/50%len(routes)], p.X-2, p.Y-2
		}
		b.X[120], b.Y[121], b.X[122], b.Y[122] = float32(math.NaN()), float32(math.Inf(1)), 31.5, 64
		seen := map[flow.Status]bool{}
		for tick := range 40 {
			if tick%10 == 9 {
				must(m.Place(terrain.Footprint{Cells: randomCells(rng, m, 40)}))
			}
			r.Update()
			r.SampleAll(0, &b)
			for i := tick % 3; i < len(b.X); i += 3 {
				got, p := flow.Heading{Dir: geom.V(b.DirX[i], b.DirY[i]), Distance: b.Distance[i], Status: b.Status[i]}, geom.V(b.X[i], b.Y[i])
				if want := r.Sample(flow.Onlooker, b.Routes[i], p); got != want {
					t.Fatalf("%v, tick %d, at %v: %+v, want %+v", set, tick, p, got, want)
				}
				seen[got.Status] = true
			}
		}
		if len(seen) < 5 {
			t.Errorf("only met %v", seen)
		}
	}
}

func TestScoutsSetEveryoneOffTheRightWay(t *testing.T) {
	// The goals lie straight east, but the only way there is round the south end of a wall.
	// Half of them lie in the wall's far side, and so cannot be reached.
	m := mapWith(400, 400, image.Rect(200, 0, 204, 370), image.Rect(200, 0, 305, 30))
	r, b := must(flow.NewRouter(m, nil, flow.Config{Budget: 30_000})), batchOf(40)
	for i := range b.X {
		b.Routes[i], b.X[i], b.Y[i] = open(r, flow.Point(geom.V(300, float32(10+i)))), float32(140+i), float32(20+i)
	}
	for range 6 {
		r.Update()
		r.SampleAll(0, &b)
	}
	if slices.Min(b.Status) < flow.Coarse || slices.Min(b.DirY) < 0.5 || !slices.Contains(b.Status, flow.Stranded) || r.Stats().Searches > 20 {
		t.Errorf("%v, southwards by %v, %+v", b.Status, b.DirY, r.Stats())
	}
}
