package kernel_test

import (
	"errors"
	"math"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func sendTo(w *kernel.World, id kernel.ID, x, y float32) {
	check(w.MoveEach([]kernel.ID{id}, []geom.Vec2{geom.V(x, y)}))
}

func overlapOf(w *kernel.World, a, b kernel.ID) float32 {
	p, q := must(w.Agent(a)), must(w.Agent(b))
	return 1 - p.Pos.Sub(q.Pos).Len()/(p.Radius+q.Radius)
}

// meet sends two agents through each other, and returns how far each swerved and their worst overlap.
func meet(t *testing.T, first, second kernel.Agent) (swerves [2]float32, overlap float32) {
	t.Helper()
	w := newWorld(t, kernel.Config{})
	first.Pos, second.Pos = geom.V(-12, 0), geom.V(12, 0)
	ids := [2]kernel.ID{must(w.Spawn(first)), must(w.Spawn(second))}
	sendTo(w, ids[0], 12, 0)
	sendTo(w, ids[1], -12, 0)
	for range 240 {
		w.Step()
		for i, id := range ids {
			swerves[i] = max(swerves[i], geom.Abs(posOf(w, id).Y))
		}
		overlap = max(overlap, overlapOf(w, ids[0], ids[1]))
	}
	wantState(t, w, kernel.Arrived, ids[:]...)
	return swerves, overlap
}

func walkerWith(traits kernel.Traits) kernel.Agent {
	return kernel.Agent{Radius: 0.5, MaxSpeed: 4, Traits: traits}
}

func TestFlyersIgnoreWalkersButNotEachOther(t *testing.T) {
	flyer, tall := walker(0, 0), walkerWith(kernel.Traits{Layers: kernel.GroundLayer | kernel.AirLayer})
	flyer.Class = terrain.Air
	if swerves, overlap := meet(t, flyer, walker(0, 0)); swerves != [2]float32{} || overlap < 0.7 {
		t.Errorf("a flyer and a walker swerved %v, and overlapped by only %v", swerves, overlap)
	}
	for _, pair := range [][2]kernel.Agent{{flyer, flyer}, {flyer, tall}, {walker(0, 0), tall}} {
		if _, overlap := meet(t, pair[0], pair[1]); overlap > 0.07 || !pair[0].Heeds(&pair[1]) || !pair[1].Heeds(&pair[0]) {
			t.Errorf("%+v overlapped by %v", pair, overlap)
		}
	}
}

func TestGiantIgnoresInfantryThatAvoidIt(t *testing.T) {
	giant := kernel.Agent{Radius: 3, MaxSpeed: 3, Traits: kernel.Traits{Layers: 1 << 2, Ignores: kernel.GroundLayer}}
	if swerves, overlap := meet(t, giant, walker(0, 0)); swerves[0] != 0 || swerves[1] < 3 || overlap > 0.07 {
		t.Errorf("the giant swerved %v and the soldier %v; overlap %v", swerves[0], swerves[1], overlap)
	}
}

func TestOneGiantCrossesThousands(t *testing.T) {
	for name, traits := range map[string]kernel.Traits{"heeding": {}, "ignoring": {Layers: 1 << 2, Ignores: kernel.GroundLayer}} {
		w := newWorld(t, kernel.Config{})
		small := spawnBlock(w, geom.V(0, 0), 30, 2010)
		giant := must(w.Spawn(kernel.Agent{Pos: geom.V(-12, 67), Radius: 8, MaxSpeed: 3, Traits: traits}))
		sendTo(w, giant, 75, 67)
		var worst float32
		for tick := 0; tick < 900 && must(w.State(giant)) != kernel.Arrived; tick++ {
			w.Step()
			at, view := posOf(w, giant), w.View()
			for row, id := range view.IDs {
				if id != giant {
					worst = max(worst, 8.5-view.Pos(row).Sub(at).Len())
				}
			}
		}
		wantState(t, w, kernel.Arrived, giant)
		wantNear(t, w, small[0], geom.V(0, 0), 0)
		// Nothing holds back one that ignores them, so they are only not swallowed.
		if traits.Ignores == 0 && worst > 0.07*8.5 || worst > 1 {
			t.Errorf("%s: a small agent sank %v into the giant", name, worst)
		}
	}
}

// wallIn puts a mover inside a tight ring of idle agents of a team, and sends it out.
func wallIn(w *kernel.World, team kernel.Team) (mover kernel.ID, ring []kernel.ID) {
	for i := range 12 {
		ring = append(ring, must(w.Spawn(kernel.Agent{Pos: geom.Direction(float32(i) * math.Pi / 6).Scale(2), Radius: 0.5, MaxSpeed: 4, Team: team})))
	}
	mover = must(w.Spawn(walker(0, 0)))
	sendTo(w, mover, 12, 1)
	return mover, ring
}

func TestPushingIsSetForEachRelation(t *testing.T) {
	for _, relation := range []kernel.Relation{kernel.Enemy, kernel.Neutral, kernel.Ally} {
		for _, allowed := range []bool{false, true} {
			w := newWorld(t, kernel.Config{})
			if w.Pushing(relation) != (relation != kernel.Enemy) {
				t.Errorf("pushing of %v starts as %v", relation, w.Pushing(relation))
			}
			check(w.SetRelation(0, 1, relation))
			check(w.SetPushing(relation, allowed))
			mover, ring := wallIn(w, 1)
			events := run(w, 300)
			if allowed {
				wantEvents(t, events, kernel.EventBlocked, 0)
				wantState(t, w, kernel.Arrived, mover)
				continue
			}
			if blocked := wantEvents(t, events, kernel.EventBlocked, 1); blocked[0].Agent != mover {
				t.Errorf("agent %v is blocked, want %v", blocked[0].Agent, mover)
			}
			wantNear(t, w, mover, geom.V(0, 0), 1.5)
			wantNear(t, w, ring[0], geom.V(2, 0), 0.01)
		}
	}
}

func TestTraitsAreKeptCheckedAndHashed(t *testing.T) {
	w := newWorld(t, kernel.Config{})
	id := must(w.Spawn(walker(0, 0)))
	plain := w.Hash()
	for _, traits := range []kernel.Traits{{Mass: 3}, {Priority: -2}, {Layers: kernel.AirLayer}, {Layers: 12, Ignores: 5}, {}} {
		check(w.SetTraits(id, traits))
		if got := must(w.Agent(id)).Traits; got != traits || (w.Hash() == plain) != (traits == kernel.Traits{}) {
			t.Errorf("set %+v and got %+v; the hash went from %x to %x", traits, got, plain, w.Hash())
		}
	}
	for _, traits := range []kernel.Traits{{Mass: -1}, {Mass: float32(math.NaN())}, {Mass: 1e30}, {Priority: 9}, {Priority: -9}} {
		_, spawnErr := w.Spawn(walkerWith(traits))
		if err := w.SetTraits(id, traits); !errors.Is(err, kernel.ErrInvalid) || !errors.Is(spawnErr, kernel.ErrInvalid) || w.Hash() != plain {
			t.Errorf("%+v: errors %v and %v", traits, err, spawnErr)
		}
	}
	if check(w.SetPushing(kernel.Enemy, true)); w.Hash() == plain {
		t.Error("the hash leaves pushing out")
	}
	orca := newWorld(t, kernel.Config{Model: kernel.ORCA})
	if _, err := orca.Spawn(walkerWith(kernel.Traits{Mass: 2})); !errors.Is(err, kernel.ErrInvalid) || orca.SetPushing(kernel.Ally, true) == nil {
		t.Errorf("plain ORCA took traits or pushing: %v", err)
	}
}
func TestLightMakesWayForHeavy(t *testing.T) {
	for name, pair := range map[string][2]kernel.Traits{
		"mass":               {{Mass: 20}, {Mass: 1}},
		"priority":           {{Priority: 2}, {}},
		"priority over mass": {{Mass: 1, Priority: 4}, {Mass: 10}},
	} {
		swerves, overlap := meet(t, walkerWith(pair[0]), walkerWith(pair[1]))
		if swerves[0] > swerves[1]/4 || overlap > 0.07 {
			t.Errorf("%s: the heavy one swerved %v and the light one %v; overlap %v", name, swerves[0], swerves[1], overlap)
		}
	}
}
