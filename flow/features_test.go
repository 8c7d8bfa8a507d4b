package flow_test

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

func visits(path []geom.Vec2, area geom.Rect) bool { return slices.ContainsFunc(path, area.Contains) }

func TestLinks(t *testing.T) {
	m := mapWith(200, 100, image.Rect(100, 0, 104, 100))
	r, west, east := newRouter(m), geom.V(10.5, 50.5), geom.V(190.5, 50.5)
	goes := func(team uint8, radius float32, from, to geom.Vec2) (path []geom.Vec2) {
		route := must(r.Open(flow.Request{Body: flow.Body{Radius: radius}, Goals: []flow.Goal{flow.Point(to)}, Team: team}))
		path, arrived := r.Trace(route, from, nil)
		if arrived != r.Reachable(route, from) {
			t.Fatalf("from %v, the path ends at %v", from, last(path))
		}
		return path[:map[bool]int{true: len(path)}[arrived]]
	}
	door := flow.Link{From: geom.V(98.5, 31.5), To: geom.V(105.5, 31.5), Teams: 1 << 2, MaxRadius: 1}
	id := must(r.AddLink(door))
	if len(goes(2, 0.5, west, east)) == 0 || len(goes(2, 1, west, east)) == 0 {
		t.Error("the door does not admit its team")
	}
	if len(goes(2, 0.5, east, west))+len(goes(1, 0.5, west, east))+len(goes(2, 1.4, west, east)) > 0 {
		t.Error("the door admits the wrong way, team or size")
	}
	door.TwoWay = true
	check(r.SetLink(id, door))
	if len(goes(2, 0.5, east, west)) == 0 {
		t.Error("the door does not open both ways")
	}
	built := r.Stats().SectorsBuilt
	door.Off = true
	check(r.SetLink(id, door))
	if len(goes(2, 0.5, west, east)) > 0 || r.Stats().SectorsBuilt != built {
		t.Error("the shut door admits, or shutting it rebuilt sectors")
	}

	// Two teleporters in a row, the second within a sector, beat one that is dearer.
	check(r.RemoveLink(id))
	must(r.AddLink(flow.Link{From: geom.V(12.5, 50.5), To: east, Cost: 90}))
	first := must(r.AddLink(flow.Link{From: geom.V(20.5, 50.5), To: geom.V(162.5, 50.5), Cost: 1}))
	must(r.AddLink(flow.Link{From: geom.V(165.5, 50.5), To: geom.V(185.5, 50.5), Cost: 2}))
	route := open(r, flow.Point(east))
	headings := settle(r, route, west, geom.V(20.3, 50.6))
	id, exit, ok := r.LinkAt(route, geom.V(20.3, 50.6))
	if geom.Abs(headings[0].Distance-21) > 0.5 || headings[1].Status != flow.AtLink || !ok || id != first || exit != geom.V(162.5, 50.5) {
		t.Errorf("%+v, link %v to %v", headings, id, exit)
	}
}

func TestLinksOnRandomMaps(t *testing.T) {
	for seed := range uint64(*rounds / 2) {
		rng := rand.New(rand.NewPCG(seed, 7))
		m := clutter(rng, 100, 160, 12, 1)
		r, goal := newRouter(m), randomOpenCell(rng, m)
		var ends [12][2]image.Point
		for k := range ends {
			ends[k] = [2]image.Point{randomOpenCell(rng, m), randomOpenCell(rng, m)}
			must(r.AddLink(flow.Link{From: m.CellCenter(ends[k][0]), To: m.CellCenter(ends[k][1]), Cost: 5}))
		}
		field := func(cell image.Point) *flow.Field { return fieldTo(m, soldier, flow.Point(m.CellCenter(cell))) }
		toGoal, toEntry, beyond := field(goal), []*flow.Field{}, slices.Repeat([]float32{flow.Far}, len(ends))
		oracle := func(cell image.Point) float32 {
			best := toGoal.At(m.CellCenter(cell)).Distance
			for k, f := range toEntry {
				best = min(best, f.At(m.CellCenter(cell)).Distance+5+beyond[k])
			}
			return best
		}
		for _, link := range ends {
			toEntry = append(toEntry, field(link[0]))
		}
		for k := range len(ends) * len(ends) {
			beyond[k%len(ends)] = oracle(ends[k%len(ends)][1])
		}
		route := open(r, flow.Point(m.CellCenter(goal)))
		for range 40 {
			cell := randomOpenCell(rng, m)
			path, arrived := r.Trace(route, m.CellCenter(cell), nil)
			got, want := r.Sample(0, route, path[0]).Distance, oracle(cell)
			if arrived != (want < flow.Far) || arrived && geom.Abs(got-want) > 10+0.1*want {
				t.Fatalf("seed %d, from %v: distance %v, want %v; ends at %v", seed, cell, got, want, last(path))
			}
		}
	}
}

