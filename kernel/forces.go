package kernel

import (
	"cmp"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/steer"
)

// KnockTime is the seconds in which an impulse fades. One of velocity v carries an agent v x KnockTime, at any tick rate.
const KnockTime = 0.2

// Impulse knocks an agent back: the velocity is added to its own, whatever its mass, and fades.
// Walls and bodies stop it as ever. Agents that are held, guided or out of space ignore it.
func (w *World) Impulse(id ID, velocity geom.Vec2) error {
	if w.observed() {
		return w.tell(Call{Op: OpImpulse, ID: id, Vec: velocity})
	}
	return w.change(id, w.checkImpulse(velocity), func(row int) {
		a := &w.agents
		if a.flags.Rows()[row]&(flagHeld|flagSuspended) != 0 || a.intent.Rows()[row] == guided {
			return
		}
		course := &w.handling().courses.Rows()[row]
		if course.Knock == (geom.Vec2{}) {
			course.Own = a.vel(row)
		}
		course.Knock = course.Knock.Add(velocity).Limit(MaxSpeed)
		a.setVel(row, course.Own.Add(course.Knock))
	})
}

func (w *World) checkImpulse(velocity geom.Vec2) error {
	return cmp.Or(w.needCrowd("impulses"), checkVec("impulse", velocity, MaxSpeed))
}

// fadeKnock returns the speed that is left of it.
func (w *World) fadeKnock(row int, course *steer.Course) float32 {
	const spent = 0.01 // radii still to go
	course.Knock = course.Knock.Scale(KnockTime / (KnockTime + w.config.Dt))
	if course.Knock.Len()*KnockTime < spent*w.agents.radius.Rows()[row] {
		course.Knock = geom.Vec2{}
	}
	return course.Knock.Len()
}

// Guide has an agent be exactly at pos after the next step, whatever is in the way, as for a hero
// whom a player or an animation moves. Others avoid it and are pushed by it. It gives up its goal,
// and stays where it was last guided until it gets a new one.
func (w *World) Guide(id ID, pos geom.Vec2) error {
	if w.observed() {
		return w.tell(Call{Op: OpGuide, ID: id, Vec: pos})
	}
	return w.change(id, w.checkGuide(pos), func(row int) {
		w.handling()
		w.abandonLink(row)
		w.assign(row, guided, pos)
	})
}

func (w *World) checkGuide(pos geom.Vec2) error {
	return cmp.Or(w.needCrowd("guided agents"), w.checkPosition(pos))
}

// prepareGuided shows the crowd model one who heeds nobody and outweighs all.
func (w *World) prepareGuided(row int) {
	const jump = 8 // radii in a tick, beyond which it sweeps nobody aside
	a, h := &w.agents, w.motion.handling
	step := a.goal.Rows()[row].Sub(a.pos(row))
	if step.Len() > jump*a.radius.Rows()[row] || !a.state.Rows()[row].InSpace() {
		step = geom.Vec2{}
	}
	velocity := step.Scale(1 / w.config.Dt).Limit(MaxSpeed)
	a.setPref(row, velocity)
	w.setMotion(row, velocity)
	traits := &h.traits.Rows()[row]
	traits.Ignores, traits.Priority, h.speeds.Rows()[row] = ^Layers(0), 2*MaxPriority, velocity.Len()
	h.guiding.Store(true)
}

func (w *World) placeGuided(s span) {
	a := &w.agents
	for i, what := range a.intent.Rows()[s.lo:s.hi] {
		if row := s.lo + i; what == guided && a.state.Rows()[row].InSpace() {
			a.setPos(row, a.goal.Rows()[row])
			a.setVel(row, a.pref(row))
			w.checkFooting(row)
		}
	}
}
