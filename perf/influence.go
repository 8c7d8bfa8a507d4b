package perf

import (
	"cmp"
	"image"
	"math/rand/v2"
	"time"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/influence"
	"github.com/throng/throng/kernel"
)

const (
	influenceSide = 256 // cells
	stampCells    = 8   // the radius of a stamp
)

// influence times Uniform, in two teams mixed at random, with both layers refreshed in full in every tick.
func (s *session) influence(setup Setup) error {
	var world *kernel.World
	var m *influence.Map
	r, err := s.measure(setup, func() (t trial, err error) {
		if world, err = Uniform.Start(setup.Agents, s.config(setup)); err != nil {
			return t, err
		}
		if m, err = addTwoLayers(world); err != nil {
			world.Close()
		}
		return trial{world: world, warmup: Uniform.Warmup, ticks: usualTicks}, err
	})
	if err != nil {
		return err
	}
	took := r.StageMs["influence"]
	plain := milliseconds(timeStamping(m, world.View()))
	r.add("influence-ms", took)
	r.add("%-of-tick", 100*ratio(took, r.TickMs.Mean-took))
	r.add("baseline-ms", plain)
	r.add("x-baseline", ratio(plain, took))
	return s.publish(r, nil)
}

func addTwoLayers(world *kernel.World) (*influence.Map, error) {
	view, random := world.View(), rand.New(rand.NewPCG(3, 3))
	var bounds geom.Rect
	for row, id := range view.IDs {
		bounds = bounds.Include(view.Pos(row))
		if err := world.SetTeam(id, kernel.Team(random.IntN(2))); err != nil {
			return nil, err
		}
	}
	side := max(bounds.Size().X, bounds.Size().Y) + 1
	m, err := world.AddInfluence(influence.Config{Bounds: geom.Rect{Min: bounds.Center(), Max: bounds.Center()}.Grow(side / 2)})
	if err != nil {
		return nil, err
	}
	radius := stampCells * m.Config().CellSize
	source := influence.Source{Radius: radius, Spread: radius, Memory: 1}
	_, alliesErr := world.AddPresence(m, "allies", kernel.Stance{Ally: 1}, source)
	_, enemiesErr := world.AddPresence(m, "enemies", kernel.Stance{Enemy: 1}, source)
	return m, cmp.Or(alliesErr, enemiesErr)
}

// timeStamping returns the best of a few runs of the baseline.
func timeStamping(m *influence.Map, view kernel.View) time.Duration {
	baseline := newStamper(m.Config())
	return bestOf(func() { baseline.stamp(view) })
}

// stamper is the baseline: the plain loop that adds a ready-made template to its team's layer for
// each agent, on one core. It neither spreads nor remembers.
type stamper struct {
	config   influence.Config
	template [2*stampCells - 1][2*stampCells - 1]float32 // a linear stamp is zero at its radius
	layers   [2][influenceSide][influenceSide]float32
}

func newStamper(config influence.Config) *stamper {
	s := &stamper{config: config}
	for y := range s.template {
		for x := range s.template[y] {
			s.template[y][x] = max(1-geom.V(float32(x+1-stampCells), float32(y+1-stampCells)).Len()/stampCells, 0)
		}
	}
	return s
}

func (s *stamper) stamp(view kernel.View) {
	clear(s.layers[:])
	for row, team := range view.Team {
		if !s.config.Bounds.Contains(view.Pos(row)) {
			continue
		}
		p := view.Pos(row).Sub(s.config.Bounds.Min)
		corner := image.Pt(int(p.X/s.config.CellSize)+1-stampCells, int(p.Y/s.config.CellSize)+1-stampCells)
		box := image.Rect(0, 0, len(s.template), len(s.template)).Add(corner).Intersect(image.Rect(0, 0, influenceSide, influenceSide))
		for y := box.Min.Y; y < box.Max.Y; y++ {
			cells := s.layers[team][y][box.Min.X:box.Max.X]
			for x, share := range s.template[y-corner.Y][box.Min.X-corner.X:][:len(cells)] {
				cells[x] += share
			}
		}
	}
}
