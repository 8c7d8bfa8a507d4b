package kernel_test

import (
	"errors"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

func TestGroupGathersRoundASharedPointAndStops(t *testing.T) {
	w := newWorld(t, kernel.Config{})
	ids, goal := spawnBlock(w, geom.V(0, 0), 6, 36), geom.V(40, 5)
	check(w.Move(ids, kernel.To(goal)))
	order := must(w.Agent(ids[0])).Order
	arrivals := wantEvents(t, run(w, 600), kernel.EventArrived, len(ids))
	if arrivals[0].Order != order {
		t.Errorf("the event names order %v, want %v", arrivals[0].Order, order)
	}
	wantState(t, w, kernel.Arrived, ids...)
	if members, arrived, _ := w.Progress(order); members != 36 || arrived != 36 {
		t.Errorf("%d of %d have arrived", arrived, members)
	}
	for _, id := range ids {
		wantNear(t, w, id, goal, 7)
		if vel := must(w.Agent(id)).Vel; vel.Len() > 0.01 {
			t.Errorf("agent %v still moves at %v", id, vel)
		}
	}
}

func TestOwnGoalIsReachedAtAnyScaleAndTickRate(t *testing.T) {
	for _, scale := range []float32{0.001, 1, 1000} {
		for _, dt := range []float32{1.0 / 60, 0.5} {
			w := newWorld(t, kernel.Config{Dt: dt})
			id := must(w.Spawn(kernel.Agent{Radius: scale / 2, MaxSpeed: 4 * scale}))
			goal := geom.V(7, -3).Scale(scale)
			check(w.MoveEach([]kernel.ID{id}, []geom.Vec2{goal}))
			wantEvents(t, run(w, int(4/dt)), kernel.EventArrived, 1)
			wantNear(t, w, id, goal, scale/10)
		}
	}
}

func TestExitRemovesInBothModels(t *testing.T) {
	for _, model := range []kernel.Model{kernel.Crowd, kernel.ORCA} {
		w := newWorld(t, kernel.Config{Model: model})
		area := geom.R(20, 0, 22, 8)
		check(w.Move(spawnBlock(w, geom.V(0, 0), 4, 16), kernel.Exit(area)))
		for _, e := range wantEvents(t, run(w, 600), kernel.EventExited, 16) {
			if !area.Contains(e.Pos) || w.Alive(e.Agent) {
				t.Errorf("%v: %+v", model, e)
			}
		}
	}
}

func TestDriveHoldAndStop(t *testing.T) {
	for _, model := range []kernel.Model{kernel.Crowd, kernel.ORCA} {
		w := newWorld(t, kernel.Config{Model: model})
		ids := spawnBlock(w, geom.V(0, 0), 1, 1)
		check(w.Move(ids, kernel.Drive(geom.V(0, 100))))
		run(w, 20)
		wantState(t, w, kernel.Moving, ids...)
		wantNear(t, w, ids[0], geom.V(0, 4), 0.01)

		check(w.SetMaxSpeed(ids[0], 1))
		run(w, 20)
		wantNear(t, w, ids[0], geom.V(0, 5), 0.2)

		check(w.Move(ids, kernel.Hold()))
		check(w.SetVelocity(ids[0], geom.V(1, 1)))
		held := posOf(w, ids[0])
		run(w, 5)
		wantState(t, w, kernel.Held, ids...)
		wantNear(t, w, ids[0], held, 0)

		check(w.Move(ids, kernel.Stop()))
		run(w, 5)
		wantState(t, w, kernel.Idle, ids...)
		wantNear(t, w, ids[0], held, 0)
	}
}

func TestORCAPrefersGoalMinusPositionAndNeverArrives(t *testing.T) {
	w := newWorld(t, kernel.Config{Model: kernel.ORCA})
	own, shared := must(w.Spawn(walker(0, 0))), must(w.Spawn(walker(100, 0)))
	check(w.MoveEach([]kernel.ID{own}, []geom.Vec2{geom.V(1, 2)}))
	check(w.Move([]kernel.ID{shared}, kernel.To(geom.V(101, 2))))
	w.Step()
	for _, id := range []kernel.ID{own, shared} {
		if vel := must(w.Agent(id)).Vel; vel != geom.V(1, 2) {
			t.Errorf("velocity %v", vel)
		}
	}
	wantEvents(t, run(w, 200), kernel.EventArrived, 0)
}

func TestRallyPointOutlivesItsMembersAndCanMove(t *testing.T) {
	w := newWorld(t, kernel.Config{})
	rally := must(w.NewOrder(kernel.To(geom.V(10, 0))))
	recruit := walker(0, 0)
	recruit.Order = rally
	check(w.Remove(must(w.Spawn(recruit))))
	id := must(w.Spawn(recruit))
	wantEvents(t, run(w, 100), kernel.EventArrived, 1)
	check(w.Join(rally, id))
	wantState(t, w, kernel.Arrived, id)

	check(w.Retarget(rally, kernel.To(geom.V(10, 10))))
	check(w.Release(rally))
	wantEvents(t, run(w, 100), kernel.EventArrived, 1)
	wantNear(t, w, id, geom.V(10, 10), 1)

	check(w.Move([]kernel.ID{id}, kernel.To(geom.V(0, 0))))
	if err := w.Join(rally, id); !errors.Is(err, kernel.ErrStale) {
		t.Errorf("joining an order that has ended: %v", err)
	}
}

func TestSuspendedAgentKeepsIdColumnsAndOrder(t *testing.T) {
	w := newWorld(t, kernel.Config{})
	cargo := kernel.AddColumn[int32](w, "cargo")
	miner, passer := must(w.Spawn(walker(5, 0))), must(w.Spawn(walker(0, 0)))
	*cargo.Of(miner) = 8
	check(w.Suspend(miner))
	check(w.MoveEach([]kernel.ID{miner, passer}, []geom.Vec2{geom.V(5, 20), geom.V(10, 0)}))
	for range 80 {
		if w.Step(); geom.Abs(posOf(w, passer).Y) > 1e-3 {
			t.Fatal("an agent steered round one that is suspended")
		}
	}
	wantState(t, w, kernel.Arrived, passer)
	wantState(t, w, kernel.Suspended, miner)
	wantNear(t, w, miner, geom.V(5, 0), 0)

	check(w.Resume(miner, geom.V(5, 15)))
	wantEvents(t, run(w, 60), kernel.EventArrived, 1)
	if *cargo.Of(miner) != 8 {
		t.Error("the cargo is lost")
	}
}

func TestTeleportedAgentSetsOutAgain(t *testing.T) {
	w := newWorld(t, kernel.Config{})
	ids := spawnBlock(w, geom.V(0, 0), 1, 1)
	check(w.Move(ids, kernel.To(geom.V(3, 0))))
	run(w, 40)
	check(w.Teleport(ids[0], geom.V(3, 6)))
	wantEvents(t, run(w, 60), kernel.EventArrived, 1)
	wantNear(t, w, ids[0], geom.V(3, 0), 1)
}
