package kernel_test

import (
	"errors"
	"math"
	"testing"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

func TestEachOrderWeighsDangerForItself(t *testing.T) {
	w := onMap(t, 100, 60)
	danger, goal := must(w.NewCostLayer()), kernel.Exit(geom.R(95, 27, 100, 33))
	healthy, wounded := send(w, walker(8, 30), goal), send(w, walker(3, 30), goal.Avoiding(danger, 5))
	run(w, 20)
	check(w.StampCost(danger, geom.V(55, 23), 20, 4))
	if err := w.RemoveCostLayer(danger); !errors.Is(err, kernel.ErrInvalid) {
		t.Errorf("removing a layer in use: %v", err)
	}
	crossed := crossingsOf(t, w, 55, 600)
	wantCrossing(t, crossed, healthy, 28, 32)
	wantCrossing(t, crossed, wounded, 42, 50)

	check(w.ClearCosts(danger))
	check(w.SetCosts(danger, flow.Grid{Origin: geom.V(50, 20), Step: 20, Width: 1, Values: []float32{9, 9}}))
	scout := send(w, walker(3, 30), goal.Avoiding(danger, 1))
	wantCrossing(t, crossingsOf(t, w, 60, 600), scout, 15, 20.5)
	check(w.RemoveCostLayer(danger))
	if err := w.Move(nil, goal.Avoiding(danger, 1)); !errors.Is(err, kernel.ErrStale) {
		t.Errorf("avoiding a removed layer: %v", err)
	}
}

// A recording could not hold such a goal, and would end there.
func TestWeightIsCheckedEvenWhereNoRouteUsesIt(t *testing.T) {
	w := dividedMap(t)
	wantError(t, w.Move(nil, kernel.Hold().Avoiding(must(w.NewCostLayer()), float32(math.NaN()))), kernel.ErrInvalid, "weight")
}
