package follow

import (
	"image"
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
)

// Paths all meet at a corner, and wedge there, where a field would spread the crowd over the room that there
// is. So a walker that comes to ground made dear by its layers borrows a field to a point further along its
// path. That point is rounded, so that all who go the same way share one.

const (
	leastToll = 0.75
	// It looks for tolls as far as tollCells, and rejoins its path rejoinCells after them.
	tollCells, rejoinCells = 24, 28
	// The field leads to the middle of a square of up to anchorCells, and is given back within as many.
	anchorCells = 16
	// No more fields are opened while the Router has this many routes.
	mostRoutes = 384
)

// loan is a walker's use of a field.
type loan struct {
	wanted bool
	anchor waypoint // where the field leads
	rejoin waypoint // on the path, and in view of the anchor
	course [2]int16 // from where it was borrowed to the anchor
}

// Field returns the route that a path's walker has borrowed, or zero. The caller samples it for Heading.
func (p *Planner) Field(handle Path) flow.Route { return p.leads[handle-1].route }

// Course returns the way in which a walker means to pass the jam for which it has borrowed a field.
// Those who pass it from the other side have the opposite course, however the passage winds.
func (p *Planner) Course(handle Path) geom.Vec2 { return vec(widen(p.paths[handle-1].loan.course)) }

// considerLoan asks for a field if the walker's way is dear near by.
func (v *view) considerLoan() {
	next := v.ahead(0).node()
	past := float32(rejoinCells)
	if apart(v.home, next) <= tollCells && v.portals.Toll(next) >= leastToll {
		past += distance(v.home, next)
	} else if v.portals.Toll(v.home) < leastToll {
		return
	}
	rejoin := v.pointAhead(past)
	if !v.portals.Open(rejoin.node()) || v.isBackAt(rejoin.node()) {
		return
	}
	for side := anchorCells; side > 1; side /= 2 {
		anchor := rejoin.node().Div(side).Mul(side).Add(image.Pt(side/2, side/2))
		if apart(v.home, anchor) > 2 && v.portals.Open(anchor) && v.portals.Line(anchor, rejoin.node()).Plain {
			v.loan = loan{true, newWaypoint(anchor, rejoin.toGo+distance(anchor, rejoin.node())), rejoin, narrow(anchor.Sub(v.home))}
			return
		}
	}
}

// pointAhead returns the first waypoint that is at least some way along the path, or else the last.
func (v *view) pointAhead(length float32) waypoint {
	from := v.home
	for _, point := range slices.Backward(v.points[:v.count]) {
		if length -= distance(from, point.node()); length <= 0 {
			return point
		}
		from = point.node()
	}
	return v.points[0]
}

func (v *view) isBackAt(rejoin image.Point) bool {
	return apart(v.home, rejoin) <= anchorCells && v.portals.Line(v.home, rejoin).Cost != flow.Far
}

// reviewLoan gives the field back once the walker has come to its path again, or is done with the field.
func (v *view) reviewLoan() {
	rejoin := v.loan.rejoin
	at := slices.Index(v.points[:v.count], rejoin)
	if at < 0 {
		v.loan = loan{}
	} else if v.isBackAt(rejoin.node()) || apart(v.home, v.loan.anchor.node()) <= 1 {
		v.pop(int(v.count) - 1 - at)
		v.loan = loan{}
	}
}

// settleLoan opens or releases the route that a path wants or is done with.
func (p *Planner) settleLoan(handle Path) {
	own, l := &p.paths[handle-1], &p.leads[handle-1]
	if own.loan.wanted == (l.route != 0) {
		return
	}
	if !own.loan.wanted {
		p.router.Release(l.route)
		l.route = 0
		return
	}
	portals, before := p.sectors[own.kind].Portals(), p.router.Len()
	p.goals[0] = flow.Point(portals.Position(own.loan.anchor.node()))
	route, err := p.router.Open(flow.Request{Body: portals.Body(), Goals: p.goals[:], Team: own.team, Weights: portals.Weights()})
	if err != nil || p.router.Len() > max(before, mostRoutes) {
		p.router.Release(route)
		own.loan, own.nextLoan = loan{}, p.clock.now+searchPause
		return
	}
	l.route, l.afterField = route, own.loan.anchor.toGo*portals.CellSize()
}

// Heading returns the way on from where a path's walker is, given the heading of its Field there, if it has one.
// It is Pending, and straight at the goal, until there is a path.
func (p *Planner) Heading(handle Path, pos geom.Vec2, field flow.Heading) flow.Heading {
	l := &p.leads[handle-1]
	if l.route != 0 && (field.Status == flow.Ready && field.Distance > 0 || field.Status == flow.AtLink) {
		field.Distance += l.afterField
		field.Status = max(field.Status, l.status)
		return field
	}
	rest := l.aim.Sub(pos)
	length := rest.Len()
	switch {
	case l.beyond == flow.Far:
		return flow.Heading{Distance: flow.Far, Status: l.status}
	case length == 0:
		return flow.Heading{Distance: l.beyond, Status: l.status}
	}
	return flow.Heading{Dir: geom.V(rest.X/length, rest.Y/length), Distance: float32(length*l.rate) + l.beyond, Status: l.status}
}
