package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/ai/director"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

const (
	posts, beatRadius = 8, 16.5
	sight, fright     = 9, 4
)

// beat is a guard's round of posts.
type beat struct {
	middle geom.Vec2
	post   int32
	wolf   kernel.ID // in sight
}

func (b *beat) next() geom.Vec2 {
	return b.middle.Add(geom.Direction(2 * math.Pi * float32(b.post) / posts).Scale(beatRadius))
}

func (g *game) guardTree() bt.Node {
	return bt.ReactiveSelector(
		bt.ReactiveSequence(bt.Condition("wolf in sight", g.seesWolf), bt.Do("hunt it down", g.hunt)),
		bt.Cooldown(10, bt.Sequence(bt.Condition("hungry or thirsty", g.wantsBreak), bt.Action("take a break", bt.Steps{
			Start: func(a *bt.Agent) bool {
				choice, found := g.life.Find(a.Who)
				return found && g.life.Claim(a.ID, choice) == nil
			},
			Tick: func(a *bt.Agent) bt.Status { return g.life.Status(a.ID) },
			End:  func(a *bt.Agent, _ bt.Status) { _ = g.life.Release(a.ID) }, // one that has been removed has let go already
		}))),
		bt.Do("patrol", g.patrol),
	)
}

func (g *game) seesWolf(a *bt.Agent) bool {
	hit, found := a.Batch.Nearest(kernel.Circle(a.Batch.Pos(a.Row), sight), kernel.Among(kernel.TeamsOf(wolves)))
	g.beats.Rows()[a.Row].wolf = hit.Agent
	return found
}

func (g *game) hunt(a *bt.Agent) bt.Status {
	wolf := g.beats.Rows()[a.Row].wolf
	row, _ := g.world.Row(wolf)
	if a.Batch.Pos(row).Sub(a.Batch.Pos(a.Row)).Len() < 1.6 {
		g.blows.Send(a.Batch, wolf)
		return bt.Success
	}
	return walk(a, a.Batch.Pos(row))
}

func (g *game) wantsBreak(a *bt.Agent) bool { return slices.Max(g.needs.Levels(a.ID)[:2]) > 0.7 }

func (g *game) patrol(a *bt.Agent) bt.Status {
	b := &g.beats.Rows()[a.Row]
	if !a.First && (a.Batch.State[a.Row] != kernel.Moving || b.next().Sub(a.Batch.Pos(a.Row)).Len() < 2) {
		b.post = (b.post + 1) % posts
	} else if !a.First {
		return bt.Running
	}
	return walk(a, b.next())
}

func walk(a *bt.Agent, to geom.Vec2) bt.Status {
	if a.Batch.MoveTo(a.ID, to) != nil {
		return bt.Failure
	}
	return bt.Running
}

// sendWolves lets a wave in from the wilds round an elder, unless wolves are about already.
func (g *game) sendWolves(elder director.Who, wave director.Wave) {
	middle := wave.Area.Center()
	if g.world.Any(kernel.Circle(middle, hamletSide), kernel.Among(kernel.TeamsOf(wolves))) {
		return
	}
	den := middle.Add(geom.Direction(float32(elder.Tick % 64)).Scale(hamletSide / 2))
	_ = g.loosePack(den, 2+int(3*wave.Strength), elder.ID) // a full World has no room for wolves
}

func (g *game) loosePack(den geom.Vec2, size int, prey kernel.ID) (err error) {
	for i := 0; i < size && err == nil; i++ {
		pos := g.ground.Bounds().Grow(-2).Clamp(den).Add(geom.Direction(float32(i)).Scale(1.2))
		id, spawnErr := g.world.Spawn(kernel.Agent{Pos: pos, Radius: 0.45, MaxSpeed: 4.2, Team: wolves})
		err = cmp.Or(spawnErr, g.pacing.Hunt(prey, id))
	}
	return err
}

// frighten sends villagers running from wolves. A new goal alone would free the slots of all but dancers, whom a tree moves.
func (g *game) frighten(b *kernel.Batch) {
	for _, row := range b.Rows {
		if b.Team[row] != wolves {
			continue
		}
		g.hits = b.Find(kernel.Circle(b.Pos(row), fright), kernel.Among(kernel.TeamsOf(folk)), g.hits[:0])
		for _, hit := range g.hits {
			away := b.Pos(hit.Row).Sub(b.Pos(row)).Unit().Scale(3 * fright)
			refuge := g.ground.Bounds().Grow(-1).Clamp(b.Pos(row).Add(away))
			_, _ = g.life.Release(hit.Agent), b.MoveTo(hit.Agent, refuge) // it has just been found
		}
	}
}
