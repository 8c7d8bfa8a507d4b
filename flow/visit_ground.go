package flow

import (
	"slices"

	"github.com/throng/throng/internal/state"
)

// sectorState is what a sector's survey and pins do not tell.
type sectorState struct {
	baked    uint64
	polygons bool
}

func (r *Router) visitGrounds(v *state.Visitor) {
	list := &r.listing
	list.bodies = list.bodies[:0]
	for _, g := range r.grounds {
		list.bodies = append(list.bodies, g.body)
	}
	state.Slice(v, "grounds", &list.bodies)
	list.grounds, r.grounds = append(list.grounds[:0], r.grounds...), r.grounds[:0]
	for _, body := range list.bodies {
		if k := slices.IndexFunc(list.grounds, func(g *Ground) bool { return g != nil && g.body == body }); k >= 0 {
			r.grounds, list.grounds[k] = append(r.grounds, list.grounds[k]), nil
		} else {
			size := sectorsOf(r.terrain)
			v.Check("a body", checkBody(r.terrain, body))
			v.Require(r.prepared(body) == nil && r.Fit(body.Radius) == body.Radius, "a body is not one that is routed")
			v.Require(v.Stored("ground.sectors") >= len(list.bodies)*size.X*size.Y*8, "a body lacks its sectors")
			r.grounds = append(r.grounds, layOut(r.terrain, body))
		}
		r.visitGround(v, r.grounds[len(r.grounds)-1])
	}
	clear(list.grounds)
}

// visitGround leaves out what follows from the map. The sectors that have yet to hear of an edit do not.
func (r *Router) visitGround(v *state.Visitor, g *Ground) {
	j, list := &r.jobs, &r.listing
	if v.Loading() {
		j.ground, j.sectors = g, g.edited(&j.changes, j.sectors[:0])
		if g.firstPart == nil { // it is new, and has no edits
			for _, s := range g.sectors {
				j.sectors = append(j.sectors, s.id)
			}
		}
		g.hops, g.spareHops = g.spareHops, g.hops
	}
	g.edits.Visit(v, "ground.edits", g.terrain)
	if state.Slice(v, "ground.hops", &g.hops); v.Hashing() {
		return
	}
	j.changes = g.edits.Peek(g.terrain, j.changes[:0])
	list.stale = g.touchedBy(j.changes, list.stale[:0])
	if v.Loading() {
		j.sectors = slices.DeleteFunc(j.sectors, func(id int32) bool {
			_, stale := slices.BinarySearch(list.stale, id)
			return stale
		})
		r.resurvey()
	}
	for _, id := range list.stale {
		s := g.sectors[id]
		saved := s.surveyed
		if state.Value(v, "ground.survey", &saved); s.adopt(&saved) {
			j.sectors = append(j.sectors, id)
		}
	}
	list.sectors = list.sectors[:0]
	for _, s := range g.sectors {
		list.sectors = append(list.sectors, sectorState{s.baked, s.polygons})
	}
	if state.Fixed(v, "ground.sectors", list.sectors); v.Loading() {
		r.rebuild(v, g)
	}
	r.visitTolls(v, g)
}

// rebuild bakes the sectors in r.jobs.sectors, and those in which links have come or gone.
func (r *Router) rebuild(v *state.Visitor, g *Ground) {
	j := &r.jobs
	for id, saved := range r.listing.sectors {
		g.sectors[id].baked, g.sectors[id].polygons = saved.baked, saved.polygons
	}
	if v.Checking() {
		g.check(v, r.listing.stale)
	}
	if j.sectors = g.repin(g.spareHops, j.sectors); len(j.sectors) > 0 {
		r.run(len(j.sectors), j.bake)
		g.joinRegions()
	}
}

func (r *Router) visitTolls(v *state.Visitor, g *Ground) {
	list := &r.listing
	list.layers = list.layers[:0]
	for _, t := range g.tolls {
		list.layers = append(list.layers, LayerID(slices.Index(r.layers, t.layer)+1))
	}
	if state.Slice(v, "ground.tolls", &list.layers); v.Loading() {
		list.tolls, g.tolls = append(list.tolls[:0], g.tolls...), g.tolls[:0]
		for i, id := range list.layers {
			l, err := r.layer(id)
			v.Require(err == nil && slices.Index(list.layers, id) == i, "there are tolls for no layer")
			k := slices.IndexFunc(list.tolls, func(t *tolls) bool { return t.layer == l })
			if k < 0 {
				k, list.tolls = len(list.tolls), append(list.tolls, &tolls{layer: l, between: make([][]float32, len(g.sectors))})
			}
			list.tolls[k].users, g.tolls = 0, append(g.tolls, list.tolls[k])
		}
		clear(list.tolls)
	}
	for _, t := range g.tolls {
		list.marks = resize(list.marks, len(t.between))
		for id, between := range t.between {
			list.marks[id] = len(between) > 0
		}
		state.Fixed(v, "tolls.sectors", list.marks)
		for id, tolled := range list.marks {
			if !tolled {
				t.between[id] = t.between[id][:0]
				continue
			}
			if state.Slice(v, "tolls.between", &t.between[id]); v.Checking() {
				n := len(g.sectors[id].gates)
				v.Require(len(t.between[id]) == n*n && !slices.ContainsFunc(t.between[id], implausible), "a sector's tolls do not fit it")
			}
		}
	}
}
