package main

import (
	"cmp"
	"flag"
	"slices"
	"testing"

	"github.com/throng/throng/ai/smart"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

var long = flag.Bool("long", false, "live through minutes with all 20,000 villagers")

func start(t testing.TB, villagers, workers int) *game {
	t.Helper()
	g, err := newGame(villagers, kernel.Config{Seed: 1, Workers: workers})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.world.Close)
	return g
}

func (g *game) run(seconds int) {
	for range 20 * seconds {
		g.world.Step()
	}
}

// checkSlots fails unless the slots that objects have given out are just those that agents hold.
func (g *game) checkSlots(t *testing.T) (held int) {
	t.Helper()
	users := map[smart.Object]int{}
	for _, id := range g.world.View().IDs {
		if use, busy := g.life.Use(id); busy {
			users[use.Object]++
		}
	}
	for object, info := range g.life.Objects().All() {
		if held += info.Taken; info.Taken != users[object] {
			t.Fatalf("%v has %d users: %+v", object, users[object], info)
		}
	}
	return held
}

func TestVillagersKeepTheirNeedsDown(t *testing.T) {
	villagers := 200
	if *long {
		villagers = 20_000
	}
	g, seen, kills, pack := start(t, villagers, 1), make([]int, len(looks)), 0, 0
	for range 240 {
		g.run(1)
		for row := range g.world.Len() {
			seen[g.lookOf(row)]++
		}
		kills, pack = kills+max(pack-g.world.Len(), 0), g.world.Len()
	}
	g.checkSlots(t)
	var ends [smart.ObjectRemoved + 1]int
	for _, id := range g.world.View().IDs {
		for _, record := range g.life.Why(id).Trace {
			ends[record.What]++
		}
	}
	t.Log(g.meanNeeds(), seen, kills, ends)
	if 20*ends[smart.GaveUp] > ends[smart.Finished] {
		t.Errorf("%d gave up, and %d finished", ends[smart.GaveUp], ends[smart.Finished])
	}
	if slices.Max(g.meanNeeds()) > 0.6 || slices.Contains(seen, 0) || kills == 0 { // left alone, every need would be at 1
		t.Errorf("mean needs %.2f; looks seen %v; %d wolves killed", g.meanNeeds(), seen, kills)
	}
}

func TestTwentyThousandSetOut(t *testing.T) {
	g := start(t, 20_000, 2)
	g.run(1)
	if held := g.checkSlots(t); held < 12_000 || g.world.Len() != 20_200 {
		t.Errorf("%d of %d hold a slot", held, g.world.Len())
	}
}

func TestThePlayersTools(t *testing.T) {
	g, site := start(t, 200, 1), geom.V(8, 8)
	g.run(5)
	for _, info := range g.life.Objects().All() {
		if info.Kind == "bakery" && (g.checkBuild("well", info.Pos) == nil || g.breakWell(info.Pos) == nil || g.demolish(info.Pos) != nil) {
			t.Errorf("a tool went wrong at %+v", info)
		}
	}
	if err := cmp.Or(g.checkBuild("bakery", site), g.build("bakery", site), g.callWolves(geom.V(70, 70))); err != nil {
		t.Fatal(err)
	}
	g.run(30)
	if info, _ := g.life.Objects().Info(g.objectAt(site, 1)); info.Taken < info.Slots/2 || g.checkSlots(t) == 0 {
		t.Errorf("the only bakery is not busy: %+v", info)
	}
}

func BenchmarkTick(b *testing.B) {
	g, stages := start(b, 20_000, 1), map[string]float64{}
	g.run(10)
	b.ReportAllocs()
	for b.Loop() {
		g.world.Step()
		for _, stage := range g.world.Timings().Stages {
			stages[stage.Name] += float64(stage.Time.Microseconds())
		}
	}
	for name, total := range stages {
		b.ReportMetric(total/float64(b.N), name+"-µs")
	}
}

func TestASavedVillageGoesOnTheSame(t *testing.T) {
	g, other := start(t, 200, 1), start(t, 200, 2)
	g.run(50)
	var saved kernel.Snapshot
	if err := cmp.Or(g.build("well", geom.V(8, 8)), g.world.Save(&saved), other.world.Restore(&saved)); err != nil {
		t.Fatal(err)
	}
	g.run(20)
	if other.run(20); g.world.Hash() != other.world.Hash() {
		t.Error(kernel.DiffWorlds(g.world, other.world))
	}
}
