package kernel_test

import (
	"errors"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// In plain ORCA the next step must do exactly what was explained, though only a part of the crowd is copied.
func TestExplainForetellsORCA(t *testing.T) {
	ground := terrain.Plane()
	check(ground.AddObstacle([]geom.Vec2{{X: -3, Y: 0}, {X: -2, Y: 0}, {X: -2, Y: 50}, {X: -3, Y: 50}}, 0))
	w, random := newWorld(t, kernel.Config{Model: kernel.ORCA, Terrain: ground}), rand.New(rand.NewPCG(1, 2))
	ids := spawnBlock(w, geom.Vec2{}, 25, 625)
	for _, id := range ids {
		check(w.Move([]kernel.ID{id}, kernel.Drive(geom.Direction(7*random.Float32()).Scale(3))))
	}
	run(w, 5)
	walls := 0
	for _, id := range ids[:200] {
		e, self := must(w.Explain(id)), posOf(w, id)
		view := w.View()
		nearest := w.KNearest(kernel.Circle(self, 100), kernel.Filter{Except: id}, len(e.Neighbors), nil)
		for i, row := range e.Neighbors {
			if got := view.Pos(row).Sub(self).Len() - 0.5; geom.Abs(got-nearest[i].Distance) > 0.05 {
				t.Fatalf("neighbour %d of %v is %v away, want %v", i, id, got, nearest[i].Distance)
			}
		}
		for _, wall := range e.Walls {
			if walls++; wall.Violation(e.Chosen) > 1e-3 {
				t.Fatalf("%v chooses %v, outside the wall's half-plane %v", id, e.Chosen, wall)
			}
		}
		w.Step()
		if got := must(w.Agent(id)).Vel; got.Sub(e.Chosen).Len() > 1e-3 {
			t.Fatalf("%v moved at %v, and was explained as choosing %v", id, got, e.Chosen)
		}
	}
	if walls == 0 {
		t.Error("no agent heeded the wall")
	}
}

func TestExplainShowsThePlaneThatDeflects(t *testing.T) {
	w := newWorld(t, kernel.Config{})
	east, west := spawnBlock(w, geom.V(0, 0), 6, 36), spawnBlock(w, geom.V(14, 0.3), 6, 36)
	check(w.Move(east, kernel.Drive(geom.V(4, 0))))
	check(w.Move(west, kernel.Drive(geom.V(-4, 0))))
	id, deflected := east[17], false
	for range 40 {
		w.Step()
		hash, e, view := w.Hash(), must(w.Explain(id)), w.View()
		if w.Hash() != hash {
			t.Fatal("Explain changed the hash")
		}
		for i, plane := range e.Planes {
			if other := e.Neighbors[i]; view.IDs[other] == id || view.Pos(other).Sub(posOf(w, id)).Len() > 8 {
				t.Fatalf("tick %d: the agent in row %d is no neighbour", w.Tick(), other)
			}
			deflected = deflected || plane.Violation(e.Wanted) > 0.01 && geom.Abs(plane.Violation(e.Chosen)) < 1e-3
		}
	}
	if !deflected {
		t.Error("the chosen velocity never lay on a half-plane that forbade the wanted one")
	}
	check(w.Remove(id))
	if _, err := w.Explain(id); !errors.Is(err, kernel.ErrStale) {
		t.Errorf("a removed agent gave %v", err)
	}
}

func TestHindrances(t *testing.T) {
	far := kernel.To(geom.V(58.5, 0.5))
	wall := func(w *kernel.World, x int, f terrain.Footprint) {
		f.Cells = image.Rect(x, 0, x+3, 1)
		must(w.Place(f))
	}
	ahead := func(w *kernel.World, speed float32, goal kernel.Goal) {
		check(w.Move([]kernel.ID{must(w.Spawn(kernel.Agent{Pos: geom.V(6.5, 0.5), Radius: 0.5, MaxSpeed: speed, Team: 1}))}, goal))
	}
	for want, c := range map[kernel.Hindrance]struct {
		ticks int
		goal  kernel.Goal
		set   func(*kernel.World, kernel.ID)
	}{
		kernel.Unhindered: {40, far, func(*kernel.World, kernel.ID) {}},
		kernel.Buried:     {1, far, func(w *kernel.World, _ kernel.ID) { wall(w, 3, terrain.Footprint{}) }},
		kernel.Immobile:   {5, far, func(w *kernel.World, id kernel.ID) { check(w.SetMaxSpeed(id, 0)) }},
		kernel.CutOff:     {40, far, func(w *kernel.World, _ kernel.ID) { wall(w, 20, terrain.Footprint{}) }},
		kernel.Breaching:  {40, far.Breaching(), func(w *kernel.World, _ kernel.ID) { wall(w, 8, terrain.Footprint{Breachable: true, Cost: 9}) }},
		kernel.Barred:     {40, far, func(w *kernel.World, _ kernel.ID) { ahead(w, 4, kernel.Hold()) }},
		kernel.Obstructed: {40, kernel.Drive(geom.V(4, 0)), func(w *kernel.World, _ kernel.ID) { wall(w, 8, terrain.Footprint{}) }},
	} {
		w := newWorld(t, kernel.Config{Terrain: must(terrain.New(60, 1, 1)), Workers: 1})
		id := must(w.Spawn(walker(4.5, 0.5)))
		c.set(w, id)
		check(w.Move([]kernel.ID{id}, c.goal))
		run(w, c.ticks)
		if e := must(w.Explain(id)); e.Hindrance != want {
			t.Errorf("got %q, want %q: %+v", e.Hindrance, want, e)
		} else if want == kernel.Barred && (e.Stalled < 0.5 || e.Stalled > 2 || e.Progress > 0.3) {
			t.Errorf("barred for over a second: %+v", e)
		}
	}
}

// These last only for moments, so each is looked for in every tick, where it should come up and where not.
func TestPassingHindrances(t *testing.T) {
	seen := func(w *kernel.World, ids ...kernel.ID) map[kernel.Hindrance]bool {
		all := map[kernel.Hindrance]bool{}
		for range 80 {
			w.Step()
			for _, id := range ids {
				all[must(w.Explain(id)).Hindrance] = true
			}
		}
		return all
	}
	corridor := func() (*kernel.World, kernel.ID) {
		w := onMap(t, 60, 1)
		return w, send(w, walker(24.5, 0.5), kernel.To(geom.V(58.5, 0.5)))
	}
	w, id := corridor()
	if got := seen(w, id); len(got) != 1 || !got[kernel.Unhindered] {
		t.Errorf("alone: %v", got)
	}

	w, id = corridor()
	if got := seen(w, id, send(w, walker(30.5, 0.5), kernel.To(geom.V(1.5, 0.5)))); !got[kernel.GivingWay] || got[kernel.BehindArrived] {
		t.Errorf("head on: %v", got)
	}

	w, id = corridor()
	for x := float32(27.5); x < 33; x++ {
		send(w, walker(x, 0.5), kernel.To(geom.V(x, 0.5)))
	}
	if got := seen(w, id); !got[kernel.BehindArrived] {
		t.Errorf("behind some who have arrived: %v", got)
	}

	w = newWorld(t, kernel.Config{Terrain: serpentine(90, 20), RouteBudget: 1})
	for x := float32(4.5); x < 44; x += 2 {
		id = send(w, walker(x, 1.5), kernel.To(geom.V(x, 81)))
	}
	if got := seen(w, id); !got[kernel.AwaitingRoute] {
		t.Errorf("last in the queue for a search: %v", got)
	}
}

func TestAQueueAtADoorIsCrowded(t *testing.T) {
	ground := must(terrain.New(60, 40, 1))
	check(ground.Fill(0, image.Rect(30, 2, 32, 40), terrain.Blocked))
	w := newWorld(t, kernel.Config{Terrain: ground, Workers: 1})
	ids := spawnBlock(w, geom.V(10, 1), 10, 150)
	check(w.Move(ids, kernel.To(geom.V(55, 30))))
	run(w, 120)
	if !slices.ContainsFunc(ids, func(id kernel.ID) bool { return must(w.Explain(id)).Hindrance == kernel.Crowded }) {
		t.Error("nobody is held up by the crowd")
	}
}

func TestRoutesCanBeLookedAt(t *testing.T) {
	ground := must(terrain.New(100, 100, 2))
	check(ground.Fill(0, image.Rect(10, 0, 12, 20), terrain.Blocked))
	w := newWorld(t, kernel.Config{Terrain: ground})
	id := must(w.Spawn(walker(5, 5)))
	link := must(w.AddLink(kernel.Link{From: geom.V(150, 150), To: geom.V(170, 170)}))
	check(w.Move([]kernel.ID{id, must(w.Spawn(walker(5, 8)))}, kernel.To(geom.V(40, 5)))) // one alone would get a path
	run(w, 3)
	hash := w.Hash()
	if h := w.HeadingAt(id, geom.V(17, 11)); h.Status != flow.Ready || h.Dir.Y < 0.9 {
		t.Errorf("beside the wall the way is %+v, want down along it", h)
	}
	w.HeadingAt(id, geom.V(190, 190))
	sectors := 0
	for s := range w.Sectors(id, ground.Bounds()) {
		if sectors++; s.Area.Contains(geom.V(5, 5)) && !s.Solved || s.Area.Contains(geom.V(195, 195)) && s.Solved || len(s.Portals) == 0 {
			t.Errorf("%+v", s)
		}
		for _, p := range s.Portals {
			if !s.Area.Contains(p) || ground.Solid(terrain.Ground, p) {
				t.Errorf("the portal at %v is not on the open ground of %v", p, s.Area)
			}
		}
	}
	var links []kernel.LinkID
	for id := range w.Links() {
		links = append(links, id)
	}
	if sectors != 16 || !slices.Equal(links, []kernel.LinkID{link}) || w.Hash() != hash {
		t.Errorf("%d sectors, the links %v, and the hash went from %x to %x", sectors, links, hash, w.Hash())
	}
}
