package kernel

import (
	"iter"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
)

// HeadingAt returns the way on that an agent's route gives from any point, as the route stands.
// The status is NoRoute for an agent that has none, as when it can see its goal or follows a path. It only reads.
func (w *World) HeadingAt(id ID, point geom.Vec2) flow.Heading {
	row, ok := w.Row(id)
	if !ok || w.router == nil {
		return flow.Heading{}
	}
	return w.router.Sample(flow.Onlooker, w.agents.route.Rows()[row], point)
}

// Sectors yields the router's sectors that meet an area, as an agent finds them. It only reads.
func (w *World) Sectors(id ID, area geom.Rect) iter.Seq[flow.Sector] {
	row, ok := w.Row(id)
	if !ok || w.router == nil {
		return func(func(flow.Sector) bool) {}
	}
	return w.router.Sectors(w.bodyAt(row), w.agents.route.Rows()[row], area)
}

// Links yields every link as routes see it, oldest first. It only reads.
func (w *World) Links() iter.Seq2[LinkID, flow.Link] {
	if w.router == nil {
		return func(func(LinkID, flow.Link) bool) {}
	}
	return w.router.Links()
}
