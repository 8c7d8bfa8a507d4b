package kernel_test

import (
	"fmt"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

func ExampleView_Leads() {
	world, _ := kernel.New(kernel.Config{Workers: 1})
	defer world.Close()
	march, _ := world.NewOrder(kernel.To(geom.V(100, 0)))
	for x, order := range []kernel.Order{march, march, 0} { // The last is idle.
		_, _ = world.Spawn(kernel.Agent{Pos: geom.V(float32(5*x), 0), Radius: 0.5, MaxSpeed: 1, Team: 1, Order: order})
	}
	world.Step()

	view, target := world.View(), make([]kernel.Hit, 1)
	world.NearestEnemiesOf([]kernel.Tower{{Range: 20}}, kernel.Targeting{Priority: view.Leads(nil)}, target)
	fmt.Printf("%.0f\n", view.X[target[0].Row])
	// Output: 5
}