func TestLayersSteerByWeightAndChangeOnTheWay(t *testing.T) {
	m := mapWith(200, 200)
	r, from, tower := newRouter(m), geom.V(10, 100), geom.V(100, 100)
	danger := r.NewLayer()
	walk := func(scale float32) (path []geom.Vec2) {
		route := must(r.Open(flow.Request{Body: soldier, Goals: []flow.Goal{flow.Point(geom.V(190, 100))}, Weights: []flow.Weight{{Layer: danger, Scale: scale}}}))
		path, arrived := r.Trace(route, from, nil)
		if !arrived {
			t.Fatalf("with weight %v, stuck at %v", scale, last(path))
		}
		return path
	}
	core := geom.Rect{Min: tower, Max: tower}.Grow(25)
	straight := length(walk(1))
	check(r.Stamp(danger, tower, 40, 2))
	if visits(walk(1), core) || !visits(walk(0.02), core) || length(walk(1)) > 1.13*straight {
		t.Errorf("the wary walk %v, and the bold %v", length(walk(1)), length(walk(0.02)))
	}

	searches := r.Stats().Searches
	check(r.ClearLayer(danger))
	check(r.Stamp(danger, tower, 40, 2))
	if walk(1); r.Stats().Searches != searches {
		t.Error("drawing the same again took a search")
	}
	check(r.ClearLayer(danger))
	if length(walk(1)) != straight {
		t.Error("the cleared layer still steers")
	}
	check(r.SetLayer(danger, flow.Grid{Origin: geom.V(80, 0), Step: 40, Width: 1, Values: []float32{9, float32(math.NaN()), 9, 9, 9}}))
	if !visits(walk(1), geom.R(95, 40, 105, 81)) {
		t.Error("misses the gap in the grid")
	}
}

func TestLayersNeverTrapAnyone(t *testing.T) {
	for seed := range uint64(*rounds / 2) {
		rng := rand.New(rand.NewPCG(seed, 8))
		m := clutter(rng, 110, 60, 10, 1)
		r := newRouter(m)
		layer := r.NewLayer()
		for _, p := range pointsOn(rng, m, 200) {
			check(r.Stamp(layer, p, rng.Float32()*[]float32{2, 6, 15}[seed%3], rng.Float32()*[]float32{2, 40}[seed%2]))
		}
		goals := []flow.Goal{flow.Point(m.CellCenter(randomOpenCell(rng, m)))}
		route := must(r.Open(flow.Request{Body: soldier, Goals: goals, Weights: []flow.Weight{{Layer: layer, Scale: 1}}}))
		for range 60 {
			path, arrived := r.Trace(route, m.CellCenter(randomOpenCell(rng, m)), nil)
			if checkClear(t, m, path); arrived != r.Reachable(route, path[0]) {
				t.Fatalf("seed %d: from %v, stuck at %v", seed, path[0], last(path))
			}
		}
	}
}

