package main

import (
	"flag"
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

var whole = flag.Bool("whole", false, "also play a whole game, which takes a minute")

func start(t *testing.T, workers int) *game {
	g := must(newGame(workers))
	t.Cleanup(g.world.Close)
	return g
}

// quiet returns a game in which no wave comes.
func quiet(t *testing.T) *game {
	g := start(t, 1)
	g.score().Clock = 1 << 30
	return g
}

func (g *game) add(kind uint8, x, y float32) kernel.ID {
	id := must(g.world.Spawn(g.body(kind, geom.V(x, y))))
	*g.enemies.Of(id) = enemy{Kind: kind, Health: 1000}
	return id
}

func (g *game) run(ticks int) {
	for range ticks {
		g.step()
	}
}

// barricade builds a wall across the valley, but for its last cell, which it returns.
func (g *game) barricade() image.Point {
	for y := range g.ground.Height() - 1 {
		check(g.build(wall, image.Pt(30, y)))
	}
	return image.Pt(30, g.ground.Height()-1)
}

func TestRefusedPlacementsChangeNothing(t *testing.T) {
	g := quiet(t)
	gap := g.barricade()
	g.add(runner, 45, 33)
	before := g.world.Hash()
	for cell, want := range map[image.Point]string{
		gap: "cut off", {30, 3}: "no room", {-1, 3}: "no room", {1, 9}: "stay clear", {47, 12}: "stay clear", {7, 5}: "in the way",
	} {
		if err := g.build(wall, cell); !strings.Contains(fmt.Sprint(err), want) || g.world.Hash() != before {
			t.Errorf("at %v: got %v, want %s and no change", cell, err, want)
		}
	}
	check(g.sell(image.Pt(30, 3)))
	check(g.build(wall, gap))
	if g.score().Gold = 99; g.build(mortar, image.Pt(9, 5)) == nil {
		t.Error("a mortar was built on credit")
	}
}

func TestTowersHitTheLeaderAndNotTheNearest(t *testing.T) {
	for _, kind := range []uint8{gun, frost, mortar} {
		g := quiet(t)
		nearest, leader, beside := g.add(runner, 202, 71), g.add(runner, 225, 75), g.add(runner, 223, 78)
		for _, id := range []kernel.ID{nearest, leader, beside} {
			check(g.world.SetMaxSpeed(id, 0.1))
		}
		g.run(3)
		check(g.build(kind, image.Pt(34, 12)))
		g.run(15)
		for id, want := range map[kernel.ID]bool{nearest: false, leader: true, beside: kind != gun} {
			if e := g.enemies.Of(id); want != (e.Health < 1000 || e.Chill > 0) {
				t.Errorf("%s: enemy %v is %+v", designs[kind].name, id, *e)
			}
		}
	}
}

func TestFrostWearsOff(t *testing.T) {
	g := quiet(t)
	id := g.add(runner, 170, 75)
	check(g.build(frost, image.Pt(28, 10)))
	g.run(second)
	slowed := must(g.world.Agent(id)).Vel.Len()
	check(g.sell(image.Pt(28, 10)))
	g.run(chillTime + second)
	if speed := must(g.world.Agent(id)).Vel.Len(); slowed > 0.5*species[runner].speed || speed < 0.9*species[runner].speed {
		t.Errorf("its speed was %v, and then %v", slowed, speed)
	}
}

func TestBrutesBreachWhereRunnersGoRound(t *testing.T) {
	for kind, breaches := range map[uint8]int32{runner: 0, brute: 1} {
		g := quiet(t)
		g.barricade()
		g.add(kind, 165, 50)
		g.run(40 * second)
		if s := g.score(); s.Breached != breaches || s.Leaked != 1 || len(g.buildings) != 25-int(breaches) {
			t.Errorf("kind %d: %+v", kind, *s)
		}
	}
}

// play goes on with a wave that enters close to the towers, to save the walk.
func (g *game) play(ticks int) uint64 {
	g.gate = geom.R(145, 40, 160, 120)
	for range ticks {
		g.autoplay()
		g.step()
	}
	return g.world.Hash()
}

func TestPlayIsTheSameOnAnyWorkersAndAfterARestore(t *testing.T) {
	g, other := start(t, 1), start(t, 2)
	g.play(5 * second)
	check(g.callWave())
	g.play(3 * second)
	var saved kernel.Snapshot
	check(g.world.Save(&saved))
	check(other.world.Restore(&saved))
	if g.play(10*second) != other.play(10*second) || g.score().Kills < 100 {
		t.Errorf("the games ended %+v and %+v", *g.score(), *other.score())
	}
}

func TestAnOpenKeepFalls(t *testing.T) {
	g := start(t, 1)
	g.gate = g.keep.Grow(-2)
	g.run(restTime + waveTime)
	if !g.lost() || g.won() {
		t.Errorf("%+v", *g.score())
	}
}

func TestThePlanWinsAWholeGame(t *testing.T) {
	if !*whole {
		t.Skip("run with -whole")
	}
	g, most := start(t, 0), 0
	for ; !g.lost() && !g.won() && g.world.Tick() < 1800*second; most = max(most, g.world.Len()) {
		g.autoplay()
		g.step()
	}
	if t.Logf("%d at once, tick %d, %+v", most, g.world.Tick(), *g.score()); !g.won() || most < 20_000 || g.score().Breached == 0 {
		t.Fail()
	}
}
