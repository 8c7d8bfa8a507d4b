// Package follow leads many walkers along paths of their own, where a field for each would cost too much.
// A kernel.World does so by itself. This package serves a game that has only a flow.Router.
//
// In each tick, after the Router's Update: call Prepare, then LookAll for the walkers that are Due or Near, then
// Update, and then read each Heading. Calls that name a path, other than Close, may run concurrently for different ones.
// Results depend on the budget, but not on the workers.
package follow

import (
	"cmp"
	"image"
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/nav/astar"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// Path is the handle of one walker's path, from Open until Close. Zero is none.
type Path int32

// Walker is how things stand with whoever follows a path. Its goal must be valid, and may move.
type Walker struct {
	astar.Trip
	Stride  float32 // how far it goes in a tick
	Slowed  bool    // it has made little progress lately
	Blocked bool    // it is held up, perhaps by some who stand still
	Barred  bool    // by some that it may not push
	Jammed  bool    // it has been stalled for long, for whatever reason
}

// Crowd answers a Planner's questions about the owners of paths, from any worker.
type Crowd interface {
	Walker(owner soa.ID) Walker
	// Blockers appends those who stand in an area, each grown by the owner's radius.
	Blockers(worker int, owner soa.ID, area geom.Rect, dst []astar.Blocker) []astar.Blocker
}

// Config sets up a Planner.
type Config struct {
	// Budget is the work of one Update, as for flow.Config. Every 8,192 open paths add as much again.
	Budget int
	// Layers returns the layers that a class pays, and the one among them that no walker cuts across. It may be nil.
	Layers func(terrain.Class) (weights []flow.Weight, barrier flow.LayerID)
}

// Stats counts a Planner's work since it was made, and what it holds now.
type Stats struct {
	Work     int64
	Searches int64 // over the sectors
	Detours  int64
	Paths    int // open now
	Waiting  int // for a search, without which they have no path or only its last corners
}

// Planner holds the paths, and finds and mends them within a budget.
type Planner struct {
	router *flow.Router
	runner soa.Runner
	crowd  Crowd
	config Config

	clock  clock
	paths  []path // by handle, less 1
	leads  []lead // the same, apart so that a tick reads little memory
	vacant []Path
	lanes  [numLanes][]Path
	kinds  []kind

	sectors []*astar.Sectors // by kind
	asked   *soa.Outbox[Path]
	shops   []workshop
	batch   batch
	goals   [1]flow.Goal // scratch
	stats   Stats
}

type clock struct {
	now         uint32 // updates so far
	sinceChange uint32 // updates since the ground changed, up to lookPeriod
	debt        [numLanes]int
}

// kind is what the paths of one body have in common.
type kind struct {
	body   flow.Body
	paths  int
	digest uint64 // of its ground
	credit int    // the work of searches that no landmark has been measured for
}

// lead is all that a walker needs between two looks at its path.
type lead struct {
	sight
	route      flow.Route // borrowed
	afterField float32    // the cost from where that leads
}

// sight is the outcome of a look.
type sight struct {
	aim    geom.Vec2
	beyond float32 // the cost from there
	rate   float32 // the cost of each unit of the way there
	near   float32 // within this distance of aim, it looks in every tick
	status flow.Status
	direct bool // aim is on the goal
	corner bool // aim is a waypoint in view, with more to follow
}

// NewPlanner returns a Planner with no paths. With a nil runner it works on the calling goroutine.
func NewPlanner(router *flow.Router, runner soa.Runner, crowd Crowd, config Config) *Planner {
	if runner == nil {
		runner = soa.Serial{}
	}
	config.Budget = cmp.Or(max(config.Budget, 0), flow.DefaultBudget)
	p := &Planner{
		router: router, runner: runner, crowd: crowd, config: config,
		asked: soa.NewOutbox[Path](runner.Workers()), shops: make([]workshop, runner.Workers()),
	}
	p.batch.job = p.serveOne
	return p
}

// Open gives a walker a path, which its first Look asks for.
func (p *Planner) Open(owner soa.ID, body flow.Body) (Path, error) {
	k, err := p.kindOf(body)
	if err != nil {
		return 0, err
	}
	if len(p.vacant) == 0 {
		if len(p.paths) == cap(p.paths) { // append would grow large slices by a quarter, and copy them five times over
			p.paths = slices.Grow(p.paths, len(p.paths))
		}
		p.paths, p.leads = append(p.paths, path{}), append(p.leads, lead{})
		p.vacant = append(slices.Grow(p.vacant, len(p.paths)), Path(len(p.paths)))
	}
	handle := p.vacant[len(p.vacant)-1]
	p.vacant = p.vacant[:len(p.vacant)-1]
	p.paths[handle-1] = path{owner: owner, kind: uint16(k), queued: p.paths[handle-1].queued}
	p.leads[handle-1] = lead{sight: sight{near: always}}
	p.kinds[k].paths++
	return handle, nil
}

func (p *Planner) kindOf(body flow.Body) (int, error) {
	body.Radius = p.router.Fit(body.Radius)
	if k := slices.IndexFunc(p.kinds, func(k kind) bool { return k.body == body }); k >= 0 {
		return k, nil
	}
	sectors, err := p.newSectors(body)
	if err != nil {
		return 0, err
	}
	p.kinds, p.sectors = append(p.kinds, kind{body: body}), append(p.sectors, sectors)
	return len(p.kinds) - 1, nil
}

func (p *Planner) newSectors(body flow.Body) (*astar.Sectors, error) {
	var weights []flow.Weight
	var barrier flow.LayerID
	if p.config.Layers != nil {
		weights, barrier = p.config.Layers(body.Class)
	}
	portals, err := p.router.NewPortals(body, weights, barrier)
	if err != nil {
		return nil, err
	}
	return astar.NewSectors(portals), nil
}

// Close gives up an open path.
func (p *Planner) Close(handle Path) {
	own := &p.paths[handle-1]
	p.kinds[own.kind].paths--
	p.router.Release(p.leads[handle-1].route)
	*own, p.leads[handle-1] = path{queued: own.queued}, lead{}
	p.vacant = append(p.vacant, handle)
}

// Len returns the number of open paths.
func (p *Planner) Len() int { return len(p.paths) - len(p.vacant) }

// Stats returns the Planner's counters.
func (p *Planner) Stats() Stats {
	stats := p.stats
	stats.Paths, stats.Waiting = p.Len(), len(p.lanes[toPlan])
	return stats
}

// LinkAt returns the link that a path takes from pos, and where it comes out. Its walker needs a new path there.
func (p *Planner) LinkAt(handle Path, pos geom.Vec2) (id flow.LinkID, exit geom.Vec2, ok bool) {
	own := &p.paths[handle-1]
	if id, exit, ok = p.router.LinkAt(p.Field(handle), pos); ok {
		return id, exit, true
	}
	if own.passage == 0 {
		return 0, pos, false
	}
	portals := p.sectors[own.kind].Portals()
	if home, _, ok := portals.Locate(pos); !ok || home != own.points[0].node() {
		return 0, pos, false
	}
	return portals.Pass(own.passage, own.points[0].node(), own.team)
}

// Corners appends what is left of a path, as far as it is held.
func (p *Planner) Corners(handle Path, dst []geom.Vec2) []geom.Vec2 {
	own := &p.paths[handle-1]
	for _, point := range slices.Backward(own.points[:own.count]) {
		dst = append(dst, p.sectors[own.kind].Portals().Position(point.node()))
	}
	return dst
}

func vec(p image.Point) geom.Vec2 { return geom.V(float32(p.X), float32(p.Y)) }

func distance(a, b image.Point) float32 { return vec(a.Sub(b)).Len() }

// apart returns the distance along the axis on which it is greater.
func apart(a, b image.Point) int { return max(a.X-b.X, b.X-a.X, a.Y-b.Y, b.Y-a.Y) }
