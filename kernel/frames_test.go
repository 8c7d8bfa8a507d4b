package kernel_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

func TestFrameFollowsAgentsThroughMovingRows(t *testing.T) {
	w := newWorld(t, kernel.Config{})
	frames := w.Publish()
	ids := spawnBlock(w, geom.V(0, 0), 10, 10)
	check(w.Move(ids, kernel.Drive(geom.V(0, 2))))
	run(w, 2)
	check(w.Remove(ids[0]))
	check(w.Teleport(ids[1], geom.V(50, 50)))
	check(w.Move(ids[2:3], kernel.Hold()))
	born := must(w.Spawn(walker(70, 70)))
	before := map[kernel.ID]geom.Vec2{}
	for _, id := range w.View().IDs {
		before[id] = posOf(w, id)
	}
	shuffleRows(w)
	w.Step()

	f := frames.Latest()
	if f.Tick != 3 || len(f.IDs) != 10 {
		t.Fatalf("tick %d has %d agents", f.Tick, len(f.IDs))
	}
	for row, id := range f.IDs {
		jumped, prev, heading := id == born || id == ids[1], before[id], geom.V(0, 1)
		if jumped {
			prev = posOf(w, id)
		}
		if id == born {
			heading = geom.V(1, 0)
		}
		if f.Jumped[row] != jumped || f.Prev[row] != prev || f.Pos[row] != posOf(w, id) || f.Heading[row].Dot(heading) < 0.99 {
			t.Errorf("agent %v: jumped %v, from %v to %v, heading %v", id, f.Jumped[row], f.Prev[row], f.Pos[row], f.Heading[row])
		}
	}
}

func TestFramesAreWholeWhileTheWorldSteps(t *testing.T) {
	const ticks = 60
	w := newWorld(t, kernel.Config{Workers: 2})
	age := kernel.AddColumn[uint64](w, "age")
	spawnBlock(w, geom.V(0, 0), 40, 1100)
	check(w.AddStage(kernel.Stage{Name: "age", Run: func(b *kernel.Batch) {
		for _, row := range b.Rows {
			age.Rows()[row]++
		}
	}}))
	frames := w.Publish()
	ages := kernel.PublishColumn(frames, age)
	var reader sync.WaitGroup
	reader.Go(func() {
		for seen := uint64(0); seen < ticks; runtime.Gosched() {
			f := frames.Latest()
			whole := f.Tick >= seen && len(ages.In(f)) == len(f.IDs)
			for _, got := range ages.In(f) {
				whole = whole && got == f.Tick
			}
			if seen = f.Tick; !whole {
				t.Errorf("the frame of tick %d is torn or out of order", f.Tick)
				return
			}
		}
	})
	run(w, ticks)
	reader.Wait()
}
