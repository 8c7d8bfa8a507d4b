package follow

import (
	"image"
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/astar"
)

const (
	pathsPerBudget = 8192
	// Jobs cannot pause, so a batch has as many as the budget would pay for if each took usualWork.
	usualWork, maxBatch = 4000, 256
	jobWork             = 30
	// Blockers are looked for in one tick of dodgePeriod, because that takes an index of the crowd.
	dodgePeriod = 4
	// Where more paths wait than a tick can serve, their searches have this weight.
	haste = 1.2
)

// workshop is one worker's scratch space.
type workshop struct {
	search   astar.SectorSearch
	detour   astar.Detour
	ends     flow.Ends
	outline  []astar.Waypoint
	corners  []image.Point
	blockers []astar.Blocker
	fetched  float32 // never read
}

// batch is the arguments of a parallel step, and its function, which is built once.
type batch struct {
	lane    lane
	weight  float32
	paths   []Path
	results []Stats
	again   []Path // those that need more work
	job     func(k, worker int)
}

// Prepare takes in the Router's last Update.
func (p *Planner) Prepare() {
	for i := range p.kinds {
		if k := &p.kinds[i]; k.paths > 0 {
			p.sectors[i].Prepare()
			if digest := p.sectors[i].Portals().Digest(); digest != k.digest {
				k.digest, p.clock.sinceChange = digest, 0
			}
		}
	}
}

// Update does the work that looks have asked for, as far as the budget goes. An overrun is taken from the next.
func (p *Planner) Update() {
	p.asked.Drain(p.enqueue)
	budget := p.config.Budget + p.config.Budget/64*(64*p.Len()/pathsPerBudget)
	// Those who are under way come first, but never take the whole budget from those who wait.
	spent := p.serve(toMend, budget/2)
	if p.clock.now%dodgePeriod == 0 {
		spent += p.serve(toDodge, budget/4)
	}
	p.serve(toPlan, max(budget-spent, budget/4))
	p.serve(toReview, p.config.Budget/8)
	p.clock.now, p.clock.sinceChange = p.clock.now+1, min(p.clock.sinceChange+1, lookPeriod)
}

func (p *Planner) enqueue(handle Path) {
	p.settleLoan(handle)
	own := &p.paths[handle-1]
	for l := range numLanes {
		if own.needs&^own.queued&l.bit() != 0 {
			p.lanes[l] = append(slices.Grow(p.lanes[l], len(p.paths)-len(p.lanes[l])), handle)
			own.queued |= l.bit()
		}
	}
}

func (p *Planner) serve(l lane, budget int) (spent int) {
	left, b := budget+1-p.clock.debt[l], &p.batch
	b.lane, b.weight = l, 1
	if len(p.lanes[l])*usualWork > budget {
		b.weight = haste
	}
	if l >= toPlan && len(p.lanes[l]) > 0 {
		spent = p.placeLandmarks(left, len(p.lanes[l])*bit(l == toPlan))
	}
	// What the batches add to this lane waits for the next tick.
	taken, waiting := 0, len(p.lanes[l])
	for spent < left && taken < waiting {
		b.paths = b.paths[:0]
		for room := min((left-spent)/usualWork+4, maxBatch); len(b.paths) < room && taken < waiting; taken++ {
			handle := p.lanes[l][taken]
			if own := &p.paths[handle-1]; own.needs&l.bit() != 0 {
				b.paths = append(b.paths, handle)
			} else {
				own.queued &^= l.bit()
			}
		}
		spent += p.runBatch()
	}
	p.lanes[l] = slices.Delete(p.lanes[l], 0, taken)
	for _, handle := range b.again {
		p.enqueue(handle)
	}
	b.again = b.again[:0]
	p.clock.debt[l] = max(spent-left, 0)
	p.stats.Work += int64(spent)
	return spent
}

