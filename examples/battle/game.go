package main

import (
	"errors"
	"fmt"

	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/ai/sense"
	"github.com/throng/throng/ai/slot"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

const (
	blue, red kernel.Team = 0, 1

	second      = 20 // ticks
	maxStrength = 324
)

// arm is a kind of soldier.
type arm struct {
	name          string
	radius, speed float32
	damage        float32 // of a blow or an arrow, at most one a second. Full health is 1
	sight         float32
	engage        float32 // how near an enemy must be for it to leave the ranks
	shoot         float32 // the range of its bow
	shape         formation.Shape
}

const horse, spears, archers = 0, 1, 2

var arms = [...]arm{
	horse:   {name: "horse", radius: 0.7, speed: 8, damage: 0.45, sight: 55, engage: 12, shape: formation.Wedge()},
	spears:  {name: "spears", radius: 0.45, speed: 4.5, damage: 0.25, sight: 35, engage: 9},
	archers: {name: "archers", radius: 0.4, speed: 4.5, damage: 0.08, sight: 45, engage: 30, shoot: 28, shape: formation.Line(25)},
}

// duty is whose word a soldier follows, and whether it stops to fight.
type duty uint8

const (
	serving   duty = iota // its general's; it fights
	fleeing               // its general's; it does not
	marching              // the player's; it does not until it gets there
	attacking             // the player's; it fights
)

type soldier struct {
	struck  uint32 // the tick of its last blow
	company uint16
	arm     uint8
	duty    duty
}

type blow struct {
	target kernel.ID
	damage float32
}

// side is what an army's general knows.
type side struct {
	war    influence.Conflict
	danger kernel.CostLayer
}

type game struct {
	world      *kernel.World
	senses     *sense.Senses
	fog        *sense.Fog
	formations *formation.Manager
	slots      *slot.Manager
	sides      [2]side
	blows      kernel.Message[blow]
	releases   kernel.Message[kernel.ID] // of slots

	soldiers  *soa.Column[soldier]
	health    *soa.Column[float32]
	companies []company
	raised    int // soldiers a side

	rolls []roll // by company: scratch for the generals
}

// must is for calls that only a mistake in this program could make fail.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// newGame draws up two armies, with so many men in each company of foot.
func newGame(strength int, config kernel.Config) (*game, error) {
	if strength < 4 || strength > maxStrength {
		return nil, fmt.Errorf("a company must have from 4 to %d men, not %d", maxStrength, strength)
	}
	config.Terrain, config.Dt = must(newField()), 1.0/second
	w, err := kernel.New(config)
	if err != nil {
		return nil, err
	}
	g := &game{world: w, soldiers: kernel.AddColumn[soldier](w, "battle.soldier"), health: kernel.AddColumn[float32](w, "battle.health")}
	kernel.AddState(w, "battle.companies", &g.companies)

	var profiles []sense.Profile
	for _, a := range arms {
		profiles = append(profiles, sense.Profile{Range: a.sight})
	}
	g.senses = must(sense.New(w, sense.Config{Profiles: profiles, Period: 0.5}))
	g.fog = must(g.senses.AddFog(sense.FogConfig{CellSize: 4}))
	g.formations = must(formation.New(w))
	skyline := w.Skyline()
	g.slots = must(slot.New(w, slot.Config{Sees: func(_ int, from, to geom.Vec2) bool { return skyline.Sees(from, 1.6, to, 1) }}))

	strengths := must(w.AddInfluence(influence.Config{}))
	source := influence.Source{Strength: g.health.Rows, Radius: 24, OverWalls: true, Memory: 1, Every: 5}
	presence := [2]*influence.Layer{}
	for team, name := range teamNames {
		presence[team] = must(w.AddPresence(strengths, name, kernel.Stance{Team: kernel.Team(team), Ally: 1}, source))
	}
	for team, name := range teamNames {
		g.sides[team] = side{must(strengths.AddConflict(name, presence[team], presence[1-team])), must(w.NewDanger(presence[1-team]))}
	}

	g.blows, g.releases = kernel.AddMessage(w, g.suffer), kernel.AddMessage(w, func(id kernel.ID) { check(g.slots.Release(id)) })
	check(errors.Join(
		w.SetDrag(0, 0.4),
		w.AddStage(kernel.Stage{Name: "engage", Every: second / 2, Run: g.engage}),
		w.AddStage(kernel.Stage{Name: "strike", Every: second, Run: g.strike}),
		w.AddStage(kernel.Stage{Name: "generals", NoRows: true, Run: g.command}),
	))
	g.deploy(blue, strength)
	g.raised = w.Len()
	g.deploy(red, strength)
	g.rolls = make([]roll, len(g.companies))
	return g, nil
}

// deploy draws an army up with two files before each ford: horse, spears, archers, and more spears in reserve.
func (g *game) deploy(team kernel.Team, strength int) {
	for i := range 24 {
		file, line := i%6, i/6
		kind, men := []uint8{horse, spears, archers, spears}[line], strength
		if kind == horse {
			men /= 4
		}
		center := geom.V(float32(108-29*line), fords[file/2]+float32(file%2*32-16))
		a, side := &arms[kind], int(geom.Sqrt(float32(men-1)))+1
		for n := range men {
			pos := center.Add(geom.V(float32(side/2-n/side), float32(n%side-side/2)).Scale(3 * a.radius))
			if team == red {
				pos = across(pos)
			}
			id := must(g.world.Spawn(kernel.Agent{Pos: pos, Radius: a.radius, MaxSpeed: a.speed, Team: team}))
			*g.soldiers.Of(id), *g.health.Of(id) = soldier{company: uint16(len(g.companies)), arm: kind}, 1
			check(g.senses.SetProfile(id, int(kind)))
		}
		g.companies = append(g.companies, company{team: team, arm: kind})
	}
}

// engage has each soldier who has noticed the enemy claim a place from which to fight the nearest.
func (g *game) engage(b *kernel.Batch) {
	var contacts [1]sense.Contact
	for _, row := range b.Rows {
		id, s := b.IDs[row], &g.soldiers.Rows()[row]
		if s.duty == marching && b.State[row] != kernel.Moving {
			s.duty = attacking
		}
		if s.duty == marching || s.duty == fleeing || b.State[row] == kernel.Held || g.slots.InSlot(row) {
			continue
		}
		if seen := g.senses.Contacts(id, contacts[:0]); len(seen) == 0 || !seen[0].Noticed {
			continue
		}
		a := &arms[s.arm]
		if enemy, found := b.Nearest(kernel.Circle(b.Pos(row), a.engage), b.Enemies(b.Team[row])); found {
			check(g.slots.Claim(id, enemy.Target(), slot.Request{Range: a.shoot}))
		} else if g.slots.Status(id).Phase != slot.None {
			g.releases.Send(b, id)
		}
	}
}

// victim returns whom the soldier in a row can hit, if anyone: its slot's target, or for one who holds its ground, any in reach.
func (g *game) victim(row int) kernel.ID {
	view := g.world.View()
	if view.State[row] == kernel.Held {
		reach := max(arms[g.soldiers.Rows()[row].arm].shoot, view.Radius[row]+0.5)
		enemy, _ := g.world.Nearest(kernel.Circle(view.Pos(row), reach), g.world.Enemies(view.Team[row]))
		return enemy.Agent
	}
	if g.slots.InSlot(row) {
		return g.slots.Status(view.IDs[row]).Target.Agent
	}
	return 0
}

// strike deals the blows. Those who have fled bind their wounds instead.
func (g *game) strike(b *kernel.Batch) {
	for _, row := range b.Rows {
		s, health := &g.soldiers.Rows()[row], &g.health.Rows()[row]
		if target := g.victim(row); target != 0 {
			s.struck = uint32(b.Tick)
			g.blows.Send(b, blow{target, arms[s.arm].damage * (0.5 + b.Rand(row).Float32())})
		} else if s.duty == fleeing {
			*health = min(*health+0.03, 1)
		}
	}
}

func (g *game) suffer(b blow) {
	if health := g.health.Of(b.target); health != nil {
		if *health -= b.damage; *health <= 0 {
			check(g.world.Remove(b.target))
		}
	}
}

// assign takes soldiers out of whatever fight they are in, for a new duty.
func (g *game) assign(ids []kernel.ID, d duty) {
	for _, id := range ids {
		g.soldiers.Of(id).duty = d
		check(g.slots.Release(id))
	}
}

// alive counts each army.
func (g *game) alive() (men [2]int) {
	for _, team := range g.world.View().Team {
		men[team]++
	}
	return men
}

// winner returns the larger army, once the other is down to a quarter.
func (g *game) winner() (team kernel.Team, decided bool) {
	men := g.alive()
	if men[red] > men[blue] {
		team = red
	}
	return team, men[1-team] <= g.raised/4
}
