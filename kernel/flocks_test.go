package kernel_test

import (
	"errors"
	"fmt"
	"image"
	"testing"

	"github.com/throng/throng/boids"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// hatch spawns a flock with no goal in rows of ten, with velocities in all directions.
func hatch(w *kernel.World, corner geom.Vec2, spacing float32) (ids []kernel.ID) {
	rules := boids.Usual(0.5)
	rules.Cruise = 0.8
	boid := walker(0, 0)
	boid.Flock = must(w.NewFlock(rules))
	for i := range 100 {
		boid.Pos, boid.Vel = corner.Add(geom.V(float32(i%10), float32(i/10)).Scale(spacing)), geom.Direction(float32(i*i)).Scale(min(spacing, 1))
		ids = append(ids, must(w.Spawn(boid)))
	}
	return ids
}

func TestBoidsLineUpAndKeepApartInEveryModel(t *testing.T) {
	for _, model := range []kernel.Model{kernel.Boids, kernel.ORCA, kernel.Crowd} {
		for _, spacing := range []float32{0, 1.6} {
			w := newWorld(t, kernel.Config{Model: model, Workers: 1})
			ids := hatch(w, geom.V(0, 0), spacing)
			run(w, 600)
			var alike, pairs, overlap float32
			for i, a := range ids {
				for _, b := range ids[:i] {
					if p, q := must(w.Agent(a)), must(w.Agent(b)); p.Pos.Sub(q.Pos).Len() < 4 {
						alike, pairs, overlap = alike+p.Vel.Dot(q.Vel)/(3.2*3.2), pairs+1, max(overlap, overlapOf(w, a, b))
					}
				}
			}
			if pairs < 300 || alike < 0.9*pairs || overlap > 0 {
				t.Errorf("%v from spacing %v: %v pairs in range, aligned by %v, overlapping by %v", model, spacing, pairs, alike/pairs, overlap)
			}
			if allocs := testing.AllocsPerRun(70, w.Step); allocs > 0 {
				t.Errorf("%v: %v allocations a tick", model, allocs)
			}
		}
	}
}

func TestBoidsAloneSeekGoalsAndStayOutOfWalls(t *testing.T) {
	ground := must(terrain.New(70, 40, 1))
	check(ground.Fill(terrain.Surface, image.Rect(30, 16, 33, 22), terrain.Blocked))
	w := newWorld(t, kernel.Config{Model: kernel.Boids, Terrain: ground})
	ids, loner := hatch(w, geom.V(2, 12), 1.6), must(w.Spawn(walker(2, 38)))
	check(w.Move(ids, kernel.Exit(geom.R(60, 0, 70, 40))))
	check(w.Move([]kernel.ID{loner}, kernel.Drive(geom.V(1, 0))))
	for range 600 {
		w.Step()
		for view, row := w.View(), 0; row < w.Len(); row++ {
			if depth := ground.Depth(terrain.Ground, view.Pos(row), 0.5); depth > 0.01 {
				t.Fatalf("a boid at %v is %v deep in a wall", view.Pos(row), depth)
			}
		}
	}
	if wantNear(t, w, loner, geom.V(32, 38), 0.01); w.Len() > 10 {
		t.Errorf("%d boids have not reached the exit", w.Len()-1)
	}
}

func TestFlocksAreCheckedAndHashed(t *testing.T) {
	w, rules := newWorld(t, kernel.Config{}), boids.Usual(1)
	flock, id := must(w.NewFlock(rules)), must(w.Spawn(walker(0, 0)))
	before := w.Hash()
	_, err := w.NewFlock(boids.Rules{})
	for i, err := range []error{err, w.SetFlock(id, flock+1), w.SetFlockRules(0, rules), w.SetFlockRules(flock, boids.Rules{Range: 1, Space: 2, Budget: 1})} {
		if !errors.Is(err, kernel.ErrInvalid) || w.Hash() != before {
			t.Errorf("bad call %d: %v", i, err)
		}
	}
	rules.Seek++
	check(w.SetFlockRules(flock, rules))
	between := w.Hash()
	if check(w.SetFlock(id, flock)); between == before || w.Hash() == between || must(w.Agent(id)).Flock != flock {
		t.Error("rules or membership are left out of the hash")
	}
	for range boids.MaxFlocks - 1 {
		must(w.NewFlock(rules))
	}
	if _, err := w.NewFlock(rules); !errors.Is(err, kernel.ErrLimit) {
		t.Errorf("one flock too many: %v", err)
	}
}

func ExampleWorld_NewFlock() {
	world, _ := kernel.New(kernel.Config{Model: kernel.Boids})
	defer world.Close()
	rules := boids.Usual(0.5)
	rules.Cruise = 1
	flock, _ := world.NewFlock(rules)
	left, _ := world.Spawn(kernel.Agent{Pos: geom.V(0, 1), Vel: geom.V(2, 1), Radius: 0.5, MaxSpeed: 3, Flock: flock})
	_, _ = world.Spawn(kernel.Agent{Pos: geom.V(0, -1), Vel: geom.V(2, -1), Radius: 0.5, MaxSpeed: 3, Flock: flock})
	for range 200 {
		world.Step()
	}
	bird, _ := world.Agent(left)
	fmt.Printf("flies along x at %.0f\n", bird.Vel.X)
	// Output: flies along x at 3
}
