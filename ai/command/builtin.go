package command

import (
	"math"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// Times, in seconds.
const (
	// calm is how long an attack-move ignores enemies after a fight that failed, beyond the time to walk back.
	calm = 2
	// untilWoken is the sleep of a command that waits for the World's events.
	untilWoken = math.MaxFloat32
)

func builtins() []Definition {
	return []Definition{
		KindMove: {Run: (*Task).move}, KindAttackMove: {Run: (*Task).attackMove}, KindPatrol: {Run: (*Task).patrol},
		KindFollow: {Run: (*Task).follow}, KindChase: {Run: (*Task).chase}, KindAttack: {Run: (*Task).attack},
		KindHold: {Run: (*Task).stand}, KindWait: {Run: (*Task).stand},
	}
}

func (t *Task) pos() geom.Vec2      { return t.manager.view.Pos(t.Row) }
func (t *Task) state() kernel.State { return t.manager.view.State[t.Row] }

// secondsFor returns how long a distance takes at full speed, which is long but finite for one that cannot walk.
func (t *Task) secondsFor(distance float32) float32 {
	return min(distance/max(t.manager.view.MaxSpeed[t.Row], 1e-9), 1e3)
}

// shortfall returns by how much an extent is out of the command's reach.
func (t *Task) shortfall(extent kernel.Extent) float32 {
	const grasp = 0.25 // the least reach, in radii: bodies that avoid each other come no nearer
	radius := t.manager.view.Radius[t.Row]
	return extent.Gap(t.pos(), radius) - max(t.Command.Reach, float32(grasp*radius))
}

func (t *Task) isWalledOff(point geom.Vec2) bool {
	w := t.manager.world
	self, _ := w.Agent(t.Agent)
	return w.Config().Terrain.Crosses(self.Class, self.Pos, point)
}

func (t *Task) move() Outcome {
	n, point := t.node(), t.Command.Point
	switch state := t.state(); {
	case t.Cause != Woken && n.spread > 0:
		t.share(destination{point: point})
	case t.Cause != Woken:
		t.walk(point)
	case state == kernel.Arrived:
		return Done
	case state == kernel.Unreachable:
		return Unreachable
	case n.spread > 0 && t.movesOn():
		// A group that does not stop at a point would otherwise file over it, one by one.
		left := point.Sub(t.pos()).Len() - n.spread
		if left <= 0 && state.InSpace() && !t.isWalledOff(point) {
			return Done
		}
		t.Sleep(t.secondsFor(max(left, n.spread/4)))
		return Running
	}
	if t.Cause == Woken || n.spread == 0 {
		t.Sleep(untilWoken)
	}
	return Running
}

// movesOn reports whether what follows this command is to go somewhere else.
func (t *Task) movesOn() bool {
	next := &t.manager.nodes[t.node().next]
	return next.Kind >= KindMove && next.Kind <= KindPatrol
}

func (t *Task) attackMove() Outcome {
	blindUntil := &t.node().scratch.until
	switch {
	case t.Cause == Sighted:
		t.node().origin = t.pos()
		t.Expand(Command{Kind: t.manager.fight, Target: t.Enemy, Arms: t.Command.Arms})
		return Running
	case t.Cause == Returned && t.Outcome != Done && t.Outcome != Lost:
		// Taking up the same enemy again would lead it off one leash after another.
		back := t.secondsFor(t.Origin().Sub(t.pos()).Len())
		*blindUntil = t.now + check.Ticks(t.manager.world, calm+back)
	}
	outcome := t.move()
	if t.now >= *blindUntil {
		t.Watch(t.Command.Sight)
	} else {
		t.wake = min(t.wake, *blindUntil)
	}
	return outcome
}

// patrolsWith reports whether two commands that follow each other are points of one round.
func (n *node) patrolsWith(next *node) bool {
	return n.Kind == KindPatrol && next.Kind == KindPatrol && next.depth == n.depth
}

func (t *Task) patrol() Outcome {
	nodes, n := t.manager.nodes, t.node()
	switch {
	case t.Cause == Returned && t.Outcome == Done:
		n.scratch.step, n.scratch.misses = n.scratch.step+1, 0
	case t.Cause == Returned:
		n.scratch.step, n.scratch.misses = n.scratch.step+1, n.scratch.misses+1
	}
	leg, count := n, uint16(1)
	for next := &nodes[n.next]; n.patrolsWith(next); next = &nodes[next.next] {
		if count == n.scratch.step {
			leg = next
		}
		count++
	}
	if n.scratch.misses >= count {
		return Unreachable
	}
	part := AttackMove(leg.Point, leg.Arms)
	if part.Sight == 0 {
		part.Kind = KindMove
	}
	if count == 1 && n.scratch.step == 1 {
		part.Point, t.spread = n.origin, 0 // each of a group goes back to a place of its own
		n.scratch.step = math.MaxUint16    // the next is 0, even if points are added meanwhile
	} else if n.scratch.step >= count {
		n.scratch.step = 0
	}
	t.Expand(part)
	return Running
}

func (t *Task) follow() Outcome {
	if _, found := t.manager.world.Locate(t.Command.Target); !found {
		return t.stop(Lost)
	}
	if t.Cause != Woken {
		t.share(destination{target: t.Command.Target, reach: t.Command.Reach})
	}
	t.Sleep(untilWoken)
	return Running
}

func (t *Task) stop(outcome Outcome) Outcome {
	t.set(kernel.Stop())
	return outcome
}

func (t *Task) stand() Outcome {
	forEver := t.Command.Kind == KindHold && t.Command.Seconds == 0
	left := t.Command.Seconds - t.Elapsed()
	switch {
	case !forEver && left < t.manager.world.Config().Dt/2:
		return t.stop(Done)
	case t.Cause == Woken:
	case t.Command.Kind == KindHold:
		t.set(kernel.Hold())
	default:
		t.set(kernel.Stop())
	}
	if forEver {
		left = untilWoken
	}
	t.Sleep(left)
	return Running
}

// The steps of a chase.
const (
	unplanned uint16 = iota
	straight         // at a target that is in view
	halfway          // along the route to where the target was
	besieging        // to anywhere in reach of one that cannot be walked up to
)

func (t *Task) chase() Outcome {
	w, n, c := t.manager.world, t.node(), &t.Command
	state, origin, afresh := t.state(), n.origin, t.Cause != Woken && c.Target != t.Enemy
	if parent := &t.manager.nodes[n.next]; n.part && parent.Kind == KindAttack {
		origin = parent.origin
		if t.Cause == Sighted {
			c.Target, parent.Target = t.Enemy, t.Enemy
		}
		if parent.part && t.manager.nodes[parent.next].Kind == KindAttackMove {
			// Any enemy will do, so it does not push past one to get at another.
			t.Watch(min(c.Sight, c.Reach+float32(2*t.manager.view.Radius[t.Row])))
		}
	}
	if afresh {
		n.scratch = scratch{}
	}
	extent, found := w.Locate(c.Target)
	switch {
	case !found:
		return t.stop(Lost)
	case t.shortfall(extent) <= 0 && state.InSpace():
		return t.stop(Done)
	case c.Leash > 0 && extent.Gap(origin, 0) > c.Leash:
		return t.stop(GaveUp)
	case state == kernel.Unreachable && n.scratch.step == besieging:
		return t.stop(Unreachable)
	}
	t.pursue(extent, state)
	t.wake = t.now + t.manager.look
	return Running
}

func (t *Task) pursue(extent kernel.Extent, state kernel.State) {
	w, c, plan := t.manager.world, &t.Command, &t.node().scratch
	switch {
	case c.Target.Agent == 0, state == kernel.Unreachable && plan.step != unplanned:
		plan.step = besieging
		t.share(destination{target: c.Target, reach: c.Reach})
	case plan.step == straight && t.now < plan.until: // should it slip out of view, the World finds a route meanwhile
	case w.InView(t.Row, extent.Core.Min):
		plan.until = t.now + 3*t.manager.look
		if plan.step != straight {
			plan.step = straight
			t.set(c.Target.Within(c.Reach))
		}
	case plan.step == besieging:
	case plan.step != halfway || state == kernel.Arrived || plan.isHalfway(w, t.Agent):
		plan.step, plan.length = halfway, 0
		t.walk(extent.Core.Min)
	}
}

// isHalfway takes the route's length to be the most that it has seen left to go.
func (s *scratch) isHalfway(w *kernel.World, id kernel.ID) bool {
	heading, _ := w.Heading(id)
	if heading.Status != flow.Ready && heading.Status != flow.Coarse {
		return false
	}
	s.length = max(s.length, heading.Distance)
	return heading.Distance <= s.length/2
}

func (t *Task) attack() Outcome {
	extent, found := t.manager.world.Locate(t.Command.Target)
	switch {
	case !found:
		return t.stop(Done)
	case t.Cause == Returned && t.Outcome != Done:
		return t.Outcome
	case t.shortfall(extent) > 0:
		t.Expand(Chase(t.Command.Target, t.Command.Arms))
	case t.Cause != Woken:
		t.set(kernel.Stop())
	}
	t.wake = t.now + t.manager.look
	return Running
}
