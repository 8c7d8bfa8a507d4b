package flow

import (
	"image"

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
		h := r.await(route, p)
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

// await samples a route, and updates until nothing is missing.
func (r *Router) await(route Route, p geom.Vec2) Heading {
	for {
		if h := r.Sample(0, route, p); len(r.inboxes[0].requests)+len(r.asked)+len(r.busy)+len(r.behind) == 0 {
			return h
		}
		r.Update()
	}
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
	step, other := image.Pt(sign(dir.X), 0), image.Pt(0, sign(dir.Y))
	if geom.Abs(dir.Y) > geom.Abs(dir.X) {
		step, other = other, step
	}
	// A diagonal step past a corner goes round it on the cheaper side.
	if round := at.home.Add(other); geom.Abs(dir.X*dir.Y) > 0.45 && g.open(round) && g.costAt(round) < g.costAt(at.home.Add(step)) {
		step = other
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
