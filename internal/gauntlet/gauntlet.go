// Package gauntlet is a small game that uses every subsystem. Its hash is the one that all machines must agree on.
package gauntlet

import (
	"bytes"
	"image"

	"github.com/throng/throng/ai/command"
	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/ai/sense"
	"github.com/throng/throng/ai/token"
	"github.com/throng/throng/boids"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// Ticks is the length of the game.
const Ticks = 160

// deed is something that a subsystem has done.
type deed int

const (
	arrived deed = iota
	exited
	linked
	breached
	noticed
	heard
	struck
	commanded
	formed
	wandered
	alarmed
	chose
	planned
	delegated
	fed
	directed
	deeds
)

// game is the World and what runs on it. All its state is the World's.
type game struct {
	*kernel.World
	tally  []int // by deed
	health *soa.Column[float32]
	counts kernel.Message[deed]

	threat *influence.Layer
	danger kernel.CostLayer
	tactics
	minds
}

// Play plays the game, and returns a digest of the hash at every tick. Half way it goes on from a file, in a new World,
// and later it is rolled back. The file's bytes count too, so machines that agree can resume each other's games.
func Play(machine kernel.Config) (uint64, error) {
	g, err := start(machine)
	if err != nil {
		return 0, err
	}
	defer func() { g.Close() }()
	var sum soa.Hasher
	var saved kernel.Snapshot
	for g.Tick() < Ticks {
		switch g.Tick() {
		case Ticks / 2:
			var file bytes.Buffer
			check(g.Save(&saved))
			must(saved.WriteTo(&file))
			soa.Hash(&sum, file.Bytes()...)
			g.Close()
			g = must(resume(must(kernel.ReadSnapshot(&file)), machine))
		case Ticks * 3 / 4:
			check(g.Save(&saved))
			for range 5 {
				g.step()
			}
			check(g.Restore(&saved))
		}
		g.step()
		soa.Hash(&sum, g.Hash())
	}
	return sum.Sum64(), nil
}

func start(machine kernel.Config) (*game, error) {
	ground := must(terrain.New(90, 60, 1))
	check(ground.Fill(terrain.Surface, image.Rect(44, 0, 46, 50), terrain.Blocked))
	check(ground.Fill(terrain.Surface, image.Rect(44, 8, 46, 12), terrain.Open))
	check(ground.Fill(terrain.Only(terrain.Ground), image.Rect(30, 50, 40, 60), 4))
	check(ground.AddObstacle([]geom.Vec2{geom.V(60, 30), geom.V(66, 32), geom.V(62, 37)}, 0))
	check(ground.SetHeight(image.Rect(20, 28, 21, 34), 1))
	w, err := kernel.New(kernel.Config{Terrain: ground, Dt: 0.1, Seed: 7, RouteBudget: 20_000, Workers: machine.Workers, ISA: machine.ISA})
	if err != nil {
		return nil, err
	}
	g := new(game)
	check(g.setUp(w))
	g.populate()
	return g, nil
}

func resume(from *kernel.Snapshot, machine kernel.Config) (*game, error) {
	g := new(game)
	_, err := kernel.Open(from, machine, g.setUp)
	return g, err
}

func (g *game) setUp(w *kernel.World) error {
	g.World, g.tally, g.health = w, make([]int, deeds), kernel.AddColumn[float32](w, "health")
	kernel.AddState(w, "tally", &g.tally)
	w.CheckRestored(func() error {
		_ = g.tally[deeds-1]
		return nil
	})
	g.counts = kernel.AddMessage(w, func(d deed) { g.tally[d]++ })
	m := must(w.AddInfluence(influence.Config{}))
	g.threat = must(w.AddPresence(m, "threat", kernel.Stance{Enemy: 1}, influence.Source{Radius: 8, Spread: 6, Steps: 2, Every: 3, Memory: 1}))
	must(m.AddConflict("war", must(w.AddPresence(m, "might", kernel.Stance{Ally: 1}, influence.Source{Radius: 8})), g.threat))
	g.danger = must(w.NewDanger(g.threat))
	g.addTactics(must(m.AddUnseen("unseen", 30)))
	g.addMinds()
	return nil
}

// squad spawns agents like one, in rows of four.
func (g *game) squad(count int, x, y float32, like kernel.Agent) []kernel.ID {
	ids := make([]kernel.ID, count)
	for i := range ids {
		like.Pos, like.Radius, like.MaxSpeed = geom.V(float32(i%4), float32(i/4)).Scale(1.5).Add(geom.V(x, y)), 0.5, 6
		ids[i] = must(g.Spawn(like))
		*g.health.Of(ids[i]) = 4
	}
	return ids
}

func (g *game) populate() {
	gate := must(g.Place(terrain.Footprint{Cells: image.Rect(44, 8, 46, 12), Cost: 3, Breachable: true}))
	check(g.SetFootprintTarget(gate, kernel.FootprintTarget{Team: 1}))
	must(g.AddLink(kernel.Link{From: geom.V(40, 40), To: geom.V(52, 40), Cost: 2, Time: 0.5, Owners: kernel.TeamsOf(2)}))
	check(g.SetRelation(0, 2, kernel.Ally))
	check(g.SetDrag(terrain.Ground, 0.5))

	check(g.Move(g.squad(12, 25, 4, kernel.Agent{}), kernel.Exit(geom.R(70, 0, 80, 8)).Breaching()))
	tanks := kernel.Agent{Class: terrain.Hover, Traits: kernel.Traits{Mass: 4}, Handling: kernel.Handling{Accel: 8, TurnRate: 3}}
	check(g.Move(g.squad(6, 28, 40, tanks), kernel.To(geom.V(75, 45)).Avoiding(g.danger, 2)))
	check(g.Move(g.squad(12, 4, 52, kernel.Agent{Flock: must(g.NewFlock(boids.Usual(0.5)))}), kernel.Into(geom.R(76, 52, 88, 59))))
	for i, id := range g.squad(8, 4, 44, kernel.Agent{}) { // each on a path of its own
		check(g.MoveEach([]kernel.ID{id}, []geom.Vec2{geom.V(84, float32(14+3*i))}))
	}
	enemies := g.squad(4, 28, 30, kernel.Agent{Team: 1})
	check(g.Move(enemies, kernel.Hold()))
	check(g.commands.Give(g.squad(12, 6, 28, kernel.Agent{}), command.AttackMove(geom.V(38, 30), command.Arms{Sight: 10}), command.Wait(1)))
	must(g.formations.Move(g.squad(12, 4, 14, kernel.Agent{}), formation.Plan{At: geom.V(30, 19), Shape: formation.Wedge()}))
	g.enrolMinds()
}

// step is what the game does between ticks, which is to act on events, and then the tick.
func (g *game) step() {
	for _, e := range g.Events() {
		if d, counted := deedOf[e.Kind]; counted {
			g.tally[d]++
		}
		if e.Kind == kernel.EventBreach && g.tally[breached] == 3 {
			_ = g.Lift(e.Footprint) // It may be gone.
			_ = g.senses.MakeNoise(sense.Noise{Pos: e.Pos, Loudness: 25})
		}
	}
	for _, e := range g.tokens.Events() {
		if health := g.health.Of(e.Target.Agent); e.Kind == token.Struck && health != nil {
			g.tally[struck]++
			_ = g.Impulse(e.Agent, geom.V(-2, 1)) // It may be gone.
			if *health--; *health <= 0 {
				check(g.Remove(e.Target.Agent))
			}
		}
	}
	for _, e := range g.senses.Events() {
		switch e.Kind {
		case sense.Noticed:
			g.tally[noticed]++
		case sense.Heard:
			g.tally[heard]++
		default:
		}
	}
	g.tally[commanded] += len(g.commands.Events())
	g.tally[formed] += len(g.formations.Events())
	g.Step()
	if tick := int(g.Tick()); tick%20 == 0 { // so that a save finds an edit waiting
		must(g.Place(terrain.Footprint{Cells: image.Rect(0, 0, 2, 2).Add(image.Pt(22+tick/10%60, 17+tick/20%8))}))
	}
}

var deedOf = map[kernel.EventKind]deed{
	kernel.EventArrived: arrived, kernel.EventExited: exited, kernel.EventLinkLeft: linked, kernel.EventBreach: breached,
}

// must and check are for calls whose arguments are all in this package.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
