// Towerdefense is a game for the viewer: build a maze of walls and towers that stops five waves, the
// last of 40,000, before 1,000 enemies reach the keep.
package main

import (
	"flag"
	"fmt"
	"image/color"
	"log"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
	"github.com/throng/throng/viewer"
)

func main() {
	addr := flag.String("addr", "", "where the viewer listens (default: a port on this machine)")
	auto := flag.Bool("auto", false, "let the computer build")
	headless := flag.Bool("headless", false, "play -auto to the end without a viewer, and print the score")
	flag.Parse()
	g, err := newGame(0)
	if err != nil {
		log.Fatal(err)
	}
	if *headless {
		for !g.lost() && !g.won() {
			g.autoplay()
			g.step()
		}
		fmt.Printf("won: %v, after %d s, with %+v\n", g.won(), g.world.Tick()/second, *g.score())
	} else if err := viewer.Serve(g.world, g.page(*addr, *auto)); err != nil {
		log.Fatal(err)
	}
}

var colors = [len(designs)]color.RGBA{wall: viewer.Grey, gun: viewer.Yellow, frost: viewer.Cyan, mortar: viewer.Orange}

func (g *game) page(addr string, auto bool) viewer.Config {
	var tools []viewer.Tool
	for kind, design := range designs {
		tools = append(tools, viewer.Tool{
			Name: design.name, Hint: fmt.Sprintf("%v gold. %s", design.price, design.about), Range: design.reach, Drag: kind == wall,
			Check: func(c viewer.Click) error { return g.refusal(uint8(kind), c.Cells.Min) },
			Use:   func(c viewer.Click) error { return g.build(uint8(kind), c.Cells.Min) },
		})
	}
	return viewer.Config{
		Title: "Tower defence", Addr: addr, NoOrders: true, Color: g.enemyColor, Draw: g.draw, Status: g.status,
		Tools: append(tools,
			viewer.Tool{Name: "Sell", Hint: "For half the price", Use: func(c viewer.Click) error { return g.sell(c.Cells.Min) }},
			viewer.Tool{Name: "Next wave", Hint: "Call it now", Button: true, Use: func(viewer.Click) error { return g.callWave() }}),
		Step: func() {
			if auto {
				g.autoplay()
			}
			g.step()
		},
		Restart: func() (*kernel.World, viewer.Config, error) {
			next, err := newGame(0)
			if err != nil {
				return nil, viewer.Config{}, err
			}
			g.world.Close()
			return next.world, next.page(addr, auto), nil
		},
		FootprintColor: func(id terrain.FootprintID) color.RGBA {
			return viewer.Mix(colors[g.buildings[g.indexOf(id)].Kind], color.RGBA{A: 255}, 0.45)
		},
		Inspect: func(id kernel.ID, p *viewer.Panel) { p.Addf("Health", "%.0f", g.enemies.Of(id).Health) },
	}
}

func (g *game) enemyColor(row int) color.RGBA {
	switch e := g.enemies.Rows()[row]; {
	case e.Kind == brute:
		return viewer.Violet
	case e.Chill > 0:
		return viewer.Cyan
	default:
		return viewer.Mix(viewer.Yellow, viewer.Red, e.Health/waves[g.score().Wave-1].health)
	}
}

func (g *game) draw(c *viewer.Canvas) {
	c.Box(g.gate, viewer.Fade(viewer.Red, 0.12))
	c.Text(g.gate.Center(), "Gate", viewer.White)
	c.Box(g.keep, viewer.Fade(viewer.Green, 0.3))
	c.Text(g.keep.Center(), "Keep", viewer.White)
	if way, err := g.world.Preview(kernel.Exit(g.keep), g.body(runner, g.gate.Center())); err == nil {
		for i := 1; i < len(way.Path); i++ {
			c.Line(way.Path[i-1], way.Path[i], 0, viewer.Fade(viewer.White, 0.3))
		}
	}
	for _, b := range g.buildings {
		if b.Kind != wall {
			c.Disc(b.Pos, cellSize/4.0, colors[b.Kind])
		}
		if full := designs[b.Kind].health; b.Health < full {
			c.Bar(b.Pos.Sub(geom.V(0, cellSize/3.0)), cellSize-1, b.Health/full, viewer.Green)
		}
	}
	for _, s := range g.shots {
		design, glow := &designs[s.Kind], viewer.Fade(colors[s.Kind], 0.6+float32(s.Left)/(2*fadeTime))
		switch {
		case s.Kind == gun:
			c.Line(s.From, s.To, 0.25, glow)
		case s.Left >= 0:
			c.Disc(s.To.Add(s.From.Sub(s.To).Scale(float32(s.Left)/float32(design.flight))), 0.7, colors[s.Kind])
		default:
			c.Disc(s.To, design.splash, viewer.Fade(glow, float32(glow.A)/600))
			c.Ring(s.To, design.splash, glow)
		}
	}
}

func (g *game) status(p *viewer.Panel) {
	s := g.score()
	p.Add("Gold", int(s.Gold))
	p.Add("Lives", s.Lives)
	p.Addf("Wave", "%d of %d", s.Wave, len(waves))
	if g.resting() {
		p.Addf("Next", "%d in %d s", waves[s.Wave].size, s.Clock/second)
	}
	p.Add("Kills", s.Kills)
	p.Add("Buildings lost", s.Breached)
	p.Legend(viewer.Red, "Runners", "go round")
	p.Legend(viewer.Violet, "Brutes", "smash through")
	p.Legend(viewer.Cyan, "Chilled", "slowed")
	switch {
	case g.lost():
		p.Banner("The keep has fallen")
	case g.won():
		p.Banner("The keep stands: you have won")
	case s.Wave == 0 && len(g.buildings) == 0:
		p.Banner("Build a maze of walls and towers before the horde comes")
	}
}
