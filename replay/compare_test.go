package replay

import (
	"errors"
	"strings"
	"testing"

	"github.com/throng/throng/internal/everycall"
	"github.com/throng/throng/kernel"
)

// run describes a recording of one and the same game.
type run struct {
	from, to, every uint64
	slow            bool // a call before step 11 that the others lack
	glitch          bool // a wrong value in step 11
}

const victim = kernel.ID(1<<32 | 7)

func (r run) record(t *testing.T) *Replay {
	g := newGame(t)
	everycall.Furnish(t, g.World)
	g.glitch = func(g *game) {
		if r.glitch && g.Tick() == 10 {
			*g.health.Of(victim) += 0.5
		}
	}
	g.steps(int(r.from))
	return must(read(record(t, g.World, Options{SnapshotEvery: r.every}, func() {
		for g.Tick() < r.to {
			did(t, g.SetPushing(kernel.Enemy, g.Tick()%2 == 0))
			if r.slow && g.Tick() == 10 {
				did(t, g.SetMaxSpeed(victim, 4.5))
			}
			g.Step()
		}
	})))
}

func TestCompareNamesTheTickTheAgentAndTheField(t *testing.T) {
	for name, c := range map[string]struct {
		a, b   run
		bare   bool // the game's code is not at hand
		seenAt uint64
		cause  string
	}{
		"a glitch":                   {a: run{to: 20}, b: run{from: 4, to: 20, glitch: true}, seenAt: 20, cause: "run B is not reproduced"},
		"a glitch, and uneven ends":  {a: run{to: 18}, b: run{to: 14, glitch: true}, seenAt: 14, cause: "run B is not reproduced"},
		"a glitch, and one detailed": {a: run{to: 18}, b: run{to: 18, every: 1, glitch: true}, seenAt: 11},
		"a glitch, without the game": {a: run{to: 18, every: 4}, b: run{to: 20, every: 3, glitch: true}, seenAt: 12, bare: true},
	} {
		open := openGame
		if c.bare {
			open = nil
		}
		d := must(Compare(c.a.record(t), c.b.record(t), open))
		if d == nil || d.Tick != 11 || d.SeenAt != c.seenAt || d.Difference.Agent != victim || d.Difference.Field != "health" ||
			!strings.Contains(d.Difference.B, ".5") || !strings.Contains(d.Error(), c.cause) {
			t.Errorf("%s: %v", name, d)
		}
	}
}

func TestCompareNamesTheCallThatDiffers(t *testing.T) {
	d := must(Compare(run{to: 20}.record(t), run{from: 5, to: 30, slow: true}.record(t), openGame))
	if d.Tick != 11 || d.SeenAt != 11 || d.Difference == nil || d.Difference.Agent == 0 ||
		!strings.Contains(d.Error(), "A has no more where B has SetMaxSpeed(ID: 7v1, Value: 4.5)") {
		t.Error(d)
	}
}

func TestCompareSaysWhatItCannotTell(t *testing.T) {
	a := run{to: 15}.record(t)
	if d, err := Compare(a, run{from: 3, to: 30}.record(t), openGame); d != nil || err != nil {
		t.Error(d, err)
	}
	if _, err := Compare(a, run{from: 15, to: 20}.record(t), openGame); err == nil || !strings.Contains(err.Error(), "share no step") {
		t.Error(err)
	}
	if d := must(Compare(a, run{to: 20, glitch: true}.record(t), nil)); d.Tick != 11 || !strings.Contains(d.Error(), "no agent can be named") {
		t.Error(d)
	}
}

func TestAPlayerFindsWhereItParts(t *testing.T) {
	err := must(run{to: 30, every: 8, glitch: true}.record(t).Play(newGame(t).World)).Finish()
	if d, ok := errors.AsType[*DesyncError](err); !ok || d.Tick != 11 || d.SeenAt != 16 || d.Difference.Agent != victim {
		t.Error(err)
	}
}

func TestTicksUndoneAtTheEndDoNotCount(t *testing.T) {
	steady, hasty := newGame(t), newGame(t)
	a := must(read(record(t, steady.World, Options{}, func() { steady.steps(5) })))
	b := must(read(record(t, hasty.World, Options{}, func() {
		var saved kernel.Snapshot
		hasty.steps(2)
		did(t, hasty.Save(&saved))
		hasty.gold = append(hasty.gold, 1)
		hasty.steps(2)
		did(t, hasty.Restore(&saved))
	})))
	if desync, err := Compare(a, b, nil); desync != nil || err != nil || b.Last != 2 {
		t.Error(desync, err, b.Last)
	}
}
