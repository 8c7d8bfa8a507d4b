package kernel_test

import (
	"fmt"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

func ExampleRay() {
	world := must(kernel.New(kernel.Config{}))
	defer world.Close()
	for i, team := range []kernel.Team{0, 1, 1} {
		must(world.Spawn(kernel.Agent{Pos: geom.V(float32(5*i+5), 0), Radius: 0.5, Team: team}))
	}
	shot := kernel.Ray(geom.V(0, 0), geom.V(30, 0), 0)
	hit, _ := world.Nearest(shot, world.Enemies(0))
	fmt.Println("the shot hits", hit.Agent, "after", hit.Distance)
	fmt.Println("the blast catches", len(world.Find(kernel.Circle(geom.V(hit.Distance, 0), 4.5), kernel.Filter{}, nil)))
	// Output:
	// the shot hits 1v1 after 9.5
	// the blast catches 2
}

func ExampleWorld_NearestEnemies() {
	world := must(kernel.New(kernel.Config{}))
	defer world.Close()
	threat := kernel.AddColumn[float32](world, "threat")
	must(world.Spawn(kernel.Agent{Radius: 0.5}))
	must(world.Spawn(kernel.Agent{Pos: geom.V(3, 0), Radius: 0.5, Team: 1}))
	healer := must(world.Spawn(kernel.Agent{Pos: geom.V(0, 8), Radius: 0.5, Team: 1}))
	*threat.Of(healer) = 5

	chosen := make([]kernel.Hit, world.Len())
	world.NearestEnemies(kernel.Targeting{Range: 10}, chosen)
	fmt.Println("the nearest is at", chosen[0].Distance)
	world.NearestEnemies(kernel.Targeting{Range: 10, Priority: threat.Rows()}, chosen)
	fmt.Println("by priority, the healer:", chosen[0].Agent == healer)
	// Output:
	// the nearest is at 2.5
	// by priority, the healer: true
}
