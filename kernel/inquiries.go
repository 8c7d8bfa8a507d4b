package kernel

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// Heading returns the way on for an agent, as its route stands. The status is NoRoute for one that has no goal
// or has yet to be routed, and Ready for one that needs no route. It only reads.
func (w *World) Heading(id ID) (flow.Heading, error) {
	row, err := w.find(id)
	if err != nil {
		return flow.Heading{}, err
	}
	a := &w.agents
	switch o := w.orderAt(row); {
	case a.intent.Rows()[row] < toOwnPoint, !a.state.Rows()[row].InSpace(), o != nil && (o.changed || len(o.targets) == 0):
		return flow.Heading{}, nil
	case w.router == nil, a.marks.Rows()[row]&markStraight != 0, o == nil && w.resting(row):
		way := w.aimAt(row).Sub(a.pos(row))
		return flow.Heading{Dir: way.Unit(), Distance: way.Len(), Status: flow.Ready}, nil
	}
	h := w.router.Sample(flow.Onlooker, a.route.Rows()[row], a.pos(row))
	if path := a.path.Rows()[row]; path != 0 {
		h = w.paths.planner.Heading(path, a.pos(row), h)
	}
	return h, nil
}

// Way returns the direction and the distance to an order's goal, for an agent like the given one at like.Pos.
// Where no field is ready it works the route out, outside the budget. It changes nothing, so one player's
// interface may call it. In a parallel stage use [Batch.Way]; for agents themselves, [View.Remaining].
func (w *World) Way(handle Order, like Agent) (flow.Heading, error) {
	if err := w.allow(inSerial); err != nil {
		return flow.Heading{}, err
	}
	h, o, err := w.sampleWay(flow.Onlooker, handle, like)
	if err != nil || h.Status == flow.Ready || h.Status == flow.AtLink {
		return h, err
	}
	route, err := w.router.Preview(w.request(o, w.travellerLike(like)), like.Pos)
	h = flow.Heading{Distance: route.Cost, Status: flow.Ready}
	if len(route.Path) > 1 {
		h.Dir = route.Path[1].Sub(route.Path[0]).Unit()
	}
	if !route.Arrives {
		h.Status = flow.Stranded
	}
	return h, err
}

// Way is [World.Way] within the route budget. Where no field is ready, the status is Pending or Coarse
// and the answer an estimate, and the field is made ready for a later tick.
func (b *Batch) Way(handle Order, like Agent) (flow.Heading, error) {
	h, o, err := b.world.sampleWay(b.Worker, handle, like)
	if err != nil || h.Status != flow.NoRoute {
		return h, err
	}
	like.Order = handle
	b.world.commands.Put(b.chunk, b.Worker, command{kind: commandPlan, agent: like})
	return o.straightWay(like, flow.Pending), nil
}

// sampleWay gives the status NoRoute if the order has no route yet for such an agent.
func (w *World) sampleWay(worker int, handle Order, like Agent) (flow.Heading, *order, error) {
	o, err := w.inquire(handle, like)
	switch {
	case err != nil:
		return flow.Heading{}, nil, err
	case w.router == nil:
		return o.straightWay(like, flow.Ready), o, nil
	}
	return w.router.Sample(worker, o.routeFor(w.travellerLike(like)), like.Pos), o, nil
}

func (o *order) straightWay(like Agent, status flow.Status) flow.Heading {
	goal := o.targets[o.nearest(like.Pos, like.Radius)].region(like.Radius)
	way := goal.Nearest(like.Pos).Sub(like.Pos)
	return flow.Heading{Dir: way.Unit(), Distance: way.Len(), Status: status}
}

// inquire checks the arguments of a question about an order.
func (w *World) inquire(handle Order, agents ...Agent) (*order, error) {
	err := w.checkOrder(handle)
	for _, agent := range agents {
		err = cmp.Or(err, w.checkAgent(agent))
	}
	if err != nil {
		return nil, err
	}
	if o := &w.orders.bySlot[handle.slot()]; len(o.targets) > 0 {
		return o, nil
	}
	return nil, fmt.Errorf("all that order %v led to is gone: %w", handle, ErrStale)
}

// plan opens an order's route for agents like the given one, unless the order has gone.
func (w *World) plan(like Agent) {
	if o, err := w.inquire(like.Order); err == nil {
		w.openLeg(o, w.travellerLike(like))
	}
}

// Preview returns the route that an agent like the given one would take to a goal,
// if the footprints were placed. It changes nothing, and is outside the route budget.
func (w *World) Preview(goal Goal, like Agent, footprints ...terrain.Footprint) (flow.Preview, error) {
	if err := cmp.Or(w.allowRouting(), w.checkPlaces(&goal), w.checkAgent(like)); err != nil {
		return flow.Preview{}, err
	}
	draft := order{orderState: orderState{breach: goal.breach}, targets: w.appendTargets(nil, &goal), weights: goal.weights}
	return w.router.Preview(w.request(&draft, w.travellerLike(like)), like.Pos, footprints...)
}

// WouldCut reports whether a footprint would cover, or cut off from an order's goal, any member that is on
// its way there, or an agent like any of the spawns. It changes nothing, and is outside the route budget.
func (w *World) WouldCut(footprint terrain.Footprint, handle Order, spawns ...Agent) (bool, error) {
	o, err := w.inquire(handle, spawns...)
	if err := cmp.Or(w.allowRouting(), err); err != nil {
		return false, err
	}
	var parties parties
	for _, spawn := range spawns {
		parties.add(w.travellerLike(spawn), spawn.Pos)
	}
	for row, state := range w.agents.state.Rows() {
		if w.orderAt(row) == o && state.InSpace() && (state != Arrived || o.changed) {
			parties.add(w.travellerAt(row), w.agents.pos(row))
		}
	}
	for _, c := range w.links.crossings {
		if row, ok := w.Row(c.agent); ok && w.orderAt(row) == o {
			parties.add(w.travellerAt(row), c.exit)
		}
	}
	for _, p := range parties {
		if cut, err := w.router.WouldCut(w.request(o, p.traveller), footprint, p.points); cut || err != nil {
			return cut, err
		}
	}
	return false, nil
}

// parties is points, grouped by who would travel from them.
type parties []party

type party struct {
	traveller
	points []geom.Vec2
}

func (s *parties) add(who traveller, point geom.Vec2) {
	i := slices.IndexFunc(*s, func(p party) bool { return p.traveller == who })
	if i < 0 {
		i, *s = len(*s), append(*s, party{traveller: who})
	}
	(*s)[i].points = append((*s)[i].points, point)
}
