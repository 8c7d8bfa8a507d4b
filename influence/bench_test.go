package influence

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/terrain"
)

// town has a building for each 2,000 terrain cells, so no stamp is far from a wall.
func town(side int) *terrain.Map {
	ground, rng := must(terrain.New(side, side, 1)), rand.New(rand.NewPCG(1, 1))
	for range side * side / 2000 {
		check(ground.Fill(0, image.Rect(0, 0, 1+rng.IntN(20), 1+rng.IntN(20)).Add(image.Pt(rng.IntN(side), rng.IntN(side))), terrain.Blocked))
	}
	return ground
}

func BenchmarkTwoLayers(b *testing.B) {
	for _, c := range []struct {
		side, agents, radius int
		overWalls            bool
	}{
		{256, 100_000, 8, true}, {256, 100_000, 8, false}, {256, 100_000, 4, false}, {256, 100_000, 32, true},
		{256, 1_000_000, 8, true}, {1024, 100_000, 8, true}, {1024, 100, 8, false}, {32, 100, 8, false},
	} {
		for _, set := range isa.Available() {
			b.Run(fmt.Sprintf("side=%d/agents=%d/radius=%d/overWalls=%v/isa=%v", c.side, c.agents, c.radius, c.overWalls, set), func(b *testing.B) {
				m := must(New(town(4*c.side), Config{CellSize: 4, ISA: set}))
				agents := randomAgents(rand.New(rand.NewPCG(2, 2)), m, c.agents)
				clear(agents.Flags)
				slices.Sort(agents.Y)
				for _, weights := range [][]float32{{1}, {0, 1, 1}} {
					source := Source{Radius: float32(4 * c.radius), OverWalls: c.overWalls, Spread: 30, Memory: 1}
					check(must(m.AddSource(fmt.Sprint(weights), source)).SetWeights(weights...))
				}
				for update(m, agents, 1); b.Loop(); {
					update(m, agents, 1)
				}
			})
		}
	}
}

func BenchmarkMap(b *testing.B) {
	ground, rng := town(1024), rand.New(rand.NewPCG(3, 3))
	m := must(New(ground, Config{}))
	allies, enemies := paintRandom(rng, m, "allies", 0), paintRandom(rng, m, "enemies", 0)
	c := must(m.AddConflict("red", allies, enemies))
	update(m, Agents{}, 1)
	p, spots := geom.V(500, 500), make([]Spot, 0, 10)
	threats := []Threat{{Pos: geom.V(470, 520)}}
	for _, job := range []struct {
		name string
		run  func()
	}{
		{"survey", func() { must(New(ground, Config{})) }},
		{"edit", func() {
			check(ground.Lift(must(ground.Place(terrain.Footprint{Cells: image.Rect(90, 90, 95, 95)}))))
			update(m, Agents{}, 1)
		}},
		{"conflict", func() { allies.version++; update(m, Agents{}, 1) }},
		{"at", func() { c.Control.At(p) }},
		{"gradient", func() { c.Control.Gradient(p) }},
		{"best of all", func() { must(c.Control.Best(Query{From: p}, 10, spots)) }},
		{"best nearby", func() { must(c.Control.Best(Query{From: p, Radius: 40, DistanceCost: 0.1}, 1, spots)) }},
		{"best in cover", func() { must(c.Control.Best(Query{From: p, Radius: 40, Cover: threats}, 1, spots)) }},
	} {
		b.Run(job.name, func(b *testing.B) {
			for b.Loop() {
				job.run()
			}
		})
	}
}
