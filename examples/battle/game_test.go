package main

import (
	"slices"
	"testing"

	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/viewer"
)

func skirmish(t *testing.T, config kernel.Config) *game {
	config.Workers = max(config.Workers, 1)
	g := must(newGame(8, config))
	t.Cleanup(g.world.Close)
	return g
}

func TestABattleIsFoughtToTheEnd(t *testing.T) {
	g := skirmish(t, kernel.Config{})
	var marched, struck [len(arms)]bool
	fledFrom, retreats, safer := map[int]float32{}, 0, 0
	for _, decided := g.winner(); !decided; _, decided = g.winner() {
		if g.world.Step(); g.world.Tick() > 300*second {
			t.Fatalf("no end, with %v alive", g.alive())
		}
		for _, s := range g.soldiers.Rows() {
			struck[s.arm] = struck[s.arm] || s.struck != 0
		}
		for i, c := range g.companies {
			if status, err := g.formations.Status(c.formation); err == nil && status.Phase == formation.Marching {
				marched[c.arm] = true
			}
			enemies := g.sides[c.team].war.Enemies.At(g.rolls[i].center)
			if left := int(c.rallies) - int(g.world.Tick()); left == rallyTime-1 {
				fledFrom[i] = enemies
			} else if left == 1 && len(g.rolls[i].ids) > 0 {
				if retreats++; enemies < fledFrom[i] {
					safer++
				}
			}
		}
	}
	if all := [...]bool{true, true, true}; marched != all || struck != all {
		t.Errorf("by arm, %v marched in formation and %v struck a blow", marched, struck)
	}
	if retreats == 0 || 2*safer <= retreats {
		t.Errorf("%d of %d retreats ended where the enemy was weaker", safer, retreats)
	}
}

func TestThePlayerOverrulesTheGeneral(t *testing.T) {
	g := skirmish(t, kernel.Config{})
	run := func(seconds int) {
		for range seconds * second {
			g.world.Step()
		}
	}
	ids, camp := slices.Clone(g.world.View().IDs[:2]), geom.V(95, 5) // the first company of horse
	run(1)
	check(g.world.Move(ids, kernel.To(camp)))
	g.view().Ordered(ids)
	if run(6); g.place(ids[0]).Sub(camp).Len() > 3 {
		t.Fatalf("sent to %v, it is at %v", camp, g.place(ids[0]))
	}
	check(g.handBack(viewer.Click{Selected: ids}))
	if run(3); g.place(ids[0]).Sub(camp).Len() < 5 {
		t.Error("its general has not taken it back")
	}
	if g.attack(viewer.Click{Pos: camp}) == nil {
		t.Error("nobody was sent to attack")
	}
}

func TestWorkersAndBackEndsAgree(t *testing.T) {
	a, b := skirmish(t, kernel.Config{}), skirmish(t, kernel.Config{Workers: 3, ISA: isa.Portable})
	for a.world.Len() > 2*a.raised-3 && a.world.Tick() < 60*second {
		a.world.Step()
		b.world.Step()
	}
	if a.world.Hash() != b.world.Hash() || a.world.Len() == 2*a.raised {
		t.Errorf("with %v and %v alive, the hashes are %x and %x", a.alive(), b.alive(), a.world.Hash(), b.world.Hash())
	}
}

func TestASavedBattleGoesOnAlike(t *testing.T) {
	a, b := skirmish(t, kernel.Config{}), skirmish(t, kernel.Config{})
	for a.world.Len() > 2*a.raised-10 && a.world.Tick() < 60*second {
		a.world.Step()
	}
	var saved kernel.Snapshot
	check(a.world.Save(&saved))
	check(b.world.Restore(&saved))
	for range 3 * second {
		a.world.Step()
		b.world.Step()
	}
	if difference := kernel.DiffWorlds(a.world, b.world); difference != nil {
		t.Error(difference)
	}
}
