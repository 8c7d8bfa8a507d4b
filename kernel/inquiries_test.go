package kernel_test

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func tower(x0, y0, x1, y1 int) terrain.Footprint {
	return terrain.Footprint{Cells: image.Rect(x0, y0, x1, y1)}
}

func TestWouldCutMindsSpawnsAndMembersAndChangesNothing(t *testing.T) {
	// The wall has a gap at y 20 to 26. A dead end opens to the south at x 5 to 8.
	w := onMap(t, 60, 40, image.Rect(30, 0, 32, 20), image.Rect(30, 26, 32, 40), image.Rect(0, 0, 5, 10), image.Rect(8, 0, 12, 10))
	base := must(w.NewOrder(kernel.Exit(geom.R(55, 0, 60, 40))))
	creep, giant := walker(2, 30), kernel.Agent{Pos: geom.V(5, 30), Radius: 2}
	check(w.Join(base, must(w.Spawn(walker(6.5, 2)))))
	before := w.Hash()
	for _, c := range []struct {
		name   string
		tower  terrain.Footprint
		spawns []kernel.Agent
		want   bool
	}{
		{"in the open", tower(15, 15, 18, 18), []kernel.Agent{creep, giant}, false},
		{"narrows the gap", tower(30, 20, 32, 24), []kernel.Agent{creep}, false},
		{"too narrow for the giant", tower(30, 20, 32, 24), []kernel.Agent{creep, giant}, true},
		{"shuts the gap", tower(30, 20, 32, 26), []kernel.Agent{creep}, true},
		{"covers a spawn", tower(1, 29, 4, 32), []kernel.Agent{creep}, true},
		{"traps a member", tower(5, 8, 8, 10), nil, true},
		{"only slows", terrain.Footprint{Cells: image.Rect(30, 20, 32, 26), Cost: 99}, []kernel.Agent{creep}, false},
	} {
		if got := must(w.WouldCut(c.tower, base, c.spawns...)); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
	if w.Hash() != before {
		t.Error("asking changed the world")
	}
}

func TestPreviewIsTheRouteThatIsThenWalked(t *testing.T) {
	w := onMap(t, 80, 50)
	goal, wall, before := kernel.To(geom.V(75, 10)), tower(40, 0, 43, 35), w.Hash()
	direct, round := must(w.Preview(goal, walker(5, 10))), must(w.Preview(goal, walker(5, 10), wall))
	if !direct.Arrives || geom.Abs(direct.Cost-70) > 1.5 || !round.Arrives || round.Cost < 86 || round.Cost > 92 {
		t.Errorf("costs %v and %v", direct.Cost, round.Cost)
	}
	if must(w.Preview(goal, walker(5, 10), wall, tower(40, 35, 43, 50))).Arrives || w.Hash() != before {
		t.Error("a sealed goal was reached, or the preview changed the world")
	}

	must(w.Place(wall))
	id := send(w, walker(5, 10), goal)
	for range 500 {
		w.Step()
		pos, off := posOf(w, id), float32(math.MaxFloat32)
		for i := range len(round.Path) - 1 {
			off = min(off, pos.OnSegment(round.Path[i], round.Path[i+1]).Sub(pos).Len())
		}
		if off > 1.5 {
			t.Fatalf("at %v it is %v off the preview", pos, off)
		}
	}
	wantState(t, w, kernel.Arrived, id)
}

// From (10, 10), the shortest way to (70, 10) leads round the end of a wall at y = 40.
func detourWorld(t *testing.T) (w *kernel.World, order kernel.Order, wantWay func(flow.Heading)) {
	w = onMap(t, 80, 60, image.Rect(39, 0, 41, 40))
	return w, must(w.NewOrder(kernel.To(geom.V(70, 10)))), func(h flow.Heading) {
		t.Helper()
		if h.Status != flow.Ready || h.Distance < 85 || h.Distance > 90 || h.Dir.Dot(geom.V(1, 1).Unit()) < 0.98 {
			t.Errorf("%+v", h)
		}
	}
}

func TestWayIsKnownFromAnyPointAtOnce(t *testing.T) {
	w, order, wantWay := detourWorld(t)
	for range 2 { // before there is a field, and with one
		before := w.Hash()
		wantWay(must(w.Way(order, walker(10, 10))))
		if w.Hash() != before {
			t.Error("asking changed the world")
		}
		check(w.Join(order, must(w.Spawn(walker(12, 10)))))
		run(w, 5)
	}
	place(w, 39, 40, 41, 60)
	w.Step()
	if h := must(w.Way(order, walker(10, 10))); h.Status != flow.Stranded {
		t.Errorf("%+v", h)
	}

	plane := newWorld(t, kernel.Config{})
	if h := must(plane.Way(must(plane.NewOrder(kernel.To(geom.V(0, 9)))), walker(0, 2))); h.Distance != 7 || h.Dir != geom.V(0, 1) {
		t.Errorf("%+v", h)
	}
}

func TestParallelStageAsksTheWay(t *testing.T) {
	w, order, wantWay := detourWorld(t)
	ways := kernel.AddColumn[flow.Heading](w, "way")
	spawnBlock(w, geom.V(2, 2), 18, 500)
	check(w.AddStage(kernel.Stage{Name: "ask", Run: func(b *kernel.Batch) {
		for _, row := range b.Rows {
			ways.Rows()[row] = must(b.Way(order, walker(10, 10)))
		}
	}}))
	if w.Step(); ways.Rows()[0].Status != flow.Pending || ways.Rows()[0].Distance != 60 {
		t.Errorf("at first: %+v", ways.Rows()[0])
	}
	run(w, 4)
	wantWay(ways.Rows()[499])
}

func TestRemainingTellsWhoIsFurthestAlong(t *testing.T) {
	w, order, _ := detourWorld(t)
	nearAsTheCrowFlies, furthestAlong := must(w.Spawn(walker(37, 10))), must(w.Spawn(walker(45, 45)))
	check(w.Join(order, nearAsTheCrowFlies, furthestAlong))
	if h := must(w.Heading(furthestAlong)); h.Status != flow.NoRoute {
		t.Errorf("before a step: %+v", h)
	}
	run(w, 4)
	if h := must(w.Heading(nearAsTheCrowFlies)); h.Status != flow.Ready || h.Dir.Y < 0.9 {
		t.Errorf("along the wall: %+v", h)
	}
	view := w.View()
	if leader := view.IDs[slices.Index(view.Remaining, slices.Min(view.Remaining))]; leader != furthestAlong {
		t.Errorf("remaining: %v", view.Remaining)
	}
}

func TestAskingForSpotsLeavesTheHash(t *testing.T) {
	play := func(ask bool) uint64 {
		w := newWorld(t, kernel.Config{Terrain: walledMap(70, 70)})
		check(w.Move(spawnBlock(w, geom.V(5, 5), 2, 4), kernel.To(geom.V(60, 60))))
		barracks := must(w.Place(terrain.Footprint{Cells: image.Rect(30, 30, 34, 34)}))
		w.Step()
		if ask && len(must(w.SpotsBeside(barracks, kernel.Agent{Radius: 2}, 3))) != 3 {
			t.Error("too few spots")
		}
		check(w.Lift(barracks))
		w.Step()
		return w.Hash()
	}
	if play(true) != play(false) {
		t.Error("asking about a new size of body changed the hash")
	}
}
