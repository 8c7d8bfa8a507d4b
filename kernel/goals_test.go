package kernel_test

import (
	"image"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// onPlaneAndMap runs a test without routes and with them.
func onPlaneAndMap(t *testing.T, test func(t *testing.T, w *kernel.World)) {
	t.Run("plane", func(t *testing.T) { test(t, newWorld(t, kernel.Config{})) })
	t.Run("map", func(t *testing.T) { test(t, onMap(t, 160, 60, image.Rect(30, 0, 32, 25))) })
}

func TestIntoAnArea(t *testing.T) {
	onPlaneAndMap(t, func(t *testing.T, w *kernel.World) {
		area := geom.R(50, 10, 60, 30)
		check(w.Move(spawnBlock(w, geom.V(5, 15), 3, 9), kernel.Into(area)))
		for _, e := range wantEvents(t, run(w, 500), kernel.EventArrived, 9) {
			if !area.Contains(e.Pos) {
				t.Errorf("arrived at %v", e.Pos)
			}
		}
	})
}

func TestAreaTooSmallForItsCrowdStillEndsInArrival(t *testing.T) {
	w := onMap(t, 60, 40)
	check(w.Move(spawnBlock(w, geom.V(5, 15), 6, 36), kernel.Into(geom.R(40, 19, 42, 21))))
	wantEvents(t, run(w, 600), kernel.EventArrived, 36)
}

func TestNearestOfSeveralGoalsWinsByRouteAndIsNamed(t *testing.T) {
	w := onMap(t, 80, 60, image.Rect(30, 0, 32, 50))
	goal := kernel.Any(kernel.To(geom.V(35, 5)), kernel.Any(kernel.Exit(geom.R(0, 0, 4, 9)), kernel.To(geom.V(60, 55))))
	want := map[kernel.ID]int{}
	for target, agent := range []kernel.Agent{walker(50, 10), walker(27, 5), walker(25, 56)} {
		want[send(w, agent, goal)] = target
	}
	events := run(w, 300)
	for _, e := range append(wantEvents(t, events, kernel.EventArrived, 2), wantEvents(t, events, kernel.EventExited, 1)...) {
		if e.Target != want[e.Agent] {
			t.Errorf("%+v, want target %d", e, want[e.Agent])
		}
	}
}

func TestNearAFootprintMeasuresBetweenSurfaces(t *testing.T) {
	for _, reach := range []float32{0, 0.2, 6} {
		for _, radius := range []float32{0.3, 0.5, 1.6} {
			w := onMap(t, 60, 40, image.Rect(20, 0, 22, 25))
			keep := place(w, 40, 10, 46, 16)
			id := send(w, kernel.Agent{Pos: geom.V(5, 5), Radius: radius, MaxSpeed: 4}, kernel.Near(keep, reach))
			wantEvents(t, run(w, 400), kernel.EventArrived, 1)
			pos := posOf(w, id)
			if gap := geom.R(40, 10, 46, 16).Clamp(pos).Sub(pos).Len() - radius; gap > max(reach, radius/10)+1e-3 || gap < reach-0.5 {
				t.Errorf("radius %v, reach %v: stopped at a gap of %v", radius, reach, gap)
			}
			check(w.Lift(keep))
			wantEvents(t, run(w, 2), kernel.EventLost, 1)
			wantState(t, w, kernel.Idle, id)
		}
	}
}

func TestAnyGoesOnToTheTargetsThatAreLeft(t *testing.T) {
	w := onMap(t, 60, 40)
	first, second := place(w, 15, 10, 18, 13), place(w, 45, 30, 48, 33)
	order := must(w.NewOrder(kernel.Any(kernel.Near(first, 1), kernel.Near(second, 1))))
	check(w.Join(order, spawnBlock(w, geom.V(5, 5), 1, 1)...))
	for target, footprint := range []terrain.FootprintID{first, second} {
		if e := wantEvents(t, run(w, 250), kernel.EventArrived, 1)[0]; e.Target != target {
			t.Errorf("%+v", e)
		}
		check(w.Lift(footprint))
	}
	wantEvents(t, run(w, 1), kernel.EventLost, 1)
	check(w.Join(order, w.View().IDs...))
	wantEvents(t, run(w, 1), kernel.EventLost, 1)
}

func TestChaseFollowsAMovingAgent(t *testing.T) {
	onPlaneAndMap(t, func(t *testing.T, w *kernel.World) {
		quarry := send(w, kernel.Agent{Pos: geom.V(80, 5), Radius: 1, MaxSpeed: 1}, kernel.To(geom.V(90, 20)))
		hunter := send(w, walker(5, 5), kernel.Chase(quarry, 2))
		run(w, 600)
		wantState(t, w, kernel.Arrived, hunter)
		wantNear(t, w, hunter, posOf(w, quarry), 3.5)

		check(w.Move([]kernel.ID{quarry}, kernel.To(geom.V(10, 10))))
		check(w.Teleport(quarry, geom.V(10, 10)))
		run(w, 2)
		wantState(t, w, kernel.Moving, hunter)
		run(w, 600)
		wantNear(t, w, hunter, geom.V(10, 10), 3.5)

		check(w.Suspend(quarry))
		wantEvents(t, run(w, 1), kernel.EventLost, 1)
		wantState(t, w, kernel.Idle, hunter)
	})
}

func TestHordeGoesForTheWeakestWall(t *testing.T) {
	w := onMap(t, 60, 30)
	var walls []terrain.FootprintID
	for y := 0; y < 30; y += 10 {
		walls = append(walls, must(w.Place(terrain.Footprint{Cells: image.Rect(30, y, 32, y+10), Cost: 200, Breachable: true})))
	}
	check(w.SetFootprintCost(walls[2], 20))
	goal := kernel.To(geom.V(55, 5))
	orc, peasant := send(w, walker(5, 5), goal.Breaching()), send(w, walker(5, 2), goal)
	var breaches []kernel.Event
	for range 400 {
		if breaches = ofKind(run(w, 1), kernel.EventBreach); len(breaches) > 0 {
			break
		}
	}
	if len(breaches) != 1 || breaches[0].Agent != orc || breaches[0].Footprint != walls[2] || breaches[0].Pos.X < 28 {
		t.Fatalf("%+v", breaches)
	}
	wantState(t, w, kernel.Unreachable, peasant)
	check(w.Lift(walls[2]))
	wantEvents(t, run(w, 400), kernel.EventArrived, 2)
}

func TestSpotsBesideAFootprintAreFreeAndConnected(t *testing.T) {
	w := onMap(t, 60, 40, image.Rect(20, 0, 22, 17), image.Rect(20, 23, 22, 40))
	barracks := place(w, 18, 17, 24, 23) // plugs the gap, and so touches both halves of the map
	place(w, 25, 18, 27, 20)
	for range 3 {
		spots := must(w.SpotsBeside(barracks, walker(50, 20), 15))
		if len(spots) != 15 {
			t.Fatalf("%d spots", len(spots))
		}
		for _, spot := range spots {
			if spot.X < 22 || spot.Sub(geom.V(24, 20)).Len() > 9 || w.Config().Terrain.Depth(terrain.Ground, spot, 0.5) > 0.01 {
				t.Errorf("spot %v", spot)
			}
			for _, id := range w.View().IDs {
				if posOf(w, id).Sub(spot).Len() < 0.999 {
					t.Errorf("spot %v is taken", spot)
				}
			}
			must(w.Spawn(walker(spot.X, spot.Y)))
		}
	}
}
