package kernel

import (
	"cmp"
	"sync/atomic"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/steer"
	"github.com/throng/throng/terrain"
)

// Handling is how an agent drives in the Crowd model. The zero value starts, stops and turns at once.
type Handling = steer.Handling

// The limits of Handling.
const (
	MinAccel    = 1e-6
	MaxAccel    = 1e9
	MinTurnRate = 1e-3
	MaxTurnRate = 1e3
)

// Pedestrian returns a person, in metres and seconds. docs/pedestrians.md sets it against measured crowds.
func Pedestrian() Agent {
	return Agent{Radius: 0.2, MaxSpeed: 1.34, Handling: Handling{TimeGap: 0.5}}
}

// handling is what a World needs once it has used a Handling, drag, an impulse or Guide. Until then it costs nothing.
type handling struct {
	of      *soa.Column[Handling]
	courses *soa.Column[steer.Course]
	drag    [terrain.NumClasses]float32

	// These are worked out afresh in every tick, and stand in for the agents' own.
	speeds  *soa.Column[float32]
	traits  *soa.Column[Traits]
	guiding atomic.Bool

	prepare, place func()
}

// handling returns the World's, and starts it if need be.
func (w *World) handling() *handling {
	if table := w.agents.table; w.motion.handling == nil {
		w.motion.handling = &handling{
			of:      soa.AddColumn[Handling](table, "kernel.handling"),
			courses: soa.AddColumn[steer.Course](table, "kernel.course"),
			speeds:  soa.AddLocalColumn[float32](table, "kernel.speedNow"),
			traits:  soa.AddLocalColumn[Traits](table, "kernel.traitsNow"),
			prepare: w.overRows(w.prepareHandling), place: w.overRows(w.placeGuided),
		}
	}
	return w.motion.handling
}

// SetHandling changes how an agent drives. One that gains a turn rate heads the way that it is moving.
func (w *World) SetHandling(id ID, handling Handling) error {
	if w.observed() {
		return w.tell(Call{Op: OpSetHandling, ID: id, Handling: handling})
	}
	return w.change(id, w.checkHandling(handling), func(row int) { w.setHandling(row, handling, geom.Vec2{}) })
}

// SetHeading turns an agent that has a turn rate to face a direction at once.
func (w *World) SetHeading(id ID, direction geom.Vec2) error {
	if w.observed() {
		return w.tell(Call{Op: OpSetHeading, ID: id, Vec: direction})
	}
	row, err := w.find(id)
	if err != nil {
		return err
	}
	handling, _ := w.handlingAt(row)
	if err = checkHeading(direction, handling); direction.Unit() == (geom.Vec2{}) {
		err = invalid("heading (%v, %v) has no direction", direction.X, direction.Y)
	}
	return w.change(id, err, func(row int) { w.setHandling(row, handling, direction) })
}

func (w *World) setHandling(row int, to Handling, heading geom.Vec2) {
	if to == (Handling{}) && w.motion.handling == nil {
		return
	}
	h, velocity := w.handling(), w.agents.vel(row)
	course := &h.courses.Rows()[row]
	if course.Knock == (geom.Vec2{}) {
		course.Own = velocity
	}
	if course.Heading = cmp.Or(heading.Unit(), course.Heading, velocity.Unit(), geom.V(1, 0)); to.TurnRate == 0 {
		course.Heading = geom.Vec2{}
	}
	h.of.Rows()[row] = to
}

func (w *World) handlingAt(row int) (handling Handling, heading geom.Vec2) {
	if h := w.motion.handling; h != nil {
		return h.of.Rows()[row], h.courses.Rows()[row].Heading
	}
	return handling, heading
}

// setMotion gives an agent a velocity of its own, and ends any knock.
func (w *World) setMotion(row int, velocity geom.Vec2) {
	if w.agents.setVel(row, velocity); w.motion.handling != nil {
		course := &w.motion.handling.courses.Rows()[row]
		course.Own, course.Knock = velocity, geom.Vec2{}
	}
}

