package follow

import (
	"image"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
)

const (
	// A walker looks once in lookPeriod ticks, as far as sightCells.
	lookPeriod, sightCells = 8, 64
	// One that strides towards a corner takes only one turn in easyTurns, while that cannot bring it there.
	easyTurns = 4
	// Up to this many walkers all look in the tick of an edit.
	promptWalkers = 1024
	// It asks for the rest of a long path when so few waypoints are left.
	fewWaypoints = 4
	// Between two requests of one kind it waits so many ticks.
	detourPause, searchPause = 24, 80
	// always is a lead's near that makes it due at once, and never one that leaves it to its turn.
	always, never = 1e18, 0
)

// Due reports whether it is the turn of a path's walker to Look.
func (p *Planner) Due(handle Path) bool {
	return (uint32(handle)+p.clock.now)%lookPeriod == 0 || p.clock.sinceChange == 0 && p.Len() <= promptWalkers
}

// Near reports whether a walker is so near a waypoint that it should Look in the next tick, out of turn.
// So should one whose path is new.
func (p *Planner) Near(handle Path, pos geom.Vec2) bool {
	l := &p.leads[handle-1]
	return l.aim.Sub(pos).LenSq() < l.near*l.near
}

// Direct reports whether a walker had the goal itself in view at its last look.
func (p *Planner) Direct(handle Path) bool { return p.leads[handle-1].direct }

// Look is one walker's look along its path.
type Look struct {
	Walker
	Path   Path
	Turned bool // set by LookAll if the walker has a new aim
}

// LookAll lets each walker cut ahead to the furthest waypoint that it can walk to straight, and notes what
// work its path needs. Chunks and workers are as for a soa.Outbox.
func (p *Planner) LookAll(chunk, worker int, looks []Look) {
	// Paths lie far apart in memory. Reading a little of each first lets the CPU fetch many at once.
	shop := &p.shops[worker]
	for i := range looks {
		shop.fetched += p.leads[looks[i].Path-1].near
	}
	for i := range looks {
		looks[i].Turned = !p.mayIdle(looks[i].Path, &looks[i].Walker)
	}
	for i := range looks {
		if own := &p.paths[looks[i].Path-1]; looks[i].Turned {
			shop.fetched += own.goal.Range + own.points[max(own.count, 1)-1].toGo
		}
	}
	for i := range looks {
		looks[i].Turned = looks[i].Turned && p.look(chunk, worker, looks[i].Path, looks[i].Walker)
	}
}

func (p *Planner) look(chunk, worker int, handle Path, w Walker) (turned bool) {
	v := p.viewOf(worker, handle, w)
	aim := v.lead.aim
	if v.team = w.Team; v.located {
		v.noticeChanges()
		if v.loan.wanted {
			v.reviewLoan()
		} else if v.count > 0 && v.lead.route == 0 && v.isPast(v.nextLoan) {
			v.considerLoan()
		}
		v.noticeStalls()
	}
	if v.advance(); v.needs&^v.queued != 0 || v.loan.wanted != (v.lead.route != 0) {
		p.asked.Put(chunk, worker, handle)
	}
	return v.lead.aim != aim
}

// mayIdle reports whether a walker can do without this turn to look.
func (p *Planner) mayIdle(handle Path, w *Walker) bool {
	if w.Slowed || p.clock.sinceChange < lookPeriod || (uint32(handle)+p.clock.now)%(lookPeriod*easyTurns) == 0 {
		return false
	}
	l := &p.leads[handle-1]
	return (l.corner || w.Goal == flow.Point(l.aim)) && l.status == flow.Ready && l.aim.Sub(w.From).Len() > l.near+float32(lookPeriod*easyTurns*w.Stride)
}

// view is a path, as seen from where its walker is.
type view struct {
	*path
	Walker
	lead    *lead
	portals *flow.Portals
	shop    *workshop
	now     uint32
	share   float32 // its place in a stream, above 0 and up to 1; or 0 if walkers are few

	home            image.Point
	located, beside bool
}

func (p *Planner) viewOf(worker int, handle Path, w Walker) view {
	v := view{path: &p.paths[handle-1], Walker: w, lead: &p.leads[handle-1], shop: &p.shops[worker], now: p.clock.now}
	if p.Len() >= manyWalkers {
		v.share = float32(uint32(handle)*0x9e3779b1>>24+1) / 256
	}
	v.portals = p.sectors[v.kind].Portals()
	v.home, v.beside, v.located = v.portals.Locate(w.From)
	return v
}

// noticeChanges follows the ground and the goal. Whether that can be reached is known without a search.
func (v *view) noticeChanges() {
	const leastMove, share = 2, 8 // in cells, and as a part of the way still to go
	moved := false
	if v.count > 0 && v.Goal != v.goal {
		shift := max(v.Goal.Area.Min.Sub(v.goal.Area.Min).Len(), v.Goal.Area.Max.Sub(v.goal.Area.Max).Len()) + geom.Abs(v.Goal.Range-v.goal.Range)
		toGo := v.ahead(0).toGo + distance(v.home, v.ahead(0).node())
		moved = shift/v.portals.CellSize() > toGo/share || toGo < leastMove
	}
	if v.seen == v.portals.Digest() && !moved {
		return
	}
	v.seen = v.portals.Digest()
	if v.loan.wanted && !v.portals.Reaches(v.home, flow.Point(v.portals.Position(v.loan.anchor.node())), v.Team, &v.shop.ends) {
		v.loan = loan{}
	}
	if stranded := !v.portals.Reaches(v.home, v.Goal, v.Team, &v.shop.ends); stranded != v.stranded {
		v.stranded = stranded
		v.forget()
	} else if moved {
		v.needs |= toPlan.bit()
	} else if v.count > 0 {
		v.needs |= toReview.bit()
	}
}

