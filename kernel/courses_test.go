package kernel_test

import (
	"errors"
	"image"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func TestTargetsCoursesAndReachFollowTheWorld(t *testing.T) {
	w := newWorld(t, kernel.Config{Terrain: must(terrain.New(20, 10, 1))})
	id := must(w.Spawn(walker(3, 5)))
	wall := kernel.Target{Footprint: must(w.Place(terrain.Footprint{Cells: image.Rect(10, 0, 11, 10)}))}
	idle := w.Course(0)
	check(w.Move([]kernel.ID{id}, wall.Within(1)))
	order := w.Course(0).Order()
	if extent, ok := w.Locate(wall); !ok || extent.Gap(geom.V(3, 5), 0.5) != 6.5 || w.Course(0) == idle || !w.HasOrder(order) {
		t.Errorf("the wall is %v, %v, and the course %v", extent, ok, w.Course(0))
	}
	near, far := geom.V(8, 2), geom.V(15, 5)
	for _, open := range []bool{false, true} {
		if open {
			check(w.Lift(wall.Footprint))
		}
		w.Step()
		if reach := w.ReachOf(0, nil); !reach.Has(near) || reach.Has(far) != open || !w.InView(0, near) || w.InView(0, far) != open {
			t.Errorf("with the way open: %v, reach or view is wrong", open)
		}
	}
	if _, ok := w.Locate(wall); ok || w.HasOrder(order) || w.Course(0) != idle || !errors.Is(w.CheckTarget(wall), kernel.ErrStale) {
		t.Error("the lifted wall, or the order that led to it, is still there")
	}
	if !errors.Is(w.CheckTarget(kernel.Target{}), kernel.ErrInvalid) || w.CheckTarget(kernel.Target{Agent: id}) != nil {
		t.Error("CheckTarget is wrong")
	}
}
