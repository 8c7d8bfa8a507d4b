package orca_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/orca"
	"github.com/throng/throng/terrain"
)

// solveOnEveryBackEnd returns a solved copy of before, and fails unless all back ends agree.
func solveOnEveryBackEnd(t *testing.T, before *crowd, config orca.Config, ground *terrain.Map) *crowd {
	t.Helper()
	var first *crowd
	for _, config.ISA = range isa.Available() {
		after := &crowd{Agents: before.Agents}
		after.VX, after.VY = slices.Clone(before.VX), slices.Clone(before.VY)
		after.solve(newSolver(t, config), ground)
		if first == nil {
			first = after
		}
		if !sameBits(after.VX, first.VX) || !sameBits(after.VY, first.VY) {
			t.Fatalf("%v differs from %v", config.ISA, isa.Available()[0])
		}
	}
	return first
}

// rubble has single cells, thin walls, and stars, which have convex and concave corners.
func rubble(t *testing.T, rng *rand.Rand) *terrain.Map {
	ground, err := terrain.New(60, 60, 1)
	if err != nil {
		t.Fatal(err)
	}
	for range 150 {
		corner := geom.V(rng.Float32()*59, rng.Float32()*20)
		if err := ground.Fill(0, ground.CellsIn(geom.Rect{Min: corner, Max: corner.Add(geom.V(1, 1))}), terrain.Blocked); err != nil {
			t.Fatal(err)
		}
	}
	for i := range 24 {
		var points []geom.Vec2
		corners := []int{2, 3, 8}[i%3]
		for c := range corners {
			sin, cos := math.Sincos(2*math.Pi*float64(c)/float64(corners) + float64(i))
			points = append(points, geom.V(float32(i%6*10+5), float32(i/6*10+25)).Add(geom.V(float32(cos), float32(sin)).Scale(float32(4-c%2*2))))
		}
		if err := ground.AddObstacle(points, 0); err != nil {
			t.Fatal(err)
		}
	}
	return ground
}

func TestNoVelocityReachesAWallWithinTheHorizon(t *testing.T) {
	const horizon = 1.5
	rng := rand.New(rand.NewPCG(13, 14))
	ground := rubble(t, rng)
	square := func(side float32) geom.Vec2 { return geom.V(rng.Float32()-0.5, rng.Float32()-0.5).Scale(side) }
	var before crowd
	for len(before.X) < 1200 {
		body := body{Pos: square(60).Add(geom.V(30, 30)), Vel: square(3), Radius: 0.2 + rng.Float32()/3, MaxSpeed: 2, Preferred: square(9)}
		if ground.Depth(terrain.Ground, body.Pos, body.Radius) == 0 {
			before.add(body)
			before.Class = append(before.Class, []terrain.Class{terrain.Ground, terrain.Ground, terrain.Air}[rng.IntN(3)])
		}
	}
	deepest := func(c *crowd, i int, class terrain.Class) (depth float32) {
		for step := range 16 {
			at := geom.V(c.X[i], c.Y[i]).Add(geom.V(c.VX[i], c.VY[i]).Scale(horizon * float32(step) / 15))
			depth = max(depth, ground.Depth(class, at, c.Radius[i]))
		}
		return depth
	}
	after := solveOnEveryBackEnd(t, &before, orca.Config{Dt: 0.1, ObstacleHorizon: horizon}, ground)
	flownOver := 0
	for i, class := range before.Class {
		if depth := deepest(after, i, class); depth > 1e-3 {
			t.Errorf("agent %d would go %v into a wall", i, depth)
		}
		if deepest(after, i, terrain.Ground) > 0.1 {
			flownOver++
		}
	}
	if flownOver < 50 {
		t.Errorf("only %d flyers head over walls", flownOver)
	}
}

func TestDegeneratePlacesStayFinite(t *testing.T) {
	ground := terrain.Plane()
	if err := ground.AddObstacle([]geom.Vec2{{X: 0, Y: 0}, {X: 4, Y: 0}}, 0); err != nil {
		t.Fatal(err)
	}
	c := new(crowd)
	for _, pos := range []geom.Vec2{{}, {X: 4}, {X: 2}, {X: 4.5}, {X: 2, Y: 0.5}, {Y: -1e-30}, {X: 9, Y: 9}, {X: 9, Y: 9}, {X: 9, Y: 9}} {
		c.add(body{Pos: pos, Radius: 0.5, MaxSpeed: 2})
	}
	c.add(body{Pos: geom.V(9, 9), Radius: 0.5})
	for range 30 {
		c = solveOnEveryBackEnd(t, c, orca.Config{Dt: 0.1}, ground)
		c.move(0.1)
	}
	for i := range c.X {
		if !geom.V(c.X[i], c.Y[i]).Finite() {
			t.Errorf("agent %d is at (%v, %v)", i, c.X[i], c.Y[i])
		}
	}
	if apart := geom.V(c.X[6]-c.X[7], c.Y[6]-c.Y[7]).Len(); apart < 0.9 {
		t.Errorf("coincident agents end %v apart", apart)
	}
}
