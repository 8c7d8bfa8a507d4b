package influence

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/workers"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// ringed is a game's own curve: artillery, which cannot hit what is near.
func ringed(t float32) float32 { return max(0, 2*t-1) }

// inView follows the line from a cell to an agent's, link by link.
func inView(m *Map, cell, agent image.Point) bool {
	for at := agent.Sub(cell); at != (image.Point{}); at = inwards(at) {
		if !m.linked(cell.Add(inwards(at)), at.Sub(inwards(at))) {
			return false
		}
	}
	return true
}

func TestStampsMatchOnePerAgent(t *testing.T) {
	forSeeds(t, 40, func(rng *rand.Rand) {
		m := randomMap(rng, rng.IntN(4))
		count := []int{1, 3, 40, 1100}[rng.IntN(4)]
		agents, strengths, weights := randomAgents(rng, m, count), make([]float32, count), []float32{1, -2}
		cells := rng.IntN(min(4000/count, 4*MaxReach)+24) % (4*MaxReach + 1)
		config := Source{
			Radius: float32(cells) / 4 * m.config.CellSize, OverWalls: rng.IntN(3) == 0,
			Falloff: []Falloff{Constant, Linear, Quadratic, ringed}[rng.IntN(4)], Strength: func() []float32 { return strengths },
		}
		for i := range strengths {
			strengths[i] = rng.Float32()
		}
		l := must(m.AddSource("a", config))
		check(l.SetWeights(weights...))
		update(m, agents, 2)

		want := map[image.Point]float64{}
		for i := range count {
			home, onMap := m.CellAt(geom.V(agents.X[i], agents.Y[i]))
			if !onMap || agents.Flags[i] == 2 || agents.Team[i] == 2 {
				continue
			}
			for cell := range points(image.Rectangle{home, home}.Inset(-cells/4 - 1).Intersect(m.cells())) {
				distance := 4 * math.Hypot(float64(cell.X-home.X), float64(cell.Y-home.Y))
				if distance <= float64(cells) && (config.OverWalls || inView(m, cell, home)) {
					want[cell] += float64(weights[agents.Team[i]] * strengths[i] * config.Falloff(float32(distance/max(float64(cells), 1))))
				}
			}
		}
		wantValues(t, l, 1e-3, func(cell image.Point) float64 { return want[cell] })
	})
}

func TestBeaconsMatchTheirDiscs(t *testing.T) {
	forSeeds(t, 20, func(rng *rand.Rand) {
		m := randomMap(rng, 3)
		l := must(m.AddSource("towers", Source{BeaconsOnly: true}))
		for _, weights := range [][]float32{{1, 1}, {0.5, -1}} {
			beacons := make([]Beacon, rng.IntN(4))
			for i := range beacons {
				beacons[i] = Beacon{randomPoint(rng, m.config.Bounds.Grow(9)), float32(rng.IntN(60)), 3, uint8(rng.IntN(2))}
			}
			check(l.SetBeacons(beacons...))
			update(m, Agents{}, 1)
			check(l.SetWeights(weights...))
			update(m, randomAgents(rng, m, 9), 1)
			wantValues(t, l, 1e-4, func(cell image.Point) (sum float64) {
				for _, b := range beacons {
					share := max(0, 1-m.Center(cell).Sub(b.Pos).Len()/max(b.Radius, 1e-9))
					if home, ok := m.CellAt(b.Pos); ok && home == cell {
						share = 1
					}
					sum += float64(3 * weights[b.Team] * share)
				}
				return sum
			})
		}
	})
}

// walks returns the length of the shortest chain of links from a cell to each other, in cells.
func walks(m *Map, from image.Point) map[image.Point]float64 {
	length := map[image.Point]float64{from: 0}
	for queue := []image.Point{from}; len(queue) > 0; queue = queue[1:] {
		for _, step := range steps {
			next, further := queue[0].Add(step), length[queue[0]]+math.Hypot(float64(step.X), float64(step.Y))
			if old, known := length[next]; m.linked(queue[0], step) && (!known || further < old-1e-9) {
				length[next], queue = further, append(queue, next)
			}
		}
	}
	return length
}

func TestSpreadHalvesWithWalkingDistance(t *testing.T) {
	forSeeds(t, 12, func(rng *rand.Rand) {
		m := randomMap(rng, 5)
		half := 1 + 9*rng.Float64()
		l := must(m.AddSource("a", Source{Spread: float32(half) * m.config.CellSize, Steps: 50}))
		check(l.SetWeights(2, -3, 5))
		agents, homes := Agents{}, []image.Point{}
		up, down := map[image.Point]float64{}, map[image.Point]float64{}
		for team, strength := range []float64{2, -3, 5} {
			p := randomPoint(rng, m.config.Bounds)
			if home, _ := m.CellAt(p); !slices.Contains(homes, home) {
				homes, agents.X, agents.Y, agents.Team = append(homes, home), append(agents.X, p.X), append(agents.Y, p.Y), append(agents.Team, uint8(team))
				for cell, length := range walks(m, home) {
					felt := strength * math.Exp2(-length/half)
					up[cell], down[cell] = max(up[cell], felt), min(down[cell], felt)
				}
			}
		}
		update(m, agents, 4)
		wantValues(t, l, 1e-4, func(cell image.Point) float64 { return up[cell] + down[cell] })
		update(m, Agents{}, 7)
		wantValues(t, l, 0, func(image.Point) float64 { return 0 })
	})
}

