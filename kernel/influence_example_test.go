package kernel_test

import (
	"fmt"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// A wounded soldier walks round a tower's range, and a healthy one through it.
func ExampleWorld_NewDanger() {
	world := must(kernel.New(kernel.Config{Terrain: must(terrain.New(80, 60, 1))}))
	defer world.Close()
	m := must(world.AddInfluence(influence.Config{CellSize: 2}))
	fire := must(world.AddPresence(m, "fire", kernel.Stance{Team: 0, Enemy: 1}, influence.Source{Falloff: influence.Constant}))
	check(fire.SetBeacons(influence.Beacon{Pos: geom.V(40, 30), Radius: 15, Strength: 1, Team: 1}))
	danger := must(world.NewDanger(fire))

	for _, weight := range []float32{0.1, 10} {
		id := must(world.Spawn(kernel.Agent{Pos: geom.V(3, 30), Radius: 0.5, MaxSpeed: 4}))
		check(world.Move([]kernel.ID{id}, kernel.Exit(geom.R(76, 29, 80, 31)).Avoiding(danger, weight)))
		underFire := false
		for ; world.Alive(id); world.Step() {
			underFire = underFire || fire.At(must(world.Agent(id)).Pos) == 1
		}
		fmt.Println("weight", weight, "under fire:", underFire)
	}
	// Output:
	// weight 0.1 under fire: true
	// weight 10 under fire: false
}
