package kernel_test

import (
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/boids"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// player makes random calls on a world, many of them with handles that have gone stale. All that it remembers
// is the world's state, so it plays the same on a world that has been restored. It keeps that state within bounds.
type player struct {
	*rand.Rand
	w          *kernel.World
	ids        []kernel.ID
	orders     []kernel.Order
	footprints []terrain.FootprintID
	links      []kernel.LinkID
	layers     []kernel.CostLayer
	flocks     []kernel.Flock

	wounds *soa.Column[wound]
	threat *influence.Layer
}

// wound has padding.
type wound struct {
	Fresh bool
	Depth float32
}

const (
	playerSide   = 90
	playerAgents = 120
	remembered   = 25
)

// newPlayer starts a game. A small budget and cache keep route work waiting, and fields coming and going.
func newPlayer(t testing.TB, config kernel.Config) *player {
	config.Terrain = walledMap(playerSide, playerSide, image.Rect(48, 0, 50, 84))
	config.Dt, config.RouteBudget, config.RouteCache = 0.1, 12_000, 1<<20
	p := new(player)
	check(p.setUp(newWorld(t, config)))
	return p
}

// resume goes on from a snapshot, in a world of its own.
func resume(t testing.TB, s *kernel.Snapshot, machine kernel.Config) (*player, error) {
	p := new(player)
	w, err := kernel.Open(s, machine, p.setUp)
	if err == nil {
		t.Cleanup(w.Close)
	}
	return p, err
}

func (p *player) setUp(w *kernel.World) error {
	p.w, p.wounds = w, kernel.AddColumn[wound](w, "wound")
	kernel.AddState(w, "ids", &p.ids)
	kernel.AddState(w, "orders", &p.orders)
	kernel.AddState(w, "footprints", &p.footprints)
	kernel.AddState(w, "links", &p.links)
	kernel.AddState(w, "layers", &p.layers)
	kernel.AddState(w, "flocks", &p.flocks)
	m := must(w.AddInfluence(influence.Config{}))
	p.threat = must(w.AddPresence(m, "threat", kernel.Stance{Enemy: 1}, influence.Source{Radius: 8, Spread: 8, Steps: 2, Every: 3, Memory: 1}))
	must(m.AddSum("fear", p.threat.Times(2)))
	if w.Config().Model == kernel.Crowd {
		p.layers = []kernel.CostLayer{must(w.NewCostLayer()), must(w.NewDanger(p.threat))}
	}
	return w.AddStage(kernel.Stage{Name: "wounds", Every: 2, Run: func(b *kernel.Batch) {
		for _, row := range b.Rows {
			pos := b.Pos(row)
			near := w.Find(kernel.Circle(pos, 3), kernel.Filter{}, nil)
			p.wounds.Rows()[row] = wound{len(near) > 1, p.threat.At(pos) + b.Rand(row).Float32()}
		}
	}})
}

func recent[T any](p *player, handles []T) (handle T) {
	if len(handles) == 0 {
		return handle
	}
	return handles[p.IntN(len(handles))]
}

// keep remembers a new handle, and ends the oldest when there are too many.
func keep[T any](handles *[]T, end func(T) error) func(T, error) error {
	return func(handle T, err error) error {
		if err == nil {
			*handles = append(*handles, handle)
		}
		if len(*handles) > remembered {
			err = end((*handles)[0])
			*handles = slices.Delete(*handles, 0, 1)
		}
		return err
	}
}

func (p *player) point() geom.Vec2 { return geom.V(p.Float32(), p.Float32()).Scale(playerSide) }

func (p *player) cells() image.Rectangle {
	return image.Rect(0, 0, 1+p.IntN(12), 1+p.IntN(12)).Add(image.Pt(p.IntN(playerSide), p.IntN(playerSide)))
}

func (p *player) place() kernel.Goal {
	corner := p.point()
	area := geom.Rect{Min: corner, Max: corner.Add(geom.V(6, 3))}
	goals := []kernel.Goal{
		kernel.To(corner), kernel.To(corner.Scale(3)), kernel.Into(area), kernel.Exit(area),
		kernel.Near(recent(p, p.footprints), p.Float32()), kernel.Chase(recent(p, p.ids), p.Float32()),
	}
	goal := recent(p, goals)
	return recent(p, []kernel.Goal{goal, goal, goal.Breaching(), goal.Avoiding(recent(p, p.layers), 2), kernel.Any(goal, recent(p, goals))})
}

func (p *player) act() error {
	w, id, order, radius := p.w, recent(p, p.ids), recent(p, p.orders), recent(p, []float32{0.4, 0.5, 1})
	some := []kernel.ID{id, recent(p, p.ids), recent(p, w.View().IDs)}
	link := kernel.Link{From: p.point(), To: p.point(), Cost: 1, Time: p.Float32(), TwoWay: true, Teams: kernel.Teams(p.IntN(3)), Owners: kernel.Teams(p.IntN(2))}
	spawn := func() error {
		if w.Len() == playerAgents {
			check(w.Remove(some[2]))
		}
		agent := kernel.Agent{Pos: p.point(), Radius: radius, MaxSpeed: 12, Class: terrain.Class(p.IntN(2)), Team: kernel.Team(p.IntN(2))}
		return keep(&p.ids, func(kernel.ID) error { return nil })(w.Spawn(agent))
	}
	rare := func() error { return p.actRarely(id, link) }
	actions := []func() error{
		spawn, spawn, spawn,
		func() error { return w.Remove(id) },
		func() error { return w.Move(some, p.place()) },
		func() error {
			return w.Move(some[:1], recent(p, []kernel.Goal{kernel.Hold(), kernel.Stop(), kernel.Drive(p.point())}))
		},
		func() error { return w.MoveEach(some, []geom.Vec2{p.point(), p.point(), p.point()}) },
		func() error { return keep(&p.orders, w.Release)(w.NewOrder(p.place())) },
		func() error { return w.Join(order, some...) },
		func() error { return w.Retarget(order, p.place()) },
		func() error { return w.Release(order) },
		func() error { return w.Suspend(id) },
		func() error { return w.Resume(some[2], p.point()) },
		func() error { return w.Teleport(id, p.point()) },
		func() error { return errors.Join(w.SetRadius(id, radius), w.SetTeam(id, kernel.Team(p.IntN(2)))) },
		func() error { return w.StampCost(recent(p, p.layers), p.point(), 6, 1) },
		rare, rare,
	}
	return recent(p, actions)()
}

// actRarely has the calls that start what a world lacks at first, and the edits, which take long.
func (p *player) actRarely(id kernel.ID, link kernel.Link) error {
	w, at := p.w, p.point()
	return recent(p, []func() error{
		func() error {
			footprint := terrain.Footprint{Cells: p.cells(), Cost: uint8(p.IntN(2) * 9), Breachable: p.IntN(2) == 0}
			return keep(&p.footprints, w.Lift)(w.Place(footprint))
		},
		func() error { return w.Lift(recent(p, p.footprints)) },
		func() error { return keep(&p.links, w.RemoveLink)(w.AddLink(link)) },
		func() error { return w.RemoveLink(recent(p, p.links)) },
		func() error { return w.SetLink(recent(p, p.links), link) },
		func() error { return w.SetHandling(id, kernel.Handling{Accel: 20, TurnRate: float32(p.IntN(2) * 5)}) },
		func() error { return errors.Join(w.Impulse(id, geom.V(9, 3)), w.SetDrag(terrain.Ground, p.Float32())) },
		func() error { return w.SetTraits(id, kernel.Traits{Mass: 4, Layers: kernel.Layers(p.IntN(4))}) },
		func() error {
			if len(p.flocks) < 2 {
				p.flocks = append(p.flocks, must(w.NewFlock(boids.Usual(0.5))))
			}
			return w.SetFlock(id, recent(p, p.flocks))
		},
		func() error { return w.SetRelation(0, 1, kernel.Relation(p.IntN(3))) },
		func() error {
			return w.Fill(terrain.Classes(p.IntN(3)), p.cells(), recent(p, []uint8{1, 1, 1, 4, terrain.Blocked}))
		},
		func() error { return errors.Join(w.SetHeight(p.cells(), 2), w.ClearHeight(p.cells())) },
		func() error {
			if w.Tick() > 400 { // polygons are for good
				return w.ClearCosts(recent(p, p.layers))
			}
			return w.AddObstacle([]geom.Vec2{at, at.Add(geom.V(5, 1)), at.Add(geom.V(1, 4))}, 0, 0)
		},
		func() error {
			return w.SetFootprintTarget(recent(p, p.footprints), kernel.FootprintTarget{Team: 1, Priority: 2})
		},
		func() error { return w.SetFootprintCost(recent(p, p.footprints), 3) },
		func() error { return p.threat.SetBeacons(influence.Beacon{Pos: at, Radius: 9, Strength: 2, Team: 1}) },
	})()
}

// meddle makes a tick's calls. Other games are played with other salts.
func (p *player) meddle(salt uint64) {
	p.Rand = rand.New(rand.NewPCG(p.w.Config().Seed+salt<<32, p.w.Tick()))
	for range 4 {
		// Only the crowd model has all that the player asks for.
		if err := p.act(); err != nil && !errors.Is(err, kernel.ErrStale) && p.w.Config().Model == kernel.Crowd {
			panic(fmt.Sprintf("seed %d, tick %d: %v", p.w.Config().Seed, p.w.Tick(), err))
		}
	}
}

// play steps and then meddles, so that a snapshot between two plays finds edits and orders waiting.
func (p *player) play(ticks int, salt uint64) (hashes []uint64) {
	for range ticks {
		p.w.Step()
		p.meddle(salt)
		hashes = append(hashes, p.w.Hash())
	}
	return hashes
}

func (p *player) save() *kernel.Snapshot {
	s := new(kernel.Snapshot)
	check(p.w.Save(s))
	return s
}

// audit compares what orders say of themselves with a count over the agents, after a step.
func (p *player) audit(t *testing.T) {
	t.Helper()
	counts, view := map[kernel.Order][2]int{}, p.w.View()
	for row, id := range view.IDs {
		agent := must(p.w.Agent(id))
		if at, _ := p.w.Row(id); at != row || !agent.Vel.Finite() || !p.w.Config().Terrain.Bounds().Contains(agent.Pos) {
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

// viaFile returns a snapshot as another process would find it.
func viaFile(s *kernel.Snapshot) *kernel.Snapshot {
	read := new(kernel.Snapshot)
	check(read.UnmarshalBinary(must(s.MarshalBinary())))
	return read
}
