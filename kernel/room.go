package kernel

import (
	"cmp"
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// SpotsBeside returns up to n places round a footprint where an agent like the given one can stand, clear
// of walls, of agents and of each other, as for producing or unloading units. They are the nearest on foot,
// first on the side of like.Pos, and are connected to like.Pos if any side of the footprint is.
func (w *World) SpotsBeside(id terrain.FootprintID, like Agent, n int) ([]geom.Vec2, error) {
	area, err := w.findFootprint(id)
	if err := cmp.Or(w.allowRouting(), err, w.checkAgent(like), checkRange("the number of spots", n, 0, MaxPlaces)); err != nil {
		return nil, err
	}
	w.bystanders.areas = append(w.bystanders.areas[:0], area.Grow(float32(elbowRoom*like.Radius)))
	w.bystanders.gather()
	body := flow.Body{Radius: like.Radius, Class: like.Class}
	free := func(spot geom.Vec2) bool { return w.hasRoom(body, spot, 0) }
	return w.router.SpotsBeside(body, area, like.Pos, free, make([]geom.Vec2, 0, n))
}

// roomNear returns a point if the agent in a row has room there, and otherwise the nearest place where it has.
// area is the index of the bystanders' area round the point.
func (w *World) roomNear(row int, point geom.Vec2, area int) geom.Vec2 {
	body := flow.Body{Radius: w.agents.radius.Rows()[row], Class: w.agents.class.Rows()[row]}
	free := func(spot geom.Vec2) bool { return w.hasRoom(body, spot, area) }
	if free(point) {
		return point
	}
	spots, err := w.router.SpotsBeside(body, pointArea(point), point, free, make([]geom.Vec2, 0, 1))
	if mustSucceed(err); len(spots) == 0 {
		return point
	}
	return spots[0]
}

// hasRoom checks the terrain too, because the router has not seen the edits since the last step.
func (w *World) hasRoom(body flow.Body, spot geom.Vec2, area int) bool {
	return w.bystanders.leaveFree(area, spot, body.Radius) &&
		w.config.Terrain.Depth(body.Class, spot, body.Radius) <= footing*body.Radius
}

// elbowRoom is how far round a place, in radii, agents are gathered at first when looking for room.
const elbowRoom = 8

// bystanders finds the agents that reach into some areas, all in one parallel pass.
type bystanders struct {
	world *World
	areas []geom.Rect
	rows  []int
	found *soa.Outbox[int]
	scan  func()
}

func newBystanders(w *World) *bystanders {
	b := &bystanders{world: w, found: soa.NewOutbox[int](w.config.Workers)}
	b.scan = w.overRows(b.scanRows)
	return b
}

func (b *bystanders) gather() {
	b.scan()
	b.rows = b.rows[:0]
	b.found.Drain(func(row int) { b.rows = append(b.rows, row) })
	slices.Sort(b.rows)
	b.rows = slices.Compact(b.rows) // areas may overlap
}

func (b *bystanders) scanRows(s span) {
	a := &b.world.agents
	x, y, radii, states := a.x.Rows()[s.lo:s.hi], a.y.Rows()[s.lo:s.hi], a.radius.Rows()[s.lo:s.hi], a.state.Rows()[s.lo:s.hi]
	left, right := extent(x)
	low, high := extent(y)
	_, largest := extent(radii)
	// Rows are in spatial order, so most chunks are far from most areas.
	bounds := geom.R(left, low, right, high).Grow(largest)
	for _, area := range b.areas {
		if !bounds.Overlaps(area) {
			continue
		}
		for i, state := range states {
			if state.InSpace() && area.Grow(radii[i]).Contains(geom.V(x[i], y[i])) {
				b.found.Put(s.chunk, s.worker, s.lo+i)
			}
		}
	}
}

// extent is several times faster than slices.Min and Max, which must look out for NaN.
func extent(values []float32) (least, most float32) {
	least, most = values[0], values[0]
	for _, v := range values {
		if v < least {
			least = v
		} else if v > most {
			most = v
		}
	}
	return least, most
}

// leaveFree reports whether a disc touches no agent. It widens one of the areas to hold the disc, if need be.
func (b *bystanders) leaveFree(area int, spot geom.Vec2, radius float32) bool {
	if searched := &b.areas[area]; !searched.Grow(-radius).Contains(spot) {
		size := searched.Include(spot).Size()
		*searched = searched.Grow(max(size.X, size.Y))
		b.gather()
	}
	a := &b.world.agents
	return !slices.ContainsFunc(b.rows, func(row int) bool { return within(spot, a.pos(row), radius+a.radius.Rows()[row]) })
}