func TestHordeGoesForTheWeakestWall(t *testing.T) {
	for _, radius := range []float32{0.3, 0.5, 1, 1.7} {
		m := mapWith(100, 60)
		var walls []terrain.FootprintID
		for k, cost := range []uint8{200, 200, 200, 200, 20, 200} {
			walls = append(walls, must(m.Place(terrain.Footprint{Cells: image.Rect(50, 10*k, 52, 10*k+10), Cost: cost, Breachable: true})))
		}
		r, from := newRouter(m), geom.V(10, 5)
		req := flow.Request{Body: flow.Body{Radius: radius}, Goals: []flow.Goal{flow.Point(geom.V(90, 5))}}
		if r.Reachable(must(r.Open(req)), from) {
			t.Fatal("a body that cannot breach gets through")
		}
		req.Breach = true
		route := must(r.Open(req))
		firstWall := func() terrain.FootprintID {
			path, _ := r.Trace(route, from, nil)
			for _, p := range path {
				if id, ok := r.Breach(route, p); ok {
					if p.X < 49-radius-0.5 {
						t.Errorf("radius %v: up against a wall at %v", radius, p)
					}
					return id
				}
			}
			return 0
		}
		weakest := firstWall()
		check(m.SetFootprintCost(walls[1], 5))
		if next := firstWall(); weakest != walls[4] || next != walls[1] {
			t.Errorf("radius %v: goes for %v and then %v, of %v", radius, weakest, next, walls)
		}
	}
}

func TestWouldCutAndPreviewAgreeWithDoingIt(t *testing.T) {
	cuts, towers := 0, max(*rounds, 40) // few of them cut
	for seed := range uint64(towers) {
		rng := rand.New(rand.NewPCG(seed, 9))
		m := clutter(rng, 70, 90, 10, 1)
		r, goal, spawn := newRouter(m), flow.Point(m.CellCenter(randomOpenCell(rng, m))), m.CellCenter(randomOpenCell(rng, m))
		route := open(r, goal)
		before, couldReach := r.Trace(route, spawn, nil)
		tower := terrain.Footprint{Cells: m.CellsIn(geom.Rect{Min: before[len(before)/2], Max: before[len(before)/2]}.Grow(4))}
		req := flow.Request{Body: soldier, Goals: []flow.Goal{goal}}
		hash, checksum := r.Hash(), m.Checksum()
		cut := must(r.WouldCut(req, tower, []geom.Vec2{spawn}))
		preview := must(r.Preview(req, spawn, tower))
		must(r.Preview(flow.Request{Body: flow.Body{Radius: 1}, Goals: req.Goals}, spawn))
		if r.Hash() != hash || m.Checksum() != checksum {
			t.Fatalf("seed %d: asking changed the state", seed)
		}
		r.ClearCache()
		if again, _ := r.Trace(route, spawn, nil); !slices.Equal(again, before) {
			t.Fatalf("seed %d: asking changed the route", seed)
		}
		must(m.Place(tower))
		after, arrived := r.Trace(route, spawn, nil)
		if cut != (couldReach && (!arrived || m.Solid(terrain.Ground, spawn))) || preview.Arrives != arrived ||
			preview.Cost != r.Sample(0, route, spawn).Distance || math.Abs(length(preview.Path)-length(after)) > 0.02*length(after) {
			t.Fatalf("seed %d: cut %v, preview %v %v; really %v %v", seed, cut, preview.Arrives, length(preview.Path), arrived, length(after))
		}
		if cut {
			cuts++
		}
	}
	if cuts == 0 || cuts == towers {
		t.Errorf("%d of %d towers cut the way", cuts, towers)
	}
}

