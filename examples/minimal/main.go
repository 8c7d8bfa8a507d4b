// Minimal is the program in the README: a thousand agents walk to an exit.
package main

import (
	"log"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func main() {
	ground := must(terrain.New(256, 256, 1))
	world := must(kernel.New(kernel.Config{Terrain: ground, Dt: 1.0 / 20}))
	defer world.Close()

	exit := must(world.NewOrder(kernel.Exit(geom.R(200, 0, 256, 256))))
	for i := range 1000 {
		pos := geom.V(float32(10+i%20*2), float32(10+i/20*2))
		must(world.Spawn(kernel.Agent{Pos: pos, Radius: 0.5, MaxSpeed: 8, Order: exit}))
	}
	for world.Len() > 0 {
		world.Step() // then draw world.View(), and act on world.Events()
	}
	log.Println("all are out after", world.Tick(), "ticks")
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
