package viewer_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/viewer"
)

func ExampleServe() {
	world, err := kernel.New(kernel.Config{})
	if err != nil {
		log.Fatal(err)
	}
	gold := 100
	recruit := viewer.Tool{Name: "Recruit", Hint: "Costs 1 gold", Drag: true, Use: func(c viewer.Click) error {
		if gold == 0 {
			return errors.New("no gold is left")
		}
		gold--
		_, err := world.Spawn(kernel.Agent{Pos: c.Pos, Radius: 0.5, MaxSpeed: 4})
		return err
	}}
	log.Println(viewer.Serve(world, viewer.Config{
		Tools:  []viewer.Tool{recruit},
		Status: func(p *viewer.Panel) { p.Add("Gold", gold) },
		Draw:   func(c *viewer.Canvas) { c.Ring(geom.V(0, 0), 10, viewer.Yellow) },
	}))
}

// A game keeps its own loop, and the viewer looks on.
func ExampleViewer_Update() {
	world, err := kernel.New(kernel.Config{})
	if err != nil {
		log.Fatal(err)
	}
	v, err := viewer.New(world, viewer.Config{Addr: "127.0.0.1:0"})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close()
	defer v.Close()
	for range 100 {
		if v.Update() {
			world.Step()
		}
	}
	fmt.Println(world.Tick())
	// Output: 100
}
