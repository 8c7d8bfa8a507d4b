package kernel_test

import (
	"image"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func wantAtRest(t *testing.T, w *kernel.World) {
	t.Helper()
	x, y := slices.Clone(w.View().X), slices.Clone(w.View().Y)
	run(w, 20)
	for _, column := range [][]float32{x, y} {
		slices.Sort(column) // rows may have moved
	}
	if !slices.Equal(x, slices.Sorted(slices.Values(w.View().X))) || !slices.Equal(y, slices.Sorted(slices.Values(w.View().Y))) {
		t.Error("some agent is still moving")
	}
}

func TestAgentsStopOnGoalsInCostlyGround(t *testing.T) {
	for _, cost := range []uint8{20, 254} {
		for i := range 8 {
			ground := walledMap(40, 20)
			check(ground.Fill(0, image.Rect(10, 0, 40, 20), cost))
			w := newWorld(t, kernel.Config{Terrain: ground, Workers: 1})
			id, goal := must(w.Spawn(kernel.Agent{Pos: geom.V(5, 10), Radius: 0.3, MaxSpeed: 10})), geom.V(30+float32(i)/15, 10.3)
			check(w.Move([]kernel.ID{id}, kernel.To(goal)))
			run(w, 100)
			wantState(t, w, kernel.Arrived, id)
			wantNear(t, w, id, goal, 0.1)
		}
	}
}

func TestAQuickChaserDoesNotCircleItsQuarry(t *testing.T) {
	for i := range 8 {
		w := newWorld(t, kernel.Config{Terrain: walledMap(40, 20), Workers: 1, Dt: 0.1})
		quarry := must(w.Spawn(walker(30+float32(i)/8, 10)))
		id := must(w.Spawn(kernel.Agent{Pos: geom.V(5, 9), Radius: 0.5, MaxSpeed: 10}))
		check(w.Move([]kernel.ID{id}, kernel.Chase(quarry, 0.5)))
		run(w, 100)
		wantState(t, w, kernel.Arrived, id)
	}
}

func TestReachAcrossAWallNeedsNoSpareStride(t *testing.T) {
	w := newWorld(t, kernel.Config{Terrain: walledMap(40, 20, image.Rect(20, 0, 22, 20))})
	tower := must(w.Place(terrain.Footprint{Cells: image.Rect(25, 8, 28, 12)}))
	id := must(w.Spawn(walker(5, 10)))
	check(w.Move([]kernel.ID{id}, kernel.Near(tower, 5.1)))
	run(w, 150)
	wantState(t, w, kernel.Arrived, id)
}

func TestAnAreaThinnerThanABodyAlongAWallIsReached(t *testing.T) {
	strip := geom.R(39.7, 0, 40, 20)
	for kind, goal := range map[kernel.EventKind]kernel.Goal{kernel.EventExited: kernel.Exit(strip), kernel.EventArrived: kernel.Into(strip)} {
		w := newWorld(t, kernel.Config{Terrain: walledMap(40, 20)})
		check(w.Move(spawnBlock(w, geom.V(25, 5), 1, 4), goal))
		wantEvents(t, run(w, 150), kind, 4)
	}
}

func TestAgentsWithUnreachableGoalsOfTheirOwnComeToRest(t *testing.T) {
	w := newWorld(t, kernel.Config{Terrain: walledMap(40, 20)})
	near := must(w.Place(terrain.Footprint{Cells: image.Rect(20, 0, 22, 20)}))
	far := must(w.Place(terrain.Footprint{Cells: image.Rect(32, 0, 34, 20)}))
	ids := spawnBlock(w, geom.V(3, 5), 3, 12)
	var goals []geom.Vec2
	for i := range ids {
		goals = append(goals, geom.V(35+float32(i%3)*1.5, 8+float32(i/3)*1.5))
	}
	check(w.MoveEach(ids, goals))
	run(w, 400)
	wantState(t, w, kernel.Unreachable, ids...)
	wantAtRest(t, w)

	check(w.Lift(near))
	run(w, 400)
	for _, id := range ids {
		wantNear(t, w, id, geom.V(31, 10), 5)
	}
	wantAtRest(t, w)

	check(w.Lift(far))
	wantEvents(t, run(w, 5), kernel.EventReachable, len(ids))
}

func TestAnArcherJustOutOfRangeAtAWallWalksRoundOrSaysItCannot(t *testing.T) {
	for wallEnd, want := range map[int]kernel.State{24: kernel.Arrived, 30: kernel.Unreachable} {
		w := newWorld(t, kernel.Config{Terrain: walledMap(40, 30, image.Rect(20, 0, 22, wallEnd))})
		tower := must(w.Place(terrain.Footprint{Cells: image.Rect(25, 8, 28, 12)}))
		id := must(w.Spawn(walker(5, 10)))
		check(w.Move([]kernel.ID{id}, kernel.Near(tower, 4.7)))
		run(w, 300)
		wantState(t, w, want, id)
	}
}

func TestASwordsmanWalksRoundAWallThatABuildingLeansOn(t *testing.T) {
	w := newWorld(t, kernel.Config{Terrain: walledMap(40, 30, image.Rect(20, 0, 21, 24))})
	tower := must(w.Place(terrain.Footprint{Cells: image.Rect(21, 8, 24, 12)}))
	id := must(w.Spawn(walker(5, 10)))
	check(w.Move([]kernel.ID{id}, kernel.Near(tower, 0.6)))
	run(w, 300)
	wantState(t, w, kernel.Arrived, id)
}

func TestAgentsPutOnTheCornersOfTheMapStepIntoIt(t *testing.T) {
	w := newWorld(t, kernel.Config{Terrain: walledMap(40, 30)})
	for _, corner := range []geom.Vec2{{}, {X: 40}, {Y: 30}, {X: 40, Y: 30}} {
		for range 10 {
			must(w.Spawn(walker(corner.X, corner.Y)))
		}
	}
	run(w, 100)
	for _, id := range w.View().IDs {
		if pos := posOf(w, id); !geom.R(0.45, 0.45, 39.55, 29.55).Contains(pos) {
			t.Fatalf("agent %v is at %v", id, pos)
		}
	}
}
