package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// batch is the groups that are placed as one. Groups alike in area and radius are scattered
// together and then dealt their places, as the first alone would leave no gap wide enough.
type batch struct {
	batchKey
	groups []int
	count  int
}

type batchKey struct {
	area            geom.Rect
	within          *spawnArea
	radius, spacing float32
	class           terrain.Class
}

// place returns the centres of each group that has a count and an area.
func (s *Scenario) place(ground *terrain.Map) ([][]geom.Vec2, error) {
	centres := make([][]geom.Vec2, len(s.groups))
	batches := s.batches()
	if len(batches) == 0 {
		return centres, nil
	}
	piles := s.listedPile()
	for n, b := range batches {
		rng := rand.New(rand.NewPCG(s.config.Seed, uint64(b.groups[0])))
		points, err := b.place(ground, piles, rng)
		if first := &s.groups[b.groups[0]]; err != nil {
			return nil, s.at(int(first.template.line), fmt.Errorf("%s: %w", first.name, err))
		}
		if n < len(batches)-1 {
			discs := make([]disc, len(points))
			for i, p := range points {
				discs[i] = disc{x: p.X, y: p.Y, radius: b.radius}
			}
			piles = append(piles, newPile(discs))
		}
		if len(b.groups) > 1 && b.spacing == 0 {
			rng.Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
		}
		for _, g := range b.groups {
			centres[g], points = points[:s.groups[g].count], points[s.groups[g].count:]
		}
	}
	return centres, nil
}

// listedPile holds the agents whose places the file gives, if there are any.
func (s *Scenario) listedPile() []*pile {
	var discs []disc
	for _, g := range s.groups {
		for _, a := range g.listed {
			discs = append(discs, disc{x: a.pos.X, y: a.pos.Y, radius: a.radius})
		}
	}
	if len(discs) == 0 {
		return nil
	}
	return []*pile{newPile(discs)}
}

// batches puts ranks first, as they have no choice of place, then large bodies before small.
func (s *Scenario) batches() []*batch {
	var batches []*batch
	alike := map[batchKey]*batch{}
	for i, g := range s.groups {
		if g.listed != nil || g.count == 0 {
			continue
		}
		key := batchKey{g.area, g.within, g.template.radius, g.spacing, g.class}
		if alike[key] == nil {
			alike[key] = &batch{batchKey: key}
			batches = append(batches, alike[key])
		}
		b := alike[key]
		b.groups, b.count = append(b.groups, i), b.count+g.count
	}
	slices.SortStableFunc(batches, func(a, b *batch) int {
		return cmp.Or(cmp.Compare(b.spacing, a.spacing), cmp.Compare(b.radius, a.radius))
	})
	return batches
}

func (b *batch) place(ground *terrain.Map, piles []*pile, rng *rand.Rand) ([]geom.Vec2, error) {
	area := b.area
	if !ground.Endless() {
		room := ground.Bounds().Grow(-b.radius)
		if size := room.Size(); size.X < 0 || size.Y < 0 || !room.Overlaps(area) {
			return nil, errors.New("area has no room for a body inside the terrain")
		}
		area = geom.Rect{Min: room.Clamp(area.Min), Max: room.Clamp(area.Max)}
	}
	var near []*pile
	reach := area.Grow(b.radius)
	for _, p := range piles {
		if p.box.Overlaps(reach) {
			near = append(near, p)
		}
	}
	s := scatter{area: area, radius: b.radius, count: b.count, rng: rng}
	s.free = func(p geom.Vec2) bool {
		return b.within.contains(p) && ground.Depth(b.class, p, b.radius) == 0 &&
			!slices.ContainsFunc(near, func(others *pile) bool { return others.hits(p, b.radius) })
	}
	if b.spacing > 0 {
		return s.inRanks(b.spacing)
	}
	return s.run()
}
