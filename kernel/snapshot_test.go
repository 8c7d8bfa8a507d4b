package kernel_test

import (
	"errors"
	"image"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/internal/testenv"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func wantError(t *testing.T, err, cause error, words string) {
	t.Helper()
	if !errors.Is(err, cause) || !strings.Contains(err.Error(), words) {
		t.Errorf("error %v, want %q with %q", err, cause, words)
	}
}

func TestEveryModelGoesOnAlikeFromMemoryAndFromAFile(t *testing.T) {
	for _, model := range []kernel.Model{kernel.Crowd, kernel.ORCA, kernel.Boids} {
		p := newPlayer(t, kernel.Config{Model: model, Seed: 5, Workers: 1})
		fresh := p.save()
		whole := p.play(60, 0)
		saved, events := p.save(), slices.Clone(p.w.Events())
		want := p.play(40, 0)

		resumed := must(resume(t, viaFile(saved), kernel.Config{Workers: 2, ISA: isa.Portable}))
		check(p.w.Restore(saved))
		for name, again := range map[string]*player{"memory": p, "file": resumed} {
			if d := kernel.Diff(saved, again.save()); d != nil || !slices.Equal(again.w.Events(), events) {
				t.Errorf("%v from %s: %v", model, name, d)
			}
			if !slices.Equal(again.play(40, 0), want) {
				t.Errorf("%v from %s goes on differently", model, name)
			}
		}
		// This undoes polygons, and columns that came with the first handling and the first flock.
		if check(resumed.w.Restore(fresh)); !slices.Equal(resumed.play(60, 0), whole) {
			t.Errorf("%v goes on differently from tick 0", model)
		}
	}
}

func TestSnapshotServesManyWorldsAtOnce(t *testing.T) {
	p := newPlayer(t, kernel.Config{Workers: 1})
	p.play(30, 0)
	saved := p.save()
	file, results := must(saved.MarshalBinary()), make([][]uint64, 3)
	var all sync.WaitGroup
	for i := range results[1:] {
		all.Go(func() { results[i+1] = must(resume(t, saved, kernel.Config{Workers: 1})).play(20, 0) })
	}
	results[0] = p.play(20, 0)
	if all.Wait(); !slices.Equal(results[0], results[1]) || !slices.Equal(results[0], results[2]) {
		t.Error("the worlds differ")
	}
	if !slices.Equal(must(saved.MarshalBinary()), file) {
		t.Error("the snapshot has changed")
	}
}

func TestCopyOfASnapshotNeverPassesForAnotherTick(t *testing.T) {
	w := newWorld(t, kernel.Config{Workers: 1})
	var s kernel.Snapshot
	var history []kernel.Snapshot
	for range 2 {
		w.Step()
		check(w.Save(&s))
		history = append(history, s)
	}
	old := &history[0]
	for _, err := range []error{w.Restore(old), errOf(old.MarshalBinary()), errOf(kernel.Open(old, kernel.Config{}, nil)), old.Attach("title", nil)} {
		wantError(t, err, kernel.ErrInvalid, "saved into since")
	}
	check(w.Restore(&history[1]))
}

func TestSteadyRollbackAllocatesNothing(t *testing.T) {
	if testenv.Race() {
		t.Skip("sync.Pool drops things on purpose under the race detector")
	}
	w := newWorld(t, kernel.Config{Terrain: walledMap(90, 90, image.Rect(48, 0, 50, 84)), Workers: 2})
	kernel.AddColumn[wound](w, "wound")
	kernel.AddLocalColumn[*int](w, "sprite")
	kernel.AddState(w, "gold", &[]int{1, 2})
	layer := must(w.AddPresence(must(w.AddInfluence(influence.Config{})), "us", kernel.Stance{}, influence.Source{Radius: 8}))
	check(w.Move(spawnBlock(w, geom.V(2, 2), 20, 400), kernel.To(geom.V(80, 10)).Avoiding(must(w.NewDanger(layer)), 0.1)))
	run(w, 25)
	var start, ring kernel.Snapshot
	check(w.Save(&start))
	replay := func() {
		check(w.Restore(&start))
		for range 12 { // rows are sorted on the way, and fields solved
			w.Step()
			w.Hash()
			check(w.Save(&ring))
		}
	}
	replay()
	replay()
	if allocs := testing.AllocsPerRun(4, replay); allocs != 0 {
		t.Errorf("%v allocations in a rollback", allocs)
	}
}

