package flow

import (
	"slices"

	"github.com/throng/throng/terrain"
)

// borrow returns a Ground without tolls that shares g's sectors until it changes them.
func (g *Ground) borrow(m *terrain.Map) *Ground {
	twin := *g
	twin.terrain, twin.tolls, twin.spareHops, twin.lent = m, nil, nil, slices.Repeat([]bool{true}, len(g.sectors))
	twin.sectors, twin.hops = slices.Clone(g.sectors), slices.Clone(g.hops)
	twin.regions, twin.firstPart = slices.Clone(g.regions), slices.Clone(g.firstPart)
	return &twin
}

// own makes a sector safe to change, and returns it.
func (g *Ground) own(id int32) *sector {
	if g.lent != nil && g.lent[id] {
		s := *g.sectors[id]
		s.gates, s.between, s.firstBend = slices.Clone(s.gates), slices.Clone(s.between), slices.Clone(s.firstBend)
		s.briefs, s.bends, s.bendsEnd = slices.Clone(s.briefs), slices.Clone(s.bends), slices.Clone(s.bendsEnd)
		g.sectors[id], g.lent[id] = &s, false
	}
	return g.sectors[id]
}

func (l *layer) clone() *layer {
	if l == nil {
		return nil
	}
	twin := &layer{sheets: slices.Clone(l.sheets), touched: slices.Clone(l.touched)}
	for sector, s := range l.sheets {
		if s != nil {
			twin.sheets[sector] = new(*s)
		}
	}
	return twin
}
