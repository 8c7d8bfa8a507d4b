// Tutorial is the game that docs/tutorial.md builds: guards hold a valley against waves of raiders.
package main

import (
	"flag"
	"image"
	"log"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/viewer"
)

func main() {
	saved := flag.String("load", "", "a saved game to go on with")
	flag.Parse()
	var g *game
	if *saved == "" {
		g = newGame()
	} else {
		g = must(load(*saved))
	}
	defer g.world.Close()
	check(g.play())
}

func (g *game) play() error {
	return viewer.Serve(g.world, viewer.Config{
		Title:  "The valley",
		Step:   g.step,
		Player: kernel.TeamsOf(guards),
		Tools: []viewer.Tool{
			{Name: "Barracks", Hint: "20 gold", Cells: image.Pt(2, 2), Use: func(c viewer.Click) error { return g.build(c.Cells) }},
			{Name: "Save", Hint: "to valley.snap", Button: true, Use: func(viewer.Click) error { return g.save("valley.snap") }},
		},
		Draw: func(c *viewer.Canvas) { c.Outline(g.state[0].Keep, viewer.Yellow) },
		Status: func(p *viewer.Panel) {
			p.Add("Gold", g.state[0].Gold)
			p.Add("Lives", max(g.state[0].Lives, 0))
			if g.state[0].Lives <= 0 {
				p.Banner("The keep has fallen")
			}
		},
		Inspect: func(id kernel.ID, p *viewer.Panel) {
			p.Add("Health", *g.health.Of(id))
			p.Add("Mind", g.minds.Why(id))
		},
	})
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
