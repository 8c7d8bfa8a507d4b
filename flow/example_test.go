package flow_test

import (
	"fmt"
	"image"
	"log"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// walledMap has a wall from its north edge, which leaves a gap in the south.
func walledMap() *terrain.Map {
	m, err := terrain.New(100, 60, 1)
	if err == nil {
		err = m.Fill(0, image.Rect(50, 0, 52, 50), terrain.Blocked)
	}
	if err != nil {
		log.Fatal(err)
	}
	return m
}

func ExampleRouter() {
	router, err := flow.NewRouter(walledMap(), nil, flow.Config{})
	if err != nil {
		log.Fatal(err)
	}
	route, err := router.Open(flow.Request{Body: flow.Body{Radius: 0.5}, Goals: []flow.Goal{flow.Point(geom.V(90, 10))}})
	if err != nil {
		log.Fatal(err)
	}
	defer router.Release(route)

	pos := geom.V(10, 10)
	for tick := range 500 {
		router.Update()
		heading := router.Sample(0, route, pos)
		if tick < 2 {
			fmt.Printf("%v, %.0f to go\n", heading.Status, heading.Distance)
		}
		pos = pos.Add(heading.Dir.Scale(min(0.25, heading.Distance)))
	}
	fmt.Printf("at %.1f, %.1f\n", pos.X, pos.Y)
	// Output:
	// pending, 80 to go
	// ready, 116 to go
	// at 90.0, 10.0
}

func ExampleRouter_WouldCut() {
	router, err := flow.NewRouter(walledMap(), nil, flow.Config{})
	if err != nil {
		log.Fatal(err)
	}
	creeps := flow.Request{Body: flow.Body{Radius: 0.5}, Goals: []flow.Goal{flow.Area(geom.R(95, 0, 100, 60))}}
	spawns := []geom.Vec2{geom.V(5, 5), geom.V(5, 55)}
	for _, cells := range []image.Rectangle{image.Rect(50, 50, 52, 59), image.Rect(50, 50, 52, 60)} {
		fmt.Println(router.WouldCut(creeps, terrain.Footprint{Cells: cells}, spawns))
	}
	// Output:
	// false <nil>
	// true <nil>
}

func ExampleField() {
	ground, err := flow.NewGround(walledMap(), flow.Body{Radius: 0.5})
	if err != nil {
		log.Fatal(err)
	}
	var field flow.Field
	if err := field.Build(ground, flow.Point(geom.V(90, 10))); err != nil {
		log.Fatal(err)
	}
	heading := field.At(geom.V(60, 50))
	fmt.Printf("%.1f, %.1f for %.0f\n", heading.Dir.X, heading.Dir.Y, heading.Distance)
	// Output: 0.6, -0.8 for 50
}
