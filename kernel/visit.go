package kernel

import (
	"fmt"
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/internal/state"
)

// The names in this file, and those of the fields of the types that it visits, are part of the snapshot format.
const (
	worldScope      = "world"
	columnScope     = "column"
	stateScope      = "state"
	influenceScope  = "influence"
	attachmentScope = "attachment"

	kernelPrefix = "kernel." // of the kernel's own columns
	guideColumn  = kernelPrefix + "guide"
)

// visiting returns the World's Visitor, ready for a pass.
func (w *World) visiting() *state.Visitor {
	if w.visitAll == nil {
		w.visitAll = w.visit
	}
	w.visitor.Runner = w.pool
	if w.access == inParallel {
		w.visitor.Runner = nil
	}
	return &w.visitor
}

// visit declares all simulation state. It serves the hash, snapshots, their files and their differences alike.
func (w *World) visit(v *state.Visitor) {
	v.Enter(worldScope)
	w.visitSettings(v)
	state.Value(v, "tick", &w.tick)
	state.Value(v, "relations", &w.relations)
	if !v.Hashing() {
		state.Slice(v, "events", &w.events)
	}
	w.config.Terrain.Visit(v)
	w.edits.Visit(v, "edits", w.config.Terrain)
	w.visitMotion(v)
	w.visitGuides(v)
	w.agents.table.Visit(v, columnScope)
	w.orders.visit(v)
	w.visitRouting(v)
	w.footprints.visit(v)
	w.visitInfluence(v)
	w.visitGame(v)
	if v.Loading() {
		w.agentIndex().Reset()
		w.footprintIndex().Reset()
	}
}

// leaveWorkingsUnhashed spares the hash, which is bound by memory, the columns that only hold what a stage
// has worked out from hashed state. A difference in one of them shows in the velocities.
func (w *World) leaveWorkingsUnhashed() {
	a := &w.agents
	workings := []interface{ LeaveUnhashed() }{a.prefX, a.prefY, a.remaining, a.route, a.path, a.breaching}
	if c := w.motion.crowd; c != nil {
		workings = append(workings, c.bearing, c.purpose)
	}
	for _, column := range workings {
		column.LeaveUnhashed()
	}
}

// settings is the part of a Config that affects results.
type settings struct {
	Seed                                           uint64
	MaxNeighbors, RouteBudget, RouteCache          int
	Dt, NeighborDist, TimeHorizon, ObstacleHorizon float32
	Model                                          Model
	NoCongestion                                   bool
}

func settingsOf(c *Config) settings {
	return settings{c.Seed, c.MaxNeighbors, c.RouteBudget, c.RouteCache, c.Dt, c.NeighborDist, c.TimeHorizon, c.ObstacleHorizon, c.Model, c.NoCongestion}
}

func (s settings) config() Config {
	return Config{
		Seed: s.Seed, MaxNeighbors: s.MaxNeighbors, RouteBudget: s.RouteBudget, RouteCache: s.RouteCache, Dt: s.Dt, NeighborDist: s.NeighborDist,
		TimeHorizon: s.TimeHorizon, ObstacleHorizon: s.ObstacleHorizon, Model: s.Model, NoCongestion: s.NoCongestion,
	}
}

func (w *World) visitSettings(v *state.Visitor) {
	own := settingsOf(&w.config)
	saved := own
	if state.Value(v, "config", &saved); saved != own {
		d := state.CompareValues(saved, own)
		v.Refuse(fmt.Errorf("%w: its %s is %s, and the world's %s", ErrMismatch, d.Path, d.A, d.B))
	}
}

// visitMotion comes before the columns, since a load may add and drop some.
func (w *World) visitMotion(v *state.Visitor) {
	m, table := w.motion, w.agents.table
	state.Value(v, "surging", &m.surging)
	if m.crowd != nil {
		state.Value(v, "noPushing", &m.noPushing)
	}
	if !v.Hashing() {
		state.Value(v, "census", &m.census.sizes)
		if m.crowd != nil {
			state.Value(v, "layered", &m.layered)
		}
	}

	handled := m.handling != nil
	if state.Value(v, "handled", &handled); handled {
		state.Value(v, "drag", &w.handling().drag)
	} else if h := m.handling; h != nil {
		table.Drop(h.of.Name(), h.courses.Name(), h.speeds.Name(), h.traits.Name())
		m.handling = nil
	}

	f := &m.flocks
	switch state.Slice(v, "flocks", &f.rules); {
	case !v.Loading():
	case len(f.rules) > 0 || w.config.Model == Boids:
		for _, rules := range f.rules {
			v.Check("a flock", rules.Check())
		}
		f.start(w)
		f.solver.SetRules(f.rules)
	case f.of != nil:
		table.Drop(f.of.Name(), f.vx.Name(), f.vy.Name())
		*f = flocks{}
	}
}

