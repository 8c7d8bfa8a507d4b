package main

import (
	_ "embed"
	"errors"
	"math/rand/v2"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/textmap"
)

//go:embed valley.txt
var valley string

const (
	second     = 20 // ticks
	cellSize   = 6
	startGold  = 900
	startLives = 1000
	waveTime   = 30 * second // over which a wave enters
	restTime   = 20 * second // before each
	stragglers = 4000        // the most that may be left while the clock runs to the next wave
	bruteEvery = 150         // enemies
	horde      = kernel.Team(1)
)

var waves = []struct {
	size   int
	health float32
}{{3000, 10}, {8000, 14}, {15_000, 20}, {25_000, 28}, {40_000, 38}}

// The kinds of enemy. Runners go round what is built, and brutes go through it where that is quicker.
const (
	runner = iota
	brute
)

var species = [...]struct{ radius, speed, toughness, bounty float32 }{
	runner: {radius: 0.25, speed: 8, toughness: 1, bounty: 0.06},
	brute:  {radius: 0.9, speed: 6, toughness: 25, bounty: 1},
}

type enemy struct {
	Health  float32
	Kind    uint8
	Chill   uint8               // ticks until it has its speed back
	Smashes terrain.FootprintID // what stands in its way
}

type score struct {
	Gold             float32
	Lives, Kills     int32
	Wave             int32 // how many have begun
	Clock, ToSpawn   int32 // ticks until the next wave, and enemies of this one still to come
	Breached, Leaked int32
}

// game keeps all that changes in the World's columns and state, so the World's hash and snapshots cover it.
type game struct {
	world      *kernel.World
	ground     *terrain.Map
	gate, keep geom.Rect
	orders     [len(species)]kernel.Order

	enemies   *soa.Column[enemy]
	scores    []score // one
	buildings []building
	shots     []shot

	aim targeting
}

func newGame(workers int) (*game, error) {
	level, err := textmap.Parse(valley, textmap.Options{CellSize: cellSize, Marks: "SK"})
	if err != nil {
		return nil, err
	}
	world, err := kernel.New(kernel.Config{Terrain: level.Terrain, Dt: 1.0 / second, Workers: workers})
	if err != nil {
		return nil, err
	}
	g := &game{
		world: world, ground: level.Terrain, gate: level.Find('S')[0], keep: level.Find('K')[0],
		enemies: kernel.AddColumn[enemy](world, "td.enemy"),
		scores:  []score{{Gold: startGold, Lives: startLives, Clock: restTime}},
	}
	kernel.AddState(world, "td.score", &g.scores)
	kernel.AddState(world, "td.buildings", &g.buildings)
	kernel.AddState(world, "td.shots", &g.shots)
	g.orders[runner] = must(world.NewOrder(kernel.Exit(g.keep)))
	g.orders[brute] = must(world.NewOrder(kernel.Exit(g.keep).Breaching()))
	return g, errors.Join(
		world.SetDrag(terrain.Ground, 0.5), // The marsh slows.
		world.AddStage(kernel.Stage{Name: "towers", NoRows: true, Run: g.fire}),
		world.AddStage(kernel.Stage{Name: "enemies", Run: g.enemyStage()}),
	)
}

func (g *game) score() *score { return &g.scores[0] }
func (g *game) lost() bool    { return g.score().Lives <= 0 }

func (g *game) won() bool {
	return !g.lost() && int(g.score().Wave) == len(waves) && g.score().ToSpawn == 0 && g.world.Len() == 0
}

func (g *game) step() {
	if g.lost() {
		return
	}
	g.sendWaves()
	g.world.Step()
	s := g.score()
	for _, event := range g.world.Events() {
		switch e := g.enemies.Of(event.Agent); {
		case event.Kind == kernel.EventExited:
			s.Lives, s.Leaked = max(s.Lives-1, 0), s.Leaked+1
		case event.Kind == kernel.EventBreach && e != nil:
			e.Smashes = event.Footprint
		}
	}
}

func (g *game) callWave() error {
	s := g.score()
	switch {
	case int(s.Wave) == len(waves):
		return errors.New("this is the last wave")
	case s.ToSpawn > 0:
		return errors.New("this wave is still coming")
	}
	s.ToSpawn, s.Clock = int32(waves[s.Wave].size), restTime
	s.Wave++
	return nil
}

func (g *game) resting() bool {
	return int(g.score().Wave) < len(waves) && g.score().ToSpawn == 0 && g.world.Len() <= stragglers
}

func (g *game) sendWaves() {
	s := g.score()
	if g.resting() {
		if s.Clock--; s.Clock <= 0 {
			check(g.callWave())
		}
	}
	if s.ToSpawn == 0 {
		return
	}
	wave, room := waves[s.Wave-1], g.gate.Grow(-1)
	random := rand.New(rand.NewPCG(g.world.Tick(), 0))
	for range min(int(s.ToSpawn), wave.size/waveTime+1) {
		kind := uint8(runner)
		if s.ToSpawn--; s.Wave > 1 && s.ToSpawn%bruteEvery == 0 {
			kind = brute
		}
		offset := geom.V(float32(room.Size().X*random.Float32()), float32(room.Size().Y*random.Float32()))
		id := must(g.world.Spawn(g.body(kind, room.Min.Add(offset))))
		*g.enemies.Of(id) = enemy{Kind: kind, Health: wave.health * species[kind].toughness}
	}
}

func (g *game) body(kind uint8, pos geom.Vec2) kernel.Agent {
	return kernel.Agent{Pos: pos, Radius: species[kind].radius, MaxSpeed: species[kind].speed, Team: horde, Order: g.orders[kind]}
}

// enemyStage runs in parallel, so what an enemy does to anything but its own row goes by message.
func (g *game) enemyStage() func(*kernel.Batch) {
	died := kernel.AddMessage(g.world, func(kind uint8) {
		g.score().Gold += species[kind].bounty
		g.score().Kills++
	})
	thawed := kernel.AddMessage(g.world, func(id kernel.ID) {
		check(g.world.SetMaxSpeed(id, species[g.enemies.Of(id).Kind].speed))
	})
	struck := kernel.AddMessage(g.world, g.strike)
	return func(b *kernel.Batch) {
		enemies := g.enemies.Rows()
		for _, row := range b.Rows {
			e := &enemies[row]
			if e.Health <= 0 {
				died.Send(b, e.Kind)
				check(b.Remove(b.IDs[row]))
				continue
			}
			if e.Chill > 0 {
				if e.Chill--; e.Chill == 0 {
					thawed.Send(b, b.IDs[row])
				}
			}
			if e.Smashes != 0 {
				wall, stands := g.world.Locate(kernel.Target{Footprint: e.Smashes})
				if stands && wall.Gap(b.Pos(row), b.Radius[row]) < 1 {
					struck.Send(b, e.Smashes)
				}
			}
		}
	}
}

// check and must are for calls that only a mistake in this program can make fail.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
