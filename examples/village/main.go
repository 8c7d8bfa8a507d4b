// Village is 20,000 villagers who live by their needs and by what smart objects offer. Guards follow a behaviour tree,
// and a director sends wolves. The player builds, breaks and demolishes, and can ask anyone why.
package main

import (
	"errors"
	"flag"
	"image"
	"image/color"
	"log"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/viewer"
)

// looks are what agents can be seen doing, by animation tag where they have one.
var looks = []struct {
	tag, label string
	color      color.RGBA
}{
	{"walk", "On the way", viewer.White}, {"idle", "Idle", viewer.Grey}, {"work", "Working", viewer.Green},
	{"eat", "Eating", viewer.Orange}, {"drink", "Drinking", viewer.Cyan}, {"sleep", "Sleeping", viewer.Violet},
	{"talk", "Talking", viewer.Pink}, {"dance", "Dancing", viewer.Yellow}, {"repair", "Repairing", color.RGBA{190, 140, 90, 255}},
	{"run", "Running off", color.RGBA{255, 190, 180, 255}}, {"guard", "Guards", viewer.Blue}, {"wolf", "Wolves", viewer.Red},
}

var kindColors = map[string]color.RGBA{
	"house": {190, 130, 255, 128}, "well": {70, 225, 225, 200}, "bakery": {255, 150, 60, 128},
	"tavern": {255, 130, 190, 128}, "maypole": {255, 205, 80, 76}, "field": {90, 225, 140, 36},
}

func main() {
	addr := flag.String("addr", "", "where to listen (default: 127.0.0.1:7117, or any free port)")
	villagers := flag.Int("villagers", 20_000, "how many, in hamlets of 200")
	seed := flag.Uint64("seed", 1, "keys the layout")
	flag.Parse()
	log.SetFlags(0)

	g, err := newGame(*villagers, kernel.Config{Seed: *seed})
	if err != nil {
		log.Fatal(err)
	}
	config := g.view()
	config.Addr = *addr
	if err := viewer.Serve(g.world, config); err != nil {
		log.Fatal(err)
	}
}

func (g *game) view() viewer.Config {
	at := func(use func(geom.Vec2) error) func(viewer.Click) error {
		return func(c viewer.Click) error { return use(c.Pos) }
	}
	builder := func(name, kind, hint string) viewer.Tool {
		check := at(func(pos geom.Vec2) error { return g.checkBuild(kind, pos) })
		return viewer.Tool{Name: name, Hint: hint, Cells: sizes[kind], Check: check, Use: func(c viewer.Click) error {
			if err := check(c); err != nil {
				return err
			}
			return g.build(kind, c.Pos)
		}}
	}
	return viewer.Config{
		Title: "Village", Player: kernel.TeamsOf(folk),
		Ordered: func(ids []kernel.ID) { _ = g.life.Release(ids...) }, // all folk are members
		Tools: []viewer.Tool{
			builder("Well", "well", "Quenches thirst, and breaks now and then"),
			builder("Bakery", "bakery", "Stills hunger"),
			builder("Tavern", "tavern", "Company and a drink, at the cost of sleep"),
			builder("Maypole", "maypole", "Company. The dance is a behaviour tree"),
			{Name: "Break a well", Hint: "It then offers only its repair", Use: at(g.breakWell)},
			{Name: "Demolish", Hint: "Its users let go, and look elsewhere", Cells: image.Pt(1, 1), Use: at(g.demolish)},
			{Name: "Wolves", Hint: "A pack that hunts the nearest elder", Range: fright, Use: at(g.callWolves)},
		},
		Color: func(row int) color.RGBA { return looks[g.lookOf(row)].color },
		Draw:  g.draw, Status: g.status, Inspect: g.inspect,
	}
}

func (g *game) callWolves(pos geom.Vec2) error {
	isElder := kernel.Filter{Accept: func(hit kernel.Hit) bool { return g.pacing.State(hit.Agent) != nil }}
	elder, found := g.world.Nearest(kernel.Circle(pos, 2*hamletSide), isElder)
	if !found {
		return errors.New("no elder lives near there")
	}
	return g.loosePack(pos, 4, elder.Agent)
}

func (g *game) lookOf(row int) (look int) {
	view, tag := g.world.View(), "idle"
	switch use, busy := g.life.Use(view.IDs[row]); {
	case view.Team[row] == watch:
		tag = "guard"
	case view.Team[row] == wolves:
		tag = "wolf"
	case use.Animation != "":
		tag = use.Animation
	case busy:
		tag = "walk"
	case view.State[row] == kernel.Moving:
		tag = "run"
	}
	for looks[look].tag != tag {
		look++
	}
	return look
}

func (g *game) draw(c *viewer.Canvas) {
	for _, info := range g.life.Objects().All() {
		shade := kindColors[info.Kind]
		switch {
		case info.State == "broken":
			c.Outline(g.ground.Area(g.cellsOf(info.Kind, info.Pos)).Grow(0.3), viewer.Red)
		case info.Kind == "field":
			c.Box(geom.Rect{Min: info.Pos.Sub(geom.V(5, 4)), Max: info.Pos.Add(geom.V(5, 4))}, shade)
		case info.Kind == "maypole":
			c.Disc(info.Pos, 0.4, viewer.Yellow)
			c.Ring(info.Pos, 3.5, shade)
		default:
			c.Box(g.ground.Area(g.cellsOf(info.Kind, info.Pos)), shade)
		}
	}
}

func (g *game) status(p *viewer.Panel) {
	counts := make([]int, len(looks))
	for row := range g.world.Len() {
		counts[g.lookOf(row)]++
	}
	for i, look := range looks {
		p.Legend(look.color, look.label, counts[i])
	}
	means := g.meanNeeds()
	worst := slices.Index(means, slices.Max(means))
	p.Addf("Greatest need", "%s, %.0f%% on average", needList[worst].Name, 100*means[worst])
}

func (g *game) meanNeeds() []float64 {
	means, villagers, view := make([]float64, len(needList)), 0.0, g.world.View()
	for row, id := range view.IDs {
		if view.Team[row] == folk {
			villagers++
			for need, level := range g.needs.Levels(id) {
				means[need] += (float64(level) - means[need]) / villagers
			}
		}
	}
	return means
}

func (g *game) inspect(id kernel.ID, p *viewer.Panel) {
	agent, _ := g.world.Agent(id)
	if agent.Team == wolves || g.pacing.State(id) != nil {
		p.Add("Director", g.pacing.Why(id))
	}
	if agent.Team == wolves {
		return
	}
	if use, busy := g.life.Use(id); busy {
		p.Addf("Doing", "%s at %s %v", use.Offer, use.Kind, use.Object)
	}
	for need, level := range g.needs.Levels(id) {
		p.Addf(needList[need].Name, "%.0f%%", 100*level)
	}
	if agent.Team == watch {
		p.Add("Tree", g.guards.Why(id))
	}
	p.Add("Why", g.life.Why(id))
}