func (w *World) checkHandling(h Handling) error {
	if h == (Handling{}) {
		return nil
	}
	return cmp.Or(
		w.needCrowd("handling"), checkRange("acceleration", cmp.Or(h.Accel, 1), MinAccel, MaxAccel),
		checkRange("turn rate", cmp.Or(h.TurnRate, 1), MinTurnRate, MaxTurnRate), checkRange("time gap", cmp.Or(h.TimeGap, 1), MinTime, MaxTime),
	)
}

func checkHeading(heading geom.Vec2, h Handling) error {
	if heading != (geom.Vec2{}) && h.TurnRate == 0 {
		return invalid("only an agent with a turn rate has a heading")
	}
	return checkVec("heading", heading, 2*MaxCoord)
}

// SetDrag makes costly cells slow a movement class: on one, its top speed is divided by 1 + drag x (cost - 1).
// At first drag is 0. At 1, the most, the cheapest route is also the quickest.
func (w *World) SetDrag(class terrain.Class, drag float32) error {
	if w.observed() {
		return w.tell(Call{Op: OpSetDrag, Class: class, Value: drag})
	}
	if err := cmp.Or(w.allowRouting(), checkClass(class), checkRange("drag", drag, 0, 1)); err != nil {
		return err
	}
	w.handling().drag[class] = drag
	return nil
}

func (w *World) prepareHandling(s span) {
	a, h := &w.agents, w.motion.handling
	copy(h.traits.Rows()[s.lo:s.hi], w.motion.traits.Rows()[s.lo:])
	copy(h.speeds.Rows()[s.lo:s.hi], a.maxSpeed.Rows()[s.lo:])
	handlings, courses, intents, classes := h.of.Rows(), h.courses.Rows(), a.intent.Rows(), a.class.Rows()
	for row := s.lo; row < s.hi; row++ {
		course, handling, drag := &courses[row], &handlings[row], h.drag[classes[row]]
		if course.Guided = intents[row] == guided; course.Guided {
			w.prepareGuided(row)
			continue
		}
		if drag > 0 {
			h.speeds.Rows()[row] /= 1 + float32(drag*w.extraCost(row))
			a.setPref(row, a.pref(row).Limit(h.speeds.Rows()[row]))
		}
		if handling.Accel+handling.TurnRate > 0 && intents[row] >= toOwnPoint {
			a.setPref(row, a.pref(row).Limit(w.approachLimit(row, handling, course.Heading)))
		}
		if course.Knock != (geom.Vec2{}) {
			h.speeds.Rows()[row] += w.fadeKnock(row, course)
		}
	}
}

// extraCost is zero inside something solid, so that an agent gets out.
func (w *World) extraCost(row int) float32 {
	ground, a := w.config.Terrain, &w.agents
	cost := ground.CellCost(a.class.Rows()[row], ground.CellAt(a.pos(row)))
	if cost == terrain.Blocked || a.marks.Rows()[row]&markBuried != 0 {
		return 0
	}
	return float32(cost - terrain.Open)
}

// approachLimit returns the highest speed from which an agent can still stop at its goal,
// and at which its turning circle does not lead round the goal.
func (w *World) approachLimit(row int, h *Handling, heading geom.Vec2) float32 {
	const margin = 0.85
	a := &w.agents
	way, limit := a.pref(row).Unit(), a.maxSpeed.Rows()[row]
	if way == (geom.Vec2{}) {
		return limit
	}
	distance, radius := a.remaining.Rows()[row], a.radius.Rows()[row]
	// A route's length is weighted by cost, and ends at an area's edge.
	if direct := w.aimAt(row).Sub(a.pos(row)); distance < radius {
		distance = min(direct.Len(), radius)
	} else if direct.Dot(way) > 0.9*direct.Len() {
		distance = min(distance, direct.Len())
	}
	distance = max(distance, arrivalSlack/2*radius)
	if o := w.orderAt(row); h.Accel > 0 && (o == nil || !o.has(placeExit)) {
		half := float32(margin * h.Accel * w.config.Dt / 2) // of what a tick of braking takes off
		reach := float32(2 * margin * h.Accel * distance)
		limit = min(limit, reach/(geom.Sqrt(float32(half*half)+reach)+half))
	}
	if sine := geom.Abs(heading.Cross(way)); h.TurnRate > 0 && sine > 0 {
		limit = min(limit, margin*h.TurnRate*distance/(2*sine))
	}
	return limit
}
