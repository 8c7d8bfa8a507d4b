package astar_test

import (
	"fmt"
	"image"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/astar"
	"github.com/throng/throng/terrain"
)

func Example() {
	m, _ := terrain.New(10, 6, 1)
	_ = m.Fill(0, image.Rect(4, 0, 5, 4), terrain.Blocked)
	grid, _ := astar.NewGrid(m, flow.Body{Radius: 0.5})

	var search astar.GridSearch
	_ = search.Start(grid, geom.V(0.5, 0.5), geom.V(9.5, 0.5), astar.Options{Method: astar.JumpPoints})
	status := search.Run(astar.Unlimited)
	fmt.Printf("%v at %.2f: %v\n", status, search.Cost(), search.Path(nil))
	// Output: found at 12.90: [{0.5 0.5} {3.5 3.5} {3.5 4.5} {5.5 4.5} {9.5 0.5}]
}

func ExampleSectorSearch() {
	m, _ := terrain.New(200, 40, 1)
	_ = m.Fill(0, image.Rect(100, 0, 101, 40), terrain.Blocked)
	router, _ := flow.NewRouter(m, nil, flow.Config{})
	portals, _ := router.NewPortals(flow.Body{Radius: 0.5}, nil, 0)
	sectors := astar.NewSectors(portals)

	var search astar.SectorSearch
	_ = search.Start(sectors, astar.Trip{From: geom.V(5.5, 20.5), Goal: flow.Point(geom.V(190.5, 20.5))}, astar.Options{})
	for search.Run(1000) == astar.Searching {
		continue // a game would go on in its next tick
	}
	fmt.Println(search.Run(0), search.Path(nil))
	// Output: nearest [{{5.5 20.5} 0} {{99.5 20.5} 0}]
}
