package flow

import (
	"image"
	"iter"

	"github.com/throng/throng/geom"
)

// Sector is one square of a Router's coarse graph, for drawing.
type Sector struct {
	Area    geom.Rect
	Portals []geom.Vec2 // on its border, and at the ends of links
	Solved  bool        // the route has a field here
}

// Sectors yields those that meet an area, as a body finds them; none if it is not prepared. The route
// may be zero. Portals are valid until the next is yielded. It may run concurrently with sampling.
func (r *Router) Sectors(body Body, route Route, area geom.Rect) iter.Seq[Sector] {
	return func(yield func(Sector) bool) {
		g, rt := r.prepared(body), r.route(route)
		if rt != nil {
			g = rt.ground
		}
		if g == nil {
			return
		}
		var portals []geom.Vec2
		for s := range g.sectorsIn(image.Rectangle{r.terrain.CellAt(area.Min), r.terrain.CellAt(area.Max)}.Inset(-1)) {
			portals = portals[:0]
			for _, node := range s.gates {
				portals = append(portals, g.toWorld(vec(s.point(int(node)))))
			}
			square := geom.Rect{Min: g.toWorld(vec(s.origin)), Max: g.toWorld(vec(s.origin.Add(image.Pt(sectorSide, sectorSide))))}
			if !yield(Sector{square, portals, rt != nil && r.cache.held(rt.slot(s.id)) != nil}) {
				return
			}
		}
	}
}

// Links yields every link, oldest first. It may run concurrently with sampling.
func (r *Router) Links() iter.Seq2[LinkID, Link] {
	return func(yield func(LinkID, Link) bool) {
		for _, l := range r.links.links {
			if !yield(l.id, l.Link) {
				return
			}
		}
	}
}
