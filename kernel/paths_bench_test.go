package kernel_test

import (
	"image"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/testenv"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/movingai"
)

// scatter returns the centres of distinct open cells that can be reached from a point, in no order.
func scatter(m *terrain.Map, from geom.Vec2, count int, random *rand.Rand) (points []geom.Vec2) {
	var field flow.Field
	check(field.Build(must(flow.NewGround(m, flow.Body{Radius: 0.5})), flow.Point(from)))
	for _, i := range random.Perm(m.Width() * m.Height()) {
		cell := image.Pt(i%m.Width(), i/m.Width())
		if p := m.CellCenter(cell); len(points) < count && !m.SolidCell(terrain.Ground, cell) && field.At(p).Status == flow.Ready {
			points = append(points, p)
		}
	}
	return points
}

// BenchmarkGoals sends agents from all over a map to one goal, to a point each, on an order each, in squads
// of ten, or to a point each while a building is placed or lifted in every tick.
// An iteration is a tick, so set -benchtime to as many as the walk may take, such as 4000x.
func BenchmarkGoals(b *testing.B) {
	for _, name := range []string{"Aftershock", "TheFrozenSea", "Berlin_0_1024", "maze512-8-0", "16room_000"} {
		for _, count := range []int{10_000, 50_000} {
			for _, goals := range []string{"one", "each", "orders", "squads", "edits"} {
				b.Run(name+"/"+strconv.Itoa(count)+"/"+goals, func(b *testing.B) { benchmarkGoals(b, name, count, goals) })
			}
		}
	}
}

func benchmarkGoals(b *testing.B, name string, count int, goals string) {
	file := testenv.Data(b, "maps/"+name+".map")
	m, problems, random := must(movingai.Load(file)), must(movingai.LoadProblems(file+".scen")), rand.New(rand.NewPCG(1, 1))
	mainland := m.CellCenter(problems[len(problems)-1].Start)
	starts, ends := scatter(m, mainland, count, random), scatter(m, mainland, count, random)
	w := newWorld(b, kernel.Config{Terrain: m, Workers: 1})
	var ids []kernel.ID
	for _, p := range starts {
		ids = append(ids, must(w.Spawn(kernel.Agent{Pos: p, Radius: 0.4, MaxSpeed: 4})))
	}
	if size := map[string]int{"one": count, "orders": 1, "squads": 10}[goals]; size == 0 {
		check(w.MoveEach(ids, ends))
	} else {
		for first := 0; first < count; first += size {
			check(w.Move(ids[first:first+size], kernel.To(ends[first])))
		}
	}
	waiting, underWay := slices.Clone(ids), 0
	var times []time.Duration
	var building terrain.FootprintID
	for b.Loop() {
		if cell := m.CellAt(starts[len(times)%count]); goals == "edits" && len(times)%2 == 0 {
			building = place(w, cell.X, cell.Y, cell.X+3, cell.Y+3)
		} else if goals == "edits" {
			check(w.Lift(building))
		}
		w.Step()
		if times = append(times, w.Timings().Total); len(waiting) > 0 {
			b.StopTimer()
			waiting = slices.DeleteFunc(waiting, func(id kernel.ID) bool { return must(w.Heading(id)).Status > flow.Pending })
			underWay++
			b.StartTimer()
		}
	}
	arrived := 0
	for _, state := range w.View().State {
		if state == kernel.Arrived {
			arrived++
		}
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(times[len(times)-1].Seconds()*1000, "max-ms")
	b.ReportMetric(float64(underWay), "ticks-to-start")
	b.ReportMetric(100*float64(arrived)/float64(count), "%arrived")
}
