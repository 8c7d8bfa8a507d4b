package kernel_test

import (
	"fmt"
	"image"
	"log"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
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

// A tower defence refuses the tower that would seal the maze.
func ExampleWorld_WouldCut() {
	world := must(kernel.New(kernel.Config{Terrain: must(terrain.New(40, 6, 1))}))
	defer world.Close()
	base := must(world.NewOrder(kernel.Exit(geom.R(38, 0, 40, 6))))
	creep := kernel.Agent{Pos: geom.V(1, 3), Radius: 0.5}

	for y := 0; y < 6; y += 2 {
		tower := terrain.Footprint{Cells: image.Rect(20, y, 22, y+2)}
		if must(world.WouldCut(tower, base, creep)) {
			fmt.Println("refused at", y)
			continue
		}
		must(world.Place(tower))
		fmt.Println("built at", y)
	}
	// Output:
	// built at 0
	// built at 2
	// refused at 4
}

// A walled-out orc goes for the weakest stretch of wall, and the game hears which.
func ExampleGoal_Breaching() {
	world := must(kernel.New(kernel.Config{Terrain: must(terrain.New(40, 20, 1))}))
	defer world.Close()
	names := map[terrain.FootprintID]string{
		must(world.Place(terrain.Footprint{Cells: image.Rect(20, 0, 21, 10), Cost: 200, Breachable: true})): "stone",
		must(world.Place(terrain.Footprint{Cells: image.Rect(20, 10, 21, 20), Cost: 30, Breachable: true})): "wood",
	}
	orc := must(world.Spawn(kernel.Agent{Pos: geom.V(5, 3), Radius: 0.5, MaxSpeed: 4}))
	check(world.Move([]kernel.ID{orc}, kernel.To(geom.V(35, 3)).Breaching()))
	for range 300 {
		world.Step()
		for _, event := range world.Events() {
			fmt.Println(event.Kind, names[event.Footprint])
			if event.Kind == kernel.EventBreach {
				check(world.Lift(event.Footprint))
			}
		}
	}
	// Output:
	// breach wood
	// arrived
}
