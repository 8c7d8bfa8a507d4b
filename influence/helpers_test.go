package influence

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// must and check panic, which fails the test with the line that went wrong.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// forSeeds runs a property on several random cases.
func forSeeds(t *testing.T, count int, property func(rng *rand.Rand)) {
	for seed := range uint64(count) {
		if property(rand.New(rand.NewPCG(seed, 5))); t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

// addWalls puts down lumps, and thin walls that often reach from edge to edge.
func addWalls(rng *rand.Rand, ground *terrain.Map, count int) {
	for range count {
		at := image.Pt(rng.IntN(ground.Width()), rng.IntN(ground.Height()))
		size := []image.Point{{1, 1 + rng.IntN(ground.Height())}, {1 + rng.IntN(ground.Width()), 1}, {1 + rng.IntN(5), 1 + rng.IntN(5)}}[rng.IntN(3)]
		check(ground.Fill(0, image.Rectangle{at.Sub(size.Sub(image.Pt(1, 1))), at.Add(size)}, terrain.Blocked))
	}
}

// randomMap is now and then wider than a tile or two.
func randomMap(rng *rand.Rand, walls int) *Map {
	scale, cellSize := 1+rng.IntN(4), []float32{1, 0.5, 3}[rng.IntN(3)]
	ground := must(terrain.New(1+rng.IntN([]int{30, 200}[rng.IntN(2)]*scale), 1+rng.IntN(30*scale), cellSize))
	addWalls(rng, ground, walls)
	return must(New(ground, Config{CellSize: float32(scale) * cellSize}))
}

func randomPoint(rng *rand.Rand, area geom.Rect) geom.Vec2 {
	return area.Min.Add(geom.V(rng.Float32()*area.Size().X, rng.Float32()*area.Size().Y))
}

// randomAgents are on three teams; some are hidden, and some off the map.
func randomAgents(rng *rand.Rand, m *Map, count int) (a Agents) {
	a.Hide = 2
	for range count {
		p := randomPoint(rng, m.config.Bounds.Grow(m.config.CellSize))
		a.X, a.Y, a.Team = append(a.X, p.X), append(a.Y, p.Y), append(a.Team, uint8(rng.IntN(3)))
		a.Flags = append(a.Flags, uint8(rng.IntN(21)/10))
	}
	return a
}

func agentsAt(places ...geom.Vec2) (a Agents) {
	for _, p := range places {
		a.X, a.Y = append(a.X, p.X), append(a.Y, p.Y)
	}
	return a
}

func update(m *Map, agents Agents, times int) {
	for range times {
		check(m.Update(soa.Serial{}, agents))
	}
}

func (m *Map) linked(cell, step image.Point) bool { return m.links[m.index(cell)]&linkTo(step) != 0 }

func (l *Layer) cellValue(cell image.Point) float64 { return float64(l.Row(cell.Y)[cell.X]) }

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*(1+math.Abs(want))
}

func wantValues(t *testing.T, l *Layer, tolerance float64, want func(cell image.Point) float64) {
	t.Helper()
	for cell := range points(l.m.cells()) {
		if got := l.cellValue(cell); !near(got, want(cell), tolerance) {
			t.Errorf("%s of %v cells: %v is %v, want %v", l.name, l.m.size, cell, got, want(cell))
			return
		}
	}
}

// paintRandom adds a layer with few distinct values, so that there are ties.
func paintRandom(rng *rand.Rand, m *Map, name string, low int) *Layer {
	l := must(m.AddPainted(name))
	check(l.Paint(func(geom.Vec2) float32 { return float32(low+rng.IntN(9)) / 2 }))
	return l
}
