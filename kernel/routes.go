package kernel

import (
	"github.com/throng/throng/flow"
	"github.com/throng/throng/soa"
)

const (
	// An agent with a goal of its own, or a quarry, needs no route while it can see it.
	// It looks once in sightPeriod ticks, as far as sightCells.
	sightPeriod = 8
	sightCells  = 64
	// Beyond this many goals of agents' own in one tick, agents head straight until their turn to look.
	promptGoals = 2048
)

// routing connects agents to the router's routes.
type routing struct {
	router     *flow.Router     // nil where agents head straight for their goals
	wanted     *soa.Outbox[int] // the rows of agents that need a route or a path
	paths      paths
	freshGoals int // goals of agents' own given since the last step
	prepared   flow.Body
	layers     []CostLayer
	links      links
	traffic    traffic
	goals      []flow.Goal // scratch
}

// traveller is all that decides which of an order's routes an agent takes.
type traveller struct {
	body flow.Body
	team Team
}

// leg is an order's route for one kind of traveller.
type leg struct {
	traveller
	route flow.Route
}

func (w *World) startRouting() (err error) {
	if w.config.Model == Crowd && !w.config.Terrain.Endless() {
		w.wanted = soa.NewOutbox[int](w.config.Workers)
		w.router, err = flow.NewRouter(w.config.Terrain, w.pool, flow.Config{
			CacheBytes: w.config.RouteCache, Budget: w.config.RouteBudget, ISA: w.config.ISA,
		})
		w.startPaths()
	}
	return err
}

// allowRouting refuses a call that changes the router, or uses its scratch memory, if that cannot be done now.
func (w *World) allowRouting() error {
	if w.router == nil {
		return ErrNoRoutes
	}
	return w.allow(inSerial)
}

func (w *World) travellerLike(agent Agent) traveller {
	return traveller{flow.Body{Radius: w.router.Fit(agent.Radius), Class: agent.Class}, agent.Team}
}

func (w *World) travellerAt(row int) traveller {
	a := &w.agents
	return w.travellerLike(Agent{Radius: a.radius.Rows()[row], Class: a.class.Rows()[row], Team: a.team.Rows()[row]})
}

func (w *World) bodyAt(row int) flow.Body { return w.travellerAt(row).body }

// survey has the router study the map for an agent's size now, and not in the tick of its first order.
func (w *World) survey(row int) {
	if w.router == nil {
		return
	}
	if body := w.bodyAt(row); body != w.prepared {
		w.prepared = body
		mustSucceed(w.router.Prepare(body))
	}
}

// mustSucceed is for calls whose arguments were checked when the game gave them.
func mustSucceed(err error) {
	if err != nil {
		panic(err)
	}
}

// route is the stage that gives each agent the route it needs, and does the tick's share of route work.
func (w *World) route() func() {
	if w.router == nil {
		return func() {}
	}
	review, tendPaths := w.overRows(w.reviewRoutes), w.tendPaths()
	return func() {
		w.freshGoals = 0
		review()
		opened, routes := false, w.router.Len()
		w.wanted.Drain(func(row int) {
			o, who := w.orderAt(row), w.travellerAt(row)
			if o == nil || o.routeFor(who) == 0 && w.prefersPaths(o, routes) {
				w.openPath(row)
			} else {
				w.openLeg(o, who)
				opened, routes = true, w.router.Len()
			}
		})
		if opened {
			review() // hands out the new legs in parallel: an order may have a million members
		}
		w.router.Update()
		tendPaths()
	}
}

func (w *World) reviewRoutes(s span) {
	a := &w.agents
	marks, slots, turn := a.marks.Rows(), a.slot.Rows(), uint32(w.tick%sightPeriod)
	if soa.Union(marks[s.lo:s.hi])&(markReview|markLooking) == 0 {
		return
	}
	var askedFor *order
	var askedBy traveller
	for i, mark := range marks[s.lo:s.hi] {
		if mark&(markReview|markLooking) == 0 {
			continue
		}
		row := s.lo + i
		if due := mark&markReview != 0 || slots[row]%sightPeriod == turn; !due || w.hasWay(row) {
			continue
		}
		o, who := w.orderAt(row), w.travellerAt(row)
		if o == nil {
			w.wanted.Put(s.chunk, s.worker, row)
			continue
		}
		if a.route.Rows()[row] = o.routeFor(who); a.route.Rows()[row] != 0 {
			continue
		}
		if marks[row] |= markReview; o != askedFor || who != askedBy || w.mayWalk(o) {
			askedFor, askedBy = o, who
			w.wanted.Put(s.chunk, s.worker, row)
		}
	}
}

