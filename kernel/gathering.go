package kernel

import (
	"math"
	"sync/atomic"

	"github.com/throng/throng/geom"
)

const (
	// packing is the share of the ground that a group covers once it has gathered.
	packing = 0.75
	// patience is how many beats an agent is stalled against its group before it stops there.
	// A large group takes longer to make room, and that is added.
	patience = 6
	// A group makes room while several have joined it within about surgeTime seconds.
	surgeTime, leastSurge = 1.2, 1.5
	// After a lone newcomer, only those close up who are tail times as far out as a disc would need.
	loneSurge, tail = 0.6, 1.25
	// offsetUnit divides a radius into integers, whose sum does not depend on the order of adding.
	offsetUnit = 256
)

// gathering is the members of an order that have settled at one of its targets.
type gathering struct {
	count    int
	radiusSq float64 // summed over them
	surge    float32 // how many have joined lately
	// offset is how far their middle is from the goal, while they make room.
	offset     geom.Vec2
	sumX, sumY int64 // zero between ticks
}

// spread returns the radius of the disc that the gathering fills.
func (g *gathering) spread() float32 { return geom.Sqrt(float32(max(g.radiusSq, 0) / packing)) }

// room returns the radius that it will fill, if the order's other members are like one of this radius.
func (g *gathering) room(o *order, radius float32) float32 {
	toCome := float64(max(o.members/len(o.targets)-g.count, 0))
	return geom.Sqrt(float32((max(g.radiusSq, 0) + float64(toCome*float64(radius*radius))) / packing))
}

// countGathered adds a settled agent to its order's counts, or with a sign of -1 takes it out.
func (w *World) countGathered(row, sign int) {
	a, o := &w.agents, w.orderAt(row)
	if o == nil || o.changed || a.marks.Rows()[row]&markSettled == 0 {
		return
	}
	if a.state.Rows()[row] == Arrived {
		o.arrived += sign
	}
	g, radius := &o.targets[a.target.Rows()[row]].gathered, float64(a.radius.Rows()[row])
	g.radiusSq += float64(float64(sign) * radius * radius)
	if g.count += sign; g.count == 0 {
		*g = gathering{} // forgets rounding errors
	}
}

// meetsGathering reports whether arrival spreads to an agent that is some way from the goal:
// at once within the room that the group needs, and elsewhere when it can get no further.
func (w *World) meetsGathering(row int, o *order, t *target, distance float32) bool {
	if w.config.Model != Crowd {
		return false
	}
	memory := &w.motion.memory.Rows()[row]
	if !memory.TouchesGathered() && !memory.TouchesArrived() {
		return false
	}
	radius := w.agents.radius.Rows()[row]
	room := t.gathered.room(o, radius)
	if !memory.TouchesGathered() { // another order has the same goal
		return distance <= 2*room && memory.Stalled() > patience
	}
	if w.agents.state.Rows()[row] == Unreachable { // the stranded make no room
		return distance <= room || memory.Stalled() > 0
	}
	// Bodies touch through a thin wall too.
	pos := w.agents.pos(row)
	inside := distance <= room && !w.config.Terrain.Crosses(w.agents.class.Rows()[row], pos, t.area.Clamp(pos))
	return inside || memory.Stalled() > patience+float32(0.4*room/radius)
}

// hasJoined reports whether an agent has reached a point or an area, or met the gathering there.
func (w *World) hasJoined(row int, o *order, t *target) bool {
	pos := w.agents.pos(row)
	distance := t.area.Clamp(pos).Sub(pos).Len()
	switch t.kind {
	case placePoint:
		// Several cannot all stand on the point, so being over it is enough for them.
		return o.members > 1 && distance <= w.agents.radius.Rows()[row] || w.onPoint(row, t.area.Min) || w.meetsGathering(row, o, t, distance)
	case placeArea:
		size := t.area.Size()
		return distance == 0 || w.pressesOn(row, t) || w.meetsGathering(row, o, t, distance+geom.Sqrt(size.X*size.Y/math.Pi))
	default:
		return false
	}
}

// joinedBy returns the target at which an agent has arrived, if more than so many have joined it lately.
func (w *World) joinedBy(row int, surge float32) *target {
	if o := w.orderAt(row); o != nil && w.agents.state.Rows()[row] == Arrived {
		if t := &o.targets[w.agents.target.Rows()[row]]; t.gathered.surge > surge {
			return t
		}
	}
	return nil
}

// drift returns the velocity of an arrived agent. Arrival by touch alone would stop a crowd
// short of its goal, so those who have arrived move on until their middle is on it.
func (w *World) drift(row int) geom.Vec2 {
	t := w.joinedBy(row, loneSurge)
	if t == nil {
		return geom.Vec2{}
	}
	radius, inward, edge := w.agents.radius.Rows()[row], t.area.Center().Sub(w.agents.pos(row)), t.gathered.spread()
	var way geom.Vec2
	if offset := t.gathered.offset; t.gathered.surge <= leastSurge {
		edge = float32(tail*(edge+float32(t.area.Size().Len()/2))) + radius
	} else if offset.LenSq() > radius*radius {
		way = offset.Scale(-0.25 / radius).Limit(1)
	}
	if inward.Len() > edge {
		way = way.Add(inward.Unit())
	}
	return way.Limit(1).Scale(w.agents.maxSpeed.Rows()[row] / 2)
}

// centerGatherings returns a function that finds the middles of the gatherings that are making room.
func (w *World) centerGatherings() func() {
	unit := func() float32 { return w.motion.census.stripHeight / offsetUnit }
	sum := w.overRows(func(s span) {
		perUnit := 1 / unit()
		for row := s.lo; row < s.hi; row++ {
			if t := w.joinedBy(row, leastSurge); t != nil {
				offset := w.agents.pos(row).Sub(t.area.Center()).Scale(perUnit)
				atomic.AddInt64(&t.gathered.sumX, int64(offset.X))
				atomic.AddInt64(&t.gathered.sumY, int64(offset.Y))
			}
		}
	})
	return func() {
		if !w.motion.surging {
			return
		}
		sum()
		w.motion.surging = false
		for i := range w.orders.bySlot {
			for j := range w.orders.bySlot[i].targets {
				g := &w.orders.bySlot[i].targets[j].gathered
				g.offset = geom.V(float32(g.sumX), float32(g.sumY)).Scale(unit() / float32(max(g.count, 1)))
				if g.surge *= max(1-w.config.Dt/surgeTime, 0); g.surge < 0.1 {
					g.surge = 0
				}
				g.sumX, g.sumY, w.motion.surging = 0, 0, w.motion.surging || g.surge > 0
			}
		}
	}
}
