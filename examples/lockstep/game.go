package main

import (
	"image"
	"math/rand/v2"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

const (
	hostTeam kernel.Team = iota
	guestTeam
)

const (
	side     = 64
	armySize = 300
)

type game struct {
	*kernel.World
	health *soa.Column[int32]
}

// setUp adds the rules, which a snapshot does not hold.
func (g *game) setUp(w *kernel.World) error {
	g.World, g.health = w, kernel.AddColumn[int32](w, "health")
	wounds := kernel.AddMessage(w, func(id kernel.ID) {
		if health := g.health.Of(id); health != nil {
			if *health--; *health == 0 {
				_ = w.Remove(id) // it is alive
			}
		}
	})
	return w.AddStage(kernel.Stage{Name: "combat", Every: 4, Run: func(b *kernel.Batch) {
		for _, row := range b.Rows {
			if hit, ok := b.Nearest(kernel.Circle(b.Pos(row), 2), b.Enemies(b.Team[row])); ok && b.Rand(row).IntN(2) == 0 {
				wounds.Send(b, hit.Agent)
			}
		}
	}})
}

func newGame(workers int) (*game, error) {
	ground, err := terrain.New(side, side, 1)
	if err != nil {
		return nil, err
	}
	if err := ground.Fill(terrain.Surface, image.Rect(30, 26, 34, 38), terrain.Blocked); err != nil {
		return nil, err
	}
	w, err := kernel.New(kernel.Config{Terrain: ground, Workers: workers})
	if err != nil {
		return nil, err
	}
	g := new(game)
	err = g.setUp(w)
	for i := 0; err == nil && i < 2*armySize; i++ {
		team, place := i/armySize, i%armySize
		var id kernel.ID
		pos := geom.V(float32(6+42*team+place%10), float32(17+place/10))
		if id, err = w.Spawn(kernel.Agent{Pos: pos, Radius: 0.4, MaxSpeed: 4, Team: kernel.Team(team)}); err == nil {
			*g.health.Of(id) = 8
		}
	}
	if err != nil {
		w.Close()
	}
	return g, err
}

func openGame(snapshot *kernel.Snapshot, workers int) (*game, error) {
	g := new(game)
	_, err := kernel.Open(snapshot, kernel.Config{Workers: workers}, g.setUp)
	return g, err
}

// commands returns whether an id is that of a living unit of a team.
func (g *game) commands(team kernel.Team) func(kernel.ID) bool {
	return func(id kernel.ID) bool {
		row, alive := g.Row(id)
		return alive && g.View().Team[row] == team
	}
}

// input stands in for a player, whom the other peer cannot foresee: now and then it sends
// the units round one of its own towards the enemy.
func (g *game) input(team kernel.Team) []kernel.Call {
	view := g.View()
	if g.Len() == 0 || rand.IntN(4) > 0 {
		return nil
	}
	at := view.Pos(rand.IntN(g.Len()))
	enemy, found := g.Nearest(kernel.Circle(at, 2*side), g.Enemies(team))
	move := kernel.Call{Op: kernel.OpMove}
	for _, hit := range g.Find(kernel.Circle(at, 6), kernel.Among(kernel.TeamsOf(team)), nil) {
		move.IDs = append(move.IDs, hit.Agent)
	}
	if !found || len(move.IDs) == 0 {
		return nil
	}
	move.Goal = kernel.To(view.Pos(enemy.Row))
	return []kernel.Call{move}
}