func (p *Planner) runBatch() (work int) {
	b := &p.batch
	b.results = slices.Grow(b.results[:0], maxBatch)[:len(b.paths)]
	p.runner.For(len(b.paths), b.job)
	for i, result := range b.results {
		own := &p.paths[b.paths[i]-1]
		if own.queued &^= b.lane.bit(); own.needs&^own.queued != 0 || p.Field(b.paths[i]) != 0 {
			b.again = append(b.again, b.paths[i])
		}
		work += int(result.Work)
		p.kinds[own.kind].credit += int(result.Work * min(result.Searches, 1))
		p.stats.Searches, p.stats.Detours = p.stats.Searches+result.Searches, p.stats.Detours+result.Detours
	}
	return work
}

// placeLandmarks measures a landmark for each few times as much work that searches have taken. While there
// are too few, the searches that wait count as well.
func (p *Planner) placeLandmarks(budget, waiting int) (spent int) {
	const searchesPerLandmark, markUp = 24, 3 // without any, that many take about the same work as one
	for i := range p.kinds {
		k, sectors := &p.kinds[i], p.sectors[i]
		for k.paths > 0 && spent < budget {
			count, fresh := sectors.Landmarks()
			each := sectors.LandmarkWork() + 1
			k.credit = min(k.credit, 2*markUp*each)
			expected := each * (waiting * k.paths / p.Len()) / searchesPerLandmark * bit(count < astar.MaxLandmarks)
			if fresh == astar.MaxLandmarks || k.credit+expected < markUp*each {
				break
			}
			sectors.AddLandmark()
			k.credit, spent = k.credit-markUp*each, spent+each
		}
	}
	return spent
}

// job is the work on one path.
type job struct {
	view
	planner *Planner
	worker  int
	Stats
}

func (p *Planner) serveOne(k, worker int) {
	b, handle := &p.batch, p.batch.paths[k]
	j := job{view: p.viewOf(worker, handle, p.crowd.Walker(p.paths[handle-1].owner)), planner: p, worker: worker}
	j.Work, j.needs = jobWork, j.needs&^b.lane.bit()
	switch {
	case !j.located || j.count == 0 && b.lane != toPlan:
	case b.lane == toMend:
		j.mend()
	case b.lane == toDodge:
		j.dodge()
	case b.lane == toPlan:
		j.plan(b.weight)
	default:
		j.review(b.weight)
	}
	j.advance()
	b.results[k] = j.Stats
}

// plan replaces the path.
func (j *job) plan(weight float32) {
	const slack = 1.1
	// Hasty paths, one after another, could lead round in a circle. So could those from link to link.
	if len(j.portals.Hops()) > 0 {
		weight = 1
	}
	goesOn, old := j.count > 0 && j.goal == j.Goal, j.toGo()
	if j.search(weight); weight > 1 && goesOn && j.toGo() > slack*old {
		j.search(1)
	}
}

// review replaces the path if it is shut or jammed, or there is a clearly better one.
func (j *job) review(weight float32) {
	const gain = 0.97
	oldCost := j.remeasure()
	if j.jammed || oldCost == flow.Far {
		j.plan(weight)
		return
	}
	old := *j.path
	if j.search(weight); j.count == 0 || !j.stranded && j.remeasure() > float32(gain*oldCost)-1 {
		*j.path = old
	}
}

func (j *job) toGo() float32 {
	if j.count == 0 {
		return flow.Far
	}
	next := j.ahead(0)
	if line := j.portals.Line(j.home, next.node()); line.Cost != flow.Far {
		return line.Cost + next.toGo
	}
	return distance(j.home, next.node()) + next.toGo
}

// remeasure returns the cost of the path on the ground as it is now, or Far if it is shut.
func (j *job) remeasure() float32 {
	from, cost := j.home, j.points[0].toGo
	for i, point := range slices.Backward(j.points[:j.count]) {
		to := point.node()
		if j.Work += int64(apart(from, to) / 4); !j.portals.Open(to) {
			return flow.Far
		}
		leg := j.portals.Line(from, to).Cost
		if leg == flow.Far { // past a corner, a line may be open in one direction only
			leg = j.portals.Line(to, from).Cost
		}
		if leg == flow.Far && i == 0 && j.portals.Together(to, from) { // the last leg is found when it comes to that
			leg = distance(from, to)
		}
		if leg == flow.Far {
			return leg
		}
		from, cost = to, cost+leg
	}
	if _, _, passes := j.portals.Pass(j.passage, from, j.Team); j.passage != 0 && !passes {
		return flow.Far
	}
	return cost
}

