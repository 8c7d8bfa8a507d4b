package flow

import (
	"math"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// suppose opens a request on a Router of its own, with a copy of the map. It borrows the sectors
// that r has for the body, if any, so it costs little more than the edits that it is then given.
func (r *Router) suppose(req Request) (*Router, Route, error) {
	if err := r.check(req); err != nil {
		return nil, 0, err
	}
	trial := newRouter(r.terrain.Clone(), r.runner, Config{CacheBytes: r.config.CacheBytes, ISA: r.config.ISA, Budget: math.MaxInt32 / 2})
	trial.now, trial.links, trial.cache.firstSlab = r.now, r.links, 4
	if original := r.prepared(req.Body); original != nil {
		trial.grounds = []*Ground{original.borrow(trial.terrain)}
	}
	trial.layers = make([]*layer, len(r.layers))
	for _, w := range req.Weights {
		trial.layers[w.Layer-1] = r.layers[w.Layer-1].clone()
	}
	trial.Update()
	route, err := trial.Open(req)
	return trial, route, err
}

// Preview is a route as it would be walked.
type Preview struct {
	Path    []geom.Vec2 // its corners, with a jump at each link
	Cost    float32     // as in Heading.Distance
	Arrives bool        // at a goal, and not at the nearest point instead
}

// Preview returns the route that a request would take from a point if the footprints were placed.
// It changes nothing, and is outside the budget. It is slow for a body that is not prepared.
func (r *Router) Preview(req Request, from geom.Vec2, footprints ...terrain.Footprint) (Preview, error) {
	if !inRange(from) {
		return Preview{}, invalid("point %v is not within %g of the origin", from, maxCoord)
	}
	trial, route, err := r.suppose(req)
	if err != nil {
		return Preview{}, err
	}
	for _, f := range footprints {
		if _, err := trial.terrain.Place(f); err != nil {
			return Preview{}, err
		}
	}
	path, arrives := trial.Trace(route, from, nil)
	return Preview{simplify(path, r.terrain.CellSize()/16), trial.await(route, from).Distance, arrives}, nil
}

// simplify drops the points of a path that lie within tolerance of the line that it was on.
func simplify(path []geom.Vec2, tolerance float32) []geom.Vec2 {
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
// the request's goals. Points that are cut off already do not count. Like Preview, it changes nothing.
func (r *Router) WouldCut(req Request, footprint terrain.Footprint, points []geom.Vec2) (bool, error) {
	trial, route, err := r.suppose(req)
	if err != nil {
		return false, err
	}
	points = slices.DeleteFunc(slices.Clone(points), func(p geom.Vec2) bool { return !trial.Reachable(route, p) })
	if _, err := trial.terrain.Place(footprint); err != nil {
		return false, err
	}
	trial.Update()
	buries := footprint.Solid() && footprint.Classes.Has(req.Class) && (!footprint.Breachable || !req.Breach)
	return slices.ContainsFunc(points, func(p geom.Vec2) bool {
		return buries && r.terrain.CellAt(p).In(footprint.Cells) || !trial.Reachable(route, p)
	}), nil
}
