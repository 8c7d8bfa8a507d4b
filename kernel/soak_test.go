package kernel_test

import (
	"flag"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/throng/throng/kernel"
)

var (
	soakTicks = flag.Int("soak", 200, "the ticks that TestSoak plays")
	soakSeed  = flag.Uint64("soak-seed", 1, "its seed")
)

func liveBytes() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// TestSoak plays one game twice. One world is never interrupted. The other keeps playing
// something else and being rolled back, and is replaced by what a file holds, on other workers.
func TestSoak(t *testing.T) {
	steady, troubled := newPlayer(t, kernel.Config{Seed: *soakSeed, Workers: 1}), newPlayer(t, kernel.Config{Seed: *soakSeed, Workers: 3})
	rng := rand.New(rand.NewPCG(*soakSeed, 0))
	var saved kernel.Snapshot
	var memory []uint64
	for tick := 1; tick <= *soakTicks; tick++ {
		for _, p := range []*player{steady, troubled} {
			p.meddle(0)
		}
		if chance := rng.IntN(max(100, *soakTicks/250)); chance < 8 {
			check(troubled.w.Save(&saved))
			troubled.play(rng.IntN(6), 1)
			switch chance {
			case 0:
				troubled.w.Close()
				troubled = new(player)
				must(kernel.Open(viaFile(&saved), kernel.Config{Workers: 1 + rng.IntN(5)/2}, troubled.setUp))
			case 1:
				check(troubled.w.Restore(viaFile(&saved)))
			default:
				check(troubled.w.Restore(&saved))
			}
		}
		steady.w.Step()
		troubled.w.Step()
		if troubled.audit(t); steady.w.Hash() != troubled.w.Hash() {
			t.Fatalf("tick %d: %v", tick, kernel.DiffWorlds(steady.w, troubled.w))
		}
		if tick%max(*soakTicks/20, 100) == 0 {
			memory = append(memory, liveBytes()>>10)
		}
	}
	t.Logf("live memory in KiB, at even intervals: %d", memory)
	// Storage grows to the most that was ever needed, which takes some thousands of ticks.
	if half := len(memory) / 2; *soakTicks >= 20_000 && slices.Max(memory[half:]) > slices.Max(memory[:half])*11/10 {
		t.Error("memory keeps growing")
	}

	w := troubled.w
	defer w.Close()
	for w.Len() > 0 {
		check(w.Remove(w.View().IDs[0]))
	}
	for _, order := range troubled.orders {
		_ = w.Release(order) // many have ended already
	}
	if routes := w.RouteStats().Routes; routes != 0 {
		t.Errorf("%d routes outlive all agents and orders", routes)
	}
}
