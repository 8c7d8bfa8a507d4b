package kernel

import (
	"cmp"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// SpotsBeside returns up to n places round a footprint where an agent like the given one can stand, clear
// of walls, of agents and of each other, as for producing or unloading units. They are the nearest on foot,
// first on the side of like.Pos, and are connected to like.Pos if any side of the footprint is.
func (w *World) SpotsBeside(id terrain.FootprintID, like Agent, n int) ([]geom.Vec2, error) {
	area, err := w.findFootprint(id)
	if err := cmp.Or(w.allowRouting(), err); err != nil {
		return nil, err
	}
	return w.findSpots(area, like, n)
}

// SpotsNear is SpotsBeside round like.Pos, as for spawning a squad there. It gives at most one place in a cell,
// and fewer than n if there is no room for them within 64 cells.
func (w *World) SpotsNear(like Agent, n int) ([]geom.Vec2, error) {
	return w.findSpots(pointArea(like.Pos), like, n)
}

func (w *World) findSpots(area geom.Rect, like Agent, n int) ([]geom.Vec2, error) {
	if err := cmp.Or(w.allowRouting(), w.checkAgent(like), checkRange("the number of spots", n, 0, MaxPlaces)); err != nil {
		return nil, err
	}
	body := flow.Body{Radius: like.Radius, Class: like.Class}
	return w.spotsBeside(body, area, like.Pos, make([]geom.Vec2, 0, n))
}

func (w *World) spotsBeside(body flow.Body, area geom.Rect, toward geom.Vec2, spots []geom.Vec2) ([]geom.Vec2, error) {
	free := func(spot geom.Vec2) bool { return w.hasRoom(body, spot) }
	return w.router.SpotsBeside(body, area, toward, free, spots)
}

// roomNear returns a point if the agent in a row has room there, and otherwise the nearest place where it has.
func (w *World) roomNear(row int, point geom.Vec2) geom.Vec2 {
	body := flow.Body{Radius: w.agents.radius.Rows()[row], Class: w.agents.class.Rows()[row]}
	if w.hasRoom(body, point) {
		return point
	}
	var nearest [1]geom.Vec2
	spots, err := w.spotsBeside(body, pointArea(point), point, nearest[:0])
	if mustSucceed(err); len(spots) == 0 {
		return point
	}
	return spots[0]
}

// hasRoom checks the terrain too, because the router has not seen the edits since the last step.
func (w *World) hasRoom(body flow.Body, spot geom.Vec2) bool {
	_, taken := w.Nearest(Circle(spot, body.Radius), Filter{})
	return !taken && w.config.Terrain.Depth(body.Class, spot, body.Radius) <= footing*body.Radius
}
