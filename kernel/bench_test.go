package kernel_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

func heapBytes() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// timeStages reports the least time per agent that each stage took, which other load disturbs least.
func timeStages(b *testing.B, w *kernel.World) {
	least := map[string]time.Duration{}
	for b.Loop() {
		w.Step()
		for _, stage := range w.Timings().Stages {
			if best, ok := least[stage.Name]; !ok || stage.Time < best {
				least[stage.Name] = stage.Time
			}
		}
	}
	for name, best := range least {
		b.ReportMetric(float64(best)/float64(w.Len()), name+"-ns/agent")
	}
}

func BenchmarkStagesWithOwnGoals(b *testing.B) {
	for _, model := range []kernel.Model{kernel.ORCA, kernel.Crowd} {
		for _, side := range []int{100, 1000} {
			b.Run(fmt.Sprint(model, "/", side*side), func(b *testing.B) {
				empty := heapBytes()
				w := newWorld(b, kernel.Config{Model: model, Workers: 1})
				for _, id := range spawnBlock(w, geom.V(0, 0), side, side*side) {
					check(w.MoveEach([]kernel.ID{id}, []geom.Vec2{posOf(w, id).Add(geom.V(1e5, 0))}))
				}
				timeStages(b, w)
				b.ReportMetric((heapBytes()-empty)/float64(w.Len()), "B/agent")
			})
		}
	}
}

func BenchmarkSpawnAndRemove(b *testing.B) {
	w := newWorld(b, kernel.Config{})
	ids := spawnBlock(w, geom.V(0, 0), 300, 100_000)
	for i := 0; b.Loop(); i = (i + 1) % len(ids) {
		check(w.Remove(ids[i]))
		ids[i] = must(w.Spawn(walker(1, 1)))
	}
}

func BenchmarkHash(b *testing.B) {
	w := newWorld(b, kernel.Config{})
	spawnBlock(w, geom.V(0, 0), 300, 100_000)
	for b.Loop() {
		w.Hash()
	}
}
