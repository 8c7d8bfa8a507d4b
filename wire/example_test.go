package wire_test

import (
	"fmt"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/wire"
)

func Example() {
	world, _ := kernel.New(kernel.Config{})
	defer world.Close()
	scout, _ := world.Spawn(kernel.Agent{Radius: 0.5, MaxSpeed: 4})
	knight, _ := world.Spawn(kernel.Agent{Pos: geom.V(2, 0), Radius: 0.5, MaxSpeed: 2})

	// One player sends an order.
	message, _ := wire.Append(nil, kernel.Call{Op: kernel.OpMove, IDs: []kernel.ID{scout, knight}, Goal: kernel.To(geom.V(9, 9))})

	// By the time that all carry it out, the scout has died.
	_ = world.Remove(scout)
	calls, _ := wire.Decode(message)
	for _, call := range calls {
		_, _ = world.Do(call.Only(world.Alive))
	}
	state, _ := world.State(knight)
	fmt.Println(len(message), "bytes;", state)
	// Output: 16 bytes; moving
}
