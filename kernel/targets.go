package kernel

import (
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/soa"
)

// target is a place of an order's goal, as it is now.
type target struct {
	place
	number   int // among the places that the goal began with
	gathered gathering
	lost     bool
}

func (p *place) isThing() bool { return p.kind >= placeFootprint }

// region returns where the centre of an agent of some radius must get to.
func (p *place) region(radius float32) flow.Goal {
	if !p.isThing() {
		return flow.Area(p.area)
	}
	return flow.Goal{Area: p.area, Range: p.girth + p.reach + radius}
}

// aim returns the point that an agent heads for when nothing is in its way.
func (p *place) aim(pos geom.Vec2, radius float32) geom.Vec2 {
	switch p.kind {
	case placePoint, placeAgent:
		return p.area.Min
	case placeFootprint:
		return p.area.Clamp(pos)
	default: // aiming at an area's very edge would approach it for ever
		size := p.area.Size()
		return p.area.Grow(-min(radius, size.X/2, size.Y/2)).Clamp(pos)
	}
}

// nearest returns the index of the order's target that is nearest in a straight line.
func (o *order) nearest(pos geom.Vec2, radius float32) int {
	if len(o.targets) == 1 {
		return 0
	}
	best, least := 0, float32(flow.Far)
	for i := range o.targets {
		if distance := o.targets[i].region(radius).Distance(pos); distance < least {
			best, least = i, distance
		}
	}
	return best
}

func (o *order) aim(pos geom.Vec2, radius float32) geom.Vec2 {
	return o.targets[o.nearest(pos, radius)].aim(pos, radius)
}

func (o *order) has(kind placeKind) bool { return o.kinds>>kind&1 != 0 }

// setTargets gives an order new targets, which no route leads to yet.
func (w *World) setTargets(o *order, targets []target) {
	w.closeLegs(o)
	w.orders.tally(o, -1)
	o.targets, o.kinds = targets, 0
	for i := range targets {
		targets[i].gathered = gathering{}
		o.kinds |= 1 << targets[i].kind
	}
	w.orders.tally(o, +1)
}

func (w *World) setGoal(o *order, goal *Goal) {
	o.breach, o.weights = goal.breach, append(o.weights[:0], goal.weights...)
	w.setTargets(o, w.appendTargets(o.targets[:0], goal))
}

func (w *World) appendTargets(targets []target, goal *Goal) []target {
	for number, p := range goal.places() {
		w.locate(&p)
		targets = append(targets, target{place: p, number: number})
	}
	return targets
}

// coordinates is where a goal may be. An agent can walk out of it.
var coordinates = geom.R(-MaxCoord, -MaxCoord, MaxCoord, MaxCoord)

// locate brings a place up to date with the thing that it stands for, and reports whether that is still there.
func (w *World) locate(p *place) bool {
	switch a := &w.agents; p.kind {
	case placeAgent:
		row, ok := w.Row(p.agent)
		if !ok || a.state.Rows()[row] == Suspended {
			return false
		}
		p.area, p.girth = pointArea(coordinates.Clamp(a.pos(row))), a.radius.Rows()[row]
	case placeFootprint:
		footprint, ok := w.config.Terrain.Footprint(p.footprint)
		if !ok {
			return false
		}
		p.area = w.config.Terrain.Area(footprint.Cells)
	default:
	}
	return true
}

// locateTargets returns a function that updates, in parallel, the targets that are things.
// It calls then, one at a time, for the orders that have lost a target, and in turns for
// those with routes to one that moves.
func (w *World) locateTargets(then func(o *order)) func() {
	const ordersPerChunk = 256
	found := soa.NewOutbox[*order](w.config.Workers)
	job := func(chunk, worker int) {
		lo, hi := soa.Span(chunk, ordersPerChunk, len(w.orders.bySlot))
		for slot := lo; slot < hi; slot++ {
			o := &w.orders.bySlot[slot]
			moving := o.has(placeAgent) && len(o.legs) > 0 && uint64(slot)%sightPeriod == w.tick%sightPeriod
			notable := moving || o.members > 0 && len(o.targets) == 0
			for i := range o.targets {
				if t := &o.targets[i]; t.isThing() && !w.locate(&t.place) {
					t.lost, notable = true, true
				}
			}
			if notable {
				found.Put(chunk, worker, o)
			}
		}
	}
	return func() {
		if w.orders.tracking > 0 {
			w.pool.For(soa.Chunks(len(w.orders.bySlot), ordersPerChunk), job)
			found.Drain(then)
		}
	}
}

// followTargets drops the targets that have gone, or else moves the order's routes with them.
func (w *World) followTargets(o *order) {
	left := slices.DeleteFunc(o.targets, func(t target) bool { return t.lost })
	if len(left) < len(o.targets) || len(left) == 0 {
		w.setTargets(o, left)
		w.orders.markChanged(o)
		return
	}
	w.moveLegs(o)
}

// applyOrders is the stage that brings orders up to date, and restarts the members of those
// whose targets have changed, all in one pass.
func (w *World) applyOrders() func() {
	follow, restartMembers := w.locateTargets(w.followTargets), w.overRows(w.restartChanged)
	return func() {
		if follow(); len(w.orders.changed) == 0 {
			return
		}
		restartMembers()
		w.closeSpentPaths()
		for _, slot := range w.orders.changed {
			w.orders.bySlot[slot].changed = false
		}
		w.orders.changed = w.orders.changed[:0]
		w.settleEvents()
	}
}

func (w *World) restartChanged(s span) {
	for row := s.lo; row < s.hi; row++ {
		if o := w.orderAt(row); o != nil && o.changed {
			w.closePathLater(s, row)
			w.restart(row) // writes only the row, as a changed order keeps no counts and has no routes
			if len(o.targets) == 0 {
				w.raise(s, w.eventAt(row, EventLost))
			}
		}
	}
}