func (j *job) search(weight float32) {
	s := &j.shop.search
	if err := s.Start(j.planner.sectors[j.kind], j.Trip, astar.Options{Weight: weight}); err != nil {
		panic(err) // a Walker's goal must be valid
	}
	status := s.Run(astar.Unlimited)
	outline := s.Outline(j.shop.outline[:0])
	j.shop.outline, j.Work, j.Searches = outline, j.Work+int64(s.Work()+2*len(outline)), j.Searches+1
	j.forget()
	j.goal, j.seen, j.stranded, j.jammed, j.needs = j.Goal, j.portals.Digest(), status != astar.Found, false, 0
	if link := slices.IndexFunc(outline, func(w astar.Waypoint) bool { return w.Passage != 0 }); link >= 0 {
		outline = outline[:link+1]
	}
	const spare = 4 // for detours
	if j.partial = len(outline) > capacity-spare; j.partial {
		outline = outline[:capacity-spare]
	}
	for _, w := range slices.Backward(outline) {
		j.points[j.count] = newWaypoint(w.Node, w.ToGo)
		j.count++
	}
	if j.count > 0 {
		j.passage = outline[len(outline)-1].Passage
		if j.cutAhead().Cost == flow.Far {
			j.goRound(0, nil)
		}
	}
}

// mend finds a way round a wall to the first waypoint that is still open, or else a new path.
func (j *job) mend() {
	if j.cutAhead().Cost != flow.Far {
		return
	}
	places := 0
	for places+1 < int(j.count) && !j.portals.Open(j.ahead(places).node()) {
		places++
	}
	if !j.goRound(places, nil) {
		j.forget()
		j.plan(1)
	}
}

// dodge finds a way round those who stand in the way, to a waypoint beyond them.
func (j *job) dodge() {
	const beyondCells, beyondRadii, askWork, blockerWork = 10, 8, 300, 4
	cell, touching := j.portals.CellSize(), geom.Rect{Min: j.From, Max: j.From}.Grow(float32(1.5*j.portals.Body().Radius))
	if j.shop.blockers = j.planner.crowd.Blockers(j.worker, j.owner, touching, j.shop.blockers[:0]); len(j.shop.blockers) == 0 &&
		!j.portals.Line(j.home, j.ahead(0).node()).Barred {
		return // those who hold it up are moving
	}
	beyond := float32(beyondCells*cell) + float32(beyondRadii*j.portals.Body().Radius)
	area := geom.Rect{Min: j.From, Max: j.From}.Grow(float32(2 * beyond))
	blockers := j.planner.crowd.Blockers(j.worker, j.owner, area, j.shop.blockers[:0])
	j.shop.blockers, j.Work = blockers, j.Work+int64(askWork+blockerWork*len(blockers))
	places := 0
	for ; places+1 < int(j.count) && apart(j.home, j.ahead(places+1).node()) <= astar.DetourReach; places++ {
		node := j.ahead(places).node()
		at := j.portals.Position(node)
		covers := func(b astar.Blocker) bool { return b.Center.Sub(at).LenSq() < b.Radius*b.Radius }
		if at.Sub(j.From).Len() > beyond && j.portals.Open(node) && !j.portals.Barred(node) && !slices.ContainsFunc(blockers, covers) {
			break
		}
	}
	if j.goRound(places, blockers) {
		j.firm = uint8(max(int(j.count)-max(len(j.shop.corners)-2, 0), 1))
	}
}

// goRound replaces the waypoints before some place by a detour, and reports whether there is one.
func (j *job) goRound(places int, blockers []astar.Blocker) bool {
	corners, work := j.shop.detour.Find(&j.portals.Atlas, j.home, j.ahead(places).node(), blockers, j.shop.corners[:0])
	j.shop.corners, j.Work, j.Detours = corners, j.Work+int64(work), j.Detours+1
	if len(corners) == 0 {
		return false
	}
	j.pop(places)
	for i := len(corners) - 2; i > 0; i-- {
		j.push(corners[i])
	}
	return true
}
