package kernel_test

import (
	"bytes"
	"fmt"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

func ExampleWorld_Restore() {
	world := must(kernel.New(kernel.Config{}))
	defer world.Close()
	gold := []int{100}
	kernel.AddState(world, "gold", &gold)

	var before, after kernel.Snapshot
	check(world.Save(&before))
	gold[0] -= 30
	check(world.Save(&after))
	fmt.Println(kernel.Diff(&before, &after))

	check(world.Restore(&before))
	fmt.Println(gold)
	// Output:
	// gold: 100 against 70
	// [100]
}

func ExampleOpen() {
	world := must(kernel.New(kernel.Config{}))
	defer world.Close()
	id := must(world.Spawn(kernel.Agent{Radius: 0.5, MaxSpeed: 4}))
	check(world.Move([]kernel.ID{id}, kernel.To(geom.V(10, 0))))

	var saved kernel.Snapshot
	var file bytes.Buffer
	check(world.Save(&saved))
	must(saved.WriteTo(&file))

	joiner := must(kernel.Open(must(kernel.ReadSnapshot(&file)), kernel.Config{Workers: 1}, nil))
	defer joiner.Close()
	world.Step()
	joiner.Step()
	fmt.Println(joiner.Hash() == world.Hash())
	// Output: true
}
