package htn_test

import (
	"fmt"
	"log"

	"github.com/throng/throng/ai/htn"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// The predicates.
const (
	point htn.Predicate = iota
	ours
	rank
)

// domination is a game in which a point belongs to the last team to have stood on it.
type domination struct {
	world  *kernel.World
	points []geom.Vec2 // numbered from 1 in plans
	owners []int8      // -1 for nobody
}

func (g *domination) definition() htn.Definition {
	return htn.Definition{
		Predicates: []string{"point(?p)", "ours(?p)", "rank(?n, ?bot)"},
		Sense:      g.sense,
		Threshold:  0.2,
		Operators: []htn.Operator{
			{Task: "capture(?bot, ?p)", By: "?bot", Effects: "ours(?p)", Start: g.setOut, Tick: g.capture},
			{Task: "patrol(?bot, ?p, ?q)", By: "?bot", If: "ours(?p), ours(?q)", Start: g.setOut, Tick: g.patrol},
			{Task: "hunt(?bot)", By: "?bot", Tick: g.hunt},
		},
		Methods: []htn.Method{{
			Name: "control all points", Task: "dominate",
			If: "?bots = count member(_), ?bots >= 3, rank(1, ?a), rank(2, ?b)",
			Do: "take(?a, ?b, 3), patrol(?a, 1, 3), patrol(?b, 2, 1), hunt-from(3)",
		}, {
			Name: "control half plus one", Task: "dominate",
			If: "?bots = count member(_), rank(1, ?a), rank(?bots, ?b), ?all = count point(_), ?half = ?all / 2, ?most = ?half + 1",
			Do: "take(?a, ?b, ?most), patrol(?a, ?most, 1), patrol(?b, 1, ?most)",
		},
			// Two bots take turns at the points from ?p down.
			{Name: "no points left", Task: "take(_, _, 0)"},
			{Name: "ours already", Task: "take(?a, ?b, ?p)", If: "ours(?p), ?q = ?p - 1", Do: "take(?a, ?b, ?q)"},
			{Name: "capture it", Task: "take(?a, ?b, ?p)", If: "?q = ?p - 1", Do: "capture(?a, ?p), take(?b, ?a, ?q)"},

			{Name: "one more hunter", Task: "hunt-from(?n)", If: "rank(?n, ?bot), ?next = ?n + 1", Do: "hunt(?bot), hunt-from(?next)"},
			{Name: "no bots left", Task: "hunt-from(_)"},
		},
	}
}

func (g *domination) sense(s *htn.Situation) {
	first := s.Members[0]
	for i, owner := range g.owners {
		if s.Add(point, htn.Value(i+1)); owner == int8(first.Batch.Team[first.Row]) {
			s.Add(ours, htn.Value(i+1))
		}
	}
	for i, bot := range s.Members {
		s.Add(rank, htn.Value(i+1), htn.Value(bot.ID))
	}
}

func (g *domination) setOut(bot htn.Who, task htn.Task) bool {
	return g.world.MoveEach([]kernel.ID{bot.ID}, []geom.Vec2{g.points[task.Args[1]-1]}) == nil
}

func (g *domination) capture(bot htn.Who, task htn.Task) htn.Status {
	if g.owners[task.Args[1]-1] == int8(bot.Batch.Team[bot.Row]) {
		return htn.Success
	}
	return htn.Running
}

func (g *domination) patrol(bot htn.Who, task htn.Task) htn.Status {
	for end := range 2 {
		if g.points[task.Args[1+end]-1].Sub(bot.Batch.Pos(bot.Row)).Len() < 1.5 {
			_ = bot.Batch.MoveTo(bot.ID, g.points[task.Args[2-end]-1])
		}
	}
	return htn.Running
}

func (g *domination) hunt(bot htn.Who, _ htn.Task) htn.Status {
	b := bot.Batch
	if enemy, found := b.Nearest(kernel.Circle(b.Pos(bot.Row), 100), b.Enemies(b.Team[bot.Row])); found && enemy.Distance < 1.5 {
		_ = b.Remove(enemy.Agent)
	} else if found {
		_ = b.MoveTo(bot.ID, b.Pos(enemy.Row))
	}
	return htn.Running
}

func (g *domination) touchPoints(b *kernel.Batch) {
	for i, p := range g.points {
		if hit, found := b.Nearest(kernel.Circle(p, 1), kernel.Filter{}); found {
			g.owners[i] = int8(b.Team[hit.Row])
		}
	}
}

// Four bots go for all three points. When only two are left, they settle for two.
func Example_domination() {
	world, err := kernel.New(kernel.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer world.Close()
	game := &domination{world, []geom.Vec2{{X: 20}, {X: 20, Y: 20}, {Y: 20}}, []int8{-1, -1, -1}}
	kernel.AddState(world, "owners", &game.owners)
	_ = world.AddStage(kernel.Stage{Name: "points", NoRows: true, Run: game.touchPoints})
	domain, _ := htn.Compile(game.definition())
	teams, _ := htn.Attach(world, domain, htn.Config{Every: 4})

	bots := make([]kernel.ID, 4)
	for i := range bots {
		bots[i], _ = world.Spawn(kernel.Agent{Pos: geom.V(float32(2*i), 0), Radius: 0.5, MaxSpeed: 5})
	}
	enemy, _ := world.Spawn(kernel.Agent{Pos: geom.V(-20, -20), Radius: 0.5, Team: 1})
	dominate, _ := domain.Task("dominate")
	_ = teams.Form(dominate, bots...)

	play := func(ticks int) {
		for range ticks {
			world.Step()
		}
		why := teams.Why(bots[0])
		fmt.Printf("plan %d, %s: owners %v, enemy alive %v\n", why.Plans, why.Methods[0], game.owners, world.Alive(enemy))
		for _, bot := range bots {
			fmt.Println(" ", teams.Why(bot).Tasks)
		}
	}
	play(10)
	play(400)
	_, _ = world.Remove(bots[2]), world.Remove(bots[3])
	bots = bots[:2]
	play(10)
	// Output:
	// plan 1, control all points: owners [-1 -1 -1], enemy alive true
	//   [capture(0v1, 3) capture(0v1, 1) patrol(0v1, 1, 3)]
	//   [capture(1v1, 2) patrol(1v1, 2, 1)]
	//   [hunt(2v1)]
	//   [hunt(3v1)]
	// plan 1, control all points: owners [0 0 0], enemy alive false
	//   [patrol(0v1, 1, 3)]
	//   [patrol(1v1, 2, 1)]
	//   [hunt(2v1)]
	//   [hunt(3v1)]
	// plan 2, control half plus one: owners [0 0 0], enemy alive false
	//   [patrol(0v1, 2, 1)]
	//   [patrol(1v1, 1, 2)]
}
