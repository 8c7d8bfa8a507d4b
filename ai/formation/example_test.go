package formation_test

import (
	"fmt"
	"log"

	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

func check[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func squad(world *kernel.World, n int) (ids []kernel.ID) {
	for i := range n {
		ids = append(ids, check(world.Spawn(kernel.Agent{Pos: geom.V(2*float32(i), 0), Radius: 0.5, MaxSpeed: 4})))
	}
	return ids
}

func Example() {
	world := check(kernel.New(kernel.Config{}))
	defer world.Close()
	formations := check(formation.New(world))

	ids := squad(world, 3)
	check(formations.Move(ids, formation.Dragged(geom.V(10, 8), geom.V(20, 8))))
	for len(formations.Events()) == 0 {
		world.Step()
	}
	fmt.Println(formations.Events()[0].Phase)
	for _, id := range ids {
		fmt.Printf("%.0f\n", check(world.Agent(id)).Pos)
	}
	// Output:
	// formed
	// {10 8}
	// {15 8}
	// {20 8}
}

func ExampleManager_Define() {
	world := check(kernel.New(kernel.Config{}))
	defer world.Close()
	formations := check(formation.New(world))

	echelon := formations.Define(func(radii []float32, gap float32, slots []geom.Vec2) {
		for i := 1; i < len(slots); i++ {
			step := radii[i-1] + gap + radii[i]
			slots[i] = slots[i-1].Sub(geom.V(step, step)) // behind, and to the right
		}
	})
	plan := formation.Plan{At: geom.V(30, 30), Facing: geom.V(1, 0), Shape: echelon}
	fmt.Println(check(formations.Preview(squad(world, 3), plan, nil)))
	// Output: [{30 30} {28.5 28.5} {27 27}]
}
