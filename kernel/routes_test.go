package kernel_test

import (
	"image"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// onMap returns a world on an open map with some blocked cells.
func onMap(t testing.TB, width, height int, walls ...image.Rectangle) *kernel.World {
	return newWorld(t, kernel.Config{Terrain: walledMap(width, height, walls...)})
}

func walledMap(width, height int, walls ...image.Rectangle) *terrain.Map {
	ground := must(terrain.New(width, height, 1))
	for _, wall := range walls {
		check(ground.Fill(terrain.Surface, wall, terrain.Blocked))
	}
	return ground
}

func place(w *kernel.World, x0, y0, x1, y1 int) terrain.FootprintID {
	return must(w.Place(terrain.Footprint{Cells: image.Rect(x0, y0, x1, y1)}))
}

func send(w *kernel.World, agent kernel.Agent, goal kernel.Goal) kernel.ID {
	id := must(w.Spawn(agent))
	check(w.Move([]kernel.ID{id}, goal))
	return id
}

// crossingsOf steps a world, and returns the y at which each agent first passed an x.
// It fails if a centre enters something solid.
func crossingsOf(t *testing.T, w *kernel.World, x float32, ticks int) map[kernel.ID]float32 {
	t.Helper()
	crossed := map[kernel.ID]float32{}
	for range ticks {
		w.Step()
		for _, id := range w.View().IDs {
			agent := must(w.Agent(id))
			if w.Config().Terrain.Solid(agent.Class, agent.Pos) {
				t.Fatalf("agent %v is in a wall at %v", id, agent.Pos)
			}
			if _, seen := crossed[id]; !seen && agent.Pos.X >= x {
				crossed[id] = agent.Pos.Y
			}
		}
	}
	return crossed
}

func wantCrossing(t *testing.T, crossed map[kernel.ID]float32, id kernel.ID, lo, hi float32) {
	t.Helper()
	if y, ok := crossed[id]; !ok || y < lo || y > hi {
		t.Errorf("agent %v crossed (%v) at y = %v, want %v to %v", id, ok, y, lo, hi)
	}
}

func TestEachBodyTakesTheWayThatItFits(t *testing.T) {
	// The wall has a slit at y 10 to 12 and a gate at y 40 to 48.
	w := onMap(t, 80, 50, image.Rect(40, 0, 42, 10), image.Rect(40, 12, 42, 40), image.Rect(40, 48, 42, 50))
	order := must(w.NewOrder(kernel.Exit(geom.R(70, 15, 80, 25))))
	small := must(w.Spawn(kernel.Agent{Pos: geom.V(20, 20), Radius: 0.5, MaxSpeed: 4, Order: order}))
	large := must(w.Spawn(kernel.Agent{Pos: geom.V(10, 20), Radius: 2, MaxSpeed: 4, Order: order}))
	flyer := must(w.Spawn(kernel.Agent{Pos: geom.V(30, 20), Radius: 1, MaxSpeed: 4, Order: order, Class: terrain.Air}))
	grown := must(w.Spawn(kernel.Agent{Pos: geom.V(3, 20), Radius: 0.5, MaxSpeed: 4, Order: order}))
	run(w, 3)
	check(w.SetRadius(grown, 1.5))
	crossed := crossingsOf(t, w, 41, 700)
	wantCrossing(t, crossed, small, 10, 12)
	wantCrossing(t, crossed, large, 40, 48)
	wantCrossing(t, crossed, grown, 40, 48)
	wantCrossing(t, crossed, flyer, 19, 21)
	if w.Len() != 0 {
		t.Errorf("%d agents have not left", w.Len())
	}
}

func TestNobodyArrivesThroughAWall(t *testing.T) {
	w := onMap(t, 60, 60, image.Rect(30, 0, 31, 50))
	goal := geom.V(32, 10)
	check(w.Move(spawnBlock(w, geom.V(33, 4), 7, 49), kernel.To(goal)))
	run(w, 200)
	late := must(w.Spawn(kernel.Agent{Pos: geom.V(29.4, 10), Radius: 0.5, MaxSpeed: 4, Order: must(w.Agent(w.View().IDs[0])).Order}))
	run(w, 600)
	wantState(t, w, kernel.Arrived, late)
	if pos := posOf(w, late); pos.X < 31 {
		t.Errorf("it stopped at %v", pos)
	}
}

func TestGoalsOfTheirOwnShareRoutesRoundWalls(t *testing.T) {
	// Fences cut through the squares whose middles serve as shared destinations.
	w := onMap(t, 200, 110, image.Rect(90, 25, 92, 85), image.Rect(110, 35, 190, 36), image.Rect(110, 70, 190, 71))
	var ids []kernel.ID
	var goals []geom.Vec2
	for i := range 400 {
		start := geom.V(float32(3+i%20*4), float32(3+i/20*5))
		ids, goals = append(ids, must(w.Spawn(walker(start.X, start.Y)))), append(goals, start.Add(geom.V(110, 0)))
	}
	check(w.MoveEach(ids, goals))
	run(w, 2)
	if routes := w.RouteStats().Routes; routes > 300 {
		t.Errorf("%d routes for 400 goals", routes)
	}
	place(w, 168, 56, 169, 57) // on one of those middles
	crossingsOf(t, w, 0, 1400)
	wantState(t, w, kernel.Arrived, ids...)
	for i, id := range ids {
		wantNear(t, w, id, goals[i], 0.5)
	}
	if routes, paths := w.RouteStats().Routes, w.PathStats().Paths; routes != 0 || paths != 0 {
		t.Errorf("%d routes and %d paths are still open", routes, paths)
	}
}

func TestOwnGoalAgainstAWallCountsAsReached(t *testing.T) {
	w := onMap(t, 20, 20)
	ids := spawnBlock(w, geom.V(10, 10), 2, 2)
	check(w.MoveEach(ids, []geom.Vec2{geom.V(0.1, 0.1), geom.V(19.9, 10)}))
	wantEvents(t, run(w, 150), kernel.EventArrived, 2)
}

func TestUnreachableGoalIsReportedAtOnceAndResumed(t *testing.T) {
	for _, own := range []bool{false, true} {
		w := onMap(t, 80, 40, image.Rect(40, 0, 42, 30))
		gate, goal := place(w, 40, 30, 42, 40), geom.V(70, 10)
		id := send(w, walker(5, 25), kernel.To(goal))
		if own {
			check(w.MoveEach([]kernel.ID{id}, []geom.Vec2{goal}))
		}
		wantEvents(t, run(w, 1), kernel.EventUnreachable, 1)
		if events := run(w, 300); len(events) != 0 {
			t.Errorf("%+v", events)
		}
		wantState(t, w, kernel.Unreachable, id)
		wantNear(t, w, id, geom.V(39.5, 10), 1.5)
		rested := posOf(w, id)
		run(w, 10)
		wantNear(t, w, id, rested, 0)

		check(w.Lift(gate))
		events := run(w, 400)
		wantEvents(t, events, kernel.EventReachable, 1)
		wantEvents(t, events, kernel.EventArrived, 1)
		wantNear(t, w, id, goal, 1)
	}
}

func TestRouteFollowsFootprintsPlacedOnTheWay(t *testing.T) {
	w := onMap(t, 100, 60)
	id := send(w, walker(5, 10), kernel.To(geom.V(95, 10)))
	run(w, 40)
	place(w, 50, 0, 53, 30)
	run(w, 40)
	must(w.Place(terrain.Footprint{Cells: image.Rect(45, 30, 58, 45), Cost: 50}))
	wantCrossing(t, crossingsOf(t, w, 51, 700), id, 44.5, 60)
	wantState(t, w, kernel.Arrived, id)
}

func TestAgentThatIsBuiltUponStepsOut(t *testing.T) {
	w := onMap(t, 40, 40)
	ids := spawnBlock(w, geom.V(15, 15), 4, 16)
	check(w.Move(ids[:1], kernel.Hold()))
	check(w.Move(ids[5:6], kernel.To(geom.V(35, 35))))
	w.Step()
	place(w, 14, 14, 22, 21)
	ids = append(ids, must(w.Spawn(walker(18, 18))))
	wantEvents(t, run(w, 250), kernel.EventUnreachable, 0)
	wantNear(t, w, ids[0], geom.V(15, 15), 0)
	wantState(t, w, kernel.Arrived, ids[5])
	for _, id := range ids[1:] {
		if depth := w.Config().Terrain.Depth(terrain.Ground, posOf(w, id), 0.5); depth > 0.03 {
			t.Errorf("agent %v at %v is %v deep", id, posOf(w, id), depth)
		}
	}
}

func TestRoutesCloseWithTheirOrders(t *testing.T) {
	w := onMap(t, 200, 40)
	ids := spawnBlock(w, geom.V(2, 2), 3, 3)
	check(w.Move(ids[:2], kernel.To(geom.V(190, 5))))
	check(w.MoveEach(ids[2:], []geom.Vec2{geom.V(190, 30)}))
	w.Step()
	check(w.Retarget(must(w.Agent(ids[0])).Order, kernel.To(geom.V(190, 9))))
	w.Step()
	if routes, paths := w.RouteStats().Routes, w.PathStats().Paths; routes != 1 || paths != 1 {
		t.Errorf("%d routes and %d paths, want one of each", routes, paths)
	}
	check(w.Move(ids[:1], kernel.Stop()))
	check(w.Remove(ids[1]))
	check(w.Remove(ids[2]))
	if routes := w.RouteStats().Routes; routes != 0 {
		t.Errorf("%d routes are still open", routes)
	}
}

func TestRoutedOutcomeIsTheSameForAnyWorkers(t *testing.T) {
	wantOneOutcome(t, func(c kernel.Config) *kernel.World {
		c.Terrain, c.RouteBudget = walledMap(100, 100, image.Rect(70, 10, 72, 90)), 5000
		w := battle(t, c)
		quarry := w.View().IDs[1500]
		check(w.Move(w.View().IDs[:100], kernel.Any(kernel.Chase(quarry, 1), kernel.To(geom.V(99, 99))).Breaching()))
		must(w.AddLink(kernel.Link{From: geom.V(69, 51), To: geom.V(73, 51)}))
		check(w.AddStage(kernel.Stage{Name: "build", Serial: true, Run: func(b *kernel.Batch) {
			place(w, int(b.Tick*4), 40, int(b.Tick*4+3), 44)
		}}))
		return w
	}, 15)
}

func TestSteadyTickOnAMapAllocatesNothing(t *testing.T) {
	w := onMap(t, 120, 60, image.Rect(60, 0, 62, 50))
	must(w.AddLink(kernel.Link{From: geom.V(100, 5), To: geom.V(110, 5)}))
	ids := spawnBlock(w, geom.V(2, 2), 10, 200)
	check(w.Move(ids, kernel.To(geom.V(115, 55)).Breaching()))
	check(w.Move(ids[:20], kernel.Chase(ids[199], 1)))
	check(w.MoveEach(ids[20:22], []geom.Vec2{geom.V(90, 20), geom.V(90, 30)}))
	run(w, 80)
	if allocs := testing.AllocsPerRun(40, w.Step); allocs != 0 {
		t.Errorf("%v allocations a tick", allocs)
	}
}
