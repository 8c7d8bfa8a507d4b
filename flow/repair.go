package flow

import "slices"

// absorbEdits brings every Ground up to date, and tells the routes that are affected.
func (r *Router) absorbEdits() (work int) {
	for _, l := range r.layers {
		if l != nil {
			l.commit()
		}
	}
	j := &r.jobs
	for _, g := range r.grounds {
		j.sectors = g.edited(&j.changes, j.sectors[:0])
		if len(j.sectors) > 0 || r.links.changed {
			cost, changed := r.repair(g)
			if work += cost; changed {
				r.version++
				r.disturb(g)
			}
		}
		j.sectors = j.sectors[:0]
		for _, t := range g.tolls {
			j.sectors = append(j.sectors, t.layer.changed...)
		}
		slices.Sort(j.sectors)
		j.ground, j.sectors = g, slices.Compact(j.sectors)
		work += r.levy()
	}
	r.links.changed = false
	r.noteLayerChanges()
	return work
}

// repair surveys the sectors in r.jobs.sectors, and rebuilds those that changed, which it leaves
// there. It reports whether they or the links did.
func (r *Router) repair(g *Ground) (work int, changed bool) {
	j := &r.jobs
	j.ground = g
	for _, id := range j.sectors {
		g.own(id)
	}
	work = len(j.sectors) * 2 * tileSize
	r.resurvey()
	j.sectors, changed = g.placeLinks(&r.links, j.sectors)
	if len(j.sectors) == 0 {
		return work, changed
	}
	for _, id := range j.sectors {
		g.sectors[id].baked = r.now
	}
	r.stats.SectorsBuilt += int64(len(j.sectors))
	work += r.run(len(j.sectors), j.bake)
	work += r.levy()
	g.joinRegions()
	return work + 8*len(g.sectors), true
}

// resurvey surveys the sectors in r.jobs.sectors, and leaves there those that changed.
func (r *Router) resurvey() {
	j := &r.jobs
	r.run(len(j.sectors), j.survey)
	altered := j.sectors[:0]
	for k, id := range j.sectors {
		if j.work[k] != 0 {
			altered = append(altered, id)
		}
	}
	j.sectors = altered
}

// disturb tells the routes on a Ground that the sectors in r.jobs.sectors, or the links, changed.
func (r *Router) disturb(g *Ground) {
	for _, rt := range r.routes {
		if rt.users == 0 || rt.ground != g {
			continue
		}
		rt.drift, rt.leisurely = rt.drift+upheaval, false
		rt.retarget()
		if x := &rt.search; x.drift != 0 {
			x.broken = x.broken || slices.ContainsFunc(r.jobs.sectors, func(id int32) bool { return x.pages[id] != 0 })
		}
	}
}
