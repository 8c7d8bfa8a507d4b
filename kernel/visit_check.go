package kernel

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/throng/throng/boids"
	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid"
	"github.com/throng/throng/internal/state"
	"github.com/throng/throng/soa"
)

// An agent can walk beyond MaxCoord, and be pushed faster than MaxSpeed, but not as far as these.
const farthest, fastest = 1e17, 1e12

const reachOfMaps = 1e9 // the furthest point that a router takes

// checkState refuses a state that was loaded, and that no calls could have led to.
func (w *World) checkState(v *state.Visitor) {
	v.Require(w.Len() <= MaxAgents, "there are too many agents")
	v.Require(len(w.motion.flocks.rules) <= boids.MaxFlocks, "there are too many flocks")
	for row, id := range w.agents.table.IDs() {
		if err := cmp.Or(w.checkBody(row), w.checkConduct(row)); err != nil {
			v.Check(fmt.Sprint("agent ", id), err)
		}
	}
	w.checkOrders(v)
	w.checkMotion(v)
	if w.router != nil {
		w.checkRoutes(v)
		w.checkLinks(v)
	}
	t, last := &w.footprints, footprintTarget{}
	v.Require(len(t.priority) == len(t.list) && !slices.ContainsFunc(t.priority, func(p float32) bool { return !geom.Finite(p) }), "a footprint has no priority")
	for _, target := range t.list {
		area := target.body.Core
		v.Check("a footprint", cmp.Or(checkVec("a corner", area.Min, farthest), checkVec("a corner", area.Max, farthest), checkTeam(Team(target.body.Team))))
		v.Require(target.id > last.id && target.body.Radius == 0 && area.Min.X < area.Max.X && area.Min.Y < area.Max.Y, "a footprint is out of place")
		last = target
	}
}

func (w *World) checkBody(row int) error {
	a, reach := &w.agents, float32(farthest)
	if w.router != nil {
		reach = reachOfMaps
	}
	return cmp.Or(
		checkVec("position", a.pos(row), reach), checkVec("velocity", a.vel(row), fastest), w.checkRadius(a.radius.Rows()[row]),
		checkSpeed(a.maxSpeed.Rows()[row]), checkTeam(a.team.Rows()[row]), checkClass(a.class.Rows()[row]),
	)
}

func (w *World) checkConduct(row int) error {
	a := &w.agents
	doing, what, flags := a.state.Rows()[row], a.intent.Rows()[row], a.flags.Rows()[row]
	handling, heading := w.handlingAt(row)
	reach := float32(MaxCoord)
	if what == guided { // its goal is where it was
		reach = farthest
	}
	switch {
	case doing > Crossing || what > onOrder || doing.InSpace() != (flags&flagSuspended == 0):
		return invalid("its state is %v, with the flags %#x and the intent %d", doing, flags, what)
	case what == guided && w.motion.handling == nil, w.router == nil && (doing == Crossing || a.route.Rows()[row] != 0 || a.path.Rows()[row] != 0):
		return invalid("it needs what this world lacks")
	}
	return cmp.Or(
		checkVec("goal", a.goal.Rows()[row], reach), w.checkFlock(w.flockAt(row)), w.checkTraits(w.traitsAt(row)),
		w.checkHandling(handling), checkVec("heading", heading, 2),
	)
}

func (w *World) checkMotion(v *state.Visitor) {
	c := &w.motion.census
	sized := c.stripHeight >= grid.StripHeight(MinRadius) && c.stripHeight <= grid.StripHeight(MaxRadius)
	v.Require(c.stale && c.stripHeight == 0 || sized, "the sizes of the agents are miscounted")
	v.Check("the sizes of the agents", cmp.Or(checkRange("the least", c.smallest, 0, MaxRadius), checkRange("the greatest", c.largest, 0, MaxRadius)))
	if h := w.motion.handling; h != nil {
		v.Check("handling", w.needCrowd("handling"))
		for _, drag := range h.drag {
			v.Check("handling", checkRange("drag", drag, 0, 1))
			v.Require(drag == 0 || w.router != nil, "there is drag, but no cells")
		}
	}
}

