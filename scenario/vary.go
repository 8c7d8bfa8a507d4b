package scenario

import (
	"image"
	"math"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// Variation is a change to a scenario that should not change its outcome. A crowd that
// passes under one seed, rate and orientation only is lucky. The zero value changes nothing.
type Variation struct {
	Seed      uint64  // added to the file's
	Hz        float32 // ticks a second, for the same number of seconds; 0 keeps dt
	Mirror    bool    // left and right swap
	Turns     int     // quarter turns, after any mirroring
	ExtraTime float32 // 0.25 gives the run and every deadline a quarter more time
}

// Vary returns a changed copy of the scenario.
func (s *Scenario) Vary(v Variation) (*Scenario, error) {
	varied := *s
	varied.groups = slices.Clone(s.groups)
	varied.config.Seed += v.Seed
	if v.Hz > 0 {
		varied.config.Dt = 1 / v.Hz
	}
	stretch := 1 + v.ExtraTime
	varied.Ticks = int(min(math.Round(float64(s.Ticks)*float64(stretch)*float64(s.Dt())/float64(varied.Dt())), maxTicks))
	varied.expect.from *= stretch
	for i := range varied.groups {
		expect := &varied.groups[i].expect
		for _, deadline := range []**float32{&expect.arriveBy, &expect.restBy} {
			if *deadline != nil {
				*deadline = new(**deadline * stretch)
			}
		}
	}
	f := flip{negX: v.Mirror}
	for range v.Turns & 3 {
		f = flip{swap: !f.swap, negX: !f.negY, negY: f.negX}
	}
	if f == (flip{}) {
		return &varied, nil
	}
	return &varied, varied.flip(f)
}

// flip is a symmetry of the square: swap the axes, then negate some, then move by offset.
type flip struct {
	swap, negX, negY bool
	offset           geom.Vec2
}

func (f flip) vector(v geom.Vec2) geom.Vec2 {
	if f.swap {
		v.X, v.Y = v.Y, v.X
	}
	if f.negX {
		v.X = -v.X
	}
	if f.negY {
		v.Y = -v.Y
	}
	return v
}

func (f flip) point(p geom.Vec2) geom.Vec2 { return f.vector(p).Add(f.offset) }

func (f flip) rect(r geom.Rect) geom.Rect { return around(f.point(r.Min), 0).Include(f.point(r.Max)) }

// changed returns a copy of items, each of which has been given to change.
func changed[T any](items []T, change func(*T)) []T {
	items = slices.Clone(items)
	for i := range items {
		change(&items[i])
	}
	return items
}

// flip replaces whatever it changes, as the original scenario shares it.
func (s *Scenario) flip(f flip) (err error) {
	if ground := s.config.Terrain; ground != nil {
		f.offset = f.rect(ground.Bounds()).Min.Neg()
		s.config.Terrain, err = f.terrain(ground)
	}
	movePoint := func(p *geom.Vec2) { *p = f.point(*p) }
	s.blocks = changed(s.blocks, func(b *block) { b.rect = f.rect(b.rect) })
	s.obstacles = changed(s.obstacles, func(o *obstacle) { o.points = changed(o.points, movePoint) })
	s.links = changed(s.links, func(l *link) { l.From, l.To = f.point(l.From), f.point(l.To) })
	s.stamps = changed(s.stamps, func(s *stamp) { movePoint(&s.center) })
	areas := map[*spawnArea]*spawnArea{nil: nil}
	s.groups = changed(s.groups, func(g *group) {
		if _, done := areas[g.within]; !done {
			areas[g.within] = &spawnArea{changed(g.within.marks, func(m *landmark) {
				m.bounds, m.outline = f.rect(m.bounds), changed(m.outline, movePoint)
			})}
		}
		g.within = areas[g.within]
		g.area, g.order.vector = f.rect(g.area), f.vector(g.order.vector)
		g.heading = f.vector(g.heading)
		g.changes = changed(g.changes, func(c *change) { c.impulse, c.jump = f.vector(c.impulse), f.vector(c.jump) })
		g.order.places = changed(g.order.places, func(p *place) { p.area = f.rect(p.area) })
		g.listed = changed(g.listed, func(a *agent) { a.pos, a.vel, a.goal = f.point(a.pos), f.vector(a.vel), f.point(a.goal) })
		g.expect.via = changed(g.expect.via, func(v *via) { v.rect = f.rect(v.rect) })
	})
	return err
}

func (f flip) terrain(ground *terrain.Map) (*terrain.Map, error) {
	width, height := ground.Width(), ground.Height()
	if f.swap {
		width, height = height, width
	}
	flipped, err := terrain.New(width, height, ground.CellSize())
	if err != nil {
		return nil, err
	}
	costs := make([]uint8, width*height)
	for class := range terrain.Class(terrain.NumClasses) {
		for i := range costs {
			from := image.Pt(i%ground.Width(), i/ground.Width())
			to := flipped.CellAt(f.point(ground.CellCenter(from)))
			costs[to.Y*width+to.X] = ground.BaseCost(class, from)
		}
		if err := flipped.SetCosts(terrain.Only(class), costs); err != nil {
			return nil, err
		}
	}
	for points, classes := range ground.Obstacles() {
		if err := flipped.AddObstacle(changed(points, func(p *geom.Vec2) { *p = f.point(*p) }), classes); err != nil {
			return nil, err
		}
	}
	return flipped, nil
}
