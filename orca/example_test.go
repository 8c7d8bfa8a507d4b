package orca_test

import (
	"fmt"
	"log"

	"github.com/throng/throng/grid"
	"github.com/throng/throng/orca"
	"github.com/throng/throng/soa"
)

// Two agents that are about to meet each give way by half.
func ExampleSolver() {
	agents := orca.Agents{
		X: []float32{-2, 2}, Y: []float32{0.1, -0.1}, VX: []float32{1, -1}, VY: []float32{0, 0},
		PrefX: []float32{1, -1}, PrefY: []float32{0, 0}, Radius: []float32{0.5, 0.5}, MaxSpeed: []float32{1, 1},
	}
	solver, err := orca.NewSolver(orca.Config{Dt: 0.1}, 1)
	if err != nil {
		log.Fatal(err)
	}
	var index grid.Index
	index.Build(soa.Serial{}, grid.Points{X: agents.X, Y: agents.Y}, grid.StripHeight(0.5))
	solver.Solve(soa.Serial{}, &index, agents, nil)
	fmt.Printf("%.2f %.2f\n", agents.VX, agents.VY)
	// Output: [0.96 -0.96] [0.20 -0.20]
}
