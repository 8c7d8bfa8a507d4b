package kernel

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// Goal is what agents are told to do. The zero Goal is Stop.
type Goal struct {
	kind     goalKind
	velocity geom.Vec2
	only     [1]place // holds the usual single place, so that making a goal allocates nothing
	several  []place
	breach   bool
	weights  []flow.Weight
}

type goalKind uint8

const (
	goalStop goalKind = iota
	goalHold
	goalDrive
	goalPlace
	goalSeveral
)

// place is one destination of a goal.
type place struct {
	kind      placeKind
	area      geom.Rect // for a point or an agent, both corners are the centre
	girth     float32   // the radius of the agent
	reach     float32   // between surfaces
	agent     ID
	footprint terrain.FootprintID
}

type placeKind uint8

const (
	placeNone placeKind = iota
	placePoint
	placeArea
	placeExit
	placeFootprint // from here on, a place is a thing, which can vanish
	placeAgent
)

func goalAt(p place) Goal { return Goal{kind: goalPlace, only: [1]place{p}} }

func pointArea(p geom.Vec2) geom.Rect { return geom.Rect{Min: p, Max: p} }

// To sends agents to one shared point. They gather round it and stop.
func To(point geom.Vec2) Goal { return goalAt(place{kind: placePoint, area: pointArea(point)}) }

// Into sends agents to an area. Each stops when its centre is inside, or beside the others once it is full.
func Into(area geom.Rect) Goal { return goalAt(place{kind: placeArea, area: area}) }

// Exit sends agents to an area, and removes each when its centre is inside.
func Exit(area geom.Rect) Goal { return goalAt(place{kind: placeExit, area: area}) }

// Near sends agents to within reach of a footprint, measured between surfaces. They count as arrived
// for as long as they are in reach. If the footprint is lifted, they get an EventLost.
func Near(footprint terrain.FootprintID, reach float32) Goal {
	return goalAt(place{kind: placeFootprint, footprint: footprint, reach: reach})
}

// Chase keeps agents within reach of another, measured between surfaces. They count as arrived
// for as long as they are in reach. If it is removed or suspended, they get an EventLost.
func Chase(target ID, reach float32) Goal {
	return goalAt(place{kind: placeAgent, agent: target, reach: reach})
}

// Any sends each agent to whichever of several places is nearest by route. [Event.Target] tells which,
// counting from 0 through the goals, and through those of any Any among them. What one of them breaches
// or avoids counts for all.
func Any(goals ...Goal) Goal {
	all := Goal{kind: goalSeveral}
	for i := range goals {
		all.several = append(all.several, goals[i].places()...)
		all.breach, all.weights = all.breach || goals[i].breach, append(all.weights, goals[i].weights...)
	}
	return all
}

// Drive gives agents a constant preferred velocity, with no routing and no arrival.
func Drive(velocity geom.Vec2) Goal { return Goal{kind: goalDrive, velocity: velocity} }

// Hold keeps agents where they are, whatever pushes them.
func Hold() Goal { return Goal{kind: goalHold} }

// Stop makes agents idle.
func Stop() Goal { return Goal{} }

// Breaching returns the goal with routes that may lead through breachable footprints, at their cost.
// An agent that comes up against one gets an EventBreach. Others treat such footprints as walls.
func (g Goal) Breaching() Goal {
	g.breach = true
	return g
}

// Avoiding returns the goal with routes that also pay a layer's costs, times weight.
func (g Goal) Avoiding(layer CostLayer, weight float32) Goal {
	g.weights = append(slices.Clip(g.weights), flow.Weight{Layer: layer, Scale: weight})
	return g
}

func (g *Goal) isPlace() bool { return g.kind >= goalPlace }

// places returns one of kind placeNone for a goal that is no place.
func (g *Goal) places() []place {
	if g.kind == goalSeveral {
		return g.several
	}
	return g.only[:]
}

func (w *World) checkGoal(g *Goal) error {
	if !g.isPlace() {
		return cmp.Or(checkVelocity(g.velocity), w.checkWeights(g.weights))
	}
	return w.checkPlaces(g)
}

// checkPlaces checks the goal of an Order.
func (w *World) checkPlaces(g *Goal) error {
	places := g.places()
	if slices.ContainsFunc(places, func(p place) bool { return p.kind == placeNone }) {
		return invalid("an order needs a place to go to: give Drive, Hold and Stop to Move by themselves")
	}
	err := checkRange("the number of places in a goal", len(places), 1, MaxPlaces)
	for i := 0; err == nil && i < len(places); i++ {
		err = w.checkPlace(&places[i])
	}
	return cmp.Or(err, w.checkWeights(g.weights))
}

func (w *World) checkWeights(weights []flow.Weight) (err error) {
	for _, weight := range weights {
		err = cmp.Or(err, w.checkLayer(weight.Layer), checkRange("a layer's weight", weight.Scale, 0, flow.MaxExtraCost))
	}
	return err
}

func (w *World) checkPlace(p *place) error {
	var err error
	switch p.kind {
	case placeArea, placeExit:
		err = checkArea(p.area)
	case placeAgent:
		err = w.checkIDs(p.agent)
	case placeFootprint:
		_, err = w.findFootprint(p.footprint)
	default:
		err = checkGoalPoint(p.area.Min)
	}
	return cmp.Or(err, checkRange("reach", p.reach, 0, MaxCoord))
}

func (w *World) findFootprint(id terrain.FootprintID) (geom.Rect, error) {
	footprint, ok := w.config.Terrain.Footprint(id)
	if !ok {
		return geom.Rect{}, fmt.Errorf("stale footprint %d: %w: %w", id, terrain.ErrNoFootprint, ErrStale)
	}
	return w.config.Terrain.Area(footprint.Cells), nil
}

func checkGoalPoint(p geom.Vec2) error { return checkVec("goal", p, MaxCoord) }

func checkArea(area geom.Rect) error {
	err := cmp.Or(checkVec("an area's corner", area.Min, MaxCoord), checkVec("an area's corner", area.Max, MaxCoord))
	if err == nil && (area.Min.X >= area.Max.X || area.Min.Y >= area.Max.Y) {
		return invalid("the area from %v to %v is empty: its first corner must be the lower in x and y", area.Min, area.Max)
	}
	return err
}
