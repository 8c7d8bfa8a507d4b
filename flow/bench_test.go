package flow_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

var timedMaps = []string{"Aftershock", "TheFrozenSea", "Berlin_0_1024", "random512-20-0"}

func BenchmarkWholeMapField(b *testing.B) {
	for _, name := range timedMaps {
		b.Run(name, func(b *testing.B) {
			m, problems := loadBenchmark(b, name)
			ground := must(flow.NewGround(m, soldier))
			open := 0
			for _, cost := range m.Costs(terrain.Ground) {
				if cost != terrain.Blocked {
					open++
				}
			}
			var field flow.Field
			for row := 0; b.Loop(); row += 97 {
				check(field.Build(ground, flow.Point(m.CellCenter(problems[len(problems)-1-row%1000].Goal))))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*open), "ns/cell")
		})
	}
}

func BenchmarkPrepare(b *testing.B) {
	for _, name := range timedMaps {
		b.Run(name, func(b *testing.B) {
			m, _ := loadBenchmark(b, name)
			for b.Loop() {
				check(newRouter(m).Prepare(soldier))
			}
		})
	}
}

// BenchmarkOrder times all the route work for one agent's order, with nothing cached.
func BenchmarkOrder(b *testing.B) {
	for _, name := range timedMaps {
		b.Run(name, func(b *testing.B) {
			m, problems := loadBenchmark(b, name)
			r := newRouter(m)
			var paths [][]geom.Vec2
			for row := 0; row < len(problems); row += 20 {
				path, _ := r.Trace(open(r, flow.Point(m.CellCenter(problems[row].Goal))), m.CellCenter(problems[row].Start), nil)
				var sparse []geom.Vec2
				for i := 0; i < len(path); i += 16 {
					sparse = append(sparse, path[i])
				}
				paths = append(paths, append(sparse, path[len(path)-1]))
			}
			r = newRouter(m)
			check(r.Prepare(soldier))
			for k := 0; b.Loop(); k++ {
				path := paths[k%len(paths)]
				r.ClearCache()
				route := open(r, flow.Point(path[len(path)-1]))
				for _, p := range path {
					for r.Sample(0, route, p).Status < flow.Ready {
						r.Update()
					}
				}
				r.Release(route)
			}
			b.ReportMetric(float64(r.Stats().FieldsSolved)/float64(b.N), "fields/op")
			b.ReportMetric(float64(r.Stats().Work)/float64(b.N), "work/op")
		})
	}
}

// armies is 50,000 agents in eight squares of TheFrozenSea, each sent to the opposite one.
type armies struct {
	flow.Batch
	terrain *terrain.Map
	router  *flow.Router
	rng     *rand.Rand
}

func newArmies(b *testing.B) *armies {
	const count = 50_000
	m, _ := loadBenchmark(b, "TheFrozenSea")
	a := &armies{terrain: m, router: newRouter(m), rng: rand.New(rand.NewPCG(1, 2))}
	centers := []geom.Vec2{{X: 150, Y: 150}, {X: 512, Y: 150}, {X: 874, Y: 150}, {X: 874, Y: 512}, {X: 886, Y: 886}, {X: 512, Y: 874}, {X: 130, Y: 894}, {X: 150, Y: 512}}
	type agent struct {
		at    geom.Vec2
		route flow.Route
	}
	var agents []agent
	for k, center := range centers {
		route := open(a.router, flow.Point(centers[(k+4)%8]))
		for range count / 8 {
			agents = append(agents, agent{a.openPoint(geom.Rect{Min: center, Max: center}.Grow(80)), route})
		}
	}
	slices.SortFunc(agents, func(p, q agent) int { return cmp.Or(int(p.at.Y/5)-int(q.at.Y/5), cmp.Compare(p.at.X, q.at.X)) })
	for _, agent := range agents {
		a.Routes, a.X, a.Y = append(a.Routes, agent.route), append(a.X, agent.at.X), append(a.Y, agent.at.Y)
	}
	a.DirX, a.DirY, a.Distance, a.Status = make([]float32, count), make([]float32, count), make([]float32, count), make([]flow.Status, count)
	for range 50 {
		a.tick()
	}
	return a
}

