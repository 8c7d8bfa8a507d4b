package main

// #include "throng.h"
import "C"

import (
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/terrain"
)

// The header's numbers pass to and from the kernel as they are. Where two differ, this does not compile.
const _ = uint(
	-((C.THRONG_IDLE ^ int(kernel.Idle)) | (C.THRONG_MOVING ^ int(kernel.Moving)) | (C.THRONG_ARRIVED ^ int(kernel.Arrived)) |
		(C.THRONG_UNREACHABLE ^ int(kernel.Unreachable)) | (C.THRONG_HELD ^ int(kernel.Held)) | (C.THRONG_SUSPENDED ^ int(kernel.Suspended)) |
		(C.THRONG_EVENT_ARRIVED ^ int(kernel.EventArrived)) | (C.THRONG_EVENT_EXITED ^ int(kernel.EventExited)) |
		(C.THRONG_EVENT_UNREACHABLE ^ int(kernel.EventUnreachable)) | (C.THRONG_EVENT_REACHABLE ^ int(kernel.EventReachable)) |
		(C.THRONG_EVENT_LOST ^ int(kernel.EventLost)) | (C.THRONG_EVENT_BREACH ^ int(kernel.EventBreach)) |
		(C.THRONG_EVENT_BLOCKED ^ int(kernel.EventBlocked)) | (C.THRONG_CHASE ^ int(kernel.AimChase)) |
		(C.THRONG_ORCA ^ int(kernel.ORCA)) | (C.THRONG_ALLY ^ int(kernel.Ally)) | (C.THRONG_AIR ^ int(terrain.Air))),
)

func copyOut[T, To any](to *To, column []T) {
	copy(optional[T]("a column", to, C.size_t(len(column))), column)
}

//export goRead
func goRead(handle C.throng_world, to *C.throng_columns, capacity C.size_t, count *C.size_t) C.throng_result {
	return with(handle, func(w *instance) error {
		if to == nil {
			*need("count", count) = C.size_t(w.Len())
			return nil
		}
		tellCount(w.Len(), capacity, count)
		view := w.View()
		copyOut(to.ids, view.IDs)
		copyOut(to.x, view.X)
		copyOut(to.y, view.Y)
		copyOut(to.vx, view.VX)
		copyOut(to.vy, view.VY)
		copyOut(to.radius, view.Radius)
		copyOut(to.remaining, view.Remaining)
		copyOut(to.state, view.State)
		copyOut(to.team, view.Team)
		return nil
	})
}

//export goGet
func goGet(handle C.throng_world, ids *C.throng_id, count C.size_t, states *C.throng_agent_state) C.throng_result {
	return with(handle, func(w *instance) error {
		out, view := array("states", states, count), w.View()
		for i, id := range arrayOf[kernel.ID]("ids", ids, count) {
			row, ok := w.Row(id)
			if !ok {
				out[i] = C.throng_agent_state{state: C.THRONG_GONE}
				continue
			}
			a, _ := w.Agent(id)
			out[i] = C.throng_agent_state{
				order: C.throng_order(a.Order), pos: cVec(a.Pos), vel: cVec(a.Vel), heading: cVec(a.Heading), state: C.uint8_t(view.State[row]),
			}
		}
		return nil
	})
}

//export goEvents
func goEvents(handle C.throng_world, events *C.throng_event, capacity C.size_t, count *C.size_t) C.throng_result {
	return with(handle, func(w *instance) error {
		out := array("events", events, tellCount(len(w.Events()), capacity, count))
		for i, e := range w.Events() {
			out[i] = C.throng_event{
				agent: C.throng_id(e.Agent), order: C.throng_order(e.Order), footprint: C.throng_footprint(e.Footprint),
				pos: cVec(e.Pos), goal: C.int32_t(e.Target), kind: C.uint8_t(e.Kind),
			}
		}
		return nil
	})
}

func shapeOf(q *C.throng_query) (shape kernel.Shape, known bool) {
	a, b, radius := vecOf(q.a), vecOf(q.b), float32(q.radius)
	switch q.shape {
	case C.THRONG_CIRCLE:
		return kernel.Circle(a, radius), true
	case C.THRONG_BOX:
		return kernel.Box(geom.Rect{Min: a, Max: b}), true
	case C.THRONG_CONE:
		return kernel.Cone(a, b, float32(q.half_angle), radius), true
	case C.THRONG_RAY:
		return kernel.Ray(a, b, radius), true
	}
	return shape, false
}

func cHit(hit kernel.Hit, source int) C.throng_hit {
	return C.throng_hit{
		agent: C.throng_id(hit.Agent), footprint: C.throng_footprint(hit.Footprint), distance: C.float(hit.Distance), source: C.uint32_t(source),
	}
}

//export goFind
func goFind(handle C.throng_world, list *C.throng_query, queryCount C.size_t, hits *C.throng_hit, capacity C.size_t, count *C.size_t) C.throng_result {
	return with(handle, func(w *instance) error {
		queries, total := array("queries", list, queryCount), 0
		w.found = w.found[:0]
		for i := range queries {
			q := &queries[i]
			shape, known := shapeOf(q)
			if !known {
				return fail(C.THRONG_INVALID, "queries[%d]: there is no shape %d", i, q.shape)
			}
			filter := kernel.Filter{Ignore: kernel.Teams(q.ignore_teams), Except: kernel.ID(q.except), Footprints: q.footprints != 0}
			if q.limit == 0 {
				w.hits = w.Find(shape, filter, w.hits[:0])
			} else {
				w.hits = w.KNearest(shape, filter, int(q.limit), w.hits[:0])
			}
			if total += len(w.hits); C.size_t(total) <= capacity { // beyond it they are only counted
				for _, hit := range w.hits {
					w.found = append(w.found, cHit(hit, i))
				}
			}
		}
		copy(array("hits", hits, tellCount(total, capacity, count)), w.found)
		return nil
	})
}

//export goNearestEnemies
func goNearestEnemies(handle C.throng_world, reach C.float, ranges *C.float, hits *C.throng_hit, capacity C.size_t, count *C.size_t) C.throng_result {
	return with(handle, func(w *instance) error {
		rows := tellCount(w.Len(), capacity, count)
		out := array("hits", hits, rows)
		w.hits = slices.Grow(w.hits[:0], len(out))[:len(out)]
		// A copy, because a wild pointer must fault on this thread, and not on a worker's.
		w.ranges = append(w.ranges[:0], optional[float32]("ranges", ranges, rows)...)
		targeting := kernel.Targeting{Range: float32(reach), Footprints: true}
		if ranges != nil {
			targeting.Ranges = w.ranges
		}
		w.NearestEnemies(targeting, w.hits)
		for row, hit := range w.hits {
			out[row] = cHit(hit, row)
		}
		return nil
	})
}

//export goWouldCut
func goWouldCut(handle C.throng_world, def *C.throng_footprint_def, order C.throng_order, spawns *C.throng_agent, count C.size_t, cut *C.uint8_t) C.throng_result {
	return with(handle, func(w *instance) error {
		need("cut", cut)
		var agents []kernel.Agent
		for _, a := range array("spawns", spawns, count) {
			agents = append(agents, agentOf(&a))
		}
		would, err := w.WouldCut(footprintOf(def), kernel.Order(order), agents...)
		if *cut = 0; would {
			*cut = 1
		}
		return err
	})
}
