package main

import (
	"image"
	"path/filepath"
	"testing"
)

func (g *game) run(ticks int) {
	for range ticks {
		g.step()
	}
}

func TestGuardsKillRaidersWhoWouldElseTakeLives(t *testing.T) {
	guarded, bare := newGame(), newGame()
	defer guarded.world.Close()
	defer bare.world.Close()
	for bare.world.Len() > 0 {
		check(bare.world.Remove(bare.world.View().IDs[0]))
	}
	guarded.run(500)
	bare.run(500)
	if with, without := guarded.state[0], bare.state[0]; with.Gold < 25 || with.Lives < 5 || without.Gold != 20 || without.Lives != 0 {
		t.Errorf("with guards %+v, and without %+v", with, without)
	}
}

func TestABarracksCostsGoldAndMayNotShutTheValley(t *testing.T) {
	g := newGame()
	defer g.world.Close()
	if g.build(image.Rect(14, 2, 16, 6)) == nil {
		t.Error("the pass was shut")
	}
	if err := g.build(image.Rect(22, 1, 24, 3)); err != nil || g.world.Len() != 30 {
		t.Errorf("%d guards: %v", g.world.Len(), err)
	}
	if g.build(image.Rect(22, 6, 24, 8)) == nil {
		t.Error("the second was free")
	}
}

func TestALoadedGameGoesOnAsTheSavedOneDoes(t *testing.T) {
	g, path := newGame(), filepath.Join(t.TempDir(), "valley.snap")
	defer g.world.Close()
	check(g.build(image.Rect(22, 1, 24, 3)))
	g.run(200)
	check(g.save(path))
	loaded := must(load(path))
	defer loaded.world.Close()
	g.run(400)
	if loaded.run(400); loaded.world.Hash() != g.world.Hash() {
		t.Error("the hashes differ")
	}
}