func TestLocalColumnsFollowTheirAgents(t *testing.T) {
	w := newWorld(t, kernel.Config{Workers: 1})
	names, rebuilt := kernel.AddLocalColumn[string](w, "name"), 0
	w.OnRestore(func() { rebuilt += w.Len() })
	ids := spawnBlock(w, geom.V(0, 0), 3, 3)
	var s kernel.Snapshot
	check(w.Save(&s))
	check(w.Remove(ids[0]))
	*names.Of(ids[1]), *names.Of(ids[2]), *names.Of(must(w.Spawn(walker(9, 9)))) = "b", "c", "late"
	check(w.Remove(ids[1]))
	if check(w.Restore(&s)); !slices.Equal(names.Rows(), []string{"", "", "c"}) || rebuilt != 3 {
		t.Errorf("names %q, and the hook saw %d agents", names.Rows(), rebuilt)
	}
}

func TestOpenWithNoSetUpLosesNothing(t *testing.T) {
	p := newPlayer(t, kernel.Config{Workers: 1})
	p.play(31, 0)
	bare := must(kernel.Open(viaFile(p.save()), kernel.Config{Workers: 1}, nil))
	defer bare.Close()
	if d := kernel.DiffWorlds(p.w, bare); d != nil || bare.Hash() != p.w.Hash() {
		t.Fatalf("it differs at once: %v", d)
	}
	wounds := map[kernel.ID]wound{must(bare.Spawn(walker(5, 5))): {}}
	for row, id := range p.w.View().IDs {
		wounds[id] = p.wounds.Rows()[row]
	}
	check(bare.Remove(bare.View().IDs[0]))
	run(bare, 3) // sorts the rows
	var s kernel.Snapshot
	check(bare.Save(&s))
	check(bare.Restore(&s))
	back := must(resume(t, &s, kernel.Config{Workers: 1}))
	for row, id := range back.w.View().IDs {
		if back.wounds.Rows()[row] != wounds[id] {
			t.Fatalf("agent %v has %v, want %v", id, back.wounds.Rows()[row], wounds[id])
		}
	}
	if !slices.Equal(back.ids, p.ids) || !slices.Equal(back.threat.AppendValues(nil), p.threat.AppendValues(nil)) || back.w.Hash() != bare.Hash() {
		t.Error("state or influence is lost")
	}
	if _, err := bare.AddInfluence(influence.Config{}); err == nil {
		t.Error("an influence map takes the place of the one that is carried")
	}
}

func TestGameThatHasChangedSinceItWasSaved(t *testing.T) {
	type before struct {
		Health int16
		Armor  uint8
		Slots  [2]float32
	}
	old := newWorld(t, kernel.Config{Workers: 1})
	id := must(old.Spawn(walker(1, 1)))
	*kernel.AddColumn[before](old, "unit").Of(id) = before{-300, 7, [2]float32{0.5, 2}}
	kernel.AddState(old, "gold", &[]int32{40, 50})
	var s kernel.Snapshot
	check(old.Save(&s))

	type after struct {
		Slots  [3]float64
		Mana   int
		Health float32
	}
	w := newWorld(t, kernel.Config{Workers: 1})
	units, luck, wood := kernel.AddColumn[after](w, "unit"), kernel.AddColumn[int](w, "luck"), []int{9}
	kernel.AddState(w, "wood", &wood)
	*luck.Of(must(w.Spawn(walker(2, 2)))) = 3
	hash := w.Hash()
	wantError(t, w.Restore(&s), kernel.ErrMismatch, `field "unit.Armor"`)
	w.Discard("unit.Armor", "go")
	wantError(t, w.Restore(&s), kernel.ErrMismatch, `state "gold"`)
	if w.Hash() != hash {
		t.Error("a refusal has changed the world")
	}
	w.Discard("gold")
	if check(w.Restore(&s)); *units.Of(id) != (after{[3]float64{0.5, 2}, 0, -300}) || *luck.Of(id) != 0 || !slices.Equal(wood, []int{9}) {
		t.Errorf("unit %v, luck %v, wood %v", *units.Of(id), *luck.Of(id), wood)
	}

	for words, setUp := range map[string]func(*kernel.World){
		`column "unit"`:              func(*kernel.World) {},
		"cannot hold the saved -300": func(w *kernel.World) { kernel.AddColumn[struct{ Health uint16 }](w, "unit") },
		`"unit.Slots[]"`: func(w *kernel.World) {
			w.Discard("unit.Health", "unit.Armor")
			kernel.AddColumn[struct{ Slots [1]float32 }](w, "unit")
		},
	} {
		_, err := kernel.Open(&s, kernel.Config{}, func(w *kernel.World) error {
			w.Discard("gold")
			setUp(w)
			return nil
		})
		wantError(t, err, kernel.ErrMismatch, words)
	}
}

