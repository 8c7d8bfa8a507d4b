package mesh_test

import (
	"fmt"
	"image"
	"log"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/nav/mesh"
	"github.com/throng/throng/nav/mesh/obj"
	"github.com/throng/throng/terrain"
)

func Example() {
	ground, _ := terrain.New(40, 20, 1)
	ways, err := mesh.FromTerrain(ground, terrain.Ground, 0.5)
	if err != nil {
		log.Fatal(err)
	}
	query := ways.NewQuery()
	for _, wall := range []image.Rectangle{image.Rect(18, 0, 22, 12), image.Rect(18, 12, 22, 20)} {
		_, _ = ground.Place(terrain.Footprint{Cells: wall})
		ways.Update()
		path := query.Find(mesh.At(5, 5), mesh.At(35, 5))
		fmt.Printf("%v after %.1f, at %.1f\n", path.Status, path.Cost, path.Points[len(path.Points)-1].Vec2)
	}
	// Output:
	// reached after 34.1, at {35.0 5.0}
	// cut off after 12.5, at {17.5 5.0}
}

func ExampleFromOutlines() {
	ways, err := mesh.FromOutlines([]mesh.Outline{
		{Boundary: []geom.Vec2{{X: 0, Y: 0}, {X: 10, Y: 0}, {X: 10, Y: 10}, {X: 0, Y: 10}}},
		{Boundary: []geom.Vec2{{X: 13, Y: 0}, {X: 25, Y: 5}, {X: 13, Y: 10}}},
	}, nil, 0.5)
	if err != nil {
		log.Fatal(err)
	}
	_ = ways.SetLinks([]mesh.Link{{From: mesh.At(9, 8), To: mesh.At(14, 8), TwoWay: true}})
	for _, p := range ways.NewQuery().Find(mesh.At(2, 2), mesh.At(20, 5)).Points {
		fmt.Println(p.Vec2, p.Link != mesh.NoLink)
	}
	// Output:
	// {2 2} false
	// {9 8} true
	// {14 8} false
	// {20 5} false
}

// A squad walks out from under a deck, up a ramp and back over where it started. The World knows nothing of
// the level: the game leads each agent along its path, keeps its height, and keeps it on the mesh.
func Example_crowd() {
	level, err := obj.Load("testdata/bridge.obj")
	if err != nil {
		log.Fatal(err)
	}
	ways, err := mesh.Bake(level, mesh.BakeConfig{Radius: 0.4})
	if err != nil {
		log.Fatal(err)
	}
	world, _ := kernel.New(kernel.Config{})
	defer world.Close()

	type walker struct {
		id       kernel.ID
		at, goal mesh.Point
	}
	var squad []walker
	for i := range 6 {
		spot := geom.V(40+2*float32(i%2), 18+2*float32(i/2))
		id, _ := world.Spawn(kernel.Agent{Pos: spot, Radius: 0.4, MaxSpeed: 4})
		squad = append(squad, walker{id, mesh.Point{Vec2: spot}, mesh.Point{Vec2: spot, Height: 4}})
	}
	query := ways.NewQuery()
	for range 900 {
		for i := range squad {
			w := &squad[i]
			agent, _ := world.Agent(w.id)
			// The last height picks the floor. Others may have pushed the agent over an edge.
			if w.at, _ = ways.Nearest(mesh.Point{Vec2: agent.Pos, Height: w.at.Height}); w.at.Vec2 != agent.Pos {
				_ = world.Teleport(w.id, w.at.Vec2)
			}
			rest := query.Find(w.at, w.goal).Points[1:]
			for len(rest) > 1 && rest[0].Sub(w.at.Vec2).Len() < 0.3 {
				rest = rest[1:]
			}
			_ = world.MoveEach([]kernel.ID{w.id}, []geom.Vec2{rest[0].Vec2})
		}
		world.Step()
	}
	arrived := 0
	for _, w := range squad {
		if w.at.Sub(w.goal.Vec2).Len() < 1 && w.at.Height > 3.9 {
			arrived++
		}
	}
	fmt.Println(arrived, "on the deck")
	// Output: 6 on the deck
}
