package wire

import (
	"math"

	"github.com/throng/throng/boids"
	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// Stored replays depend on every layout in this file. A new argument needs a new Op, or a new flag.

func (c *codec) call(call *kernel.Call) {
	if upTo(c, "the method", &call.Op, math.MaxUint8); c.err != nil {
		return
	}
	switch op := call.Op; {
	case op >= kernel.OpMove && op <= kernel.OpNote:
		c.orderCall(call)
	case op == kernel.OpSpawn:
		c.agent(&call.Agent)
	case op >= kernel.OpRemove && op <= kernel.OpGuide:
		c.agentCall(call)
	case op >= kernel.OpSetRelation && op <= kernel.OpSetFlockRules:
		c.ruleCall(call)
	case op >= kernel.OpPlace && op <= kernel.OpSetFootprintTarget:
		c.footprintCall(call)
	case op >= kernel.OpAddLink && op <= kernel.OpRemoveCostLayer:
		c.routeCall(call)
	case op >= kernel.OpFill && op <= kernel.OpClearHeight:
		c.groundCall(call)
	default:
		c.fail("this release has no method %d", uint8(op))
	}
}

func (c *codec) orderCall(call *kernel.Call) {
	switch call.Op {
	case kernel.OpMove:
		c.ids(&call.IDs)
		c.goal(&call.Goal)
	case kernel.OpMoveEach:
		c.ids(&call.IDs)
		if c.points(&call.Points); len(call.Points) != len(call.IDs) {
			c.fail("%d agents, but %d goals", len(call.IDs), len(call.Points))
		}
	case kernel.OpNewOrder:
		c.goal(&call.Goal)
	case kernel.OpJoin:
		handle(c, &call.Order, 0)
		c.ids(&call.IDs)
	case kernel.OpRetarget:
		handle(c, &call.Order, 0)
		c.goal(&call.Goal)
	case kernel.OpRelease:
		handle(c, &call.Order, 0)
	case kernel.OpNote:
		c.bytes(&call.Data)
	}
}

func (c *codec) agentCall(call *kernel.Call) {
	handle(c, &call.ID, 0)
	switch call.Op {
	case kernel.OpTeleport, kernel.OpResume, kernel.OpSetVelocity, kernel.OpSetHeading, kernel.OpImpulse, kernel.OpGuide:
		c.vec("Vec", &call.Vec)
	case kernel.OpSetRadius, kernel.OpSetMaxSpeed:
		c.floats("Value", &call.Value)
	case kernel.OpSetTeam:
		c.team(&call.Team)
	case kernel.OpSetTraits:
		c.traits(&call.Traits)
	case kernel.OpSetHandling:
		c.handling(&call.Handling)
	case kernel.OpSetFlock:
		small(c, "a flock", &call.Flock)
	}
}

func (c *codec) ruleCall(call *kernel.Call) {
	switch call.Op {
	case kernel.OpSetRelation:
		c.team(&call.Team)
		c.team(&call.OtherTeam)
		c.relation(&call.Relation)
	case kernel.OpSetPushing:
		c.relation(&call.Relation)
		c.flags("Allowed", &call.Allowed)
	case kernel.OpSetDrag:
		c.class(&call.Class)
		c.floats("drag", &call.Value)
	case kernel.OpNewFlock:
		c.rules(&call.Rules)
	case kernel.OpSetFlockRules:
		small(c, "a flock", &call.Flock)
		c.rules(&call.Rules)
	}
}

func (c *codec) footprintCall(call *kernel.Call) {
	if f := &call.Footprint; call.Op == kernel.OpPlace {
		c.cells(&f.Cells)
		small(c, "a cost", &f.Cost)
		c.flags("Breachable", &f.Breachable)
		c.classes(&f.Classes)
		c.floats("a height", &f.Height)
		return
	}
	c.footprint(&call.FootprintID)
	switch t := &call.FootprintTarget; call.Op {
	case kernel.OpSetFootprintCost:
		small(c, "a cost", &call.Cost)
	case kernel.OpSetFootprintTarget:
		c.team(&t.Team)
		small(c, "a set of layers", &t.Layers)
		c.floats("a priority", &t.Priority)
	}
}

func (c *codec) routeCall(call *kernel.Call) {
	switch call.Op {
	case kernel.OpAddLink:
		c.link(&call.Link)
	case kernel.OpSetLink:
		upTo(c, "a link", &call.LinkID, math.MaxInt32)
		c.link(&call.Link)
	case kernel.OpRemoveLink:
		upTo(c, "a link", &call.LinkID, math.MaxInt32)
	case kernel.OpStampCost:
		c.layer(&call.Layer)
		c.vec("the centre", &call.Vec)
		c.floats("a stamp's radius or cost", &call.Radius, &call.Value)
	case kernel.OpSetCosts:
		c.layer(&call.Layer)
		c.grid(&call.Grid)
	case kernel.OpClearCosts, kernel.OpRemoveCostLayer:
		c.layer(&call.Layer)
	}
}

func (c *codec) groundCall(call *kernel.Call) {
	switch call.Op {
	case kernel.OpFill:
		c.classes(&call.Classes)
		c.cells(&call.Cells)
		small(c, "a cost", &call.Cost)
	case kernel.OpAddObstacle:
		c.points(&call.Points)
		c.classes(&call.Classes)
		c.floats("a height", &call.Value)
	case kernel.OpSetHeight:
		c.cells(&call.Cells)
		c.floats("a height", &call.Value)
	case kernel.OpClearHeight:
		c.cells(&call.Cells)
	}
}

func small[T ~uint8](c *codec, name string, p *T) { upTo(c, name, p, math.MaxUint8) }

func (c *codec) team(p *kernel.Team)         { upTo(c, "a team", p, kernel.MaxTeams-1) }
func (c *codec) relation(p *kernel.Relation) { upTo(c, "a relation", p, uint64(kernel.Ally)) }
func (c *codec) class(p *terrain.Class)      { upTo(c, "a class", p, terrain.NumClasses-1) }
func (c *codec) layer(p *kernel.CostLayer)   { upTo(c, "a cost layer", p, math.MaxInt32) }

func (c *codec) classes(p *terrain.Classes) {
	upTo(c, "a set of classes", p, uint64(terrain.AllClasses))
}

func (c *codec) footprint(p *terrain.FootprintID) { upTo(c, "a footprint", p, math.MaxUint64) }

func (c *codec) goal(goal *kernel.Goal) {
	var parts kernel.GoalParts
	var room [4]kernel.Aim
	if !c.reading {
		parts = goal.Parts(room[:])
	}
	avoids := len(parts.Avoiding) > 0
	c.flags("a goal's flags", &parts.Any, &parts.Breaching, &avoids)
	if parts.Any {
		list(c, "the number of places in a goal", &parts.Aims, 1, kernel.MaxPlaces)
	} else if c.reading {
		parts.Aims = room[:1]
	}
	for i := range parts.Aims {
		c.aim(&parts.Aims[i], parts.Any)
	}
	if avoids {
		list(c, "the number of layers to avoid", &parts.Avoiding, 5, math.MaxInt32)
	}
	for i := range parts.Avoiding {
		c.layer(&parts.Avoiding[i].Layer)
		c.floats("a layer's weight", &parts.Avoiding[i].Scale)
	}
	if len(parts.Aims) == 0 || avoids && len(parts.Avoiding) == 0 {
		c.fail("a goal has an empty list")
	}
	if c.reading {
		*goal = parts.Goal()
	}
}

func (c *codec) aim(a *kernel.Aim, amongOthers bool) {
	if upTo(c, "the kind of goal", &a.Kind, uint64(kernel.AimChase)); amongOthers && a.Kind < kernel.AimTo {
		c.fail("Any takes only places")
	}
	switch a.Kind {
	case kernel.AimDrive, kernel.AimTo:
		c.vec("a goal", &a.Vec)
	case kernel.AimInto, kernel.AimExit:
		c.vec("an area's corner", &a.Area.Min)
		c.vec("an area's corner", &a.Area.Max)
	case kernel.AimNear:
		c.footprint(&a.Target.Footprint)
		c.floats("reach", &a.Reach)
	case kernel.AimChase:
		handle(c, &a.Target.Agent, 0)
		c.floats("reach", &a.Reach)
	}
}

// isSet tells -0 from 0, as the hash does.
func isSet(values ...float32) bool {
	var bits uint32
	for _, value := range values {
		bits |= math.Float32bits(value)
	}
	return bits != 0
}

func isSetVec(v geom.Vec2) bool { return isSet(v.X, v.Y) }

// agent leaves out the parts that most agents lack.
func (c *codec) agent(a *kernel.Agent) {
	moves, heads := isSetVec(a.Vel), isSetVec(a.Heading)
	follows, flocks := a.Order != 0, a.Flock != 0
	hasTraits := a.Traits != kernel.Traits{} || isSet(a.Traits.Mass)
	hasHandling := a.Handling.Sampled || isSet(a.Handling.Accel, a.Handling.TurnRate, a.Handling.TimeGap)
	c.flags("an agent's flags", &moves, &follows, &flocks, &hasTraits, &hasHandling, &heads)
	c.vec("a position", &a.Pos)
	c.floats("a radius or a speed", &a.Radius, &a.MaxSpeed)
	c.team(&a.Team)
	c.class(&a.Class)
	if moves {
		c.vec("a velocity", &a.Vel)
	}
	if follows {
		handle(c, &a.Order, 0)
	}
	if flocks {
		small(c, "a flock", &a.Flock)
	}
	if hasTraits {
		c.traits(&a.Traits)
	}
	if hasHandling {
		c.handling(&a.Handling)
	}
	if heads {
		c.vec("a heading", &a.Heading)
	}
}

func (c *codec) traits(t *kernel.Traits) {
	c.floats("a mass", &t.Mass)
	signed(c, "a priority", &t.Priority, 8)
	small(c, "a set of layers", &t.Layers)
	small(c, "a set of layers", &t.Ignores)
}

func (c *codec) handling(h *kernel.Handling) {
	c.floats("a value of Handling", &h.Accel, &h.TurnRate, &h.TimeGap)
	c.flags("Sampled", &h.Sampled)
}

func (c *codec) rules(r *boids.Rules) {
	c.floats("a rule", &r.Range, &r.Space, &r.Separation, &r.Alignment, &r.Cohesion, &r.Seek, &r.Budget, &r.Cruise)
}

func (c *codec) link(l *kernel.Link) {
	c.vec("a link's end", &l.From)
	c.vec("a link's end", &l.To)
	c.floats("a link's cost, time or radius", &l.Cost, &l.Time, &l.MaxRadius)
	c.flags("a link's flags", &l.TwoWay, &l.Off)
	upTo(c, "a set of teams", &l.Teams, math.MaxUint64)
	upTo(c, "a set of teams", &l.Owners, math.MaxUint64)
	c.classes(&l.Classes)
}

func (c *codec) grid(g *flow.Grid) {
	c.vec("a grid's origin", &g.Origin)
	c.floats("a grid's step", &g.Step)
	upTo(c, "a grid's width", &g.Width, math.MaxInt)
	list(c, "the number of costs", &g.Values, 4, math.MaxInt32)
	for i := range g.Values {
		c.bits(&g.Values[i]) // a World takes NaN for zero
	}
}
