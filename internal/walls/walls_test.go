package walls_test

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/halfplane"
	"github.com/throng/throng/internal/walls"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/terrain"
)

// The radii lie on both sides of the size up to which planes are read off the cells.
func TestPermittedStepsStayOutOfWalls(t *testing.T) {
	const cell, size = 0.7, 200
	rng := rand.New(rand.NewPCG(1, 2))
	ground, err := terrain.New(63, 20, cell)
	for i := 0; i < 150 && err == nil; i++ {
		corner := image.Pt(rng.IntN(63), rng.IntN(20))
		err = ground.Fill(0, image.Rectangle{Min: corner, Max: corner.Add(image.Pt(1, 1))}, terrain.Blocked)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, set := range isa.Available() {
		row := func() []float32 { return make([]float32, halfplane.Stride) }
		b, classes, stride := walls.Bodies{Size: size, X: row(), Y: row(), Radius: row(), Reach: row()}, make([]terrain.Class, size), row()
		for i := 0; i < size; {
			b.X[i], b.Y[i], b.Radius[i] = rng.Float32()*63*cell, rng.Float32()*20*cell, 0.1+0.5*rng.Float32()
			stride[i], classes[i] = 0.5*b.Radius[i], []terrain.Class{terrain.Ground, terrain.Air}[rng.IntN(6)/5]
			b.Reach[i] = b.Radius[i] + stride[i]
			if ground.Depth(classes[i], geom.V(b.X[i], b.Y[i]), b.Radius[i]) == 0 {
				i++
			}
		}
		found, forbidden := walls.NewFinder(set, 0).Brush(ground, &b, classes), 0
		for i := range size {
			pos, near := geom.V(b.X[i], b.Y[i]), ground.Depth(classes[i], geom.V(b.X[i], b.Y[i]), b.Radius[i]+stride[i]) > 0
			for range 50 {
				step, permitted := geom.Direction(7*rng.Float32()).Scale(stride[i]*rng.Float32()), true
				for j := range found.Counts[i-i%set.Lanes()] {
					permitted = permitted && found.Planes.Load(j, i).Violation(step) <= 0
				}
				if depth := ground.Depth(classes[i], pos.Add(step), b.Radius[i]); permitted && depth > 1e-5 || !permitted && !near {
					t.Fatalf("%v: the step %v from %v is permitted: %v, and ends %v deep", set, step, pos, permitted, depth)
				}
				if !permitted {
					forbidden++
				}
			}
		}
		if forbidden < 100 {
			t.Errorf("%v: only %d steps were forbidden", set, forbidden)
		}
	}
}
