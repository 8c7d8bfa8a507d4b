package kernel_test

import (
	"cmp"
	"fmt"
	"image"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// skirmish is a World under random edits, and the answers that a look at every target gives.
type skirmish struct {
	*kernel.World
	random    *rand.Rand
	buildings map[terrain.FootprintID]kernel.FootprintTarget
}

const skirmishSide = 96

func newSkirmish(t *testing.T, config kernel.Config, agents int) *skirmish {
	config.Terrain = must(terrain.New(skirmishSide, skirmishSide, 1))
	s := &skirmish{newWorld(t, config), rand.New(rand.NewPCG(config.Seed, 5)), map[terrain.FootprintID]kernel.FootprintTarget{}}
	check(s.SetRelation(0, 1, kernel.Ally))
	check(s.SetRelation(40, 40, kernel.Enemy))
	for range agents {
		s.spawn()
	}
	return s
}

// point is on a lattice, so that distances tie.
func (s *skirmish) point() geom.Vec2 {
	return geom.V(float32(s.random.IntN(skirmishSide)), float32(s.random.IntN(skirmishSide)))
}

// team leaves out the high one, which is its own enemy, with an odd seed.
func (s *skirmish) team() kernel.Team {
	return []kernel.Team{0, 1, 2, 40}[s.random.IntN(4-int(s.Config().Seed%2))]
}

func (s *skirmish) spawn() {
	id := must(s.Spawn(kernel.Agent{Pos: s.point(), Radius: 0.5, MaxSpeed: 8, Team: s.team()}))
	check(s.Move([]kernel.ID{id}, kernel.Drive(s.point().Sub(s.point()))))
}

func (s *skirmish) edit() {
	switch id := s.View().IDs[s.random.IntN(s.Len())]; s.random.IntN(11) {
	case 0:
		check(s.Remove(id))
	case 1:
		check(s.Teleport(id, s.point()))
	case 2:
		check(s.Suspend(id))
	case 3:
		check(s.Resume(id, s.point()))
	case 4:
		check(s.SetTeam(id, s.team()))
	case 5:
		check(s.SetRadius(id, 0.25+2*s.random.Float32()))
	case 6:
		check(s.Move([]kernel.ID{id}, kernel.Exit(geom.R(0, 0, skirmishSide, 40))))
	case 7:
		s.build()
	case 8:
		if s.Config().Model == kernel.Crowd {
			check(s.SetTraits(id, kernel.Traits{Layers: kernel.Layers(s.random.IntN(4))}))
		}
	default:
		s.spawn()
	}
}

func (s *skirmish) build() {
	ids := slices.Sorted(maps.Keys(s.buildings))
	if len(ids) > 20 {
		id := ids[s.random.IntN(len(ids))]
		check(s.Lift(id))
		delete(s.buildings, id)
	}
	at := s.point()
	id := must(s.Place(terrain.Footprint{Cells: image.Rect(0, 0, 3, 2).Add(image.Pt(int(at.X), int(at.Y))), Cost: 2}))
	s.buildings[id] = kernel.FootprintTarget{Team: s.team(), Layers: 2, Priority: float32(s.random.IntN(3))}
	check(s.SetFootprintTarget(id, s.buildings[id]))
}

func (s *skirmish) lookAtAll(shape kernel.Shape, f kernel.Filter) (hits []kernel.Hit) {
	view := s.View()
	for row, id := range view.IDs {
		distance, ok := shape.Touches(geom.Rect{Min: view.Pos(row), Max: view.Pos(row)}, view.Radius[row])
		ok = ok && (f.Layers == 0 || f.Layers&cmp.Or(must(s.Agent(id)).Traits.Layers, kernel.GroundLayer) != 0)
		if ok && view.State[row].InSpace() && !f.Ignore.Has(view.Team[row]) && id != f.Except {
			hits = append(hits, kernel.Hit{Agent: id, Row: row, Distance: distance})
		}
	}
	for id, footprint := range s.Config().Terrain.Footprints() {
		distance, ok := shape.Touches(s.Config().Terrain.Area(footprint.Cells), 0)
		if ok && f.Footprints && !f.Ignore.Has(s.buildings[id].Team) && f.Layers != 1 {
			hits = append(hits, kernel.Hit{Row: -1, Footprint: id, Distance: distance})
		}
	}
	slices.SortStableFunc(hits, func(a, b kernel.Hit) int { return cmp.Compare(a.Distance, b.Distance) })
	return slices.DeleteFunc(hits, func(h kernel.Hit) bool { return f.Accept != nil && !f.Accept(h) })
}

func (s *skirmish) checkQuery(t *testing.T) (found int) {
	a, b, size := s.point(), s.point(), float32(s.random.IntN(25))
	shape := []kernel.Shape{
		kernel.Circle(a, size), kernel.Box(geom.Rect{Min: a, Max: a}.Include(b)), kernel.Cone(a, b.Sub(a), 1, size), kernel.Ray(a, b, size/10),
	}[s.random.IntN(4)]
	f := s.Enemies(s.team())
	f.Except, f.Footprints = s.View().IDs[s.random.IntN(s.Len())], s.random.IntN(3) > 0
	f.Layers = kernel.Layers(s.random.IntN(3))
	if s.random.IntN(2) == 0 {
		f.Accept = func(h kernel.Hit) bool { return h.Row%3 != 0 }
	}
	want, k := s.lookAtAll(shape, f), []int{0, 1, 2, 7, 600}[s.random.IntN(5)]
	kept := []kernel.Hit{{Row: 77}}
	if got := s.Find(shape, f, kept); !slices.Equal(got, slices.Concat(kept, want)) {
		t.Fatalf("Find in %+v gave %v, want %v", shape, got, want)
	}
	if got := s.KNearest(shape, f, k, kept); !slices.Equal(got, slices.Concat(kept, want[:min(k, len(want))])) {
		t.Fatalf("the %d nearest in %+v are %v, want the first of %v", k, shape, got, want)
	}
	if got, ok := s.Nearest(shape, f); ok != (len(want) > 0) || got != append(want, kernel.Hit{})[0] {
		t.Fatalf("the nearest in %+v is %v, want the first of %v", shape, got, want)
	}
	if got := s.Any(shape, f); got != (len(want) > 0) {
		t.Fatalf("Any in %+v is %v, with %v there", shape, got, want)
	}
	return len(want)
}

func (s *skirmish) choice(pos geom.Vec2, team kernel.Team, self kernel.ID, reach float32, t kernel.Targeting) (best kernel.Hit) {
	f := s.Enemies(team)
	f.Except, f.Footprints, f.Layers = self, t.Footprints, t.Layers
	if row, ok := s.Row(self); ok && t.LayersOf != nil {
		f.Layers = t.LayersOf[row]
	}
	top := float32(-1)
	for _, hit := range s.lookAtAll(kernel.Circle(pos, reach), f) {
		var priority float32
		if t.Priority != nil && hit.Row >= 0 {
			priority = t.Priority[hit.Row]
		} else if t.Priority != nil {
			priority = s.buildings[hit.Footprint].Priority
		}
		if priority > top {
			best, top = hit, priority
		}
	}
	return best
}

func (s *skirmish) targeting() kernel.Targeting {
	t := kernel.Targeting{Footprints: s.random.IntN(2) == 0, Layers: kernel.Layers(s.random.IntN(2))}
	ranked := s.random.IntN(2) == 0
	for range s.Len() {
		t.Ranges = append(t.Ranges, float32(s.random.IntN(12)-1))
		if ranked {
			t.Priority, t.LayersOf = append(t.Priority, float32(s.random.IntN(3))), append(t.LayersOf, kernel.Layers(s.random.IntN(3)))
		}
	}
	return t
}

func (s *skirmish) checkChoices(t *testing.T, targeting kernel.Targeting, got []kernel.Hit) {
	view := s.View()
	for row := s.random.IntN(4); row < s.Len(); row += 4 {
		var want kernel.Hit
		if view.State[row].InSpace() {
			want = s.choice(view.Pos(row), view.Team[row], view.IDs[row], targeting.Ranges[row], targeting)
		}
		if got[row] != want {
			t.Fatalf("row %d chose %+v, want %+v", row, got[row], want)
		}
	}
}

func staleHits(n int) []kernel.Hit { return slices.Repeat([]kernel.Hit{{Agent: 1}}, n) }

func TestQueriesSeeEveryEdit(t *testing.T) {
	for i, set := range append([]isa.Set{isa.Auto}, isa.Available()...) {
		s := newSkirmish(t, kernel.Config{ISA: set, Seed: uint64(i), Model: kernel.Model(i / 2 % 2), Workers: 1 + i}, 300)
		found := 0
		for tick := range 70 {
			for range 5 {
				s.edit()
				found += s.checkQuery(t)
			}
			s.Step()
			found += s.checkQuery(t)
			if tick%8 != 0 {
				continue
			}
			targeting, out := s.targeting(), staleHits(s.Len())
			s.NearestEnemies(targeting, out)
			s.checkChoices(t, targeting, out)
			towers := make([]kernel.Tower, 20)
			for i := range towers {
				towers[i] = kernel.Tower{Pos: s.point(), Team: s.team(), Range: float32(1 + i)}
			}
			s.NearestEnemiesOf(towers, targeting, out)
			for i, tower := range towers {
				if want := s.choice(tower.Pos, tower.Team, 0, tower.Range, targeting); out[i] != want {
					t.Fatalf("%+v chose %+v, want %+v", tower, out[i], want)
				}
			}
		}
		if found < 1000 {
			t.Errorf("the queries found only %d in all", found)
		}
	}
}

func TestQueriesInParallel(t *testing.T) {
	s := newSkirmish(t, kernel.Config{Workers: 3}, 700)
	var targeting kernel.Targeting
	var chosen, nearest []kernel.Hit
	check(s.AddStage(kernel.Stage{Name: "aim", Run: func(b *kernel.Batch) {
		b.NearestEnemies(targeting, chosen)
		for _, row := range b.Rows {
			if b.State[row].InSpace() {
				f := b.Enemies(b.Team[row])
				f.Except = b.IDs[row]
				nearest[row], _ = b.Nearest(kernel.Circle(b.Pos(row), targeting.Ranges[row]), f)
			}
		}
	}}))
	for range 3 {
		s.build()
		check(s.Suspend(s.View().IDs[5]))
		targeting, chosen, nearest = s.targeting(), staleHits(s.Len()), make([]kernel.Hit, s.Len())
		s.Step()
		s.checkChoices(t, targeting, chosen)
		plain := kernel.Targeting{Ranges: targeting.Ranges}
		s.checkChoices(t, plain, nearest)

		s.spawn()
		plain.Ranges = append(plain.Ranges, 5)
		var readers sync.WaitGroup
		outs := [][]kernel.Hit{staleHits(s.Len()), staleHits(s.Len())}
		for _, out := range outs {
			readers.Go(func() { s.NearestEnemies(plain, out) })
		}
		readers.Wait()
		s.checkChoices(t, plain, outs[0])
		s.checkChoices(t, plain, outs[1])
	}
}

func TestAgentsInLinksAreNotFound(t *testing.T) {
	ground := must(terrain.New(40, 10, 1))
	check(ground.Fill(0, image.Rect(15, 0, 25, 10), terrain.Blocked))
	w := newWorld(t, kernel.Config{Terrain: ground})
	must(w.AddLink(kernel.Link{From: geom.V(12, 5), To: geom.V(28, 5), Time: 0.5}))
	id := must(w.Spawn(walker(9, 5)))
	check(w.Move([]kernel.ID{id}, kernel.To(geom.V(35, 5))))
	hidden := 0
	for range 60 {
		w.Step()
		_, found := w.Nearest(kernel.Circle(posOf(w, id), 0), kernel.Filter{})
		if state := must(w.State(id)); found != state.InSpace() {
			t.Fatalf("found is %v for an agent that is %v", found, state)
		} else if !found {
			hidden++
		}
	}
	if hidden != 10 {
		t.Errorf("it was hidden for %d ticks, want 10", hidden)
	}
}

func TestQueriesLeaveTheHashAndAllocateNothing(t *testing.T) {
	asking, quiet := newSkirmish(t, kernel.Config{Workers: 1}, 600), newSkirmish(t, kernel.Config{Workers: 1}, 600)
	asking.build()
	if asking.Hash() == quiet.Hash() {
		t.Error("a footprint target leaves the hash as it was")
	}
	quiet.build()
	hits, out, towers := make([]kernel.Hit, 0, 700), make([]kernel.Hit, 600), []kernel.Tower{{Pos: geom.V(9, 9)}}
	ask := func() {
		least := 3
		f := kernel.Filter{Footprints: true, Accept: func(h kernel.Hit) bool { return h.Row > least }}
		asking.Find(kernel.Cone(geom.V(9, 9), geom.V(1, 1), 1, 50), f, hits)
		asking.KNearest(kernel.Ray(geom.V(0, 0), geom.V(90, 90), 1), f, 5, hits)
		asking.Nearest(kernel.Circle(geom.V(9, 9), 50), f)
		asking.NearestEnemies(kernel.Targeting{Range: 9, Footprints: true}, out)
		asking.NearestEnemiesOf(towers, kernel.Targeting{Range: 9}, out)
	}
	for range 10 {
		asking.Step()
		quiet.Step()
		ask()
	}
	if asking.Hash() != quiet.Hash() {
		t.Error("queries changed the hash")
	}
	if allocs := testing.AllocsPerRun(70, func() { asking.Step(); ask() }); allocs > 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestStateCountsTowardsTheHash(t *testing.T) {
	w := newWorld(t, kernel.Config{})
	gold := []int32{5}
	kernel.AddState(w, "gold", &gold)
	before := w.Hash()
	if gold = append(gold, 0); w.Hash() == before {
		t.Error("the hash missed a change")
	}
}

// armies spawns two teams at 0.3 agents to the square unit, mixed and wandering.
func armies(b *testing.B, n int) *kernel.World {
	w := newWorld(b, kernel.Config{Model: kernel.ORCA, Workers: 1, Dt: 0.1, NeighborDist: 5, MaxNeighbors: 10, TimeHorizon: 2})
	random, across := rand.New(rand.NewPCG(1, 1)), int(math.Sqrt(float64(n)))
	for i := range n {
		a := kernel.Agent{Pos: geom.V(float32(i%across), float32(i/across)).Scale(1.83), Radius: 0.5, MaxSpeed: 1.5, Team: kernel.Team(random.IntN(2))}
		check(w.Move([]kernel.ID{must(w.Spawn(a))}, kernel.Drive(geom.Direction(7*random.Float32()).Scale(1.5))))
	}
	run(w, 20)
	return w
}

func BenchmarkQueries(b *testing.B) {
	for _, n := range []int{1000, 50_000, 500_000} {
		var w *kernel.World
		hits, next := make([]kernel.Hit, 0, 1000), 0
		for name, query := range map[string]func(geom.Vec2){
			"circle":  func(p geom.Vec2) { w.Find(kernel.Circle(p, 3), kernel.Filter{}, hits) },
			"nearest": func(p geom.Vec2) { w.Nearest(kernel.Circle(p, 20), w.Enemies(0)) },
			"eight":   func(p geom.Vec2) { w.KNearest(kernel.Circle(p, 20), w.Enemies(0), 8, hits) },
			"cone":    func(p geom.Vec2) { w.Nearest(kernel.Cone(p, geom.V(1, 1), 1, 20), w.Enemies(0)) },
			"ray":     func(p geom.Vec2) { w.Nearest(kernel.Ray(p, p.Add(geom.V(30, 20)), 0), w.Enemies(0)) },
			"respawn": func(p geom.Vec2) {
				check(w.Remove(w.View().IDs[next*7919%w.Len()]))
				must(w.Spawn(kernel.Agent{Pos: posOf(w, w.View().IDs[next*104729%w.Len()]), Radius: 0.5}))
				w.Nearest(kernel.Circle(p, 20), w.Enemies(0))
			},
		} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				w = armies(b, n)
				for b.Loop() {
					next = (next + 1) % n
					query(geom.V(w.View().X[next], w.View().Y[next]))
				}
			})
		}
	}
}
