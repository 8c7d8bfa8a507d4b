package kernel_test

import (
	"errors"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

var nan, inf = float32(math.NaN()), float32(math.Inf(1))

func errOf[T any](_ T, err error) error { return err }

func TestBadConfigNamesTheField(t *testing.T) {
	for want, config := range map[string]kernel.Config{
		"Dt is NaN":             {Dt: nan},
		"Dt is -1":              {Dt: -1},
		"Model":                 {Model: 7},
		"NeighborDist is +Inf":  {NeighborDist: inf},
		"MaxNeighbors is 33":    {MaxNeighbors: 33},
		"TimeHorizon is -2":     {TimeHorizon: -2},
		"ObstacleHorizon is Na": {ObstacleHorizon: nan},
		"Workers is -1":         {Workers: -1},
		"Capacity":              {Capacity: math.MaxInt32},
		"back end":              {ISA: 99},
	} {
		if _, err := kernel.New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestRefusedCallNamesTheCauseAndChangesNothing(t *testing.T) {
	w := newWorld(t, kernel.Config{Terrain: must(terrain.New(20, 20, 1))})
	ids := spawnBlock(w, geom.V(2, 2), 3, 3)
	good, stale, here := ids[0], ids[2], geom.V(5, 5)
	check(w.Remove(stale))
	must(w.Spawn(walker(9, 9))) // takes the stale id's slot
	order := must(w.NewOrder(kernel.To(here)))
	spawn := func(a kernel.Agent) error { return errOf(w.Spawn(a)) }
	before := w.Hash()
	for i, c := range []struct {
		err  error
		want string
	}{
		{spawn(kernel.Agent{Pos: here}), "radius is 0"},
		{spawn(walker(nan, 1)), "position is (NaN, 1)"},
		{spawn(walker(21, 1)), "outside the map"},
		{spawn(kernel.Agent{Radius: 1, Vel: geom.V(0, inf)}), "velocity"},
		{spawn(kernel.Agent{Radius: 1, MaxSpeed: -1}), "max speed is -1"},
		{spawn(kernel.Agent{Radius: 1, Team: 64}), "team is 64"},
		{spawn(kernel.Agent{Radius: 1, Class: 9}), "class is 9"},
		{spawn(kernel.Agent{Radius: 1, Order: 77}), "stale order"},
		{w.Remove(stale), "stale agent"},
		{w.Remove(0), "stale agent"},
		{w.Move(ids, kernel.To(here)), "stale agent"},
		{w.Join(order, good, stale), "stale agent"},
		{w.Move(ids[:2], kernel.To(geom.V(2e8, 0))), "goal"},
		{w.Move(ids[:2], kernel.Drive(geom.V(nan, 0))), "velocity"},
		{w.Move(ids[:2], kernel.Exit(geom.R(5, 5, 1, 9))), "empty"},
		{w.MoveEach(ids[:2], []geom.Vec2{here}), "2 agents, but 1 goals"},
		{w.MoveEach(ids[:2], []geom.Vec2{here, {X: inf}}), "goal is (+Inf"},
		{errOf(w.NewOrder(kernel.Hold())), "needs a place"},
		{w.Retarget(order, kernel.To(geom.V(nan, 0))), "goal"},
		{w.Teleport(good, geom.V(-1, 0)), "outside the map"},
		{w.Resume(good, geom.V(nan, 0)), "position"},
		{w.SetRadius(good, nan), "radius is NaN"},
		{w.SetMaxSpeed(good, 2e6), "max speed"},
		{w.SetRelation(0, 1, 9), "relation"},
		{w.AddStage(kernel.Stage{Name: "move", Run: func(*kernel.Batch) {}}), "already"},
		{w.AddStage(kernel.Stage{Name: "empty"}), "needs a Name and a Run"},
		{w.Lift(5), "footprint"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("case %d: got %v, want an error with %q", i, c.err, c.want)
		}
	}
	if w.Hash() != before {
		t.Error("a refused call changed the world")
	}
}

func TestHashSeesEveryKindOfChange(t *testing.T) {
	w := newWorld(t, kernel.Config{Terrain: must(terrain.New(20, 20, 1))})
	gold := kernel.AddColumn[int32](w, "gold")
	ids := spawnBlock(w, geom.V(2, 2), 3, 3)
	order := must(w.NewOrder(kernel.To(geom.V(9, 9))))
	seen := map[uint64]bool{w.Hash(): true}
	for i, change := range []func(){
		w.Step,
		func() { *gold.Of(ids[1]) = 1 },
		func() { check(w.Retarget(order, kernel.To(geom.V(9, 8)))) },
		func() { check(w.Join(order, ids[0])) },
		func() { check(w.Release(order)) },
		func() { check(w.SetRelation(1, 2, kernel.Neutral)) },
		func() { check(w.SetTeam(ids[0], 1)) },
		func() { check(w.SetRadius(ids[0], 0.4)) },
		func() { check(w.Suspend(ids[2])) },
		func() { must(w.Place(terrain.Footprint{Cells: w.Config().Terrain.CellsIn(geom.R(12, 12, 14, 14))})) },
		func() { w.Permute([]uint32{2, 0, 1}) },
	} {
		if change(); seen[w.Hash()] {
			t.Errorf("change %d went unseen", i)
		}
		seen[w.Hash()] = true
	}
}

func TestRelationsAreMutual(t *testing.T) {
	w := newWorld(t, kernel.Config{})
	check(w.SetRelation(1, 63, kernel.Ally))
	check(w.SetRelation(2, 1, kernel.Neutral))
	for _, c := range []struct {
		a, b kernel.Team
		want kernel.Relation
	}{{1, 1, kernel.Ally}, {0, 1, kernel.Enemy}, {1, 63, kernel.Ally}, {1, 2, kernel.Neutral}, {1, 200, kernel.Neutral}} {
		if w.Relation(c.a, c.b) != c.want || w.Relation(c.b, c.a) != c.want {
			t.Errorf("teams %d and %d are not %v", c.a, c.b, c.want)
		}
	}
	if got := w.Related(1, kernel.Enemy); got != ^kernel.TeamsOf(1, 2, 63) {
		t.Errorf("enemies %b", got)
	}
}

func TestCloseLeavesNoGoroutineAndRefusesChanges(t *testing.T) {
	before := runtime.NumGoroutine()
	for range 20 {
		w := must(kernel.New(kernel.Config{Workers: 4}))
		w.Step()
		w.Close()
		if _, err := w.Spawn(walker(0, 0)); !errors.Is(err, kernel.ErrClosed) {
			t.Fatal(err)
		}
	}
	for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > before; runtime.Gosched() {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines, up from %d", runtime.NumGoroutine(), before)
		}
	}
}

func TestTimingsListTheStagesInOrder(t *testing.T) {
	w := newWorld(t, kernel.Config{})
	spawnBlock(w, geom.V(0, 0), 20, 300)
	nap := func(*kernel.Batch) { time.Sleep(time.Millisecond) }
	check(w.AddStage(kernel.Stage{Name: "shared", Run: nap}))
	check(w.AddStage(kernel.Stage{Name: "alone", Serial: true, Run: nap}))
	w.Step()
	timings := w.Timings()
	last := timings.Stages[len(timings.Stages)-3:]
	if last[0].Name != "shared" || last[0].Parallel < time.Millisecond ||
		last[1].Name != "alone" || last[1].Parallel != 0 || last[1].Time < time.Millisecond {
		t.Errorf("%+v", last)
	}
	if share := timings.SerialShare(); share <= 0 || share >= 1 {
		t.Errorf("serial share %v", share)
	}
}