func TestSpotsBesideAreFreeAndReachable(t *testing.T) {
	// A wall runs from the barracks to both edges, and the rally point is to the east.
	m := mapWith(60, 40, image.Rect(25, 0, 26, 40), image.Rect(31, 18, 33, 22))
	barracks, rally := geom.R(20, 15, 30, 25), geom.V(55, 5)
	must(m.Place(terrain.Footprint{Cells: m.CellsIn(barracks)}))
	r := newRouter(m)
	for _, radius := range []float32{0.3, 0.5, 1.2} {
		body, taken := flow.Body{Radius: radius}, geom.R(26, 24, 40, 30)
		spots := must(r.SpotsBeside(body, barracks, rally, func(p geom.Vec2) bool { return !taken.Contains(p) }, make([]geom.Vec2, 0, 30)))
		if len(spots) != 30 || flow.Area(barracks).Distance(spots[0]) > radius+1 || spots[0].Y > 16 {
			t.Fatalf("radius %v: %v", radius, spots)
		}
		for k, p := range spots {
			overlaps := slices.ContainsFunc(spots[:k], func(q geom.Vec2) bool { return q.Sub(p).Len() < 2*radius })
			if overlaps || p.X < 26 || taken.Contains(p) || m.Depth(terrain.Ground, p, radius) > 0 {
				t.Errorf("radius %v: %v", radius, p)
			}
		}
	}
}

func TestInViewMeansNoWallOnTheLine(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 10))
	m := clutter(rng, 100, 30, 8, 1)
	r, roomy := newRouter(m), 0
	check(r.Prepare(soldier))
	for range 1000 {
		from, to := m.CellCenter(randomOpenCell(rng, m)), m.CellCenter(randomOpenCell(rng, m))
		var depth, wideDepth float32
		for k := range 401 {
			p := from.Add(to.Sub(from).Scale(float32(k) / 400))
			depth, wideDepth = max(depth, m.Depth(terrain.Ground, p, 0.5)), max(wideDepth, m.Depth(terrain.Ground, p, 1))
		}
		if wideDepth == 0 {
			roomy++
		}
		if seen := r.InView(soldier, from, to); seen && depth > 0.01 || !seen && wideDepth == 0 {
			t.Fatalf("from %v to %v: %v, with depth %v", from, to, seen, depth)
		}
	}
	if roomy < 100 {
		t.Errorf("only %d clear lines", roomy)
	}
}

// The oracle is a whole-map field over terrain that has the layer's costs.
func TestRoutesThroughLayersAreNearTheCheapest(t *testing.T) {
	var walked, cheapest float64
	for seed := range uint64(*rounds / 4) {
		rng := rand.New(rand.NewPCG(seed, 16))
		m := clutter(rng, 120, 30, 10, 1)
		r, dear := newRouter(m), m.Clone()
		layer := r.NewLayer()
		for range 25 {
			cells, extra := randomCells(rng, m, 20), 1+rng.IntN(6)
			for k := range cells.Dx() * cells.Dy() {
				cell := cells.Min.Add(image.Pt(k%cells.Dx(), k/cells.Dx()))
				if cost := dear.Cost(terrain.Ground, cell); cost != terrain.Blocked {
					check(dear.Fill(0, image.Rectangle{cell, cell.Add(image.Pt(1, 1))}, cost+uint8(extra)))
					check(r.Stamp(layer, m.CellCenter(cell), 0.1, float32(extra)))
				}
			}
		}
		goal := flow.Point(m.CellCenter(randomOpenCell(rng, m)))
		route := must(r.Open(flow.Request{Body: soldier, Goals: []flow.Goal{goal}, Weights: []flow.Weight{{Layer: layer, Scale: 1}}}))
		field := fieldTo(dear, soldier, goal)
		for range 30 {
			if path, arrived := r.Trace(route, m.CellCenter(randomOpenCell(rng, m)), nil); arrived {
				cheapest += float64(field.At(path[0]).Distance)
				for k, p := range path[1:] {
					walked += float64(p.Sub(path[k]).Len()) * float64(dear.Cost(terrain.Ground, dear.CellAt(p)))
				}
			}
		}
	}
	if t.Logf("%.3f of the cheapest", walked/cheapest); !(walked < 1.1*cheapest) {
		t.Error("too dear")
	}
}
