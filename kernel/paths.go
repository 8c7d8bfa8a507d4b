package kernel

import (
	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/astar"
	"github.com/throng/throng/nav/follow"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

const (
	// An order gets a field while the router has fewer than this many routes for each member after the first.
	routesPerMember = 4
	// It always gets one with more members than mostWalkers, or a goal wider than widestGoal cells.
	mostWalkers, widestGoal = 256, 64
	// An agent looks for a way round those who stand after dodgeBeats stalled, and for another path after jamBeats.
	dodgeBeats, jamBeats = 3, 30
	// It does so too when it loses this share of its progress, as by shoving idlers along.
	shoving = 0.6
	// standingCost is what a cell costs in which one would be in the way who may be pushed aside.
	standingCost = 4
)

// paths connects agents that travel alone to paths of their own.
type paths struct {
	planner *follow.Planner // nil where there is no router
	spent   *soa.Outbox[follow.Path]
	scratch []pathScratch // by worker
}

type pathScratch struct {
	rows  []int
	looks []follow.Look
	hits  []Hit
}

func (w *World) startPaths() {
	w.paths.spent, w.paths.scratch = soa.NewOutbox[follow.Path](w.config.Workers), make([]pathScratch, w.config.Workers)
	w.paths.planner = follow.NewPlanner(w.router, w.Runner(), pathOwners{w}, follow.Config{
		Budget: w.config.RouteBudget,
		Layers: func(class terrain.Class) (weights []flow.Weight, barrier flow.LayerID) {
			if class != terrain.Air {
				barrier = w.traffic.heldLayer
			}
			return w.traffic.weigh(nil, class), barrier
		},
	})
}

// mayWalk reports whether paths could serve an order's members.
func (w *World) mayWalk(o *order) bool {
	if len(o.targets) != 1 || o.breach || len(o.weights) > 0 || o.members > mostWalkers {
		return false
	}
	goal := o.targets[0].region(0)
	size := goal.Area.Grow(goal.Range).Size()
	return max(size.X, size.Y) <= widestGoal*w.config.Terrain.CellSize()
}

// prefersPaths reports whether an order is too small to be worth a field, with so many routes open.
func (w *World) prefersPaths(o *order, routes int) bool {
	return w.mayWalk(o) && routes >= routesPerMember*(o.members-1)
}

func (w *World) openPath(row int) {
	var err error
	w.agents.path.Rows()[row], err = w.paths.planner.Open(w.agents.table.IDs()[row], w.bodyAt(row))
	mustSucceed(err)
	w.agents.marks.Rows()[row] |= markCorner
}

func (w *World) closePath(row int) {
	if path := &w.agents.path.Rows()[row]; *path != 0 {
		w.paths.planner.Close(*path)
		*path = 0
		w.agents.marks.Rows()[row] &^= markCorner
	}
}

// closePathLater is closePath for a parallel job, after which closeSpentPaths must be called.
func (w *World) closePathLater(s span, row int) {
	if path := &w.agents.path.Rows()[row]; *path != 0 {
		w.paths.spent.Put(s.chunk, s.worker, *path)
		*path = 0
	}
}

func (w *World) closeSpentPaths() {
	if w.router != nil {
		w.paths.spent.Drain(w.paths.planner.Close)
	}
}

// walks reports whether an agent that has a path is on its way along it.
func (w *World) walks(row int) bool {
	return w.agents.marks.Rows()[row]&markBuried == 0 && (w.agents.state.Rows()[row] != Arrived || !w.resting(row))
}

// tendPaths returns the part of the route stage in which agents look along their paths, and those are found and mended.
func (w *World) tendPaths() func() {
	planner := w.paths.planner
	look := w.overRows(func(s span) {
		paths, marks, bearings := w.agents.path.Rows(), w.agents.marks.Rows(), w.motion.bearing.Rows()
		scratch := &w.paths.scratch[s.worker]
		scratch.rows, scratch.looks = scratch.rows[:0], scratch.looks[:0]
		for row := s.lo; row < s.hi; row++ {
			if paths[row] != 0 && (marks[row]&markCorner != 0 || planner.Due(paths[row])) && w.walks(row) {
				scratch.rows = append(scratch.rows, row)
				scratch.looks = append(scratch.looks, follow.Look{Path: paths[row], Walker: w.walkerAt(row)})
			}
		}
		planner.LookAll(s.chunk, s.worker, scratch.looks)
		for i, row := range scratch.rows {
			if scratch.looks[i].Turned {
				bearings[row] = geom.Vec2{}
			}
		}
	})
	return func() {
		if planner.Len() > 0 {
			planner.Prepare()
			look()
			planner.Update()
		}
	}
}

// followPath returns the heading of an agent with a path, given that of the field that it may have borrowed.
func (w *World) followPath(row int, field flow.Heading) flow.Heading {
	a, planner := &w.agents, w.paths.planner
	path, pos, marks := a.path.Rows()[row], a.pos(row), &a.marks.Rows()[row]
	if *marks &^= markCorner; planner.Near(path, pos) {
		*marks |= markCorner
	}
	if a.route.Rows()[row] = planner.Field(path); planner.Direct(path) {
		if o := w.orderAt(row); o != nil && o.has(placeAgent) {
			return flow.Heading{Status: flow.Ready} // straight at where the quarry is now
		}
	}
	return planner.Heading(path, pos, field)
}

func (w *World) walkerAt(row int) follow.Walker {
	a, memory := &w.agents, &w.motion.memory.Rows()[row]
	walker := follow.Walker{
		Trip:   astar.Trip{From: a.pos(row), Goal: flow.Point(a.goal.Rows()[row]), Team: uint8(a.team.Rows()[row])},
		Stride: float32(a.maxSpeed.Rows()[row] * w.config.Dt), Slowed: memory.Lag() > lagging, Blocked: w.meetsStanders(row) || memory.Lag() > shoving && w.isEnRoute(row),
		Barred: memory.TouchesImmovable(), Jammed: memory.Stalled() > jamBeats && a.marks.Rows()[row]&markSettled == 0,
	}
	if o := w.orderAt(row); o != nil {
		walker.Goal = o.targets[0].region(w.bodyAt(row).Radius)
	}
	return walker
}

// meetsStanders reports whether an agent is stalled against some who stand, while it still has some way to go.
func (w *World) meetsStanders(row int) bool {
	memory := &w.motion.memory.Rows()[row]
	return memory.Stalled() > dodgeBeats && (memory.TouchesImmovable() || memory.TouchesArrived()) && w.isEnRoute(row)
}

func (w *World) isEnRoute(row int) bool {
	a := &w.agents
	return a.marks.Rows()[row]&markSettled == 0 && a.remaining.Rows()[row] > giveUpRadii*a.radius.Rows()[row]
}

// stands reports whether an agent has no wish or no means to move.
func (w *World) stands(row int) bool {
	a := &w.agents
	return a.intent.Rows()[row] < toOwnPoint && a.goal.Rows()[row] == geom.Vec2{} || a.marks.Rows()[row]&markSettled != 0 || a.maxSpeed.Rows()[row] == 0
}

// pathOwners answers the planner's questions about agents.
type pathOwners struct{ world *World }

func (o pathOwners) Walker(id ID) follow.Walker {
	row, _ := o.world.Row(id)
	return o.world.walkerAt(row)
}

func (o pathOwners) Blockers(worker int, id ID, area geom.Rect, dst []astar.Blocker) []astar.Blocker {
	w, a := o.world, &o.world.agents
	row, _ := w.Row(id)
	scratch := &w.paths.scratch[worker]
	flies := func(row int) bool { return a.class.Rows()[row] == terrain.Air }
	scratch.hits = w.Find(Box(area), Filter{Except: id, Accept: func(hit Hit) bool {
		return flies(hit.Row) == flies(row) && w.stands(hit.Row)
	}}, scratch.hits[:0])
	for _, hit := range scratch.hits {
		blocker := astar.Blocker{Center: a.pos(hit.Row), Radius: a.radius.Rows()[hit.Row] + a.radius.Rows()[row], Cost: standingCost}
		if a.state.Rows()[hit.Row] == Held || w.motion.noPushing[w.Relation(a.team.Rows()[row], a.team.Rows()[hit.Row])] {
			blocker.Cost = heldCost
		}
		dst = append(dst, blocker)
	}
	return dst
}

// PathStats counts the work done so far on the paths of single agents, and how many there are now.
func (w *World) PathStats() follow.Stats {
	if w.router == nil {
		return follow.Stats{}
	}
	return w.paths.planner.Stats()
}

// AppendPath appends the corners that an agent will walk to, if it follows a path and not a field.
// A long path is held only in part. It only reads.
func (w *World) AppendPath(dst []geom.Vec2, id ID) []geom.Vec2 {
	if row, ok := w.Row(id); ok && w.agents.path.Rows()[row] != 0 {
		return w.paths.planner.Corners(w.agents.path.Rows()[row], dst)
	}
	return dst
}
