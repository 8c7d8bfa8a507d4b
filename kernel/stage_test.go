package kernel_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
)

func shuffleRows(w *kernel.World) {
	order := make([]uint32, w.Len())
	for i, row := range rand.New(rand.NewPCG(w.Tick(), 1)).Perm(w.Len()) {
		order[i] = uint32(row)
	}
	w.Permute(order)
}

func TestStaggeredStageServesEachOncePerPeriodWhileRowsMove(t *testing.T) {
	const every = 5
	for _, serial := range []bool{false, true} {
		w := newWorld(t, kernel.Config{Workers: 3})
		served := kernel.AddColumn[int32](w, "served")
		ids := spawnBlock(w, geom.V(0, 0), 50, 3000)
		var load atomic.Int64
		check(w.AddStage(kernel.Stage{Name: "count", Every: every, Serial: serial, Run: func(b *kernel.Batch) {
			load.Add(int64(len(b.Rows)))
			for _, row := range b.Rows {
				served.Rows()[row]++
			}
		}}))
		for tick := range int32(2 * every) {
			check(w.Remove(ids[tick*7]))
			shuffleRows(w)
			w.Step()
			if n := load.Swap(0); n < 595 || n > 600 {
				t.Errorf("tick %d served %d", tick, n)
			}
			if tick%every == every-1 && (slices.Min(served.Rows()) != tick/every+1 || slices.Max(served.Rows()) != tick/every+1) {
				t.Fatalf("after tick %d, served %d to %d times", tick, slices.Min(served.Rows()), slices.Max(served.Rows()))
			}
		}
	}
}

func TestRandomNumbersFollowSeedStageTickAndID(t *testing.T) {
	draws := func(seed uint64, shuffle bool) []uint64 {
		w := newWorld(t, kernel.Config{Seed: seed, Workers: 2})
		ids := spawnBlock(w, geom.V(0, 0), 20, 300)
		drawn := make([]uint64, len(ids)*8)
		for stage, name := range []string{"aim", "dodge"} {
			check(w.AddStage(kernel.Stage{Name: name, Run: func(b *kernel.Batch) {
				for _, row := range b.Rows {
					at := int(b.IDs[row].Slot())*8 + stage*4 + int(b.Tick)*2
					drawn[at], drawn[at+1] = b.Rand(row).Uint64(), b.Rand(row).Uint64()
				}
			}}))
		}
		if shuffle {
			shuffleRows(w)
		}
		run(w, 2)
		return drawn
	}
	if !slices.Equal(draws(1, false), draws(1, true)) {
		t.Error("the numbers depend on row order")
	}
	all := append(draws(1, false), draws(2, false)...)
	if slices.Sort(all); len(slices.Compact(all)) != 2*300*8 {
		t.Error("a number came twice")
	}
}

// battle uses every kind of effect that a parallel stage can have on others.
func battle(t *testing.T, config kernel.Config) *kernel.World {
	type hit struct {
		target kernel.ID
		damage float32
	}
	w := newWorld(t, config)
	wounds := kernel.AddColumn[float32](w, "wounds")
	check(w.Move(spawnBlock(w, geom.V(1, 1), 48, 2200), kernel.Exit(geom.R(90, 0, 99, 99))))
	rally := must(w.NewOrder(kernel.To(geom.V(50, 50))))
	hits := kernel.AddMessage(w, func(h hit) {
		if total := wounds.Of(h.target); total != nil {
			if *total = float32(*total/2) + h.damage; *total > 1.5 {
				check(w.Remove(h.target))
			}
		}
	})
	check(w.AddStage(kernel.Stage{Name: "combat", Run: func(b *kernel.Batch) {
		for _, row := range b.Rows {
			dice := b.Rand(row)
			other, spot := b.IDs[dice.IntN(len(b.IDs))], geom.V(dice.Float32(), dice.Float32()).Scale(99)
			switch dice.IntN(200) {
			case 0:
				check(b.Spawn(kernel.Agent{Pos: spot, Radius: 0.3, MaxSpeed: 2, Order: rally}))
			case 1:
				check(b.Remove(other))
			case 2:
				check(b.Teleport(other, spot))
			case 3:
				check(b.MoveTo(other, spot))
			case 4:
				check(b.Join(rally, other))
			case 5:
				check(b.Move(other, kernel.Drive(spot)))
			default:
				hits.Send(b, hit{other, dice.Float32()})
			}
		}
	}}))
	return w
}

func wantOneOutcome(t *testing.T, build func(kernel.Config) *kernel.World, ticks int) []kernel.Event {
	t.Helper()
	reference := build(kernel.Config{Workers: 1})
	events, sets := run(reference, ticks), isa.Available()
	for i, workers := range []int{2, 3, 8} {
		w := build(kernel.Config{Workers: workers, ISA: sets[(i+1)%len(sets)], Capacity: 1000 * workers})
		w.Publish()
		if !slices.Equal(run(w, ticks), events) || w.Hash() != reference.Hash() {
			t.Errorf("%d workers on %v differ from one", workers, w.Config().ISA)
		}
	}
	return events
}

