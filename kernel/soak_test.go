package kernel_test

import (
	"errors"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// player makes random calls on a world, many of them with handles that have gone stale.
type player struct {
	*rand.Rand
	w          *kernel.World
	ids        []kernel.ID
	orders     []kernel.Order
	footprints []terrain.FootprintID
	links      []kernel.LinkID
	danger     kernel.CostLayer
}

const playerSide = 96

func recent[T any](p *player, handles []T) (handle T) {
	if len(handles) == 0 {
		return handle
	}
	return handles[len(handles)-1-p.IntN(min(len(handles), 25))]
}

func keep[T any](handles *[]T) func(T, error) error {
	return func(handle T, err error) error {
		if err == nil {
			*handles = append(*handles, handle)
		}
		return err
	}
}

func (p *player) point() geom.Vec2 { return geom.V(p.Float32(), p.Float32()).Scale(playerSide) }

func (p *player) place() kernel.Goal {
	corner := p.point()
	area := geom.Rect{Min: corner, Max: corner.Add(geom.V(6, 3))}
	goals := []kernel.Goal{
		kernel.To(corner), kernel.To(corner.Scale(3)), kernel.Into(area), kernel.Exit(area),
		kernel.Near(recent(p, p.footprints), p.Float32()), kernel.Chase(recent(p, p.ids), p.Float32()),
	}
	goal := recent(p, goals)
	return recent(p, []kernel.Goal{goal, goal, goal.Breaching(), goal.Avoiding(p.danger, 2), kernel.Any(goal, recent(p, goals))})
}

func (p *player) act() error {
	w, id, order, radius := p.w, recent(p, p.ids), recent(p, p.orders), recent(p, []float32{0.3, 0.5, 1})
	some, cell := []kernel.ID{id, recent(p, p.ids)}, image.Pt(p.IntN(playerSide), p.IntN(playerSide))
	link := kernel.Link{From: p.point(), To: p.point(), Cost: 1, Time: p.Float32(), TwoWay: true, Teams: kernel.Teams(p.IntN(3))}
	spawn := func() error {
		return keep(&p.ids)(w.Spawn(kernel.Agent{Pos: p.point(), Radius: radius, MaxSpeed: 12, Class: terrain.Class(p.IntN(2))}))
	}
	actions := []func() error{
		spawn, spawn,
		func() error { return w.Remove(id) },
		func() error { return w.Move(some, p.place()) },
		func() error {
			return w.Move(some[:1], recent(p, []kernel.Goal{kernel.Hold(), kernel.Stop(), kernel.Drive(p.point())}))
		},
		func() error { return w.MoveEach(some, []geom.Vec2{p.point(), p.point()}) },
		func() error { return keep(&p.orders)(w.NewOrder(p.place())) },
		func() error { return w.Join(order, some...) },
		func() error { return w.Retarget(order, p.place()) },
		func() error { return w.Release(order) },
		func() error { return w.Suspend(id) },
		func() error { return w.Resume(id, p.point()) },
		func() error { return w.Teleport(id, p.point()) },
		func() error { return errors.Join(w.SetRadius(id, radius), w.SetTeam(id, kernel.Team(p.IntN(2)))) },
		func() error {
			cells := image.Rectangle{cell, cell.Add(image.Pt(1+p.IntN(12), 1+p.IntN(12)))}
			return keep(&p.footprints)(w.Place(terrain.Footprint{Cells: cells, Cost: uint8(p.IntN(2) * 9), Breachable: p.IntN(2) == 0}))
		},
		func() error { return w.Lift(recent(p, p.footprints)) },
		func() error { return keep(&p.links)(w.AddLink(link)) },
		func() error { return w.RemoveLink(recent(p, p.links)) },
		func() error { return w.SetLink(recent(p, p.links), link) },
		func() error { return w.StampCost(p.danger, p.point(), 6, 1) },
	}
	return actions[p.IntN(len(actions))]()
}

// audit compares what orders say of themselves with a count over the agents.
func (p *player) audit(t *testing.T) {
	t.Helper()
	counts, view := map[kernel.Order][2]int{}, p.w.View()
	for row, id := range view.IDs {
		agent := must(p.w.Agent(id))
		if !agent.Vel.Finite() || !p.w.Config().Terrain.Bounds().Contains(agent.Pos) {
			t.Fatalf("tick %d: %+v", p.w.Tick(), agent)
		}
		count := counts[agent.Order]
		if count[0]++; view.State[row] == kernel.Arrived {
			count[1]++
		}
		counts[agent.Order] = count
	}
	delete(counts, 0)
	for order, want := range counts {
		if members, arrived, err := p.w.Progress(order); err != nil || want != [2]int{members, arrived} {
			t.Fatalf("tick %d: order %v has %d members and %d arrived, want %v: %v", p.w.Tick(), order, members, arrived, want, err)
		}
	}
}

func play(t *testing.T, seed uint64, workers, ticks int) uint64 {
	w := newWorld(t, kernel.Config{Terrain: walledMap(playerSide, playerSide, image.Rect(48, 0, 50, 90)), Workers: workers, Dt: 0.1})
	p := &player{Rand: rand.New(rand.NewPCG(seed, 0)), w: w, danger: must(w.NewCostLayer())}
	for range ticks {
		for range 4 {
			if err := p.act(); err != nil && !errors.Is(err, kernel.ErrStale) {
				t.Fatalf("seed %d, tick %d: %v", seed, w.Tick(), err)
			}
		}
		w.Step()
		p.audit(t)
	}
	hash := w.Hash()
	for w.Len() > 0 {
		check(w.Remove(w.View().IDs[0]))
	}
	for _, order := range p.orders {
		_ = w.Release(order) // many have ended already
	}
	if routes := w.RouteStats().Routes; routes != 0 {
		t.Errorf("seed %d: %d routes outlive all agents and orders", seed, routes)
	}
	return hash
}

func TestRandomPlayKeepsTheBooksAndTheHash(t *testing.T) {
	for seed := range uint64(2) {
		if play(t, seed, 1, 150) != play(t, seed, 3, 150) {
			t.Errorf("seed %d: three workers differ from one", seed)
		}
	}
}
