// Package everycall is for tests that need a call of every method that changes a World.
package everycall

import (
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/boids"
	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// Ops lists the methods.
func Ops() (ops []kernel.Op) {
	for op := kernel.Op(1); !strings.Contains(op.String(), "("); op++ {
		ops = append(ops, op)
	}
	return ops
}

// World returns an empty World on a small map, which is closed when the test ends.
func World(t testing.TB) *kernel.World {
	ground, err := terrain.New(40, 40, 1)
	if err != nil {
		t.Fatal(err)
	}
	w, err := kernel.New(kernel.Config{Terrain: ground, Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

// script ends the test when a call fails.
type script struct{ testing.TB }

func (s script) did(errs ...error) {
	s.Helper()
	for i, err := range errs {
		if err != nil {
			s.Fatalf("call %d: %v", i+1, err)
		}
	}
}

// Things is one of each kind of thing that calls name.
type Things struct {
	IDs   []kernel.ID
	Rally kernel.Order
	House terrain.FootprintID
	Door  kernel.LinkID
	Layer kernel.CostLayer
	Flock kernel.Flock
}

var door = kernel.Link{From: geom.V(5, 30), To: geom.V(30, 30), Cost: 2, Time: 0.2, TwoWay: true, Owners: 1, MaxRadius: 2}

// Furnish makes them.
func Furnish(t testing.TB, w *kernel.World) (made Things) {
	var errs [5]error
	made.Rally, errs[0] = w.NewOrder(kernel.Into(geom.R(30, 5, 36, 12)))
	made.House, errs[1] = w.Place(terrain.Footprint{Cells: image.Rect(18, 8, 22, 12), Cost: 9, Breachable: true, Height: 2})
	made.Door, errs[2] = w.AddLink(door)
	made.Layer, errs[3] = w.NewCostLayer()
	made.Flock, errs[4] = w.NewFlock(boids.Usual(0.5))
	script{t}.did(errs[:]...)
	for i := range 12 {
		id, err := w.Spawn(kernel.Agent{
			Pos: geom.V(3, float32(3+2*i)), Vel: geom.V(1, 0), Radius: 0.5, MaxSpeed: 4, Team: kernel.Team(i % 2), Order: made.Rally,
		})
		script{t}.did(err)
		made.IDs = append(made.IDs, id)
	}
	return made
}

// Play furnishes a World, and calls every other method on it, with some steps between.
func Play(t testing.TB, w *kernel.World) {
	made := Furnish(t, w)
	id, rules, shut := made.IDs, boids.Usual(0.4), door
	shut.Off = true
	step := func(errs ...error) {
		t.Helper()
		script{t}.did(errs...)
		for range 4 {
			w.Step()
		}
	}
	_, err := w.Do(kernel.Call{Op: kernel.OpNote, Data: []byte("gg")})
	step(err,
		w.StampCost(made.Layer, geom.V(12, 12), 4, 6),
		w.Move(id[:2], kernel.Any(kernel.Near(made.House, 1), kernel.Exit(geom.R(0, 36, 4, 40))).Breaching().Avoiding(made.Layer, 2)),
		w.MoveEach(id[2:4], []geom.Vec2{geom.V(20, 20), geom.V(22, 20)}),
		w.Move(id[4:5], kernel.Chase(id[0], 1)), w.Move(id[5:6], kernel.Drive(geom.V(1, 1))), w.Move(id[6:7], kernel.Hold()),
		w.SetHandling(id[7], kernel.Handling{Accel: 8, TurnRate: 3}), w.SetHeading(id[7], geom.V(0, 1)),
		w.SetTraits(id[8], kernel.Traits{Mass: 3, Priority: -2}), w.SetFlock(id[9], made.Flock), w.Suspend(id[10]))
	step(w.Retarget(made.Rally, kernel.To(geom.V(33, 33))), w.Join(made.Rally, id[5], id[6]),
		w.Teleport(id[2], geom.V(10, 20)), w.Resume(id[10], geom.V(12, 30)), w.SetVelocity(id[3], geom.V(0, -2)),
		w.SetRadius(id[8], 0.7), w.SetMaxSpeed(id[9], 2), w.SetTeam(id[0], 3), w.Impulse(id[1], geom.V(5, 0)), w.Guide(id[11], geom.V(4, 26)),
		w.SetRelation(0, 1, kernel.Ally), w.SetPushing(kernel.Enemy, true), w.SetDrag(terrain.Ground, 0.5), w.SetFlockRules(made.Flock, rules))
	step(w.SetFootprintCost(made.House, 4), w.SetFootprintTarget(made.House, kernel.FootprintTarget{Team: 2, Priority: 1}),
		w.SetLink(made.Door, shut), w.SetCosts(made.Layer, flow.Grid{Origin: geom.V(4, 4), Step: 4, Width: 2, Values: []float32{1, 2, 3, 4}}),
		w.Fill(terrain.Surface, image.Rect(8, -2, 12, 10), 5), w.SetHeight(image.Rect(1, 1, 5, 5), 2),
		w.AddObstacle([]geom.Vec2{geom.V(25, 15), geom.V(28, 15), geom.V(26, 19)}, terrain.Surface, 1))
	step(w.Move(id[:2], kernel.Stop()), w.Remove(id[4]), w.Release(made.Rally), w.Lift(made.House), w.RemoveLink(made.Door),
		w.ClearCosts(made.Layer), w.ClearHeight(image.Rect(1, 1, 3, 3)))
	step(w.RemoveCostLayer(made.Layer))
}

// Calls returns the calls that play makes on a World.
func Calls(t testing.TB, w *kernel.World, play func()) []kernel.Call {
	var seen collector
	script{t}.did(w.Observe(&seen))
	play()
	script{t}.did(w.Observe(nil))
	return seen
}

type collector []kernel.Call

func (c *collector) Called(call *kernel.Call) {
	kept := *call
	kept.IDs, kept.Points = slices.Clone(call.IDs), slices.Clone(call.Points)
	*c = append(*c, kept)
}

func (*collector) Wrote(*kernel.Patch) {}
func (*collector) Replaced()           {}
func (*collector) Stepping()           {}
func (*collector) Stepped()            {}
