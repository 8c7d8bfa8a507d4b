package influence_test

import (
	"fmt"
	"image"
	"log"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleMap_AddConflict() {
	m := must(influence.New(must(terrain.New(32, 4, 1)), influence.Config{CellSize: 4}))
	allies := must(m.AddSource("allies", influence.Source{Radius: 20}))
	enemies := must(m.AddSource("enemies", influence.Source{Radius: 20}))
	check(allies.SetWeights(1, 0))
	check(enemies.SetWeights(0, 1))
	red := must(m.AddConflict("red", allies, enemies))

	check(m.Update(soa.Serial{}, influence.Agents{X: []float32{6, 26}, Y: []float32{2, 2}, Team: []uint8{0, 1}}))
	fmt.Printf("control % .1f\n", red.Control.Row(0))
	fmt.Printf("front   % .1f\n", red.Front.Row(0))
	// Output:
	// control [ 0.8  1.0  0.6  0.2 -0.2 -0.6 -1.0 -0.8]
	// front   [ 0.0  0.0  0.0  1.0  1.0  0.0  0.0  0.0]
}

// Influence that spreads goes round a wall, and halves with every 8 units of the way.
func ExampleSource_spread() {
	ground := must(terrain.New(20, 12, 1))
	check(ground.Fill(terrain.Surface, image.Rect(7, 0, 8, 8), terrain.Blocked))
	m := must(influence.New(ground, influence.Config{CellSize: 4}))
	scent := must(m.AddSource("scent", influence.Source{Spread: 8, Steps: 10}))

	check(m.Update(soa.Serial{}, influence.Agents{X: []float32{6}, Y: []float32{2}}))
	for y := range m.Size().Y {
		fmt.Printf("%.2f\n", scent.Row(y))
	}
	// Output:
	// [0.71 1.00 0.18 0.15 0.13]
	// [0.61 0.71 0.25 0.22 0.15]
	// [0.43 0.50 0.35 0.25 0.18]
}

// A scout picks the two places that have gone unseen for longest, the nearer the better.
func ExampleLayer_Best() {
	m := must(influence.New(must(terrain.New(100, 100, 1)), influence.Config{}))
	unseen, scout := must(m.AddUnseen("unseen", 600)), geom.V(10, 6)
	check(unseen.See(func(spot geom.Vec2) bool { return spot.Sub(scout).Len() < 30 }))
	check(m.Update(soa.Serial{}, influence.Agents{}))

	for _, spot := range must(unseen.Best(influence.Query{From: scout, Apart: 20}, 2, nil)) {
		fmt.Println(spot.Pos, spot.Value)
	}
	// Output:
	// {38 18} 600
	// {22 34} 600
}