func TestMemoryAndRiseHalveInTheirTime(t *testing.T) {
	for _, every := range []int{1, 5} {
		m := must(New(must(terrain.New(20, 20, 1)), Config{Dt: 0.1}))
		quick := must(m.AddSource("quick", Source{Memory: 2, Every: every}))
		slow := must(m.AddSource("slow", Source{Rise: 1, Every: every}))
		p := geom.V(10, 10)
		want := func(l *Layer, value float64) {
			if t.Helper(); !near(float64(l.At(p)), value, 1e-5) {
				t.Errorf("every %d: %s is %v, want %v", every, l.name, l.At(p), value)
			}
		}
		update(m, Agents{}, 5)
		update(m, agentsAt(p), 20)
		want(quick, 1)
		want(slow, 0.75)
		update(m, Agents{}, 60)
		want(quick, 0.125)
		want(slow, 0)
		if update(m, Agents{}, 600); quick.At(p) != 0 {
			t.Errorf("%v is never forgotten", quick.At(p))
		}
	}
}

// A staggered layer shows what an unstaggered one did when its refresh began, and nothing in between.
func TestStaggeredLayersAreAlwaysWhole(t *testing.T) {
	forSeeds(t, 12, func(rng *rand.Rand) {
		m := randomMap(rng, 3)
		twin := must(New(m.ground, Config{CellSize: m.config.CellSize}))
		config := Source{Radius: 3 * m.config.CellSize, Spread: 9, Steps: 1 + rng.IntN(3)}
		plain := must(twin.AddSource("a", config))
		config.Every = 2 + rng.IntN(6)
		start := rng.IntN(3)
		update(m, Agents{}, start)
		staggered := must(m.AddSource("a", config))
		var shown []float32
		for tick := start; tick < 4*config.Every; tick++ {
			agents := randomAgents(rng, m, 30)
			if tick == start || tick%config.Every == 0 {
				update(twin, agents, 1)
			}
			if tick == start || tick%config.Every == config.Every-1 {
				shown = plain.AppendValues(nil)
			}
			if update(m, agents, 1); !slices.Equal(staggered.AppendValues(nil), shown) {
				t.Errorf("every %d: wrong at tick %d", config.Every, tick)
			}
		}
	})
}

func busyMap(set isa.Set) (*Map, Agents) {
	rng := rand.New(rand.NewPCG(1, 2))
	ground := must(terrain.New(400, 90, 1))
	check(ground.Fill(0, image.Rect(30, 10, 31, 70), terrain.Blocked))
	m := must(New(ground, Config{CellSize: 2, ISA: set}))
	agents, strengths := randomAgents(rng, m, 2500), make([]float32, 2500)
	slices.Sort(agents.Y)
	for i := range strengths {
		strengths[i] = rng.Float32()
	}
	strengths[900], strengths[901], agents.X[902] = float32(math.NaN()), float32(math.Inf(1)), float32(math.NaN())
	allies := must(m.AddSource("allies", Source{Radius: 9, Spread: 7, Memory: 1, Rise: 0.1, Strength: func() []float32 { return strengths }}))
	enemies := must(m.AddSource("enemies", Source{Radius: 5, Spread: 5, Steps: 2, Every: 3}))
	check(enemies.SetWeights(-1, 1))
	check(enemies.SetBeacons(Beacon{Pos: geom.V(9, 9), Radius: 20, Strength: 4}))
	c := must(m.AddConflict("red", allies, enemies))
	must(m.AddProduct("product", c.Tension.Times(1e9), c.Control.Times(-1e9), c.Front.AbsTimes(0.3), must(m.AddUnseen("unseen", 9)).Times(1e-9)))
	return m, agents
}

func TestSameBitsOnEveryBackEndAndWorkerCount(t *testing.T) {
	var hashes []uint64
	for _, set := range isa.Available() {
		for _, count := range []int{1, 3} {
			m, agents := busyMap(set)
			pool := workers.New(count)
			for range 5 {
				check(m.Update(pool, agents))
			}
			pool.Close()
			var h soa.Hasher
			soa.Hash(&h, m.Hash())
			hashes = append(hashes, h.Sum64())
			for _, l := range m.layers {
				if slices.ContainsFunc(l.AppendValues(nil), func(v float32) bool { return !(geom.Abs(v) <= MaxValue) }) {
					t.Errorf("%s has a value that is out of range", l.name)
				}
			}
		}
	}
	if len(slices.Compact(slices.Clone(hashes))) != 1 {
		t.Errorf("the hashes on %v are %x", isa.Available(), hashes)
	}
}

func TestUpdatesAndQueriesAllocateNothing(t *testing.T) {
	m, agents := busyMap(isa.Auto)
	l, spots := m.Layer("red control"), make([]Spot, 0, 5)
	allocs := testing.AllocsPerRun(3, func() {
		update(m, agents, 1)
		p := geom.V(l.At(geom.V(5, 5)), 0).Add(l.Gradient(geom.V(5, 5))).Limit(9)
		check(m.Layer("unseen").See(func(spot geom.Vec2) bool { return spot.X < p.X }))
		must(l.Best(Query{Radius: 60, Apart: 4, Cover: []Threat{{Pos: p}}, Accept: func(spot geom.Vec2) bool { return spot != p }}, 5, spots))
	})
	if allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
