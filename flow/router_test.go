package flow_test

import (
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

func pointsOn(rng *rand.Rand, m *terrain.Map, count int) (points []geom.Vec2) {
	for range count {
		points = append(points, geom.V(rng.Float32()*m.Bounds().Max.X, rng.Float32()*m.Bounds().Max.Y))
	}
	return points
}

func last(path []geom.Vec2) geom.Vec2 { return path[len(path)-1] }

func TestRoutesAreStraightAndSeamlessOnOpenGround(t *testing.T) {
	m := mapWith(400, 400)
	points := pointsOn(rand.New(rand.NewPCG(1, 2)), m, 20_000)
	for _, goal := range []flow.Goal{
		flow.Point(geom.V(200.3, 199.1)), flow.Point(geom.V(31.5, 63.5)), flow.Point(geom.V(390, 17)),
		flow.Area(geom.R(395, 0, 400, 400)), {Area: geom.R(100, 100, 110, 160), Range: 20}, flow.Area(geom.R(50, 70, 200, 220)),
	} {
		r := newRouter(m)
		var worst, sum float64
		for i, h := range settle(r, open(r, goal), points...) {
			p := points[i]
			want := goal.Distance(p)
			if h.Status != flow.Ready || geom.Abs(h.Distance-want) > 0.6 {
				t.Fatalf("to %v from %v: %+v, want distance %v", goal, p, h, want)
			}
			if want > 40 && m.Bounds().Grow(-1).Contains(p) {
				off := degrees(h.Dir, goal.Nearest(p).Sub(p))
				worst, sum = max(worst, off), sum+off
			}
		}
		if mean := sum / float64(len(points)); worst > 4 || mean > 0.4 {
			t.Errorf("to %v: directions are off by %.2f degrees, and %.2f at worst", goal, mean, worst)
		}
	}
}

func TestBroadArmyStaysBroad(t *testing.T) {
	// The goal is round a corner, so that the line to it is no help.
	m := mapWith(700, 300, image.Rect(600, 0, 602, 150))
	r := newRouter(m)
	route, corner := open(r, flow.Point(geom.V(620, 10))), geom.V(600, 150.5)
	for y := float32(20); y < 290; y += 7 {
		from := geom.V(10, y)
		path, _ := r.Trace(route, from, nil)
		halfway := path[slices.IndexFunc(path, func(p geom.Vec2) bool { return p.X >= 305 })]
		if want := (y + corner.Y) / 2; geom.Abs(halfway.Y-want) > 4 {
			t.Errorf("from y = %v, halfway at %v, want %v", y, halfway.Y, want)
		}
	}
}

// The whole-map field is the oracle: it knows nothing of sectors.
func TestEveryPointIsLedToItsGoalOrAsNearAsItCanGet(t *testing.T) {
	for seed := range uint64(*rounds) {
		rng := rand.New(rand.NewPCG(seed, 3))
		size := []int{1, 3, 12}[seed%3]
		m := clutter(rng, 110, 3200/(size*size+size)*2, size, []int{1, 4, 60, 1}[seed%4])
		body := flow.Body{Radius: []float32{0.5, 0.3, 1, 0.5, 1.3}[seed%5]}
		for _, p := range pointsOn(rng, m, int(seed%7)/4*8) {
			check(m.AddObstacle([]geom.Vec2{p, p.Add(geom.V(40*rng.Float32()-20, 30*rng.Float32()))}, 0))
		}
		goal := flow.Point(m.CellCenter(randomOpenCell(rng, m)))
		r, field := newRouter(m), fieldTo(m, body, goal)
		route := must(r.Open(flow.Request{Body: body, Goals: []flow.Goal{goal}}))
		for _, from := range pointsOn(rng, m, 150) {
			if m.Depth(terrain.Ground, from, body.Radius) > 0 {
				continue
			}
			want := field.At(from)
			path, arrived := r.Trace(route, from, nil)
			if end, _ := r.Target(route, last(path)); arrived != (want.Status == flow.Ready) || arrived != r.Reachable(route, from) || last(path) != end {
				t.Fatalf("seed %d: from %v to %v (%v) ends at %v; the whole-map field says %+v", seed, from, end, arrived, last(path), want)
			}
			checkClear(t, m, path)
			if got := r.Sample(0, route, from).Distance; arrived && seed%4 != 2 && geom.Abs(got-want.Distance) > 6+0.1*want.Distance {
				t.Errorf("seed %d: from %v the distance is %v, want %v", seed, from, got, want.Distance)
			}
		}
	}
}

func TestRepairEqualsFreshBuild(t *testing.T) {
	for seed := range uint64(*rounds / 4) {
		rng := rand.New(rand.NewPCG(seed, 4))
		m := clutter(rng, 120, 60, 10, 5)
		points := pointsOn(rng, m, 800)
		req := flow.Request{Body: flow.Body{Radius: []float32{0.5, 1, 2.2}[seed%3], Breach: seed%2 == 1}, Goals: []flow.Goal{flow.Point(points[0])}}
		r := must(flow.NewRouter(m, nil, flow.Config{Budget: 5000}))
		route := must(r.Open(req))
		var standing []terrain.FootprintID
		for edit := range 30 {
			if k := rng.IntN(2*len(standing) + 1); k < len(standing) {
				check(m.Lift(standing[k]))
				standing = slices.Delete(standing, k, k+1)
			} else {
				f := []terrain.Footprint{{}, {}, {Cost: 7}, {Cost: 30, Breachable: true}}[rng.IntN(4)]
				f.Cells = randomCells(rng, m, 40)
				standing = append(standing, must(m.Place(f)))
			}
			r.Update()
			for _, p := range points[:100] {
				r.Sample(0, route, p)
			}
			if edit%10 < 9 {
				continue
			}
			fresh := newRouter(m)
			want := settle(fresh, must(fresh.Open(req)), points...)
			for i, got := range settle(r, route, points...) {
				if got != want[i] {
					t.Fatalf("seed %d, edit %d, at %v: %+v, want %+v", seed, edit, points[i], got, want[i])
				}
			}
		}
	}
}

func TestEditsCostOnlyWhatTheyChange(t *testing.T) {
	m := mapWith(320, 320, image.Rect(100, 0, 102, 150), image.Rect(100, 152, 102, 320))
	r := newRouter(m)
	points := slices.DeleteFunc(pointsOn(rand.New(rand.NewPCG(1, 5)), m, 3000), func(p geom.Vec2) bool { return p.X < 130 })
	route := open(r, flow.Point(geom.V(10, 150)))
	before := settle(r, route, points...)
	stats := r.Stats()
	must(m.Place(terrain.Footprint{Cells: image.Rect(44, 140, 48, 156)}))
	after := settle(r, route, points...)
	built, solved := r.Stats().SectorsBuilt-stats.SectorsBuilt, r.Stats().FieldsSolved-stats.FieldsSolved
	if after[0].Distance <= before[0].Distance || built != 1 || solved > stats.FieldsSolved/4 {
		t.Errorf("rebuilt %d sectors and %d of %d fields; distance %v, then %v", built, solved, stats.FieldsSolved, before[0].Distance, after[0].Distance)
	}
}

func TestOrdersShareRoutesAndFields(t *testing.T) {
	r, from, goal := newRouter(mapWith(200, 200)), geom.V(5, 5), flow.Point(geom.V(190, 150))
	first, second := open(r, goal), must(r.Open(flow.Request{Body: flow.Body{Radius: 0.45}, Goals: []flow.Goal{goal}}))
	r.Trace(first, from, nil)
	solved := r.Stats().FieldsSolved
	r.Release(first)
	if first != second || r.Sample(0, second, from).Status != flow.Ready || solved > 14 {
		t.Fatalf("routes %v and %v, with %d fields", first, second, solved)
	}
	r.Release(second)
	r.Trace(must(r.Open(flow.Request{Body: soldier, Goals: []flow.Goal{goal}, Team: 3})), from, nil)
	if r.Stats().FieldsSolved != solved || r.Sample(0, second, from) != (flow.Heading{}) {
		t.Errorf("%+v, after %d fields", r.Stats(), solved)
	}
}

func TestUnreachableIsKnownAtOnceAndEndsWhenTheWayOpens(t *testing.T) {
	m := mapWith(100, 60, image.Rect(60, 0, 61, 50))
	gate := must(m.Place(terrain.Footprint{Cells: image.Rect(60, 50, 61, 60)}))
	r, from := newRouter(m), geom.V(5, 30)
	route := open(r, flow.Point(geom.V(70, 10.5)))
	if h := r.Sample(0, route, from); h.Status != flow.Stranded {
		t.Fatalf("before any update: %+v", h)
	}
	path, arrived := r.Trace(route, from, nil)
	if arrived || last(path) != geom.V(59.5, 10.5) {
		t.Fatalf("ends at %v", last(path))
	}
	version := r.Version()
	check(m.Lift(gate))
	r.Update()
	if h := r.Sample(0, route, last(path)); h.Status == flow.Stranded || r.Version() == version {
		t.Fatalf("with the gate open: %+v", h)
	}
	if _, arrived := r.Trace(route, last(path), nil); !arrived {
		t.Error("does not go on")
	}
	must(m.Place(terrain.Footprint{Cells: image.Rect(60, 50, 61, 60)}))
	r.Update()
	if h := r.Sample(0, route, geom.V(59, 20)); h.Status != flow.Stranded {
		t.Errorf("with the gate shut again: %+v", h)
	}
}

func TestGoalsInWallsAndOffTheMapLeadToTheNearestPoint(t *testing.T) {
	r := newRouter(mapWith(100, 60, image.Rect(60, 10, 80, 50)))
	for goal, want := range map[geom.Vec2]geom.Vec2{{X: 77, Y: 30.5}: {X: 80.5, Y: 30.5}, {X: -500, Y: 7.5}: {X: 0.5, Y: 7.5}} {
		if path, arrived := r.Trace(open(r, flow.Point(goal)), geom.V(30, 30), nil); arrived || last(path) != want {
			t.Errorf("to %v: ends at %v, want %v", goal, last(path), want)
		}
	}
}

func TestNearestGoalByRouteWins(t *testing.T) {
	r := newRouter(mapWith(200, 100, image.Rect(90, 0, 92, 95)))
	route := open(r, flow.Point(geom.V(95, 5)), flow.Goal{Area: geom.R(10, 10, 20, 20), Range: 6})
	path, arrived := r.Trace(route, geom.V(85, 15), nil)
	if _, winner := r.Target(route, last(path)); !arrived || winner != 1 || math.Abs(length(path)-59) > 0.5 {
		t.Errorf("goal %d wins, at %v after %v", winner, last(path), length(path))
	}
}

func TestClassesHaveTheirOwnCosts(t *testing.T) {
	m := mapWith(100, 100)
	check(m.Fill(terrain.Only(terrain.Ground), image.Rect(40, 0, 60, 100), terrain.Blocked))
	check(m.Fill(terrain.Only(terrain.Hover), image.Rect(40, 0, 60, 100), 3))
	r := newRouter(m)
	for class, want := range map[terrain.Class]float32{terrain.Ground: 29.5, terrain.Hover: 120, terrain.Air: 80} {
		route := must(r.Open(flow.Request{Body: flow.Body{Radius: 0.5, Class: class}, Goals: []flow.Goal{flow.Point(geom.V(90, 50.5))}}))
		if h := settle(r, route, geom.V(10, 50.5))[0]; geom.Abs(h.Distance-want) > 0.02*want {
			t.Errorf("%v: %+v, want %v", class, h, want)
		}
	}
}

func TestChaseKeepsDistantFields(t *testing.T) {
	m := clutter(rand.New(rand.NewPCG(7, 6)), 400, 150, 10, 1)
	check(m.Fill(0, image.Rect(370, 0, 400, 400), terrain.Open))
	r, prey := newRouter(m), geom.V(390, 100)
	route := must(r.Open(flow.Request{Body: soldier, Goals: []flow.Goal{flow.Point(prey)}, Moving: true}))
	watchers := pointsOn(rand.New(rand.NewPCG(1, 6)), mapWith(100, 400), 300)
	settle(r, route, watchers...)
	before := r.Stats()
	for range 100 {
		prey.Y += 0.2
		check(r.MoveGoal(route, 0, flow.Point(prey)))
		r.Update()
		for _, p := range watchers {
			r.Sample(0, route, p)
		}
	}
	if r.Stats() != before {
		t.Errorf("the work went from %+v to %+v", before, r.Stats())
	}
	hunter := geom.V(20, 200)
	for tick := 0; hunter.Sub(prey).Len() > 0.5; tick++ {
		if tick == 1100 {
			t.Fatalf("the hunter is at %v, and the prey at %v", hunter, prey)
		}
		prey.Y += 0.2
		check(r.MoveGoal(route, 0, flow.Point(prey)))
		r.Update()
		hunter = hunter.Add(r.Sample(0, route, hunter).Dir.Scale(0.5))
	}
	for range 20 {
		r.Update()
	}
	fresh := newRouter(m)
	if !slices.Equal(settle(r, route, watchers...), settle(fresh, open(fresh, flow.Point(prey)), watchers...)) {
		t.Error("with the prey at rest, the fields are not those of a fresh route")
	}
}

func TestVeryLongRouteIsWalkedToItsEnd(t *testing.T) {
	const side = 200
	m := mapWith(side, side)
	check(m.Fill(0, m.Cells(), terrain.MaxCost))
	for y := 1; y < side-1; y += 2 {
		check(m.Fill(0, image.Rect(y/2%2, y, side-1+y/2%2, y+1), terrain.Blocked))
	}
	r, from := newRouter(m), geom.V(0.5, side-1.5)
	route := open(r, flow.Point(geom.V(0.5, 0.5)))
	path, arrived := r.Trace(route, from, nil)
	if cost := float64(r.Sample(0, route, from).Distance); !arrived || math.Abs(cost/254/length(path)-1) > 0.01 {
		t.Errorf("ends at %v after %v, which was to cost %v", last(path), length(path), cost)
	}
}

func TestRouterRefusesBadArguments(t *testing.T) {
	m, nan := mapWith(50, 50), float32(math.NaN())
	r, goals := newRouter(m), []flow.Goal{flow.Point(geom.V(5, 5))}
	route, layer := open(r, goals...), r.NewLayer()
	must(r.Open(flow.Request{Body: soldier, Goals: goals, Weights: []flow.Weight{{Layer: layer, Scale: 1}}}))
	hash := r.Hash()
	errorOf := func(_ any, err error) error { return err }
	for k, err := range []error{
		errorOf(flow.NewRouter(nil, nil, flow.Config{})),
		errorOf(flow.NewRouter(m, nil, flow.Config{CacheBytes: 100})),
		errorOf(flow.NewRouter(m, nil, flow.Config{Budget: -1})),
		errorOf(r.Open(flow.Request{Goals: goals})),
		errorOf(r.Open(flow.Request{Body: soldier})),
		errorOf(r.Open(flow.Request{Body: soldier, Goals: goals, Team: 64})),
		errorOf(r.Open(flow.Request{Body: soldier, Goals: goals, Weights: []flow.Weight{{Layer: 9}}})),
		errorOf(r.Open(flow.Request{Body: soldier, Goals: goals, Weights: []flow.Weight{{Layer: layer, Scale: nan}}})),
		errorOf(r.AddLink(flow.Link{To: geom.V(60, 1)})),
		errorOf(r.AddLink(flow.Link{Cost: nan})),
		errorOf(r.WouldCut(flow.Request{}, terrain.Footprint{}, nil)),
		r.MoveGoal(route, 0, goals[0]), r.MoveGoal(77, 0, goals[0]), r.SetLink(1, flow.Link{}), r.RemoveLink(1),
		r.RemoveLayer(layer), r.ClearLayer(0), r.Stamp(layer, geom.V(nan, 0), 1, 1), r.SetLayer(layer, flow.Grid{}),
	} {
		if !errors.Is(err, flow.ErrInvalid) {
			t.Errorf("case %d: %v", k, err)
		}
	}
	if r.Sample(0, route, geom.V(nan, 1)).Status != flow.NoRoute || r.Sample(flow.Onlooker, route, geom.V(40, 40)).Status != flow.Pending || r.Hash() != hash {
		t.Error("the state changed")
	}
}

func TestStrandedEndAtTheNearestCellOfTheirRegion(t *testing.T) {
	for seed := range uint64(*rounds / 4) {
		rng := rand.New(rand.NewPCG(seed, 18))
		m := clutter(rng, 100, 200, 10, 1)
		r, goal := newRouter(m), pointsOn(rng, m, 1)[0]
		route := open(r, flow.Point(goal))
		for range 10 {
			cell := randomOpenCell(rng, m)
			path, arrived := r.Trace(route, m.CellCenter(cell), nil)
			nearest := float32(flow.Far)
			for other := range eightWay(m, cell) {
				nearest = min(nearest, m.CellCenter(other).Sub(goal).Len())
			}
			if got := last(path).Sub(goal).Len(); !arrived && geom.Abs(got-nearest) > 0.001 {
				t.Fatalf("seed %d: from %v, ends %v from the goal, want %v", seed, cell, got, nearest)
			}
		}
	}
}
