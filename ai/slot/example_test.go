package slot_test

import (
	"fmt"
	"log"

	"github.com/throng/throng/ai/slot"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// Six fit round a target of their own size, and the rest wait.
func Example() {
	world, err := kernel.New(kernel.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close()
	slots, _ := slot.New(world, slot.Config{})

	hero, _ := world.Spawn(kernel.Agent{Pos: geom.V(20, 0), Radius: 0.5, Team: 1})
	for i := range 10 {
		id, _ := world.Spawn(kernel.Agent{Pos: geom.V(0, float32(i)), Radius: 0.5, MaxSpeed: 4})
		_ = slots.Claim(id, kernel.Target{Agent: hero}, slot.Request{})
	}
	for range 300 {
		world.Step()
	}
	count := map[string]int{}
	for _, id := range world.View().IDs {
		if status := slots.Status(id); status.InPlace {
			count[status.Phase.String()]++
		}
	}
	fmt.Println(count)
	// Output: map[holding:6 waiting:4]
}
