package replay

import (
	"errors"
	"image"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/internal/everycall"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func TestEveryMethodIsPlayedAgain(t *testing.T) {
	recorded, unrecorded := newGame(t), newGame(t)
	file := record(t, recorded.World, Options{}, func() { everycall.Play(t, recorded.World) })
	everycall.Play(t, unrecorded.World)
	if recorded.Hash() != unrecorded.Hash() {
		t.Error("recording changes the run:", kernel.DiffWorlds(recorded.World, unrecorded.World))
	}
	if playThrough(t, file, newGame(t).World) != unrecorded.Hash() || count(file, frameState) != 1 || count(file, framePatch) != 0 {
		t.Error("want the same run, from calls alone")
	}
}

func TestWhatAGameWritesBetweenStepsIsPlayedAgain(t *testing.T) {
	for seed := range uint64(10) {
		g, again, random := newGame(t), newGame(t), rand.New(rand.NewPCG(seed, 0))
		guides, slow := g.Guides(), kernel.Guide{Active: true, Pace: 1}
		again.Guides()
		spawn := func() {
			id := must(g.Spawn(kernel.Agent{Pos: geom.V(1+38*random.Float32(), 1+38*random.Float32()), Radius: 0.3, MaxSpeed: 3}))
			*guides.Of(id) = slow // as in the row that it may have taken over
		}
		for range 70 {
			spawn()
		}
		file := record(t, g.World, Options{}, func() {
			for range 120 {
				switch id := g.View().IDs[random.IntN(g.Len())]; random.IntN(8) {
				case 0:
					spawn()
				case 1:
					did(t, g.Remove(id))
				case 2:
					*g.health.Of(id) = float32(random.IntN(3))
				case 3:
					did(t, g.Move([]kernel.ID{id}, kernel.To(geom.V(20, 20))))
					*guides.Of(id) = slow // as before Move reset it
				case 4:
					g.gold = append(g.gold, random.Int32N(3), 0)
				case 5:
					g.gold = g.gold[:len(g.gold)/2]
				default:
					g.Step()
				}
				g.count()
			}
		})
		if playThrough(t, file, again.World) != g.Hash() || count(file, frameState) != 1 {
			t.Fatalf("seed %d: %v", seed, kernel.DiffWorlds(g.World, again.World))
		}
	}
}

func TestChangesBehindTheWorldsBackArePlayedAgain(t *testing.T) {
	var layer *influence.Layer
	withInfluence := func() *game {
		g := newGame(t)
		layer = must(g.AddPresence(must(g.AddInfluence(influence.Config{})), "threat", kernel.Stance{}, influence.Source{Radius: 4}))
		return g
	}
	again, g := withInfluence(), withInfluence()
	things := everycall.Furnish(t, g.World)
	file := record(t, g.World, Options{}, func() {
		g.steps(2)
		hut := must(g.Config().Terrain.Place(terrain.Footprint{Cells: image.Rect(9, 9, 11, 11)}))
		did(t, g.Move(things.IDs, kernel.Near(hut, 1)))
		g.steps(2)
		did(t, layer.SetBeacons(influence.Beacon{Pos: geom.V(20, 20), Radius: 9, Strength: 2}))
		g.steps(2)
		var saved kernel.Snapshot
		did(t, g.Save(&saved))
		g.steps(4)
		did(t, g.Restore(&saved), g.Remove(things.IDs[0]))
		g.steps(1)
	})
	if r := must(read(file)); playThrough(t, file, again.World) != g.Hash() || r.Last != 7 || count(file, frameState) != 4 {
		t.Errorf("ends at %d with %d snapshots: %v", r.Last, count(file, frameState), kernel.DiffWorlds(g.World, again.World))
	}
}

func TestOnlyCallsThatSucceedAreRecorded(t *testing.T) {
	g := newGame(t)
	file := record(t, g.World, Options{}, func() {
		if _, err := g.Spawn(kernel.Agent{}); !errors.Is(err, kernel.ErrInvalid) {
			t.Error(err)
		}
		must(g.Do(kernel.Call{Op: kernel.OpNote, Data: []byte("gg")}))
	})
	var seen []string
	player := must(must(read(file)).Play(newGame(t).World))
	player.OnCall = func(c kernel.Call) { seen = append(seen, c.Op.String(), string(c.Data)) }
	if err := player.Step(); !errors.Is(err, io.EOF) || !slices.Equal(seen, []string{"Note", "gg"}) {
		t.Error(seen, err)
	}
}

func TestAWorldWithoutTheGamesStagesIsRefused(t *testing.T) {
	if _, err := must(read(everything(t, newGame(t)))).Play(everycall.World(t)); !errors.Is(err, ErrSetUp) || !strings.Contains(err.Error(), `"heal"`) {
		t.Error(err)
	}
}

func TestAStepThatCrashedCrashesAgain(t *testing.T) {
	bomb := func(g *game) {
		if g.Len() > 0 {
			panic("boom")
		}
	}
	g, again, disk := newGame(t), newGame(t), fullDisk{room: 1 << 30}
	g.glitch, again.glitch = bomb, bomb
	must(Record(g.World, &disk, Options{}))
	g.steps(3)
	must(g.Spawn(kernel.Agent{Pos: geom.V(5, 5), Radius: 1}))
	func() {
		defer func() { _ = recover() }()
		g.Step()
	}()
	if err := must(must(read(disk.Bytes())).Play(again.World)).Finish(); err == nil || !strings.Contains(err.Error(), "tick 4: panic: boom") {
		t.Error(err)
	}
}

func TestAFullDiskStopsTheRecordingAndNotTheGame(t *testing.T) {
	g, disk := newGame(t), fullDisk{room: 1 << 30}
	recorder := must(Record(g.World, &disk, Options{}))
	disk.room = disk.Len() + 200
	g.steps(30)
	if !errors.Is(recorder.Err(), io.ErrShortWrite) || !errors.Is(recorder.Close(), io.ErrShortWrite) {
		t.Error(recorder.Err())
	}
	if r := must(read(disk.Bytes())); r.Finished || r.Last < 5 || r.Last >= 30 {
		t.Errorf("%+v", r)
	}
	if _, err := Record(g.World, &fullDisk{}, Options{}); !errors.Is(err, io.ErrShortWrite) {
		t.Error(err)
	}
	must(Record(g.World, io.Discard, Options{}))
	if _, err := Record(g.World, io.Discard, Options{}); err == nil {
		t.Error("two recorders at once")
	}
}

func TestCallsAllocateNothingRecordedOrNot(t *testing.T) {
	g := newGame(t)
	id := everycall.Furnish(t, g.World).IDs[0]
	calls := func() {
		_ = g.Move([]kernel.ID{id}, kernel.Hold())
		_ = g.MoveEach([]kernel.ID{id}, []geom.Vec2{{X: 4, Y: 4}})
		_ = g.SetMaxSpeed(id, 2)
	}
	if allocs := testing.AllocsPerRun(100, calls); allocs > 0 {
		t.Error(allocs, "when not recording")
	}
	must(Record(g.World, io.Discard, Options{}))
	if allocs := testing.AllocsPerRun(100, func() { calls(); *g.health.Of(id) = 1; g.Step() }); allocs > 0 {
		t.Error(allocs, "when recording")
	}
}
