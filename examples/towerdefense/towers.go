package main

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// The kinds of building.
const (
	wall = iota
	gun
	frost
	mortar
)

var designs = [...]struct {
	name, about           string
	price, health         float32
	reach, damage, splash float32
	reload, flight        int32 // ticks
}{
	wall:   {name: "Wall", about: "Runners go round it, and brutes may smash it", price: 4, health: 300},
	gun:    {name: "Gun", about: "Shoots through all in line with the leader", price: 40, health: 500, reach: 26, damage: 16, reload: 4},
	frost:  {name: "Frost", about: "Slows the leader and those round it", price: 60, health: 500, reach: 24, splash: 9, reload: 20, flight: 4},
	mortar: {name: "Mortar", about: "Shells the leader, with splash", price: 100, health: 500, reach: 42, damage: 14, splash: 6, reload: 30, flight: 12},
}

const (
	chillTime = 3 * second
	chillPace = 0.4
	fadeTime  = 6 // ticks for which a shot shows after it lands
)

type building struct {
	ID     terrain.FootprintID
	Pos    geom.Vec2
	Health float32
	Reload int32
	Kind   uint8
}

type shot struct {
	From, To geom.Vec2
	Left     int32 // ticks until it lands; negative after
	Kind     uint8
}

// breachCost is what brutes think a building is worth walking round, in cells. It falls with damage.
func breachCost(health float32) uint8 { return uint8(2 + health/40) }

func footprint(kind uint8, cell image.Point) terrain.Footprint {
	return terrain.Footprint{Cells: image.Rect(0, 0, 1, 1).Add(cell), Breachable: true, Cost: breachCost(designs[kind].health)}
}

// refusal says why something cannot be built, and changes nothing.
func (g *game) refusal(kind uint8, cell image.Point) error {
	f, center := footprint(kind, cell), g.ground.CellCenter(cell)
	switch {
	case g.lost() || g.won():
		return errors.New("the game is over")
	case g.score().Gold < designs[kind].price:
		return fmt.Errorf("that takes %v gold", designs[kind].price)
	case g.ground.SolidCell(terrain.Ground, cell):
		return errors.New("there is no room there")
	case g.gate.Grow(cellSize).Contains(center) || g.keep.Contains(center):
		return errors.New("the gate and the keep must stay clear")
	case g.world.Any(kernel.Box(g.ground.Area(f.Cells)), kernel.Filter{}):
		return errors.New("enemies are in the way")
	case must(g.world.WouldCut(f, g.orders[runner], g.body(runner, g.gate.Center()))):
		return errors.New("that would cut off the last way to the keep")
	}
	return nil
}

func (g *game) build(kind uint8, cell image.Point) error {
	if err := g.refusal(kind, cell); err != nil {
		return err
	}
	id := must(g.world.Place(footprint(kind, cell)))
	g.buildings = append(g.buildings, building{ID: id, Pos: g.ground.CellCenter(cell), Health: designs[kind].health, Kind: kind})
	g.score().Gold -= designs[kind].price
	return nil
}

func (g *game) indexOf(id terrain.FootprintID) int {
	return slices.IndexFunc(g.buildings, func(b building) bool { return b.ID == id })
}

func (g *game) sell(cell image.Point) error {
	id, found := g.ground.FootprintAt(terrain.Ground, cell)
	if !found {
		return errors.New("nothing is built there")
	}
	i := g.indexOf(id)
	g.score().Gold += float32(designs[g.buildings[i].Kind].price / 2)
	g.raze(i)
	return nil
}

func (g *game) raze(i int) {
	check(g.world.Lift(g.buildings[i].ID))
	g.buildings = slices.Delete(g.buildings, i, i+1)
}

// strike is one brute's blow. The cost follows the damage, which draws other brutes to the weak spot.
func (g *game) strike(id terrain.FootprintID) {
	i := g.indexOf(id)
	if i < 0 {
		return // It fell earlier in this tick.
	}
	b := &g.buildings[i]
	before := breachCost(b.Health)
	if b.Health -= 2; b.Health <= 0 {
		g.raze(i)
		g.score().Breached++
	} else if cost := breachCost(b.Health); cost != before {
		check(g.world.SetFootprintCost(id, cost))
	}
}

// targeting is memory that fire uses again in each tick.
type targeting struct {
	lead          []float32
	towers        []kernel.Tower
	targets, hits []kernel.Hit
}

// leaders returns, for each building, the enemy in its reach that has the least way to go.
func (g *game) leaders(b *kernel.Batch) []kernel.Hit {
	a := &g.aim
	a.lead, a.towers = b.Leads(a.lead[:0]), a.towers[:0]
	for _, t := range g.buildings {
		tower := kernel.Tower{Pos: t.Pos, Range: -1}
		if t.Kind != wall && t.Reload == 0 {
			tower.Range = designs[t.Kind].reach
		}
		a.towers = append(a.towers, tower)
	}
	a.targets = slices.Grow(a.targets[:0], len(a.towers))[:len(a.towers)]
	b.NearestEnemiesOf(a.towers, kernel.Targeting{Priority: a.lead}, a.targets)
	return a.targets
}

func (g *game) fire(b *kernel.Batch) {
	for i, target := range g.leaders(b) {
		t := &g.buildings[i]
		if t.Reload = max(t.Reload-1, 0); !target.Found() {
			continue
		}
		design, to := &designs[t.Kind], b.Pos(target.Row)
		if t.Kind == gun {
			to = t.Pos.Add(to.Sub(t.Pos).Unit().Scale(design.reach))
		}
		t.Reload, g.shots = design.reload, append(g.shots, shot{From: t.Pos, To: to, Left: design.flight, Kind: t.Kind})
	}
	for i := range g.shots {
		if g.shots[i].Left == 0 {
			g.land(&g.shots[i])
		}
		g.shots[i].Left--
	}
	g.shots = slices.DeleteFunc(g.shots, func(s shot) bool { return s.Left < -fadeTime })
}

func (g *game) land(s *shot) {
	shape := kernel.Circle(s.To, designs[s.Kind].splash)
	if s.Kind == gun {
		shape = kernel.Ray(s.From, s.To, 0.1)
	}
	g.aim.hits = g.world.Find(shape, kernel.Filter{}, g.aim.hits[:0])
	for _, hit := range g.aim.hits {
		e := &g.enemies.Rows()[hit.Row]
		if e.Health -= designs[s.Kind].damage; s.Kind == frost {
			e.Chill = chillTime
			check(g.world.SetMaxSpeed(hit.Agent, species[e.Kind].speed*chillPace))
		}
	}
}

// autoplay builds the next part of a fixed plan: three walls with a gap in each, and then more towers
// behind them. It also rebuilds what has fallen.
func (g *game) autoplay() {
	if g.world.Tick()%4 != 0 {
		return
	}
	settled := func(kind uint8, x, y int) bool {
		cell := image.Pt(x, y)
		return !g.ground.SolidCell(terrain.Ground, cell) && (g.score().Gold < designs[kind].price || g.build(kind, cell) == nil)
	}
	for _, line := range []struct{ x, gap, step int }{{28, 4, 1}, {33, 21, -1}, {38, 5, 1}} {
		for n := 2; n < g.ground.Height(); n++ {
			kind := []uint8{wall, wall, mortar, gun, wall, frost, wall, mortar, wall, gun, wall, wall}[n%12]
			if settled(kind, line.x, line.gap+n*line.step) {
				return
			}
		}
	}
	for i := range 42 {
		if settled([]uint8{mortar, gun}[i%2], 29+i/14*5, 6+i*5%14) {
			return
		}
	}
}
