// Battle is two armies that march in formation, notice each other, fight from slots, and fall back where
// the influence map is against them. Each has a general; the player takes over any blue soldiers by giving them orders.
package main

import (
	"errors"
	"flag"
	"image/color"
	"log"

	"github.com/throng/throng/ai/formation"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/viewer"
)

var (
	teamNames = [...]string{blue: "Blue", red: "Red"}
	dutyNames = [...]string{serving: "serves its general", fleeing: "flees", marching: "marches for you", attacking: "fights for you"}
	colors    = [2][len(arms)]color.RGBA{
		blue: {horse: viewer.Violet, spears: viewer.Blue, archers: viewer.Cyan},
		red:  {horse: viewer.Yellow, spears: viewer.Red, archers: viewer.Orange},
	}
)

func main() {
	addr := flag.String("addr", "", "where to listen (default: 127.0.0.1:7117, or any free port)")
	strength := flag.Int("company", 256, "men in a company of foot")
	seed := flag.Uint64("seed", 1, "keys the luck of blows")
	flag.Parse()
	log.SetFlags(0)

	var start func() (*kernel.World, viewer.Config, error)
	start = func() (*kernel.World, viewer.Config, error) {
		g, err := newGame(*strength, kernel.Config{Seed: *seed})
		if err != nil {
			return nil, viewer.Config{}, err
		}
		config := g.view()
		config.Addr, config.Restart = *addr, func() (*kernel.World, viewer.Config, error) {
			g.world.Close()
			return start()
		}
		return g.world, config, nil
	}
	world, config, err := start()
	if err == nil {
		err = viewer.Serve(world, config)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (g *game) view() viewer.Config {
	return viewer.Config{
		Title: "Battle of the fords", Player: kernel.TeamsOf(blue), Formations: g.formations, Fog: g.fog,
		Step: func() {
			if _, decided := g.winner(); !decided {
				g.world.Step()
			}
		},
		Ordered: func(ids []kernel.ID) { g.assign(ids, marching) },
		Tools: []viewer.Tool{
			{Name: "Attack", Hint: "Click where the selected soldiers should go, fighting on the way", Use: g.attack},
			{Name: "Hand back", Hint: "Return the selected soldiers to their general", Button: true, Use: g.handBack},
		},
		Color: g.color, Draw: g.draw, Status: g.status, Inspect: g.inspect,
	}
}

func (g *game) attack(c viewer.Click) error {
	if len(c.Selected) == 0 {
		return errors.New("select some blue soldiers first")
	}
	_, err := g.formations.Move(c.Selected, formation.Plan{At: c.Pos})
	if err == nil {
		g.assign(c.Selected, attacking)
	}
	return err
}

func (g *game) handBack(c viewer.Click) error {
	if len(c.Selected) == 0 {
		return errors.New("select some blue soldiers first")
	}
	g.assign(c.Selected, serving)
	return g.world.Move(c.Selected, kernel.Stop())
}

// color darkens the wounded, pales those who flee, and flashes those who strike.
func (g *game) color(row int) color.RGBA {
	s := &g.soldiers.Rows()[row]
	shade := colors[g.companies[s.company].team][s.arm]
	if s.duty == fleeing {
		return viewer.Mix(shade, viewer.Grey, 0.6)
	}
	if s.arm != archers && s.struck != 0 && uint32(g.world.Tick())-s.struck < 4 {
		return viewer.White
	}
	return viewer.Mix(color.RGBA{40, 40, 52, 255}, shade, 0.45+float32(0.55*g.health.Rows()[row]))
}

// draw shows the arrows in the air.
func (g *game) draw(c *viewer.Canvas) {
	const flight = 8 // ticks
	view := g.world.View()
	for row, s := range g.soldiers.Rows() {
		if age := uint32(g.world.Tick()) - s.struck; s.arm == archers && s.struck != 0 && age < flight {
			if target, ok := g.world.Locate(kernel.Target{Agent: g.victim(row)}); ok {
				way := target.Core.Min.Sub(view.Pos(row))
				tip := view.Pos(row).Add(way.Scale(float32(age) / flight))
				c.Line(tip.Sub(way.Unit().Scale(1.5)), tip, 0, viewer.Fade(viewer.White, 0.55))
			}
		}
	}
}

func (g *game) status(p *viewer.Panel) {
	var men [2][len(arms)]int
	var fled [2]int
	for _, s := range g.soldiers.Rows() {
		team := g.companies[s.company].team
		if men[team][s.arm]++; s.duty == fleeing {
			fled[team]++
		}
	}
	for team, name := range teamNames {
		for kind, a := range arms {
			p.Legend(colors[team][kind], name+" "+a.name, men[team][kind])
		}
	}
	p.Addf("Fleeing", "%d blue, %d red", fled[blue], fled[red])
	if team, decided := g.winner(); decided {
		p.Banner(teamNames[team] + " holds the field")
	}
}

func (g *game) inspect(id kernel.ID, p *viewer.Panel) {
	s := g.soldiers.Of(id)
	p.Addf("Soldier", "%s, company %d", arms[s.arm].name, s.company)
	p.Addf("Health", "%.0f%%", 100**g.health.Of(id))
	p.Add("Duty", dutyNames[s.duty])
	p.Add("Slot", g.slots.Status(id).Phase)
	war := &g.sides[g.companies[s.company].team].war
	p.Addf("Odds here", "%.0f to %.0f", war.Allies.At(g.place(id)), war.Enemies.At(g.place(id)))
}
