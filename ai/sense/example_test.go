package sense_test

import (
	"fmt"
	"image"
	"math"

	"github.com/throng/throng/ai/sense"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// A guard notices a thief behind a low wall, loses it when it lies down, and then hears it.
func Example() {
	ground := must(terrain.New(40, 20, 1))
	world := must(kernel.New(kernel.Config{Terrain: ground}))
	defer world.Close()
	must(world.Place(terrain.Footprint{Cells: image.Rect(18, 8, 19, 12), Height: 1}))
	senses := must(sense.New(world, sense.Config{Profiles: []sense.Profile{{Range: 20, HalfAngle: math.Pi / 3}}}))

	guard := must(world.Spawn(kernel.Agent{Pos: geom.V(10, 10), Radius: 0.4}))
	thief := must(world.Spawn(kernel.Agent{Pos: geom.V(20, 10), Radius: 0.4, Team: 1}))
	for range 100 {
		world.Step()
		for _, event := range senses.Events() {
			fmt.Println(event.Kind, "at", event.Pos, "- now", must(senses.Explain(guard, thief)).Verdict)
			switch event.Kind {
			case sense.Noticed:
				check(senses.SetPosture(thief, sense.Prone))
			case sense.Lost:
				check(senses.MakeNoise(sense.Noise{Pos: event.Pos, Loudness: 15, Source: thief}))
			default:
			}
		}
	}
	// Output:
	// noticed at {20 10} - now aware
	// lost at {20 10} - now hidden
	// heard at {20 10} - now hidden
}

func ExampleFog() {
	world := must(kernel.New(kernel.Config{Terrain: must(terrain.New(100, 100, 1))}))
	defer world.Close()
	senses := must(sense.New(world, sense.Config{Profiles: []sense.Profile{{Range: 10}}}))
	fog := must(senses.AddFog(sense.FogConfig{}))

	scout := must(world.Spawn(kernel.Agent{Pos: geom.V(10, 50), Radius: 0.5, MaxSpeed: 8}))
	check(world.Move([]kernel.ID{scout}, kernel.To(geom.V(50, 50))))
	for range 150 {
		world.Step()
	}
	for _, x := range []float32{20, 55, 90} {
		fmt.Println(fog.Visible(0, geom.V(x, 50)), fog.Explored(0, geom.V(x, 50)))
	}
	// Output:
	// false true
	// true true
	// false false
}
