package flow

import (
	"slices"

	"github.com/throng/throng/geom"
)

// Reach is everywhere that a body can get to from one point. It is valid until the next Update.
type Reach struct {
	ground  *Ground
	regions []int32
}

// ReachFrom returns where a body can get to from p, on foot and through the links that admit its team,
// as of the last Update. That is nowhere for a body that is not prepared. It keeps its list in
// regions, and allocates nothing while that has room. It may run concurrently with sampling.
func (r *Router) ReachFrom(body Body, team uint8, p geom.Vec2, regions []int32) Reach {
	g := r.prepared(body)
	if g == nil || !p.Finite() {
		return Reach{}
	}
	start, ok := g.locate(p)
	if !ok {
		return Reach{}
	}
	return Reach{g, g.regionsFrom(g.regionAt(start.home), team, regions)}
}

// regionsFrom returns the regions that a team can get to from one, in the storage of regions.
func (g *Ground) regionsFrom(start int32, team uint8, regions []int32) []int32 {
	regions = append(regions[:0], start)
	for i := 0; i < len(regions); i++ {
		for _, h := range g.hops {
			if h.admits(team) && g.regionAt(h.from) == regions[i] && !slices.Contains(regions, g.regionAt(h.to)) {
				regions = append(regions, g.regionAt(h.to))
			}
		}
	}
	return regions
}

// Has reports whether the body can get to p, or as near as its width allows beside a wall.
func (r Reach) Has(p geom.Vec2) bool {
	if r.ground == nil || !p.Finite() {
		return false
	}
	at, ok := r.ground.locate(p)
	if !ok || at.astray && r.ground.terrain.Solid(r.ground.body.Class, p) {
		return false
	}
	return slices.Contains(r.regions, r.ground.regionAt(at.home))
}