func (a *armies) openPoint(area geom.Rect) geom.Vec2 {
	for {
		p := area.Min.Add(geom.V(a.rng.Float32()*area.Size().X, a.rng.Float32()*area.Size().Y))
		if a.terrain.Depth(terrain.Ground, p, 0.5) == 0 {
			return p
		}
	}
}

func (a *armies) tick() time.Duration {
	start := time.Now()
	a.router.Update()
	a.router.SampleAll(0, &a.Batch)
	return time.Since(start)
}

func BenchmarkSample(b *testing.B) {
	a := newArmies(b)
	b.ReportAllocs()
	for b.Loop() {
		a.tick()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(a.X)), "ns/agent")
}

func reportP99(b *testing.B, ticks []time.Duration) {
	slices.Sort(ticks)
	b.ReportMetric(ticks[len(ticks)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(ticks[len(ticks)*99/100].Seconds()*1000, "p99-ms")
}

// BenchmarkOrderStorm gives 200 orders in one tick, each to 250 agents scattered over one army.
func BenchmarkOrderStorm(b *testing.B) {
	a := newArmies(b)
	rows := make([]int, len(a.X))
	for i := range rows {
		rows[i] = i
	}
	a.rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	slices.SortStableFunc(rows, func(i, j int) int { return cmp.Compare(a.Routes[i], a.Routes[j]) })
	var ticks []time.Duration
	var routes [200]flow.Route
	var underWay, ready int
	for b.Loop() {
		for k := range routes {
			a.router.Release(routes[k])
			routes[k] = open(a.router, flow.Point(a.openPoint(a.terrain.Bounds())))
		}
		for k, row := range rows {
			a.Routes[row] = routes[k*len(routes)/len(rows)]
		}
		for done := false; !done; ready++ {
			ticks = append(ticks, a.tick())
			pending := 0
			for _, status := range a.Status {
				if status == flow.Pending {
					pending++
				}
			}
			if pending > len(rows)/100 {
				underWay++
			}
			done = pending == 0 && a.router.Stats().Waiting == 0
		}
	}
	reportP99(b, ticks)
	b.ReportMetric(float64(underWay)/float64(b.N), "ticks-to-99%-routed")
	b.ReportMetric(float64(ready)/float64(b.N), "ticks-to-ready")
}

func BenchmarkFootprintEveryTick(b *testing.B) {
	a := newArmies(b)
	var ticks []time.Duration
	var standing [50]terrain.FootprintID
	for k := 0; b.Loop(); k++ {
		if id := &standing[k%len(standing)]; *id != 0 {
			check(a.terrain.Lift(*id))
			*id = 0
		} else {
			p := a.openPoint(a.terrain.Bounds().Grow(-4))
			*id = must(a.terrain.Place(terrain.Footprint{Cells: a.terrain.CellsIn(geom.Rect{Min: p, Max: p}.Grow(2))}))
		}
		ticks = append(ticks, a.tick())
	}
	reportP99(b, ticks)
}

// BenchmarkCongestion redraws a layer under all the agents once in twenty ticks.
func BenchmarkCongestion(b *testing.B) {
	a := newArmies(b)
	layer, weighted := a.router.NewLayer(), map[flow.Route]flow.Route{}
	for i, route := range a.Routes {
		if weighted[route] == 0 {
			goal, _ := a.router.Target(route, geom.V(a.X[i], a.Y[i]))
			req := flow.Request{Body: soldier, Goals: []flow.Goal{flow.Point(goal)}, Weights: []flow.Weight{{Layer: layer, Scale: 1}}}
			weighted[route] = must(a.router.Open(req))
		}
		a.Routes[i] = weighted[route]
	}
	grid := flow.Grid{Step: 4, Width: 256, Values: make([]float32, 256*256)}
	var ticks []time.Duration
	for k := 0; b.Loop(); k++ {
		start := time.Now()
		if k%20 == 0 {
			for i := 0; i < len(a.X); i += 3 {
				grid.Values[int(a.Y[i]/4)*256+int(a.X[i]/4)] = a.rng.Float32()
			}
			check(a.router.SetLayer(layer, grid))
		}
		ticks = append(ticks, time.Since(start)+a.tick())
	}
	reportP99(b, ticks)
}
