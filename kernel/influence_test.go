package kernel_test

import (
	"errors"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func influenceWorld(t *testing.T, workers int) (*kernel.World, *influence.Map) {
	w := newWorld(t, kernel.Config{Terrain: must(terrain.New(64, 48, 1)), Workers: workers})
	return w, must(w.AddInfluence(influence.Config{CellSize: 2}))
}

func spawnOnTeam(w *kernel.World, team kernel.Team, x, y float32) kernel.ID {
	agent := walker(x, y)
	agent.Team = team
	return must(w.Spawn(agent))
}

func TestPresenceFollowsRelationsAndAgents(t *testing.T) {
	w, m := influenceWorld(t, 2)
	health := kernel.AddColumn[float32](w, "health")
	balance := must(w.AddPresence(m, "balance", kernel.Stance{Team: 1}, influence.Source{Strength: health.Rows}))
	other := spawnOnTeam(w, 2, 9, 9)
	*health.Of(other) = 3
	want := func(value float32, after error) {
		t.Helper()
		check(after)
		if w.Step(); balance.At(geom.V(9, 9)) != value {
			t.Errorf("the balance is %v, want %v", balance.At(geom.V(9, 9)), value)
		}
	}
	want(-3, nil)
	want(0, w.SetRelation(1, 2, kernel.Neutral))
	want(3, w.SetRelation(1, 2, kernel.Ally))
	want(0, w.Suspend(other))
	want(3, w.Resume(other, geom.V(9, 9)))
	want(0, w.Remove(other))
}

func TestRoutesFollowDangerAsItMoves(t *testing.T) {
	closest := func(weight float32) float32 {
		w, m := influenceWorld(t, 1)
		enemies := must(w.AddPresence(m, "enemies", kernel.Stance{Enemy: 1}, influence.Source{Radius: 16, Every: 3}))
		danger, enemy, id := must(w.NewDanger(enemies)), spawnOnTeam(w, 1, 60, 3), spawnOnTeam(w, 0, 3, 24)
		check(w.Move([]kernel.ID{id}, kernel.To(geom.V(61, 24)).Avoiding(danger, weight)))
		run(w, 20)
		check(w.Teleport(enemy, geom.V(35, 27)))
		least := float32(100)
		for range 450 {
			w.Step()
			least = min(least, posOf(w, id).Sub(posOf(w, enemy)).Len())
		}
		wantState(t, w, kernel.Arrived, id)
		return least
	}
	if healthy, hurt, wounded := closest(0), closest(0.7), closest(30); healthy > 4 || hurt < healthy+2 || wounded < max(hurt+1, 14) {
		t.Errorf("they pass the enemy at %v, %v and %v", healthy, hurt, wounded)
	}
}

func TestARemovedDangerLeavesItsSuccessorAlone(t *testing.T) {
	w, m := influenceWorld(t, 1)
	enemies := must(w.AddPresence(m, "enemies", kernel.Stance{Enemy: 50}, influence.Source{Radius: 16}))
	check(w.RemoveCostLayer(must(w.NewDanger(enemies))))
	spawnOnTeam(w, 1, 32, 27)
	id := spawnOnTeam(w, 0, 3, 24)
	check(w.Move([]kernel.ID{id}, kernel.To(geom.V(61, 24)).Avoiding(must(w.NewCostLayer()), 1)))
	run(w, 145)
	wantNear(t, w, id, geom.V(32, 24), 2)
}

func TestBestForMatchesAFloodFill(t *testing.T) {
	for seed := range uint64(8) {
		rng, ground := rand.New(rand.NewPCG(seed, 1)), must(terrain.New(64, 48, 1))
		for range 1200 {
			check(ground.Fill(0, image.Rect(0, 0, 1, 1).Add(image.Pt(rng.IntN(64), rng.IntN(48))), terrain.Blocked))
		}
		check(ground.Fill(0, image.Rect(28, 20, 36, 28), terrain.Open))
		w := newWorld(t, kernel.Config{Terrain: ground})
		worth := must(must(w.AddInfluence(influence.Config{CellSize: 3})).AddPainted("worth"))
		check(worth.Paint(func(geom.Vec2) float32 { return rng.Float32() }))
		id := must(w.Spawn(kernel.Agent{Pos: geom.V(32, 24), Radius: 0.4, MaxSpeed: 1}))
		w.Step()
		reached := map[image.Point]bool{}
		for queue := []image.Point{{32, 24}}; len(queue) > 0; queue = queue[1:] {
			if at := queue[0]; !reached[at] && !ground.SolidCell(terrain.Ground, at) {
				reached[at] = true
				queue = append(queue, image.Pt(at.X+1, at.Y), image.Pt(at.X-1, at.Y), image.Pt(at.X, at.Y+1), image.Pt(at.X, at.Y-1))
			}
		}
		all := must(worth.Best(influence.Query{From: posOf(w, id)}, 1000, nil))
		want := slices.DeleteFunc(slices.Clone(all), func(s influence.Spot) bool { return !reached[ground.CellAt(s.Pos)] })
		if got := must(w.BestFor(id, worth, influence.Query{}, 1000, nil)); !slices.Equal(got, want) || len(want) == len(all) {
			t.Errorf("seed %d: %d spots, want %d of %d", seed, len(got), len(want), len(all))
		}
	}
}

func TestBestForMindsSizeAndLinks(t *testing.T) {
	w, m := influenceWorld(t, 1)
	must(w.Place(terrain.Footprint{Cells: image.Rect(30, 2, 32, 48)}))
	east := must(m.AddPainted("east"))
	check(east.Paint(func(p geom.Vec2) float32 { return p.X }))
	small := spawnOnTeam(w, 0, 5, 5)
	giant, enemyGiant := must(w.Spawn(kernel.Agent{Pos: geom.V(9, 20), Radius: 2})), must(w.Spawn(kernel.Agent{Pos: geom.V(9, 30), Radius: 2, Team: 1}))
	must(w.AddLink(kernel.Link{From: geom.V(20, 40), To: geom.V(40, 40), Teams: kernel.TeamsOf(1)}))
	w.Step()
	spots := make([]influence.Spot, 0, 1)
	for id, want := range map[kernel.ID]float32{small: 63, giant: 29, enemyGiant: 63} {
		query := influence.Query{Area: geom.R(0, 6, 64, 48)}
		if allocs := testing.AllocsPerRun(1, func() { spots = must(w.BestFor(id, east, query, 1, spots[:0])) }); spots[0].Pos.X != want || allocs > 0 {
			t.Errorf("agent %v gets %v with %v allocations, want x = %v", id, spots, allocs, want)
		}
	}
}

func TestInfluenceIsHashedPublishedAndSteady(t *testing.T) {
	hashWith := func(workers int, beacon float32) uint64 {
		w, m := influenceWorld(t, workers)
		l := must(w.AddPresence(m, "a", kernel.Stance{}, influence.Source{Radius: 6, Spread: 8, Every: 2}))
		must(w.NewDanger(l))
		spawnBlock(w, geom.V(5, 5), 10, 100)
		frames := w.Publish()
		published := kernel.PublishLayer(frames, l)
		check(l.SetBeacons(influence.Beacon{Pos: geom.V(50, 30), Radius: 5, Strength: beacon}))
		for range 9 {
			if w.Step(); !slices.Equal(published.In(frames.Latest()), l.AppendValues(nil)) {
				t.Error("the frame differs from the layer")
			}
		}
		if allocs := testing.AllocsPerRun(10, w.Step); allocs > 0 {
			t.Errorf("%v allocations in a step", allocs)
		}
		return w.Hash()
	}
	if one, three, other := hashWith(1, 1), hashWith(3, 1), hashWith(1, 2); one != three || one == other {
		t.Errorf("hashes %x and %x, and %x with another beacon", one, three, other)
	}
}

func TestInfluenceRefusesWhatIsNotThisWorlds(t *testing.T) {
	w, m := influenceWorld(t, 1)
	other, foreign := influenceWorld(t, 1)
	id, layer := spawnOnTeam(w, 0, 5, 5), must(foreign.AddPainted("a"))
	second := func(_ any, err error) error { return err }
	for i, err := range []error{
		second(w.AddInfluence(influence.Config{CellSize: 0.3})),
		second(w.AddPresence(foreign, "b", kernel.Stance{}, influence.Source{})),
		second(w.AddPresence(m, "b", kernel.Stance{Team: 64}, influence.Source{})),
		second(w.AddPresence(m, "b", kernel.Stance{}, influence.Source{Radius: -1})),
		second(w.AddPresence(m, "b", kernel.Stance{}, influence.Source{Strength: kernel.AddColumn[float32](other, "a").Rows})),
		second(w.NewDanger(layer)),
		second(w.NewDanger(nil)),
		second(w.BestFor(id, layer, influence.Query{}, 1, nil)),
	} {
		if !errors.Is(err, kernel.ErrInvalid) {
			t.Errorf("call %d: %v", i, err)
		}
	}
	if len(w.Influence()) != 1 || len(m.Layers()) != 0 {
		t.Error("a refused call added something")
	}
}