// visitGuides never drops the column, which the game holds.
func (w *World) visitGuides(v *state.Visitor) {
	defer v.Enter(v.Enter(columnScope))
	if v.Loading() && v.Has(guideColumn) {
		w.Guides()
	}
}

// dropGuides undoes Guides, for a load that has failed.
func (w *World) dropGuides() {
	w.agents.table.Drop(guideColumn)
	w.guides, w.gameDigest = nil, w.gameDigest-digestOf[Guide](columnScope, guideColumn)
	w.gameData = slices.DeleteFunc(w.gameData, func(d gameData) bool { return d.name == guideColumn })
	at := slices.IndexFunc(w.times, func(t StageTime) bool { return t.Name == "guide" })
	w.stages, w.times = slices.Delete(w.stages, at, at+1), slices.Delete(w.times, at, at+1)
}

func (s *orders) visit(v *state.Visitor) {
	defer v.Enter(v.Enter("orders"))
	s.handles.Visit(v, "orders")
	state.Slice(v, "changed", &s.changed)
	if v.Loading() {
		s.handles.Relink()
		n := s.handles.Slots()
		s.bySlot, s.exits, s.tracking = slices.Grow(s.bySlot, max(n-len(s.bySlot), 0))[:n], 0, 0
		for i := range s.bySlot {
			o := &s.bySlot[i]
			*o = order{targets: o.targets[:0], weights: o.weights[:0], legs: o.legs[:0]}
		}
	}
	for _, id := range s.handles.IDs() {
		o := &s.bySlot[id.Slot()]
		state.Value(v, "order", &o.orderState)
		state.Slice(v, "targets", &o.targets)
		state.Slice(v, "weights", &o.weights)
		if state.Slice(v, "legs", &o.legs); v.Loading() {
			s.tally(o, +1)
		}
	}
}

func (w *World) visitRouting(v *state.Visitor) {
	r := &w.routing
	state.Value(v, "freshGoals", &r.freshGoals)
	if r.router == nil {
		return
	}
	r.router.Visit(v)
	state.Slice(v, "costLayers", &r.layers)
	state.Slice(v, "links.durations", &r.links.durations)
	state.Slice(v, "links.crossings", &r.links.crossings)
	state.Slice(v, "links.gates", &r.links.gates)
	state.Slice(v, "held", &r.traffic.held)
	if r.traffic.congestion != nil {
		r.traffic.congestion.Visit(v)
	}
	r.paths.planner.Visit(v)
	if v.Loading() {
		r.prepared = flow.Body{}
	}
}

// restartRoutes follows a load from another version of the simulation, which leaves the router with no routes.
func (w *World) restartRoutes(v *state.Visitor) {
	a := &w.agents
	if w.motion.census.stale = true; w.motion.crowd != nil {
		w.motion.layered = true
	}
	if w.router == nil {
		return
	}
	for i := range w.orders.bySlot {
		w.orders.bySlot[i].legs = nil
	}
	clear(a.route.Rows())
	clear(a.path.Rows())
	for row := range w.Len() {
		v.Check("an agent", w.checkBody(row))
		w.dropRoute(row)
		w.survey(row)
	}
}

func (t *footprintTargets) visit(v *state.Visitor) {
	state.Slice(v, "footprintTargets", &t.list)
	if state.Slice(v, "footprintPriorities", &t.priority); v.Loading() {
		t.x, t.y = t.x[:0], t.y[:0]
		for _, target := range t.list {
			t.x, t.y = append(t.x, target.body.Core.Min.X), append(t.y, target.body.Core.Min.Y)
		}
	}
}

func (w *World) visitGame(v *state.Visitor) {
	defer v.Enter(v.Enter(stateScope))
	for _, s := range w.states {
		s.visit(v)
	}
	if !v.Loading() {
		for _, e := range w.carried {
			v.Replay(e)
		}
	}
}

// digestOf stands for a column or a state of the game's in the digest of its set-up.
func digestOf[T any](scope, name string) uint64 {
	return state.Mix(state.Key{Scope: scope, Name: name}.Digest() + state.MustTypeOf[T]().Digest())
}