func (v *view) noticeStalls() {
	if v.Blocked && (v.Barred || !v.loan.wanted) && v.count > 0 && v.isPast(v.nextDetour) {
		v.needs, v.nextDetour = v.needs|toDodge.bit(), v.now+detourPause
		if v.Barred { // fields know nothing of most who stand
			v.loan, v.nextLoan = loan{}, v.now+searchPause
		}
	}
	if v.Jammed && !v.loan.wanted && v.count > 0 && v.isPast(v.nextSearch) {
		v.needs, v.jammed, v.nextSearch = v.needs|toReview.bit(), true, v.now+searchPause
	}
}

// isPast is right however the clock wraps round.
func (v *view) isPast(update uint32) bool { return update-v.now-1 >= searchPause }

// advance drops the waypoints that the walker is done with, and aims it at the next.
func (v *view) advance() {
	switch {
	case !v.located:
		v.lead.sight = sight{beyond: flow.Far, status: flow.Stranded}
		return
	case v.count == 0 && v.stranded:
		v.lead.sight, v.needs = sight{beyond: flow.Far, status: flow.Stranded}, toPlan.bit()
		return
	case v.count == 0:
		v.lead.sight, v.needs = sight{aim: v.Goal.Nearest(v.From), rate: 1, status: flow.Pending}, toPlan.bit()
		return
	}
	line := v.cutAhead()
	switch {
	case v.loan.wanted && v.lead.route != 0 && !v.Jammed: // the field may lead quite another way
	case line.Cost == flow.Far:
		if line = v.stepAside(); line.Cost == flow.Far {
			v.needs |= toMend.bit()
		}
	case line.Barred && !v.isFirm() && v.isPast(v.nextDetour):
		v.needs, v.nextDetour = v.needs|toDodge.bit(), v.now+detourPause
	}
	if v.partial && v.count <= fewWaypoints {
		v.needs |= toPlan.bit()
	}
	v.aim(line)
}

// cutAhead returns the line to the waypoint that it leaves next.
func (v *view) cutAhead() flow.Line {
	line, known := flow.Line{}, false
	for v.count > 1 {
		next, after := v.ahead(0).node(), v.ahead(1).node()
		if v.hasReached(next) {
			known = false
		} else if v.isFirm() || apart(v.home, after) > sightCells || !v.hasSwung(after) {
			break
		} else if cut, better := v.portals.Cut(v.home, next, after); better {
			line, known = cut, true
		} else {
			break
		}
		v.pop(1)
	}
	if v.keepRight() || !known {
		line = v.portals.Line(v.home, v.ahead(0).node())
	}
	return line
}

func (v *view) hasReached(node image.Point) bool {
	reach := v.Stride / 2
	if v.isFirm() {
		reach = max(v.Stride, v.portals.Body().Radius)
	}
	return node == v.home || v.portals.Position(node).Sub(v.From).LenSq() <= reach*reach
}

// stepAside looks for a neighbouring node from which the next waypoint is in view, as there is after
// most pushes. It returns the line to that.
func (v *view) stepAside() flow.Line {
	next := v.ahead(0).node()
	best, least := v.home, distance(v.home, next)+0.5
	for way := range 8 {
		side := v.home.Add(flow.Neighbor(way))
		if d := distance(side, next); d < least && v.portals.Line(v.home, side).Cost != flow.Far && v.portals.Line(side, next).Cost != flow.Far {
			best, least = side, d
		}
	}
	if best == v.home {
		return flow.Line{Cost: flow.Far}
	}
	v.push(best)
	return v.portals.Line(v.home, best)
}

// aim sets the lead to the next waypoint, given the line there.
func (v *view) aim(line flow.Line) {
	const braking = 2 // cells that are not weighted by cost, because walkers brake by them
	next, cell := v.ahead(0), v.portals.CellSize()
	v.lead.sight = sight{aim: v.portals.Position(next.node()), beyond: next.toGo * cell, rate: 1, near: cell + float32(2*v.Stride), status: flow.Ready}
	if length := distance(v.home, next.node()); line.Cost != flow.Far && length > braking {
		v.lead.rate = line.Cost / length
	}
	if v.stranded {
		v.lead.status = flow.Stranded
	}
	switch {
	case !v.beside:
		v.lead.beyond += v.lead.aim.Sub(v.From).Len()
		v.lead.aim, v.lead.near = v.portals.Position(v.home), always
	case v.count > 1 || v.partial:
		v.lead.corner = line.Cost != flow.Far
	case v.passage != 0:
		if _, _, open := v.portals.Pass(v.passage, next.node(), v.Team); !open {
			v.needs |= toPlan.bit()
		} else if v.home == next.node() {
			v.lead.status = flow.AtLink
		}
	case v.stranded:
		v.lead.near = never
	default:
		v.aimAtGoal(line)
	}
}

// aimAtGoal leaves the lattice for the goal itself, once that is in view.
func (v *view) aimAtGoal(line flow.Line) {
	goal, end := v.Goal.Nearest(v.From), v.ahead(0).node()
	node, beside, _ := v.portals.Locate(goal)
	if beside && node != end && apart(v.home, node) <= sightCells && !v.portals.Solid(goal) && v.portals.Line(v.home, node).Plain {
		v.points[0], v.goal, v.lead.rate = newWaypoint(node, 0), v.Goal, 1
	} else if v.home != end && (line.Cost == flow.Far || !beside || node != end) {
		return
	}
	v.lead.aim, v.lead.direct = goal, true
}
