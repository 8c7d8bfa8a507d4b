package kernel_test

import (
	"fmt"
	"image"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// shuttle runs 200 harvesters between two buildings, and returns the loads delivered in each minute.
// The way leads through a ridge, in which the pass is so many cells wide.
func shuttle(t *testing.T, pass, minutes int) []int {
	t.Helper()
	ground := must(terrain.New(120, 60, 1))
	check(ground.Fill(terrain.Surface, image.Rect(57, 0, 63, 60), terrain.Blocked))
	check(ground.Fill(terrain.Surface, image.Rect(57, 30-pass/2, 63, 30-pass/2+pass), terrain.Open))
	w := newWorld(t, kernel.Config{Terrain: ground, Workers: 1})
	building := func(x int) kernel.Order {
		return must(w.NewOrder(kernel.Near(must(w.Place(terrain.Footprint{Cells: image.Rect(x, 27, x+6, 33)})), 0.5)))
	}
	depot, mine := building(10), building(104)
	check(w.Join(mine, spawnBlock(w, geom.V(20, 11), 10, 200)...))
	loads := make([]int, minutes)
	for tick := range minutes * 1200 {
		w.Step()
		for _, e := range ofKind(w.Events(), kernel.EventArrived) {
			next := depot
			if e.Order == depot {
				next = mine
				loads[tick/1200]++
			}
			check(w.Join(next, e.Agent))
		}
	}
	return loads
}

func TestHarvestersKeepTheirThroughput(t *testing.T) {
	// Unhindered, they would deliver 270 loads a minute.
	for pass, least := range map[int]int{60: 190, 6: 130, 3: 60} {
		t.Run(fmt.Sprint("pass of ", pass), func(t *testing.T) {
			t.Parallel()
			loads := shuttle(t, pass, 10)
			// The two streams take a narrow pass in turns, so single minutes are uneven.
			for first := 1; first+3 <= len(loads); first++ {
				if loads[first]+loads[first+1]+loads[first+2] < 3*least {
					t.Fatalf("the loads of each minute were %v", loads)
				}
			}
		})
	}
}

func TestRecruitsJoinARestingGroupAtItsEdge(t *testing.T) {
	w := newWorld(t, kernel.Config{Terrain: must(terrain.New(80, 60, 1)), Workers: 1})
	point := geom.V(50, 30)
	recruit := walker(10, 30)
	recruit.Order = must(w.NewOrder(kernel.To(point)))
	ids := spawnBlock(w, geom.V(44, 24), 7, 49)
	check(w.Join(recruit.Order, ids...))
	run(w, 300)
	var stirred float32
	for range 60 {
		before := make([]geom.Vec2, len(ids))
		for i, id := range ids {
			before[i] = posOf(w, id)
		}
		ids = append(ids, must(w.Spawn(recruit)))
		run(w, 300)
		wantState(t, w, kernel.Arrived, ids...)
		for i, pos := range before {
			stirred = max(stirred, posOf(w, ids[i]).Sub(pos).Len())
		}
	}
	var furthest float32
	for _, id := range ids {
		if agent := must(w.Agent(id)); agent.Vel == (geom.Vec2{}) {
			furthest = max(furthest, agent.Pos.Sub(point).Len())
		} else {
			t.Errorf("agent %v still moves at %v", id, agent.Vel)
		}
	}
	// A disc that holds them all has a radius of 6.
	if stirred > 1.5 || furthest > 9 {
		t.Errorf("a recruit moved a member by %v, and the furthest stands %v from the rally point", stirred, furthest)
	}
}