func TestWorkersAndBackEndsDoNotChangeTheOutcome(t *testing.T) {
	for _, model := range []kernel.Model{kernel.Crowd, kernel.ORCA} {
		events := wantOneOutcome(t, func(c kernel.Config) *kernel.World {
			c.Model = model
			return battle(t, c)
		}, 12)
		if len(ofKind(events, kernel.EventSpawned)) == 0 || len(ofKind(events, kernel.EventExited)) == 0 {
			t.Error("the battle is too quiet to show anything")
		}
	}
}

func TestCommandsWaitForTheEndOfTheStage(t *testing.T) {
	w := newWorld(t, kernel.Config{})
	ids := spawnBlock(w, geom.V(0, 0), 5, 5)
	rally := must(w.NewOrder(kernel.To(geom.V(0, 50))))
	check(w.AddStage(kernel.Stage{Name: "command", Run: func(b *kernel.Batch) {
		check(errors.Join(b.Remove(ids[0]), b.Teleport(ids[0], geom.V(1, 1)), b.Teleport(ids[1], geom.V(9, 9)),
			b.Move(ids[2], kernel.Hold()), b.Join(rally, ids[3]), b.MoveTo(ids[4], geom.V(8, 8)), b.Spawn(walker(20, 20))))
		if !w.Alive(ids[0]) || !errors.Is(b.Spawn(kernel.Agent{}), kernel.ErrInvalid) || !errors.Is(b.Remove(0), kernel.ErrStale) {
			t.Error("a command acted at once, or a bad one was taken")
		}
	}}))
	spawned := wantEvents(t, run(w, 1), kernel.EventSpawned, 1)
	wantNear(t, w, spawned[0].Agent, geom.V(20, 20), 0)
	wantNear(t, w, ids[1], geom.V(9, 9), 0)
	wantState(t, w, kernel.Held, ids[2])
	wantState(t, w, kernel.Moving, ids[3], ids[4])
	if w.Alive(ids[0]) {
		t.Error("not removed")
	}
}

func TestStagesMayChangeOnlyWhatIsSafe(t *testing.T) {
	w := newWorld(t, kernel.Config{})
	id := must(w.Spawn(walker(0, 0)))
	var got []error
	for name, serial := range map[string]bool{"parallel": false, "serial": true} {
		check(w.AddStage(kernel.Stage{Name: name, Serial: serial, Run: func(*kernel.Batch) {
			got = append(got, w.Remove(id), errOf(w.Spawn(walker(1, 1))))
			if err := w.SetRadius(id, 2); (err == nil) != serial {
				t.Errorf("%s stage: %v", name, err)
			}
		}}))
	}
	w.Step()
	if len(got) != 4 || slices.ContainsFunc(got, func(err error) bool { return !errors.Is(err, kernel.ErrInStage) }) {
		t.Error(got)
	}
}

func TestPanicInAStageSurfacesInStep(t *testing.T) {
	w, cause := newWorld(t, kernel.Config{Workers: 3}), errors.New("no such spell")
	last := spawnBlock(w, geom.V(0, 0), 40, 1000)[999]
	check(w.AddStage(kernel.Stage{Name: "magic", Run: func(b *kernel.Batch) {
		if row, _ := w.Row(last); slices.Contains(b.Rows, row) {
			panic(cause)
		}
	}}))
	defer func() {
		if err, _ := recover().(error); !errors.Is(err, cause) || !errors.Is(w.Remove(last), kernel.ErrClosed) {
			t.Errorf("recovered %v", err)
		}
	}()
	w.Step()
}

func TestSteadyTickAllocatesNothing(t *testing.T) {
	for _, model := range []kernel.Model{kernel.Crowd, kernel.ORCA} {
		w := newWorld(t, kernel.Config{Model: model, Workers: 2})
		healed := kernel.AddColumn[int32](w, "healed")
		check(w.Move(spawnBlock(w, geom.V(0, 0), 40, 1200), kernel.To(geom.V(1e5, 0))))
		heal := kernel.AddMessage(w, func(id kernel.ID) { *healed.Of(id)++ })
		check(w.AddStage(kernel.Stage{Name: "heal", Every: 2, Run: func(b *kernel.Batch) {
			heal.Send(b, b.IDs[b.Rand(b.Rows[0]).IntN(len(b.IDs))])
		}}))
		kernel.PublishColumn(w.Publish(), healed)
		run(w, 10)
		if allocs := testing.AllocsPerRun(20, w.Step); allocs != 0 {
			t.Errorf("%v: %v allocations a tick", model, allocs)
		}
	}
}