func TestRestoreRefusesWhatDoesNotFit(t *testing.T) {
	p := newPlayer(t, kernel.Config{Workers: 1})
	p.w.Guides()
	p.play(20, 0)
	saved, config := p.save(), p.w.Config()

	config.Terrain, config.Seed = must(terrain.New(playerSide, playerSide, 1)), 8
	wantError(t, newWorld(t, config).Restore(saved), kernel.ErrMismatch, "Seed is 0, and the world's 8")
	config.Terrain, config.Seed = must(terrain.New(20, 30, 1)), 0
	wantError(t, newWorld(t, config).Restore(saved), kernel.ErrMismatch, "20 x 30")
	wantError(t, p.w.Restore(new(kernel.Snapshot)), kernel.ErrInvalid, "empty")
	_, err := kernel.Open(saved, kernel.Config{}, func(w *kernel.World) error {
		w.Discard("wound", "ids", "orders", "footprints", "links", "layers", "flocks")
		_, err := w.AddInfluence(influence.Config{})
		return err
	})
	wantError(t, err, kernel.ErrMismatch, `influence layer "fear"`)

	// The game's check comes last, so all else has to be undone.
	picky, twin := newPlayer(t, kernel.Config{Workers: 1}), newPlayer(t, kernel.Config{Workers: 1})
	picky.w.CheckRestored(func() error { return errors.New("no gold") })
	picky.w.OnRestore(func() { t.Error("a hook runs for a refusal") })
	picky.play(25, 1)
	twin.play(25, 1)
	wantError(t, picky.w.Restore(viaFile(saved)), kernel.ErrCorrupt, "no gold")
	if !slices.Equal(picky.play(25, 1), twin.play(25, 1)) {
		t.Errorf("a refusal has changed the world: %v", kernel.DiffWorlds(picky.w, twin.w))
	}

	check(p.w.AddStage(kernel.Stage{Name: "save", NoRows: true, Run: func(*kernel.Batch) {
		wantError(t, p.w.Save(saved), kernel.ErrInStage, "")
		wantError(t, p.w.Restore(saved), kernel.ErrInStage, "")
	}}))
	p.w.Step()
}

func TestDiffNamesTheFirstAgentAndField(t *testing.T) {
	for want, change := range map[string]func(w *kernel.World, ids []kernel.ID, wounds []wound, gold *[]int){
		"agent 1v1, x: 4 against 4.5": func(w *kernel.World, ids []kernel.ID, _ []wound, _ *[]int) { check(w.Teleport(ids[1], geom.V(4.5, 2))) },
		"agent 1v1, wound.Depth: 0 against 3": func(_ *kernel.World, _ []kernel.ID, wounds []wound, _ *[]int) {
			wounds[1].Depth, wounds[2].Fresh = 3, true
		},
		"agent 0v1, alive: true against false": func(w *kernel.World, ids []kernel.ID, _ []wound, _ *[]int) { check(w.Remove(ids[0])) },
		"agent 3v1, alive: false against true": func(w *kernel.World, _ []kernel.ID, _ []wound, _ *[]int) { must(w.Spawn(walker(9, 9))) },
		"gold[1]: 20 against -1":               func(_ *kernel.World, _ []kernel.ID, _ []wound, gold *[]int) { (*gold)[1] = -1 },
		"gold.length: 2 against 1":             func(_ *kernel.World, _ []kernel.ID, _ []wound, gold *[]int) { *gold = (*gold)[:1] },
		"tick: 0 against 1":                    func(w *kernel.World, _ []kernel.ID, _ []wound, _ *[]int) { w.Step() },
		"luck: absent against present":         func(w *kernel.World, _ []kernel.ID, _ []wound, _ *[]int) { kernel.AddColumn[int](w, "luck") },
		"terrain.costs[12][17]: 1 against 5": func(w *kernel.World, _ []kernel.ID, _ []wound, _ *[]int) {
			check(w.Fill(0, image.Rect(17, 12, 18, 13), 5))
		},
		"noPushing[2]: false against true": func(w *kernel.World, _ []kernel.ID, _ []wound, _ *[]int) { check(w.SetPushing(kernel.Ally, false)) },
	} {
		w, gold := newWorld(t, kernel.Config{Terrain: must(terrain.New(20, 20, 1)), Workers: 1}), []int{10, 20}
		ids, wounds := spawnBlock(w, geom.V(2, 2), 3, 3), kernel.AddColumn[wound](w, "wound")
		kernel.AddState(w, "gold", &gold)
		var a, b kernel.Snapshot
		check(w.Save(&a))
		hash := w.Hash()
		change(w, ids, wounds.Rows(), &gold)
		check(w.Save(&b))
		if d := kernel.Diff(viaFile(&a), &b); d == nil || d.String() != want || w.Hash() == hash {
			t.Errorf("%v, want %s and another hash", d, want)
		}
	}
}
