package main

import (
	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/ai/slot"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/kernel"
)

const (
	odds      = 1.4         // a company flees where the enemy is this many times as strong
	rallyTime = 14 * second // how long for
)

type company struct {
	formation formation.ID
	aim       geom.Vec2 // where it was last sent
	was       geom.Vec2 // its centre a second ago
	rallies   uint32    // while it flees, the tick on which it will stop
	team      kernel.Team
	arm       uint8
	retreats  uint16
}

// roll is the soldiers of a company that are under their general.
type roll struct {
	ids, free []kernel.ID // all, and those who are not fighting
	center    geom.Vec2
}

// command lets each general think once a second, for one company after another.
func (g *game) command(b *kernel.Batch) {
	for i := int(b.Tick % second); i < len(g.companies); i += second {
		c, r := &g.companies[i], g.muster(b, i)
		if len(r.ids) == 0 || uint32(b.Tick) < c.rallies {
			continue
		}
		war := &g.sides[c.team].war
		if war.Enemies.At(r.center) > odds*war.Allies.At(r.center) && g.retreat(c, r) {
			continue
		}
		if c.rallies != 0 {
			c.rallies = 0
			g.assign(r.ids, serving)
		}
		g.advance(c, r)
	}
}

func (g *game) muster(b *kernel.Batch, company int) *roll {
	r := &g.rolls[company]
	r.ids, r.free, r.center = r.ids[:0], r.free[:0], geom.Vec2{}
	for row, s := range g.soldiers.Rows() {
		if int(s.company) == company && s.duty <= fleeing {
			r.ids, r.center = append(r.ids, b.IDs[row]), r.center.Add(b.Pos(row))
			if g.slots.Status(b.IDs[row]).Phase == slot.None {
				r.free = append(r.free, b.IDs[row])
			}
		}
	}
	r.center = r.center.Scale(1 / float32(max(len(r.ids), 1)))
	return r
}

// best returns the best place of a layer that a company can get to.
func (g *game) best(r *roll, layer *influence.Layer, query influence.Query) (influence.Spot, bool) {
	var room [1]influence.Spot
	spots := must(g.world.BestFor(r.ids[0], layer, query, 1, room[:0]))
	return room[0], len(spots) > 0
}

// retreat sends a company to where its side is most in control, by a way that shuns the enemy.
func (g *game) retreat(c *company, r *roll) bool {
	s := &g.sides[c.team]
	haven, found := g.best(r, s.war.Control, influence.Query{Radius: 80, Accept: func(p geom.Vec2) bool { return s.war.Enemies.At(p) < 0.5 }})
	if found {
		g.assign(r.ids, fleeing)
		check(g.world.Move(r.ids, kernel.To(haven.Pos).Avoiding(s.danger, 0.1)))
		c.aim, c.rallies, c.retreats = haven.Pos, uint32(g.world.Tick())+rallyTime, c.retreats+1
	}
	return found
}

// advance marches those of a company who are not fighting on the nearest enemies that their side can see.
// With none in sight it goes on over the river, and then towards where the enemy is strongest.
func (g *game) advance(c *company, r *roll) {
	if 2*len(r.free) <= len(r.ids) {
		return
	}
	war, aim := &g.sides[c.team].war, c.aim
	status, err := g.formations.Status(c.formation)
	inRanks := err == nil && 2*status.Members > len(r.free)
	if enemy, found := g.world.Nearest(kernel.Circle(r.center, 70), g.world.Enemies(c.team)); found && g.fog.Visible(c.team, g.place(enemy.Agent)) {
		aim = g.place(enemy.Agent)
	} else if c.formation == 0 {
		aim = geom.V(fieldWidth-r.center.X, r.center.Y)
	} else if !inRanks || status.Phase == formation.Formed {
		spot, _ := g.best(r, war.Enemies, influence.Query{DistanceCost: 0.01})
		aim = spot.Pos
	}
	// Ranks that are tangled with another company's would wait for each other, so they break step.
	tangled := inRanks && status.Phase == formation.Marching && r.center.Sub(c.was).Len() < arms[c.arm].speed/4
	if !inRanks || tangled || aim.Sub(c.aim).Len() > 20 {
		c.formation, c.aim = must(g.formations.Move(r.free, formation.Plan{At: aim, Shape: arms[c.arm].shape, Hurry: tangled})), aim
	}
	c.was = r.center
}

func (g *game) place(id kernel.ID) geom.Vec2 { return must(g.world.Agent(id)).Pos }
