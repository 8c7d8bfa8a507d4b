package flow

import (
	"cmp"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// Defaults and limits of a Router.
const (
	DefaultCacheBytes = 128 << 20
	DefaultBudget     = 100_000
	MinCacheBytes     = 128 << 10
	MaxRoutes         = 1<<routeBits - 1
)

// Config sets a Router's limits. A zero field means the default. The limits affect the tick on
// which a field is ready, so peers in lockstep must agree on them.
type Config struct {
	// CacheBytes caps the memory of fields, which get three quarters of it, and of searches.
	CacheBytes int
	// Budget is the work of one Update, in nodes solved.
	Budget int
	// ISA is the back end that solves and samples fields. It does not affect results.
	ISA isa.Set
}

// Router finds the way for many orders at once.
//
// Sample, SampleAll and the methods that say so may run concurrently with each other. Nothing may
// run concurrently with the others, or with an edit of the map.
type Router struct {
	terrain *terrain.Map
	runner  soa.Runner
	config  Config

	grounds []*Ground
	routes  []*route
	vacant  []int32          // indices of routes that were released
	shared  map[uint64]Route // by the digest of the request
	busy    []*route         // the routes that have wants
	behind  []Route          // those that wait to catch up with their layers, in turn
	cache   cache
	asked   []request // merged from the inboxes
	links   linkTable
	layers  []*layer

	now     uint64 // updates so far
	version uint64
	debt    [2]int // work done beyond the budget: urgent, and leisurely
	stats   Stats

	inboxes   []inbox
	workshops []*workshop
	jobs      jobs
	flood     spotFlood
	listing   listing
	torn      bool // a load has failed half way
}

// Stats counts a Router's work since it was made, and what it holds now.
type Stats struct {
	Work         int64 // in nodes solved, like Config.Budget
	SectorsBuilt int64 // sectors whose portals were worked out
	Searches     int64
	FieldsSolved int64
	FieldsReused int64 // found in the cache
	Routes       int   // open now
	Waiting      int   // sectors that wait for a field, and routes that wait to catch up with a layer
	CacheBytes   int
}

// NewRouter returns a Router for a map. With a nil runner it works on the calling goroutine.
func NewRouter(m *terrain.Map, runner soa.Runner, config Config) (*Router, error) {
	if err := checkMap(m); err != nil {
		return nil, err
	}
	config.CacheBytes, config.Budget = cmp.Or(config.CacheBytes, DefaultCacheBytes), cmp.Or(config.Budget, DefaultBudget)
	if config.CacheBytes < MinCacheBytes {
		return nil, invalid("a cache of %d bytes is below the least, %d", config.CacheBytes, MinCacheBytes)
	}
	if config.Budget < 0 {
		return nil, invalid("budget %d is negative", config.Budget)
	}
	var err error
	if config.ISA, err = config.ISA.Resolve(); err != nil {
		return nil, err
	}
	return newRouter(m, runner, config), nil
}

func newRouter(m *terrain.Map, runner soa.Runner, config Config) *Router {
	if runner == nil {
		runner = soa.Serial{}
	}
	r := &Router{terrain: m, runner: runner, config: config, shared: map[uint64]Route{}}
	size := sectorsOf(m)
	r.cache.limit, r.cache.firstSlab = config.CacheBytes/4*3/fieldBytes, min(2*size.X*size.Y, 2048)
	r.inboxes, r.workshops = make([]inbox, runner.Workers()), make([]*workshop, runner.Workers())
	for i := range r.workshops {
		r.workshops[i] = new(workshop)
		r.workshops[i].set = config.ISA
	}
	r.jobs.bind(r)
	return r
}

// Fit returns the radius that a body is routed with. Bodies with the same fit can share routes.
func (r *Router) Fit(radius float32) float32 {
	if !(radius > 0) {
		return radius
	}
	return fit(r.terrain, radius)
}

// Prepare surveys the map for a body, on all workers and outside the budget. Open does so when
// it first meets a body; call Prepare while loading to keep that out of the game.
func (r *Router) Prepare(body Body) error {
	_, err := r.groundFor(body)
	return err
}

// prepared returns the Ground for a body, or nil if there is none yet.
func (r *Router) prepared(body Body) *Ground {
	body.Radius = r.Fit(body.Radius)
	for _, g := range r.grounds {
		if g.body == body {
			return g
		}
	}
	return nil
}

func (r *Router) groundFor(body Body) (*Ground, error) {
	if err := checkBody(r.terrain, body); err != nil {
		return nil, err
	}
	if g := r.prepared(body); g != nil {
		return g, nil
	}
	g := layOut(r.terrain, body)
	r.grounds = append(r.grounds, g)
	r.jobs.sectors = r.jobs.sectors[:0]
	for _, s := range g.sectors {
		r.jobs.sectors = append(r.jobs.sectors, s.id)
	}
	r.repair(g)
	return g, nil
}

// Open returns the route for a request. Equal requests share one, and each needs a Release.
func (r *Router) Open(req Request) (Route, error) {
	if err := r.check(req); err != nil {
		return 0, err
	}
	g, err := r.groundFor(req.Body)
	if err != nil {
		return 0, err
	}
	req.Body = g.body
	if rt := r.route(r.shared[req.digest()]); rt != nil && req.equal(&rt.Request) {
		rt.users++
		return rt.handle, nil
	}
	if len(r.vacant) == 0 {
		if len(r.routes) == MaxRoutes {
			return 0, invalid("%d routes are open already", MaxRoutes)
		}
		r.vacant = append(r.vacant, int32(len(r.routes)))
		r.routes = append(r.routes, &route{routeState: routeState{handle: Route(len(r.routes) + 1)}})
	}
	rt := r.routes[r.vacant[len(r.vacant)-1]]
	r.vacant = r.vacant[:len(r.vacant)-1]
	rt.begin(g, req)
	for _, weight := range req.Weights {
		rt.tolls = append(rt.tolls, weightedTolls{r.tollsFor(g, weight.Layer), weight.Scale})
	}
	if !req.Moving {
		r.shared[req.digest()] = rt.handle
	}
	return rt.handle, nil
}

func (r *Router) check(req Request) error {
	if req.Team >= maxTeams {
		return invalid("team %d is not below %d", req.Team, maxTeams)
	}
	for _, weight := range req.Weights {
		if _, err := r.layer(weight.Layer); err != nil {
			return err
		}
		if !(weight.Scale >= 0 && weight.Scale <= MaxExtraCost) {
			return invalid("weight %v is not between 0 and %d", weight.Scale, MaxExtraCost)
		}
	}
	return checkGoals(req.Goals...)
}

// Release gives up one use of a route. A route that is not open is ignored.
func (r *Router) Release(handle Route) {
	rt := r.route(handle)
	if rt == nil {
		return
	}
	if rt.users--; rt.users > 0 {
		return
	}
	if key := rt.digest(); r.shared[key] == handle {
		delete(r.shared, key)
	}
	for _, t := range rt.tolls {
		rt.ground.release(t.tolls)
	}
	rt.handle, rt.wants, rt.slots = handle+1<<routeBits, rt.wants[:0], rt.slots[:0]
	r.vacant = append(r.vacant, int32(handle.index()))
}

// route returns the route with a handle, or nil if it is not open.
func (r *Router) route(handle Route) *route {
	if i := uint(handle.index()); i < uint(len(r.routes)) {
		if rt := r.routes[i]; rt.handle == handle && rt.users > 0 {
			return rt
		}
	}
	return nil
}

func notOpen(handle Route) error { return invalid("route %#x is not open", uint32(handle)) }

// MoveGoal changes one goal of a route that was opened with Moving. A sector keeps its field until
// the goal has moved by an eighth of its distance, or has come to rest.
func (r *Router) MoveGoal(handle Route, index int, goal Goal) error {
	rt := r.route(handle)
	switch {
	case rt == nil:
		return notOpen(handle)
	case !rt.Moving:
		return invalid("route %#x was not opened with Moving", uint32(handle))
	case index < 0 || index >= len(rt.Goals):
		return invalid("route %#x has no goal %d", uint32(handle), index)
	}
	if err := checkGoals(goal); err != nil {
		return err
	}
	if old := rt.Goals[index]; goal != old {
		moved := max(goal.Area.Min.Sub(old.Area.Min).Len(), goal.Area.Max.Sub(old.Area.Max).Len()) + geom.Abs(goal.Range-old.Range)
		rt.Goals[index], rt.restsAt = goal, r.now+restAfter
		rt.leisurely = false
		rt.drift += int64(floor(moved*rt.ground.perUnit*driftScale)) + 1
		rt.retarget()
	}
	return nil
}

// Version changes with each Update in which the map or the links changed, and with them,
// perhaps, what can be reached.
func (r *Router) Version() uint64 { return r.version }

// Stats returns the Router's counters.
func (r *Router) Stats() Stats {
	stats := r.stats
	stats.Routes, stats.CacheBytes = len(r.routes)-len(r.vacant), (len(r.cache.fields)+len(r.cache.tiles))*fieldBytes+r.searchBytes()
	stats.Waiting = len(r.behind)
	for _, rt := range r.busy {
		stats.Waiting += len(rt.wants)
	}
	return stats
}

// ClearCache forgets every field. Those that are asked for are solved again.
func (r *Router) ClearCache() { r.cache.clear() }
