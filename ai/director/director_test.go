package director_test

import (
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/ai/director"
	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// Without a World: a hunter stays at the subject's heels until it is called off.
func Example() {
	d, err := director.Compile(director.Definition{Rise: 4, Fall: 8, Endure: 5, Rest: 4, WaveEvery: 3})
	if err != nil {
		log.Fatal(err)
	}
	var player director.State
	for second := 1; second <= 21; second++ {
		before, pressure := player.Phase(), float32(1)
		if before >= director.Retreat || second > 15 {
			pressure = 0
		}
		if wave, due := d.Update(&player, geom.V(50, 50), pressure, 1); due {
			fmt.Println(second, "wave", wave.Number)
		}
		if player.Phase() != before {
			fmt.Println(second, d.Why(&player))
		}
	}
	// Output:
	// 3 peak at tension 0.75 and pressure 1.00: it has been high for 1.0 of 5 s
	// 7 retreat at tension 1.00 and pressure 1.00: it was high for 5.0 s, and must fall to 0.25
	// 13 rest at tension 0.25 and pressure 0.00: 1.0 of 4 s of calm have passed
	// 16 build-up at tension 0.00 and pressure 0.00: it is below 0.75
	// 17 wave 1
	// 20 wave 2
}

func TestAHintTellsNoMoreThanTheArea(t *testing.T) {
	d, random := arena.Must(director.Compile(director.Definition{})), rand.New(rand.NewPCG(1, 1))
	for key := range uint64(500) {
		var one, other director.State
		pos := geom.V(random.Float32()-0.5, random.Float32()-0.5).Scale(1000)
		d.Update(&one, pos, 0, 1)
		hint, ok := d.Hint(&one, geom.Vec2{}, key)
		if !ok || !hint.Area.Contains(pos) || !hint.Area.Contains(hint.Spot) || hint.Area.Size().Sub(geom.V(24, 24)).Len() > 0.01 {
			t.Fatalf("at %v: %+v", pos, hint)
		}
		if d.Update(&other, hint.Area.Center(), 0, 1); one != other {
			t.Fatalf("the state tells two places in one area apart: %+v and %+v", one, other)
		}
		if d.Update(&one, pos.Add(geom.V(100, 0)), 0, 4); d.Why(&one).Area != hint.Area {
			t.Fatal("the area followed the subject before the refresh")
		}
		if d.Update(&one, pos.Add(geom.V(100, 0)), 0, 1); d.Why(&one).Area == hint.Area {
			t.Fatal("the area did not follow the subject")
		}
	}
}

func TestDippingBelowHighDoesNotPutOffTheRetreat(t *testing.T) {
	d := arena.Must(director.Compile(director.Definition{}))
	var s director.State
	s.Stress(0.5)
	for range 9 {
		s.Stress(0.4)
		d.Update(&s, geom.Vec2{}, 0, 1)
		s.Stress(-0.3)
		d.Update(&s, geom.Vec2{}, 0, 1)
	}
	if s.Phase() != director.Retreat {
		t.Error(d.Why(&s))
	}
}

func TestBadNumbers(t *testing.T) {
	nan := float32(math.NaN())
	for want, def := range map[string]director.Definition{"Low is 0.8": {Low: 0.8}, "Blur is NaN": {Blur: nan}, "Rise is -1": {Rise: -1}} {
		if _, err := director.Compile(def); !errors.Is(err, kernel.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	d, s := arena.Must(director.Compile(director.Definition{})), director.State{}
	s.Stress(nan)
	d.Update(&s, geom.V(nan, 0), nan, 0)
	if d.Update(&s, geom.Vec2{}, 1, nan); s != (director.State{}) {
		t.Errorf("%+v", s)
	}
}

func TestHuntersCloseInAndArePulledBack(t *testing.T) {
	for _, corner := range []float32{64, 2} {
		a, waves := arena.New(t, 1, 128), []director.Phase{}
		var m *director.Manager
		m = arena.Must(director.Attach(a.World, arena.Must(director.Compile(director.Definition{WaveEvery: 2})), director.Config{
			Every: 4, Wave: func(who director.Who, _ director.Wave) { waves = append(waves, m.State(who.ID).Phase()) },
		}))
		player, hunters := a.Enemy(corner, corner, 0.5).Agent, a.Block(100, 100, 3, 6)
		arena.Check(errors.Join(m.Add(player), m.Hunt(player, hunters...)))
		for _, phase := range []director.Phase{director.Peak, director.Retreat, director.Rest, director.BuildUp, director.Peak} {
			a.Until(t, 60, phase.String(), func() bool { return m.Why(hunters[0]).Phase == phase })
			near := slices.ContainsFunc(hunters, func(id kernel.ID) bool { return a.Pos(id).Sub(a.Pos(player)).Len() < 16 })
			if near != (phase == director.Peak || phase == director.Retreat) {
				t.Errorf("at %v in %v: a hunter is near: %v", corner, phase, near)
			}
		}
		if len(waves) < 3 || slices.Max(waves) != director.BuildUp {
			t.Errorf("waves came in %v", waves)
		}
		arena.Check(a.Remove(player))
		if _, told := m.Hint(hunters[0]); told || m.State(player) != nil || m.Hunt(player, hunters...) == nil {
			t.Error("a subject that was removed is still hunted")
		}
		a.Step()
	}
}

// packs gives each subject four hunters.
func packs(w *kernel.World, agents int, advise bool) *director.Manager {
	d := arena.Must(director.Compile(director.Definition{Near: 3, Blur: 4, Rise: 0.3, Fall: 0.5, Endure: 0.3, Rest: 0.3, Refresh: 0.5}))
	m := arena.Must(director.Attach(w, d, director.Config{Every: 2, Advise: advise}))
	for pack := range slices.Chunk(arena.Arena{World: w}.Block(0, 0, 40, agents), 5) {
		arena.Check(errors.Join(m.Add(pack[0]), m.Hunt(pack[0], pack[1:]...)))
	}
	return m
}

func TestSameOnAnyWorkers(t *testing.T) {
	arena.SameForAnyWorkers(t, func(workers int) (hashes []uint64) {
		a := arena.New(t, workers, 0)
		packs(a.World, 1200, false)
		a.Run(2, func() { hashes = append(hashes, a.Hash()) })
		return hashes
	})
}

func TestAdviceMovesNobodyAndAllocatesNothing(t *testing.T) {
	a := arena.New(t, 1, 0)
	m := packs(a.World, 200, true)
	a.Run(2)
	told := func(id kernel.ID) bool { _, ok := m.Hint(id); return ok }
	if allocs := testing.AllocsPerRun(20, a.Step); allocs != 0 || slices.Contains(a.View().State, kernel.Moving) || !slices.ContainsFunc(a.View().IDs, told) {
		t.Errorf("%v allocations a tick, or somebody moves, or nobody has a hint", allocs)
	}
}

func TestSnapshots(t *testing.T) {
	arena.RollsBack(t, 30, func(w *kernel.World) { packs(w, 200, false) })
}

func TestNoHunterIsGuidedByASubjectThatHasYetToBeSeen(t *testing.T) {
	for ticks := 8; ticks < 12; ticks++ { // whoever's turn comes first
		a := arena.New(t, 1, 0)
		m, ids := arena.Must(director.Attach(a.World, arena.Must(director.Compile(director.Definition{})), director.Config{Every: 4})), a.Block(500, 500, 2, 2)
		arena.Check(errors.Join(m.Add(ids[0]), m.Hunt(ids[0], ids[1])))
		a.Run(float32(ticks) / arena.Second)
		arena.Check(errors.Join(m.Drop(ids[0]), m.Add(ids[0])))
		a.Run(0.25, func() {
			if row, _ := a.Row(ids[1]); a.View().Remaining[row] > 100 {
				t.Fatalf("after %d ticks, the hunter is sent to the origin", ticks)
			}
		})
	}
}
