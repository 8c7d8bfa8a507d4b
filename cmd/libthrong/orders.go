package main

// #include "throng.h"
import "C"

import (
	"fmt"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

func vecOf(v C.throng_vec) geom.Vec2 { return geom.V(float32(v.x), float32(v.y)) }
func cVec(v geom.Vec2) C.throng_vec  { return C.throng_vec{x: C.float(v.X), y: C.float(v.Y)} }

func agentOf(a *C.throng_agent) kernel.Agent {
	return kernel.Agent{
		Pos: vecOf(a.pos), Vel: vecOf(a.vel), Radius: float32(a.radius), MaxSpeed: float32(a.max_speed),
		Team: kernel.Team(a.team), Class: terrain.Class(a.movement_class), Order: kernel.Order(a.order),
		Traits:   kernel.Traits{Mass: float32(a.mass), Priority: int8(a.priority)},
		Handling: kernel.Handling{Accel: float32(a.accel), TurnRate: float32(a.turn_rate)},
	}
}

func goalOf(g *C.throng_goal) (kernel.Goal, error) {
	if g.kind > C.THRONG_CHASE {
		return kernel.Goal{}, fail(C.THRONG_INVALID, "there is no kind of goal %d", g.kind)
	}
	goal := kernel.Aim{
		Kind: kernel.AimKind(g.kind), Vec: vecOf(g.a), Area: geom.Rect{Min: vecOf(g.a), Max: vecOf(g.b)}, Reach: float32(g.reach),
		Target: kernel.Target{Agent: kernel.ID(g.target), Footprint: terrain.FootprintID(g.target)},
	}.Goal()
	if g.breaching != 0 {
		goal = goal.Breaching()
	}
	return goal, nil
}

// withGoal is with for a function that takes a list of goals.
func withGoal(handle C.throng_world, list *C.throng_goal, count C.size_t, body func(*instance, kernel.Goal) error) C.throng_result {
	return with(handle, func(w *instance) (err error) {
		if count > kernel.MaxPlaces {
			return fail(C.THRONG_LIMIT, "%d goals are more than %d", count, kernel.MaxPlaces)
		}
		goals := make([]kernel.Goal, count)
		for i, g := range array("goals", list, count) {
			if goals[i], err = goalOf(&g); err != nil {
				return err
			}
		}
		if count == 1 {
			return body(w, goals[0])
		}
		return body(w, kernel.Any(goals...))
	})
}

//export goSpawn
func goSpawn(handle C.throng_world, list *C.throng_agent, count C.size_t, ids *C.throng_id) C.throng_result {
	return with(handle, func(w *instance) error {
		if count > C.size_t(kernel.MaxAgents-w.Len()) {
			return fail(C.THRONG_LIMIT, "a world holds at most %d agents", kernel.MaxAgents)
		}
		agents, made := array("agents", list, count), optional[kernel.ID]("ids", ids, count)
		for i := range agents {
			if err := w.CheckAgent(agentOf(&agents[i])); err != nil {
				return fmt.Errorf("agents[%d]: %w", i, err)
			}
		}
		w.Reserve(len(agents))
		for i := range agents {
			id, err := w.Spawn(agentOf(&agents[i]))
			if err != nil {
				panic(err)
			}
			if made != nil {
				made[i] = id
			}
		}
		return nil
	})
}

//export goMove
func goMove(handle C.throng_world, ids *C.throng_id, count C.size_t, goals *C.throng_goal, goalCount C.size_t) C.throng_result {
	return withGoal(handle, goals, goalCount, func(w *instance, goal kernel.Goal) error {
		return w.Move(arrayOf[kernel.ID]("ids", ids, count), goal)
	})
}

//export goNewOrder
func goNewOrder(handle C.throng_world, goals *C.throng_goal, goalCount C.size_t, order *C.throng_order) C.throng_result {
	return withGoal(handle, goals, goalCount, func(w *instance, goal kernel.Goal) error {
		need("order", order)
		made, err := w.NewOrder(goal)
		*order = C.throng_order(made)
		return err
	})
}

//export goJoin
func goJoin(handle C.throng_world, order C.throng_order, ids *C.throng_id, count C.size_t) C.throng_result {
	return with(handle, func(w *instance) error { return w.Join(kernel.Order(order), arrayOf[kernel.ID]("ids", ids, count)...) })
}

//export goRetarget
func goRetarget(handle C.throng_world, order C.throng_order, goals *C.throng_goal, goalCount C.size_t) C.throng_result {
	return withGoal(handle, goals, goalCount, func(w *instance, goal kernel.Goal) error { return w.Retarget(kernel.Order(order), goal) })
}

//export goRelease
func goRelease(handle C.throng_world, order C.throng_order) C.throng_result {
	return with(handle, func(w *instance) error { return w.Release(kernel.Order(order)) })
}

//export goApply
func goApply(handle C.throng_world, list *C.throng_command, count C.size_t, results *C.throng_result) C.throng_result {
	return with(handle, func(w *instance) (first error) {
		commands, codes := array("commands", list, count), optional[C.throng_result]("results", results, count)
		for i := range commands {
			err := w.apply(&commands[i])
			if codes != nil {
				codes[i] = codeOf(err)
			}
			if err != nil && first == nil {
				first = fmt.Errorf("commands[%d]: %w", i, err)
			}
		}
		return first
	})
}

func (w *instance) apply(c *C.throng_command) error {
	id, vec := kernel.ID(c.agent), vecOf(c.vec)
	switch c.kind {
	case C.THRONG_SET_GOAL:
		if c.goal.kind == C.THRONG_TO && c.goal.breaching == 0 {
			return w.MoveEach([]kernel.ID{id}, []geom.Vec2{vecOf(c.goal.a)})
		}
		goal, err := goalOf(&c.goal)
		if err != nil {
			return err
		}
		return w.Move([]kernel.ID{id}, goal)
	case C.THRONG_REMOVE:
		return w.Remove(id)
	case C.THRONG_TELEPORT:
		return w.Teleport(id, vec)
	case C.THRONG_SUSPEND:
		return w.Suspend(id)
	case C.THRONG_RESUME:
		return w.Resume(id, vec)
	case C.THRONG_IMPULSE:
		return w.Impulse(id, vec)
	case C.THRONG_GUIDE:
		return w.Guide(id, vec)
	case C.THRONG_SET_VELOCITY:
		return w.SetVelocity(id, vec)
	case C.THRONG_SET_RADIUS:
		return w.SetRadius(id, float32(c.value))
	case C.THRONG_SET_SPEED:
		return w.SetMaxSpeed(id, float32(c.value))
	case C.THRONG_SET_TEAM:
		return w.SetTeam(id, kernel.Team(c.team))
	}
	return fail(C.THRONG_INVALID, "there is no kind of command %d", c.kind)
}
