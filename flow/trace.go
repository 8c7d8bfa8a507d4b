package flow

import (
	"image"
	"math"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// Trace follows a route from a point to its end, in steps of a quarter of a cell, and appends the
// points to path. It calls Update whenever a field is missing or out of date, so in a running
// game use Preview. It reports whether it came to a goal, and not to the nearest point instead.
func (r *Router) Trace(route Route, from geom.Vec2, path []geom.Vec2) (_ []geom.Vec2, arrived bool) {
	rt := r.route(route)
	if rt == nil || !from.Finite() {
		return path, false
	}
	r.Update()
	step := r.terrain.CellSize() / 4
	// No route is longer than the lattice, and none goes far without getting nearer.
	const patience = 64 * sectorSide
	best, idle := float32(Far), 0
	for p := from; idle < patience; idle++ {
		h := r.Sample(0, route, p)
		for r.waiting() && (h.Status != Ready || rt.stale()) {
			r.Update()
			h = r.Sample(0, route, p)
		}
		path = append(path, p)
		if h.Distance < best {
			best, idle = h.Distance, 0
		}
		switch {
		case h.Status == AtLink:
			_, p, _ = r.LinkAt(route, p)
		case h.Dir == geom.Vec2{}:
			return path, h.Status == Ready && h.Distance == 0
		default:
			if h.Distance < maxCellCost*step {
				if end, _ := r.Target(route, p); end.Sub(p).Len() <= step && !r.terrain.Crosses(rt.Class, p, end) {
					return append(path, end), h.Status == Ready
				}
			}
			p = p.Add(h.Dir.Scale(step))
		}
	}
	return path, false
}

const maxCellCost = float32(terrain.MaxCost)

// waiting reports whether Update has work to do for worker 0.
func (r *Router) waiting() bool { return len(r.inboxes[0].requests)+len(r.asked)+len(r.busy) > 0 }

// suppose returns a Router of its own with one route, on a copy of the map with more footprints.
func (r *Router) suppose(handle Route, footprints []terrain.Footprint) (*Router, Route, error) {
	rt := r.route(handle)
	if rt == nil {
		return nil, 0, notOpen(handle)
	}
	m := r.terrain
	if len(footprints) > 0 {
		m = m.Clone()
	}
	for _, f := range footprints {
		if _, err := m.Place(f); err != nil {
			return nil, 0, err
		}
	}
	g := *rt.ground
	g.terrain, g.borrowed, g.tolls, g.spareHops = m, true, nil, nil
	g.sectors, g.regions, g.firstPart, g.hops = slices.Clone(g.sectors), slices.Clone(g.regions), slices.Clone(g.firstPart), slices.Clone(g.hops)
	trial := newRouter(m, nil, Config{CacheBytes: r.config.CacheBytes, Budget: math.MaxInt32 / 2})
	trial.now, trial.grounds, trial.links, trial.cache.firstSlab = r.now, []*Ground{&g}, r.links, 4
	trial.layers = make([]*layer, len(r.layers))
	for _, w := range rt.Weights {
		trial.layers[w.Layer-1] = r.layers[w.Layer-1].clone()
	}
	trial.Update()
	route, err := trial.Open(rt.Request)
	return trial, route, err
}

// Preview returns the corners of the path that a route would take from a point if the footprints
// were placed, and whether it would come to a goal. It changes nothing, and is outside the budget.
func (r *Router) Preview(route Route, from geom.Vec2, footprints ...terrain.Footprint) (path []geom.Vec2, arrives bool, err error) {
	trial, route, err := r.suppose(route, footprints)
	if err != nil {
		return nil, false, err
	}
	if !inRange(from) {
		return nil, false, invalid("point %v is not within %g of the origin", from, maxCoord)
	}
	path, arrives = trial.Trace(route, from, nil)
	return corners(path, r.terrain.CellSize()/16), arrives, nil
}

// corners drops the points of a path that lie within tolerance of the line that it was on.
func corners(path []geom.Vec2, tolerance float32) []geom.Vec2 {
	kept := path[:1]
	for anchor, i := 0, 2; i < len(path); i++ {
		line := path[anchor+1].Sub(path[anchor]).Unit()
		if offset := path[i].Sub(path[anchor]); geom.Abs(line.Cross(offset)) > tolerance || line.Dot(path[i].Sub(path[i-1])) < 0 {
			anchor = i - 1
			kept = append(kept, path[anchor])
		}
	}
	if len(path) > 1 {
		kept = append(kept, path[len(path)-1])
	}
	return kept
}

// WouldCut reports whether placing a footprint would cover one of the points, or cut it off from
// the goals that it can reach now. It changes nothing, and is outside the budget.
func (r *Router) WouldCut(route Route, footprint terrain.Footprint, points []geom.Vec2) (bool, error) {
	trial, supposed, err := r.suppose(route, []terrain.Footprint{footprint})
	if err != nil {
		return false, err
	}
	rt := r.route(route)
	buries := footprint.Solid() && footprint.Classes.Has(rt.Class) && !(footprint.Breachable && rt.Breach)
	return slices.ContainsFunc(points, func(p geom.Vec2) bool {
		cut := buries && r.terrain.CellAt(p).In(footprint.Cells) || !trial.Reachable(supposed, p)
		return cut && r.Reachable(route, p)
	}), nil
}

// Breach returns the breachable footprint that the next step of a route from p leads into.
// It may run concurrently with sampling.
func (r *Router) Breach(route Route, p geom.Vec2) (terrain.FootprintID, bool) {
	rt, at, ok := r.find(route, p)
	if !ok || !rt.Breach {
		return 0, false
	}
	f := r.cache.held(rt.slot(at.sector.id))
	if f == nil || f.nodes[at.sector.index(at.home)].dist >= Far {
		return 0, false
	}
	g, dir := rt.ground, f.nodes[at.sector.index(at.home)].dir()
	step := image.Pt(sign(dir.X), 0)
	if geom.Abs(dir.Y) > geom.Abs(dir.X) {
		step = image.Pt(0, sign(dir.Y))
	}
	next := vec(at.home.Add(step)).Sub(geom.V(g.shift, g.shift)) // in cells
	var nearest terrain.FootprintID
	least := g.radius * g.radius
	for y := floor(next.Y - g.radius); y <= floor(next.Y+g.radius); y++ {
		for x := floor(next.X - g.radius); x <= floor(next.X+g.radius); x++ {
			cell := image.Pt(x, y)
			d := geom.Rect{Min: vec(cell), Max: vec(cell).Add(geom.V(1, 1))}.Clamp(next).Sub(next).LenSq()
			if d < least && r.terrain.SolidCell(rt.Class, cell) && r.terrain.Cost(rt.Class, cell) != terrain.Blocked {
				nearest, _ = r.terrain.FootprintAt(rt.Class, cell)
				least = d
			}
		}
	}
	return nearest, nearest != 0
}
