package main

import (
	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/kernel"
)

func (g *game) addCombat() error {
	blows := kernel.AddMessage(g.world, func(victim kernel.ID) {
		health := g.health.Of(victim)
		if health == nil {
			return // an earlier blow has killed it
		}
		if *health--; *health == 0 {
			if must(g.world.Agent(victim)).Team == raiders {
				g.state[0].Gold++
			}
			check(g.world.Remove(victim))
		}
	})
	return g.world.AddStage(kernel.Stage{Name: "combat", Every: 10, Run: func(b *kernel.Batch) {
		for _, row := range b.Rows {
			if hit, found := b.Nearest(kernel.Circle(b.Pos(row), 1.5), b.Enemies(b.Team[row])); found {
				blows.Send(b, hit.Agent)
			}
		}
	}})
}

func (g *game) addMinds() error {
	board := bt.NewBoard()
	foe := bt.NewKey[kernel.ID](board, "foe")
	sees := bt.Condition("sees a raider", func(a *bt.Agent) bool {
		hit, found := a.Batch.Nearest(kernel.Circle(a.Batch.Pos(a.Row), 12), a.Batch.Enemies(guards))
		foe.Set(a, hit.Agent)
		return found
	})
	chase := bt.Action("chase", bt.Steps{
		Start: func(a *bt.Agent) bool {
			return g.world.Move([]kernel.ID{a.ID}, kernel.Chase(foe.Get(a), 0.5)) == nil
		},
		Tick: func(a *bt.Agent) bt.Status {
			if g.world.Alive(foe.Get(a)) {
				return bt.Running
			}
			return bt.Success
		},
	})
	tree, err := bt.Compile(bt.Sequence(sees, bt.Timeout(3, chase)), board)
	if err != nil {
		return err
	}
	g.minds, err = bt.Attach(g.world, tree, bt.Config{Every: 5})
	return err
}
