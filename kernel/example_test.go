package kernel_test

import (
	"fmt"
	"log"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

func Example() {
	world, err := kernel.New(kernel.Config{Dt: 1.0 / 20})
	if err != nil {
		log.Panic(err)
	}
	defer world.Close()

	scout, err := world.Spawn(kernel.Agent{Pos: geom.V(0, 0), Radius: 0.5, MaxSpeed: 4})
	if err != nil {
		log.Panic(err)
	}
	if err := world.Move([]kernel.ID{scout}, kernel.To(geom.V(30, 40))); err != nil {
		log.Panic(err)
	}
	for range 400 {
		world.Step()
		for _, event := range world.Events() {
			fmt.Println(event.Agent == scout, event.Kind)
		}
	}
	// Output: true arrived
}

// A parallel stage acts on other agents by sending messages.
func ExampleAddMessage() {
	world := must(kernel.New(kernel.Config{}))
	defer world.Close()
	health := kernel.AddColumn[int32](world, "health")
	ogre := must(world.Spawn(kernel.Agent{Radius: 2, Team: 1}))
	*health.Of(ogre) = 100
	for i := range 5 {
		must(world.Spawn(kernel.Agent{Pos: geom.V(10, float32(2*i)), Radius: 0.5}))
	}

	type hit struct {
		target kernel.ID
		damage int32
	}
	hits := kernel.AddMessage(world, func(h hit) { *health.Of(h.target) -= h.damage })
	check(world.AddStage(kernel.Stage{Name: "combat", Every: 4, Run: func(b *kernel.Batch) {
		for _, row := range b.Rows {
			if world.Relation(b.Team[row], 1) == kernel.Enemy {
				hits.Send(b, hit{ogre, 3})
			}
		}
	}}))
	for range 8 { // each archer shoots twice
		world.Step()
	}
	fmt.Println(*health.Of(ogre))
	// Output: 70
}

// Units that are produced later join their rally point's order.
func ExampleWorld_NewOrder() {
	world := must(kernel.New(kernel.Config{}))
	defer world.Close()
	rally := must(world.NewOrder(kernel.To(geom.V(12, 0))))
	for range 3 {
		must(world.Spawn(kernel.Agent{Radius: 0.5, MaxSpeed: 4, Order: rally}))
		for range 100 {
			world.Step()
		}
	}
	fmt.Println(world.Progress(rally))
	// Output: 3 3 <nil>
}

// A renderer draws between two ticks, and may do so on its own goroutine while the world steps.
func ExampleWorld_Publish() {
	world := must(kernel.New(kernel.Config{Dt: 0.1}))
	defer world.Close()
	health := kernel.AddColumn[int32](world, "health")
	frames := world.Publish()
	healthBars := kernel.PublishColumn(frames, health)
	cart := must(world.Spawn(kernel.Agent{Radius: 1, MaxSpeed: 10}))
	*health.Of(cart) = 75
	check(world.Move([]kernel.ID{cart}, kernel.Drive(geom.V(10, 0))))
	world.Step()
	world.Step()

	frame := frames.Latest()
	for row := range frame.IDs {
		fmt.Printf("x = %.1f, health %d\n", frame.At(row, 0.5).X, healthBars.In(frame)[row])
	}
	// Output: x = 1.5, health 75
}
