package main

import (
	"errors"
	"image"

	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/terrain/textmap"
)

const valley = `
	..............##..................
	..............##..................
	..........333333..................
	..........333333................KK
	....R.....................G.....KK
	................................KK
	..............##..................
	..............####................
	..............####................`

const (
	guards kernel.Team = iota
	raiders
)

type game struct {
	world  *kernel.World
	health *soa.Column[int32]
	state  []state // of length 1
	minds  *bt.Manager
}

type state struct {
	Raid        kernel.Order
	Camp        geom.Vec2
	Keep        geom.Rect
	Gold, Lives int32
}

// setUp runs for a new game and for a loaded one, so it registers things and spawns nothing.
func (g *game) setUp(world *kernel.World) error {
	g.world = world
	g.health = kernel.AddColumn[int32](world, "health")
	kernel.AddState(world, "game", &g.state)
	return errors.Join(g.addCombat(), g.addMinds())
}

func newGame() *game {
	level := must(textmap.Parse(valley, textmap.Options{CellSize: 2, Marks: "RGK"}))
	world := must(kernel.New(kernel.Config{Terrain: level.Terrain, Dt: 1.0 / 20}))
	g := &game{}
	check(g.setUp(world))

	keep := level.Find('K')[0]
	raid := must(world.NewOrder(kernel.Exit(keep)))
	g.state = []state{{Raid: raid, Camp: level.Find('R')[0].Center(), Keep: keep, Gold: 20, Lives: 20}}
	guard := soldier(guards, level.Find('G')[0].Center())
	g.spawn(guard, must(world.SpotsNear(guard, 20)))
	return g
}

func soldier(team kernel.Team, pos geom.Vec2) kernel.Agent {
	return kernel.Agent{Pos: pos, Radius: 0.6, MaxSpeed: 4, Team: team}
}

func (g *game) spawn(agent kernel.Agent, spots []geom.Vec2) {
	for _, agent.Pos = range spots {
		id := must(g.world.Spawn(agent))
		*g.health.Of(id) = 10
		if agent.Team == guards {
			check(g.minds.Add(id))
		}
	}
}

func (g *game) step() {
	s := &g.state[0]
	if g.world.Tick()%300 == 0 { // a wave every 15 seconds
		raider := soldier(raiders, s.Camp)
		raider.Order = s.Raid
		g.spawn(raider, must(g.world.SpotsNear(raider, 20)))
	}
	g.world.Step()
	for _, event := range g.world.Events() {
		if event.Kind == kernel.EventExited {
			s.Lives--
		}
	}
}

func (g *game) build(cells image.Rectangle) error {
	s, barracks := &g.state[0], terrain.Footprint{Cells: cells}
	if s.Gold < 20 {
		return errors.New("not enough gold")
	}
	if cut, err := g.world.WouldCut(barracks, s.Raid, soldier(raiders, s.Camp)); err != nil {
		return err
	} else if cut {
		return errors.New("the raiders must have a way")
	}
	id, err := g.world.Place(barracks)
	if err != nil {
		return err
	}
	s.Gold -= 20
	guard := soldier(guards, s.Camp) // they come out on the side of the camp
	g.spawn(guard, must(g.world.SpotsBeside(id, guard, 10)))
	return nil
}

func (g *game) save(path string) error {
	var snapshot kernel.Snapshot
	if err := g.world.Save(&snapshot); err != nil {
		return err
	}
	return snapshot.WriteFile(path)
}

func load(path string) (*game, error) {
	snapshot, err := kernel.LoadSnapshot(path)
	if err != nil {
		return nil, err
	}
	g := &game{}
	_, err = kernel.Open(snapshot, kernel.Config{}, g.setUp)
	return g, err
}