func (w *World) checkOrders(v *state.Visitor) {
	a, s := &w.agents, &w.orders
	members := make([]int, len(s.bySlot))
	for row, what := range a.intent.Rows() {
		if slot := a.order.Rows()[row]; what == onOrder {
			v.Require(int(slot) < len(members) && s.bySlot[slot].handle != 0, "an agent follows an order that does not exist")
			o, settled := &s.bySlot[slot], a.marks.Rows()[row]&markSettled != 0 || a.state.Rows()[row] == Arrived
			v.Require(o.changed || !settled || int(a.target.Rows()[row]) < len(o.targets), "an agent has arrived at a place that its order lacks")
			members[slot]++
		}
	}
	changed := make([]bool, len(s.bySlot))
	for _, slot := range s.changed {
		v.Require(int(slot) < len(changed), "an order that does not exist has changed")
		changed[slot] = true
	}
	for _, id := range s.handles.IDs() {
		o := &s.bySlot[id.Slot()]
		v.Require(soa.ID(o.handle) == id && o.members == members[id.Slot()] && (!o.changed || changed[id.Slot()]), "an order has lost track of its members")
		v.Require(len(o.targets) <= MaxPlaces && (w.router != nil || len(o.legs) == 0), "an order has too many places or routes")
		var kinds uint8
		for i := range o.targets {
			v.Check("an order", o.targets[i].check())
			kinds |= 1 << o.targets[i].kind
		}
		v.Require(kinds == o.kinds, "an order has lost track of its places")
		v.Check("an order", w.checkWeights(o.weights))
	}
}

func (t *target) check() error {
	g := &t.gathered
	if t.area.Min.X > t.area.Max.X || t.area.Min.Y > t.area.Max.Y {
		return checkArea(t.area)
	}
	return cmp.Or(
		checkRange("the kind of a place", t.kind, placePoint, placeAgent), checkVec("a corner", t.area.Min, reachOfMaps), checkVec("a corner", t.area.Max, reachOfMaps),
		checkRange("girth", t.girth, 0, MaxRadius), checkRange("reach", t.reach, 0, MaxCoord), checkRange("the number of a place", t.number, 0, MaxPlaces),
		checkRange("a gathering's size", g.radiusSq, -1e20, 1e20), checkRange("a gathering's surge", g.surge, 0, farthest), checkVec("a gathering's middle", g.offset, 1e30),
	)
}

// checkRoutes makes sure that each use of a route has an owner, who will release it once.
func (w *World) checkRoutes(v *state.Visitor) {
	owners := map[flow.Route]int{}
	w.checkPaths(v, owners)
	for i := range w.orders.bySlot {
		o := &w.orders.bySlot[i]
		for _, l := range o.legs {
			request, _ := w.router.Uses(l.route)
			v.Require(len(request.Goals) == len(o.targets) && request.Moving == o.has(placeAgent), "an order's route leads elsewhere")
			v.Require(l.body.Radius > 0 && l.body.Radius <= 2*MaxRadius, "an order's route is for no body")
			owners[l.route]++
		}
	}
	for route, count := range owners {
		_, users := w.router.Uses(route)
		v.Require(users >= count, "a route is in use, but not open")
	}
	layers := append([]CostLayer{w.traffic.heldLayer}, w.layers...)
	if w.traffic.congestion != nil {
		layers = append(layers, w.traffic.congestion.Layer)
	}
	slices.Sort(layers)
	for i, layer := range layers {
		v.Require(w.router.HasLayer(layer) && (i == 0 || layer != layers[i-1]), "a cost layer is missing")
	}
}

// checkPaths also counts the users of the fields that paths have borrowed.
func (w *World) checkPaths(v *state.Visitor, owners map[flow.Route]int) {
	a, planner, count := &w.agents, w.paths.planner, 0
	for row, path := range a.path.Rows() {
		if path == 0 {
			continue
		}
		o := w.orderAt(row)
		v.Require(planner.Owner(path) == a.table.IDs()[row], "an agent follows a path that is not its own")
		v.Require(a.intent.Rows()[row] == toOwnPoint || o != nil && (o.changed || len(o.targets) == 1), "a path leads to no goal")
		if count++; planner.Field(path) != 0 {
			owners[planner.Field(path)]++
		}
	}
	v.Require(count == planner.Len(), "the paths are miscounted")
}

func (w *World) checkLinks(v *state.Visitor) {
	l, last := &w.links, LinkID(0)
	v.Require(len(l.durations) == w.router.LinkCount(), "the links are miscounted")
	for _, d := range l.durations {
		_, err := w.router.Link(d.id)
		v.Require(err == nil && d.id > last, "a link is missing")
		last = d.id
	}
	for i := range l.gates {
		g := &l.gates[i]
		routed, err := w.router.Link(g.id)
		v.Require(err == nil && routed == w.routed(&g.link), "a gate does not match its link")
	}
	for _, c := range l.crossings {
		v.Check("the end of a link", w.checkPosition(c.exit))
	}
}