// pace spreads the work of a flood of new goals of agents' own over several ticks.
func (w *World) pace(row int) {
	marks := &w.agents.marks.Rows()[row]
	if w.freshGoals++; w.router != nil && w.freshGoals > promptGoals && *marks&markReview != 0 {
		*marks = *marks&^markReview | markLooking
	}
}

// hasWay decides whether an agent goes straight, and reports whether it needs no new route.
func (w *World) hasWay(row int) bool {
	a := &w.agents
	marks, o := &a.marks.Rows()[row], w.orderAt(row)
	if *marks &^= markReview; a.path.Rows()[row] != 0 {
		*marks &^= markLooking // a path cuts ahead to the goal by itself
		return true
	}
	if o == nil || o.isPlainChase() {
		*marks |= markLooking
		if w.resting(row) {
			return true
		}
		*marks &^= markStraight
		pos, aim := a.pos(row), w.aimAt(row)
		if within(pos, aim, sightCells*w.config.Terrain.CellSize()) && w.router.InView(w.bodyAt(row), pos, aim) && !w.meetsStanders(row) {
			*marks |= markStraight
			return true
		}
	}
	return a.route.Rows()[row] != 0
}

func (o *order) isPlainChase() bool {
	return len(o.targets) == 1 && o.has(placeAgent) && len(o.weights) == 0
}

// dropRoute leaves an agent with no route or path. If it still has a goal, it gets one in the next step.
func (w *World) dropRoute(row int) {
	a := &w.agents
	w.closePath(row)
	a.route.Rows()[row] = 0
	a.marks.Rows()[row] &^= markReview | markLooking
	if a.intent.Rows()[row] >= toOwnPoint && a.state.Rows()[row].InSpace() {
		a.marks.Rows()[row] |= markReview
	}
}

func (t traveller) request(goals []flow.Goal) flow.Request {
	return flow.Request{Body: t.body, Team: uint8(t.team), Goals: goals}
}

// request describes the order's route for a traveller. It is valid until the next is made.
func (w *World) request(o *order, who traveller) flow.Request {
	w.goals = w.goals[:0]
	for i := range o.targets {
		w.goals = append(w.goals, o.targets[i].region(who.body.Radius))
	}
	request := who.request(w.goals)
	request.Breach, request.Weights, request.Moving = o.breach, o.weights, o.has(placeAgent)
	return request
}

// open can fail only while [flow.MaxRoutes] are open. The agent then heads straight, and asks again.
func (w *World) open(request flow.Request) flow.Route {
	request.Weights = w.traffic.weigh(request.Weights, request.Class)
	route, _ := w.router.Open(request)
	return route
}

func (o *order) routeFor(who traveller) flow.Route {
	for _, l := range o.legs {
		if l.traveller == who {
			return l.route
		}
	}
	return 0
}

func (w *World) openLeg(o *order, who traveller) {
	if o.routeFor(who) != 0 {
		return
	}
	if route := w.open(w.request(o, who)); route != 0 {
		o.legs = append(o.legs, leg{who, route})
	}
}

func (w *World) moveLegs(o *order) {
	for _, l := range o.legs {
		for i := range o.targets {
			if t := &o.targets[i]; t.kind == placeAgent {
				mustSucceed(w.router.MoveGoal(l.route, i, t.region(l.body.Radius)))
			}
		}
	}
}

func (w *World) closeLegs(o *order) {
	for _, l := range o.legs {
		w.router.Release(l.route)
	}
	o.legs = o.legs[:0]
}

// RouteStats counts the route work done so far, and what the router holds now.
func (w *World) RouteStats() flow.Stats {
	if w.router == nil {
		return flow.Stats{}
	}
	return w.router.Stats()
}
