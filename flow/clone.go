package flow

import (
	"maps"
	"slices"

	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// Clone returns a Router in the same state, searches under way included, on m, which must be a
// Clone of r's map as it is now. From then on the two answer alike to the same calls. They share
// sectors and fields until one has to change them.
func (r *Router) Clone(m *terrain.Map, runner soa.Runner) (*Router, error) {
	if m == nil || m.Version() != r.terrain.Version() || m.Checksum() != r.terrain.Checksum() {
		return nil, invalid("the map is not a clone of the router's")
	}
	r.gatherRequests()
	twin := newRouter(m, runner, r.config)
	twin.now, twin.version, twin.debt, twin.stats, twin.links = r.now, r.version, r.debt, r.stats, r.links
	twin.links.links, twin.vacant, twin.asked = slices.Clone(r.links.links), slices.Clone(r.vacant), slices.Clone(r.asked)
	twin.behind = slices.Clone(r.behind)
	twin.shared, twin.cache = maps.Clone(r.shared), r.cache.clone()
	for _, l := range r.layers {
		twin.layers = append(twin.layers, l.clone())
	}
	for _, g := range r.grounds {
		other := g.borrow(m)
		g.lent = slices.Clone(other.lent)
		for _, t := range g.tolls {
			between := slices.Clone(t.between)
			for k := range between {
				between[k] = slices.Clone(between[k])
			}
			other.tolls = append(other.tolls, &tolls{layer: twin.layers[slices.Index(r.layers, t.layer)], users: t.users, between: between})
		}
		twin.grounds = append(twin.grounds, other)
	}
	for _, rt := range r.routes {
		twin.routes = append(twin.routes, rt.clone(twin.grounds[slices.Index(r.grounds, rt.ground)]))
	}
	for _, rt := range r.busy {
		twin.busy = append(twin.busy, twin.routes[rt.handle.index()])
	}
	return twin, nil
}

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

func (rt *route) clone(g *Ground) *route {
	twin := *rt
	twin.ground, twin.spare, twin.tolls = g, nil, nil
	for _, t := range rt.tolls[:len(rt.tolls)*bit(rt.users > 0)] {
		twin.tolls = append(twin.tolls, weightedTolls{g.tolls[slices.Index(rt.ground.tolls, t.tolls)], t.scale})
	}
	twin.Goals, twin.Weights, twin.targets = slices.Clone(rt.Goals), slices.Clone(rt.Weights), slices.Clone(rt.targets)
	twin.reaching, twin.stranded, twin.witnesses = slices.Clone(rt.reaching), slices.Clone(rt.stranded), slices.Clone(rt.witnesses)
	twin.slotOf, twin.slots, twin.wants = slices.Clone(rt.slotOf), slices.Clone(rt.slots), slices.Clone(rt.wants)
	twin.moreSigns = slices.Clone(rt.moreSigns)
	x := &twin.search
	x.targets, x.pages, x.labels, x.homes = slices.Clone(x.targets), slices.Clone(x.pages), slices.Clone(x.labels), slices.Clone(x.homes)
	if x.queue != nil {
		x.queue = new(*x.queue)
		x.queue.entries, x.queue.later = slices.Clone(x.queue.entries), slices.Clone(x.queue.later)
	}
	return &twin
}

func (c *cache) clone() cache {
	for i := range c.fields {
		c.fields[i].lent = true
	}
	twin := *c
	twin.fields, twin.buckets, twin.tiles = slices.Clip(slices.Clone(c.fields)), slices.Clone(c.buckets), nil
	return twin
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
