package kernel_test

import (
	"errors"
	"image"
	"testing"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

var door = kernel.Link{From: geom.V(28.5, 10.5), To: geom.V(33.5, 10.5), Time: 1}

func dividedMap(t *testing.T) *kernel.World { return onMap(t, 60, 30, image.Rect(30, 0, 32, 30)) }

// untilCrossing sends a walker east, and steps until it is in a link.
func untilCrossing(t *testing.T, w *kernel.World) kernel.ID {
	t.Helper()
	id := send(w, walker(20, 20), kernel.To(geom.V(50, 20)))
	for range 200 {
		if len(ofKind(run(w, 1), kernel.EventLinkEntered)) > 0 {
			break
		}
	}
	wantState(t, w, kernel.Crossing, id)
	return id
}

func TestLinkTakesItsTimeAndLeadsOneWay(t *testing.T) {
	w := dividedMap(t)
	link := must(w.AddLink(door))
	id := untilCrossing(t, w)
	if e := w.Events()[0]; e.Link != link || e.Pos.Sub(door.From).Len() > 1 {
		t.Errorf("%+v", e)
	}
	check(w.RemoveLink(link))
	wantEvents(t, run(w, 19), kernel.EventLinkLeft, 0)
	if e := wantEvents(t, run(w, 1), kernel.EventLinkLeft, 1)[0]; e.Link != link || e.Pos != door.To {
		t.Errorf("%+v", e)
	}
	wantEvents(t, run(w, 150), kernel.EventArrived, 1)

	link = must(w.AddLink(door))
	check(w.MoveEach([]kernel.ID{id}, []geom.Vec2{geom.V(20, 20)}))
	wantEvents(t, run(w, 2), kernel.EventUnreachable, 1)
	both := door
	both.TwoWay = true
	check(w.SetLink(link, both))
	wantEvents(t, run(w, 300), kernel.EventArrived, 1)
}

func TestGateAdmitsOnlyItsTeamsWhileItIsOn(t *testing.T) {
	w := dividedMap(t)
	gate := door
	gate.Teams, gate.Off = kernel.TeamsOf(1), true
	link := must(w.AddLink(gate))
	ids := spawnBlock(w, geom.V(20, 20), 2, 2)
	check(w.SetTeam(ids[1], 1))
	check(w.Move(ids, kernel.To(geom.V(50, 20))))
	run(w, 100)
	wantState(t, w, kernel.Unreachable, ids...)

	gate.Off = false
	check(w.SetLink(link, gate))
	run(w, 300)
	wantState(t, w, kernel.Unreachable, ids[0])
	wantState(t, w, kernel.Arrived, ids[1])

	check(w.SetTeam(ids[0], 1))
	run(w, 300)
	wantState(t, w, kernel.Arrived, ids...)
}

func TestAgentInALinkCanBeOrderedMovedOrRemoved(t *testing.T) {
	w := dividedMap(t)
	must(w.AddLink(door))
	id := untilCrossing(t, w)
	check(w.Move([]kernel.ID{id}, kernel.Stop()))
	wantEvents(t, run(w, 30), kernel.EventLinkLeft, 1)
	wantState(t, w, kernel.Idle, id)
	wantNear(t, w, id, door.To, 0)

	for _, interrupt := range []func(kernel.ID) error{
		w.Remove, w.Suspend, func(id kernel.ID) error { return w.Teleport(id, geom.V(45, 25)) },
	} {
		check(interrupt(untilCrossing(t, w)))
		wantEvents(t, run(w, 30), kernel.EventLinkLeft, 0)
	}
}

func TestLinksAndLayersNeedRoutes(t *testing.T) {
	w := newWorld(t, kernel.Config{})
	if !errors.Is(errOf(w.AddLink(door)), kernel.ErrNoRoutes) || !errors.Is(errOf(w.NewCostLayer()), kernel.ErrNoRoutes) {
		t.Error("an endless plane took a link or a layer")
	}
}

// A recording could not hold such a link, and would end there.
func TestLinkForAnUnknownClassIsRefused(t *testing.T) {
	w, odd := dividedMap(t), door
	odd.Classes = 1 << 7
	wantError(t, errOf(w.AddLink(odd)), kernel.ErrInvalid, "unknown class")
	wantError(t, w.SetLink(must(w.AddLink(door)), odd), kernel.ErrInvalid, "unknown class")
}

func TestRefusedEditsTellTheirCause(t *testing.T) {
	w, nowhere := dividedMap(t), image.Rect(-9, -9, -5, -5)
	layer := must(w.NewCostLayer())
	for i, err := range []error{
		errOf(w.Place(terrain.Footprint{Cells: nowhere})), w.Fill(0, nowhere, 1), w.SetHeight(nowhere, 1), w.ClearHeight(nowhere),
		w.AddObstacle(nil, 0, 0), w.StampCost(layer, geom.Vec2{}, -1, 1), w.SetCosts(layer, flow.Grid{Values: []float32{1}}),
	} {
		if !errors.Is(err, kernel.ErrInvalid) {
			t.Errorf("edit %d: %v", i, err)
		}
	}
	for range flow.MaxLinks {
		must(w.AddLink(door))
	}
	wantError(t, errOf(w.AddLink(door)), kernel.ErrLimit, "links")
}

func TestNobodyComesOutOfALinkOnTopOfAnother(t *testing.T) {
	w := dividedMap(t)
	must(w.AddLink(door))
	check(w.Move(spawnBlock(w, geom.V(12, 2), 8, 96), kernel.To(door.To.Add(geom.V(1, 0)))))
	left := 0
	for range 1200 {
		for _, e := range ofKind(run(w, 1), kernel.EventLinkLeft) {
			left++
			view := w.View()
			for row, id := range view.IDs {
				if id != e.Agent && view.State[row].InSpace() && view.Pos(row).Sub(posOf(w, e.Agent)).Len() < 0.9 || e.Pos.X < 32 {
					t.Fatalf("%+v is on top of %v at %v", e, id, view.Pos(row))
				}
			}
		}
		if left == 96 {
			return
		}
	}
	t.Errorf("only %d came through", left)
}

func TestComingOutAtATakenExitAllocatesNothing(t *testing.T) {
	w := newWorld(t, kernel.Config{Terrain: walledMap(60, 20, image.Rect(28, 0, 32, 20)), Workers: 1})
	must(w.AddLink(kernel.Link{From: geom.V(26, 10), To: geom.V(36, 10)}))
	check(w.Move([]kernel.ID{must(w.Spawn(walker(36, 10)))}, kernel.Hold()))
	ids := spawnBlock(w, geom.V(24, 9), 1, 2)
	check(w.Move(ids, kernel.To(geom.V(55, 10))))
	left := 0
	cross := func() {
		check(w.Teleport(ids[0], geom.V(25, 10)))
		for range 30 {
			w.Step()
			for _, event := range w.Events() {
				if event.Kind == kernel.EventLinkLeft {
					left++
				}
			}
		}
	}
	for range 10 {
		cross()
	}
	if allocs := testing.AllocsPerRun(10, cross); allocs > 0 || left < 20 {
		t.Errorf("%v allocations for each of %d crossings", allocs, left)
	}
}

func TestGateFollowsItsOwnersAlliances(t *testing.T) {
	w := onMap(t, 40, 20, image.Rect(20, 0, 21, 20))
	must(w.AddLink(kernel.Link{From: geom.V(18, 10), To: geom.V(23, 10), TwoWay: true, Owners: kernel.TeamsOf(1)}))
	guest := walker(5, 10)
	guest.Team = 2
	id := send(w, guest, kernel.To(geom.V(35, 10)))
	run(w, 200)
	wantState(t, w, kernel.Unreachable, id)

	check(w.SetRelation(2, 1, kernel.Ally))
	run(w, 300)
	wantState(t, w, kernel.Arrived, id)

	check(w.SetRelation(1, 2, kernel.Neutral))
	check(w.Move([]kernel.ID{id}, kernel.To(geom.V(5, 10))))
	run(w, 200)
	wantState(t, w, kernel.Unreachable, id)
}
