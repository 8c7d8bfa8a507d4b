package terrain_test

import (
	"fmt"
	"image"
	"log"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

func ExampleMap_Place() {
	ground, err := terrain.New(64, 64, 1)
	if err != nil {
		log.Fatal(err)
	}
	gate, err := ground.Place(terrain.Footprint{Cells: image.Rect(10, 10, 14, 11), Cost: 40, Breachable: true})
	if err != nil {
		log.Fatal(err)
	}
	cell := image.Pt(11, 10)
	fmt.Println(ground.Cost(terrain.Ground, cell), ground.SolidCell(terrain.Ground, cell))
	if err := ground.Lift(gate); err != nil {
		log.Fatal(err)
	}
	fmt.Println(ground.Cost(terrain.Ground, cell), ground.SolidCell(terrain.Ground, cell))
	// Output:
	// 40 true
	// 1 false
}

func ExampleMap_AddObstacle() {
	plane := terrain.Plane()
	if err := plane.AddObstacle([]geom.Vec2{geom.V(0, 0), geom.V(4, 0), geom.V(4, 4)}, terrain.Surface); err != nil {
		log.Fatal(err)
	}
	fmt.Println(plane.Depth(terrain.Ground, geom.V(2, -0.25), 1))
	// Output: 0.75
}
