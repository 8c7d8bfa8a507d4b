package slot_test

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/ai/slot"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// Every tick is a review here, so that the invariants hold after each.
func TestRandomPlayKeepsPlacesApartAndOutOfWalls(t *testing.T) {
	arena.SameForAnyWorkers(t, func(workers int) (hashes []uint64) {
		a, random := arena.New(t, workers, 60, image.Rect(20, 10, 21, 45), image.Rect(35, 30, 55, 32)), rand.New(rand.NewPCG(4, 4))
		f := fight{a, arena.Must(slot.New(a.World, slot.Config{Review: 0.01}))}
		anywhere := func() geom.Vec2 { return geom.V(random.Float32(), random.Float32()).Scale(60) }
		anyone := func() kernel.ID { return f.View().IDs[random.IntN(f.Len())] }
		buildings, placesSeen := []kernel.Target{f.Building(image.Rect(5, 50, 9, 53))}, 0
		for range 400 {
			for f.Len() < 200 {
				arena.Must(f.Spawn(kernel.Agent{Pos: anywhere(), Radius: 0.3 + 0.2*float32(random.IntN(4)), MaxSpeed: 5, Team: kernel.Team(random.IntN(2))}))
			}
			request := []slot.Request{{}, {}, {Gap: 1}, {Range: 6}}[random.IntN(4)]
			// Errors are for targets that have gone, and for agents that drew themselves.
			_ = f.slots.Claim(anyone(), kernel.Target{Agent: f.View().IDs[random.IntN(60)]}, request)
			_ = f.slots.Claim(anyone(), buildings[random.IntN(len(buildings))], request)
			switch id, cell := anyone(), f.Config().Terrain.CellAt(anywhere()); random.IntN(16) {
			case 0:
				arena.Check(f.Remove(id))
			case 1:
				arena.Check(f.slots.Release(id))
			case 2:
				arena.Check(f.Suspend(id))
			case 3, 4:
				arena.Check(f.Resume(id, anywhere()))
			case 5:
				arena.Check(f.SetRadius(id, 0.9))
			case 6:
				arena.Check(f.slots.SetLayout(kernel.Target{Agent: id}, slot.Layout{Slots: random.Int32N(5), Half: geom.V(random.Float32(), 1)}))
			case 7:
				if buildings = append(buildings, f.Building(image.Rectangle{Min: cell, Max: cell.Add(image.Pt(2, 3))})); len(buildings) > 3 {
					arena.Check(f.Lift(buildings[0].Footprint))
					buildings = buildings[1:]
				}
			}
			f.Step()
			placesSeen += f.checkPlaces(t)
			hashes = append(hashes, f.Hash())
		}
		if placesSeen < 5000 {
			t.Errorf("only %d places were checked", placesSeen)
		}
		return hashes
	})
}

func (f fight) checkPlaces(t *testing.T) (seen int) {
	view, byTarget := f.View(), map[kernel.Target][]int{}
	for row, id := range view.IDs {
		status := f.slots.Status(id)
		if _, found := f.Locate(status.Target); found != (status.Phase != slot.None) {
			t.Fatalf("tick %d: %+v, and its target is there: %v", f.Tick(), status, found)
		}
		if status.Place == (geom.Vec2{}) {
			continue
		}
		if seen++; !view.State[row].InSpace() || f.Config().Terrain.Depth(0, status.Place, view.Radius[row]) > 0.05 {
			t.Fatalf("tick %d: an agent that is %v has %+v", f.Tick(), view.State[row], status)
		}
		for _, other := range byTarget[status.Target] {
			if f.slots.Status(view.IDs[other]).Place.Sub(status.Place).Len() < view.Radius[row]+view.Radius[other] {
				t.Fatalf("tick %d: two places overlap at %v", f.Tick(), status.Place)
			}
		}
		byTarget[status.Target] = append(byTarget[status.Target], row)
	}
	return seen
}

func TestAThousandTargetsAreSurroundedAtOnceWithoutAllocating(t *testing.T) {
	f := newFight(t, slot.Config{}, 0)
	var ids []kernel.ID
	for i := range 1000 {
		x, y := float32(i%32*14), float32(i/32*14)
		ids = append(ids, f.claim(f.Block(x-6, y-1, 2, 7), f.Enemy(x, y, 0.5), slot.Request{})...)
	}
	f.settle(t, 8, ids)
	if n := len(f.settled(ids, slot.Holding)); n != 6000 {
		t.Errorf("%d slots are held", n)
	}
	if allocs := testing.AllocsPerRun(2, func() { f.Run(0.2) }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
