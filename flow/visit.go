package flow

import (
	"slices"

	"github.com/throng/throng/internal/state"
	"github.com/throng/throng/soa"
	"github.com/throng/throng/terrain"
)

// Visit declares all that decides what the Router will do next. Load its map first.
// From another version of the simulation it takes only the links and the layers, and has no routes.
func (r *Router) Visit(v *state.Visitor) {
	defer v.Enter(v.Enter("router"))
	r.gatherRequests()
	if v.Loading() {
		if r.torn || v.Foreign() {
			r.forgetWork()
		}
		r.torn = true
	}
	state.Value(v, "now", &r.now)
	state.Value(v, "version", &r.version)
	r.visitLinks(v)
	r.visitLayers(v)
	if !v.Foreign() {
		state.Value(v, "debt", &r.debt)
		if !v.Hashing() {
			state.Value(v, "stats", &r.stats)
		}
		r.visitGrounds(v)
		r.visitRoutes(v)
		r.visitCache(v)
	}
	r.torn = false
}

func (r *Router) forgetWork() {
	r.grounds, r.routes, r.vacant, r.busy, r.behind, r.asked, r.debt = nil, nil, nil, nil, nil, nil, [2]int{}
	r.cache = cache{limit: r.cache.limit, firstSlab: r.cache.firstSlab}
	clear(r.shared)
}

// Hash digests the Router's state. Two Routers that were used alike agree, whatever their workers.
func (r *Router) Hash() uint64 { return r.listing.hasher.Hash(r.Visit) }

// Clone returns a Router in the same state, searches under way included, on m, which must be a Clone of r's
// map as it is now. From then on the two answer alike to the same calls. It surveys the map anew.
func (r *Router) Clone(m *terrain.Map, runner soa.Runner) (*Router, error) {
	if m == nil || m.Checksum() != r.terrain.Checksum() {
		return nil, invalid("the map is not a clone of the router's")
	}
	var v state.Visitor
	var saved state.Set
	v.Save(&saved, r.Visit)
	twin := newRouter(m, runner, r.config)
	return twin, v.Load(&saved, nil, twin.Visit)
}

// Uses returns the request of a route, for reading only, and how many Opens it has yet to be released from.
func (r *Router) Uses(handle Route) (Request, int) {
	if rt := r.route(handle); rt != nil {
		return rt.Request, rt.users
	}
	return Request{}, 0
}

// LinkCount returns the number of links.
func (r *Router) LinkCount() int { return len(r.links.links) }

// HasLayer reports whether an id names a layer.
func (r *Router) HasLayer(id LayerID) bool {
	_, err := r.layer(id)
	return err == nil
}

// listing is scratch memory in which Visit lists what the Router keeps in another form.
type listing struct {
	hasher         state.Visitor
	present, marks []bool
	sheets         int // of the layers so far
	bodies         []Body
	grounds        []*Ground
	stale          []int32
	sectors        []sectorState
	layers         []LayerID
	tolls          []*tolls
	busy           []int32
	fields         []savedField
	links          []linkEntry
}

func (r *Router) visitLinks(v *state.Visitor) {
	t := &r.links
	state.Slice(v, "links", &t.links)
	state.Value(v, "links.last", &t.last)
	state.Value(v, "links.changed", &t.changed)
	if v.Checking() {
		r.checkLinks(v)
	}
}

func (r *Router) visitLayers(v *state.Visitor) {
	present := &r.listing.present
	*present, r.listing.sheets = (*present)[:0], 0
	for _, l := range r.layers {
		*present = append(*present, l != nil)
	}
	state.Slice(v, "layers", present)
	size := sectorsOf(r.terrain)
	r.layers = append(r.layers[:min(len(r.layers), len(*present))], make([]*layer, max(len(*present)-len(r.layers), 0))...)
	for k, l := range r.layers {
		if !(*present)[k] {
			r.layers[k] = nil
			continue
		}
		if l == nil {
			v.Require(v.Stored("layer.sectors") >= size.X*size.Y, "a cost layer lacks its sectors")
			r.layers[k] = &layer{sheets: make([]*sheet, size.X*size.Y)}
		}
		r.layers[k].visit(v, &r.listing)
	}
}

func (l *layer) visit(v *state.Visitor, list *listing) {
	if v.Hashing() {
		state.Setting(v, "layer.digest", l.digest())
		return
	}
	list.marks = resize(list.marks, len(l.sheets))
	for sector, s := range l.sheets {
		list.marks[sector] = s != nil
	}
	if state.Fixed(v, "layer.sectors", list.marks); v.Checking() {
		for _, marked := range list.marks {
			list.sheets += bit(marked)
		}
		v.Require(v.Stored("layer.sheet") >= list.sheets*tileSize, "a cost layer lacks its costs")
	}
	for sector, s := range l.sheets {
		switch {
		case list.marks[sector] && s == nil:
			state.Value(v, "layer.sheet", l.write(sector))
		case list.marks[sector]:
			state.Value(v, "layer.sheet", s)
		case s != nil:
			*s, l.sheets[sector], l.spare = sheet{}, nil, append(l.spare, s)
		}
	}
	state.Slice(v, "layer.touched", &l.touched)
	if v.Checking() {
		l.check(v)
	}
}

func (l *layer) digest() (hash uint64) {
	for sector, s := range l.sheets {
		if s == nil {
			continue
		}
		digest := s.digest
		if s.touched {
			digest = s.sum()
		}
		hash = mix(hash+uint64(sector), digest)
	}
	return hash
}

func (r *Router) visitRoutes(v *state.Visitor) {
	n := state.Count(v, "route", len(r.routes))
	v.Require(n <= MaxRoutes, "there are too many routes")
	r.routes = slices.Grow(r.routes, max(n-len(r.routes), 0))[:n]
	if v.Loading() {
		clear(r.shared)
	}
	for i := range r.routes {
		if r.routes[i] == nil {
			r.routes[i] = new(route)
		}
		r.visitRoute(v, r.routes[i])
	}
	busy := &r.listing.busy
	*busy = (*busy)[:0]
	for _, rt := range r.busy {
		*busy = append(*busy, int32(rt.handle.index()))
	}
	state.Slice(v, "busy", busy)
	state.Slice(v, "vacant", &r.vacant)
	state.Slice(v, "behind", &r.behind)
	state.Slice(v, "asked", &r.asked)
	if v.Checking() {
		r.checkRoutes(v)
	}
	r.busy = r.busy[:0]
	for _, index := range *busy {
		r.busy = append(r.busy, r.routes[index])
	}
}

func (r *Router) visitRoute(v *state.Visitor, rt *route) {
	state.Value(v, "route", &rt.routeState)
	rt.search.visit(v, rt.users > 0)
	if rt.users <= 0 {
		rt.wants, rt.slots = rt.wants[:0], rt.slots[:0]
		return
	}
	state.Value(v, "route.body", &rt.Body)
	state.Value(v, "route.team", &rt.Team)
	state.Value(v, "route.moving", &rt.Moving)
	state.Slice(v, "route.goals", &rt.Goals)
	state.Slice(v, "route.weights", &rt.Weights)
	state.Slice(v, "route.witnesses", &rt.witnesses)
	state.Slice(v, "route.wants", &rt.wants)
	state.Slice(v, "route.slots", &rt.slots)
	if v.Hashing() {
		return
	}
	state.Slice(v, "route.slotOf", &rt.slotOf)
	state.Slice(v, "route.signs", &rt.moreSigns)
	state.Slice(v, "route.targets", &rt.targets)
	state.Slice(v, "route.reaching", (*[]int32)(&rt.reaching))
	state.Slice(v, "route.stranded", (*[]int32)(&rt.stranded))
	if v.Loading() {
		r.reconnect(v, rt)
	}
}

// reconnect gives a route that was loaded its Ground and its tolls.
func (r *Router) reconnect(v *state.Visitor, rt *route) {
	k := slices.IndexFunc(r.grounds, func(g *Ground) bool { return g.body == rt.Body })
	v.Require(k >= 0, "a route is for a body that is not prepared")
	v.Check("a route", r.check(rt.Request))
	rt.ground, rt.tolls = r.grounds[k], rt.tolls[:0]
	for _, weight := range rt.Weights {
		k := slices.IndexFunc(rt.ground.tolls, func(t *tolls) bool { return t.layer == r.layers[weight.Layer-1] })
		v.Require(k >= 0, "a route weighs a layer that has no tolls")
		rt.ground.tolls[k].users++
		rt.tolls = append(rt.tolls, weightedTolls{rt.ground.tolls[k], weight.Scale})
	}
	if !rt.Moving {
		r.shared[rt.digest()] = rt.handle
	}
}

func (x *search) visit(v *state.Visitor, open bool) {
	state.Value(v, "search", &x.searchState)
	begun := x.queue != nil
	if state.Value(v, "search.begun", &begun); v.Hashing() {
		return
	}
	state.Slice(v, "search.pages", &x.pages)
	if !begun {
		x.queue = nil
	} else if x.queue == nil {
		x.queue = new(queue)
	}
	if open {
		state.Slice(v, "search.targets", &x.targets)
	}
	if !open || x.drift == 0 { // the rest is reset before it is read
		return
	}
	v.Require(begun, "a search has no queue")
	state.Slice(v, "search.labels", &x.labels)
	state.Slice(v, "search.homes", &x.homes)
	state.Value(v, "search.queue", &x.queue.buckets)
	state.Slice(v, "search.entries", &x.queue.entries)
	state.Slice(v, "search.later", &x.queue.later)
}

type savedField struct {
	fieldState
	links int32
}

// visitCache keeps the nodes only of the fields that routes hold. The others are solved again if they are
// claimed, outside the budget: a field follows from its key.
func (r *Router) visitCache(v *state.Visitor) {
	c, list := &r.cache, &r.listing
	list.fields, list.links = list.fields[:0], list.links[:0]
	for i := range c.fields {
		f := &c.fields[i]
		list.fields, list.links = append(list.fields, savedField{f.fieldState, int32(len(f.links))}), append(list.links, f.links...)
	}
	state.Value(v, "cache.hand", &c.hand)
	state.Slice(v, "cache.fields", &list.fields)
	if state.Slice(v, "cache.links", &list.links); v.Hashing() {
		return
	}
	if v.Loading() {
		v.Require(c.hand >= 0 && c.hand <= c.limit && len(list.fields) <= c.limit, "the cache of fields is too large")
		c.refill(list.fields, list.links)
	}
	list.marks = resize(list.marks, len(c.fields))
	for _, rt := range r.routes {
		for k := range rt.slots {
			if sl := &rt.slots[k]; c.held(sl) != nil {
				list.marks[sl.field] = true
			}
		}
	}
	for i, held := range list.marks {
		if f := &c.fields[i]; held {
			state.Share(v, "cache.nodes", &f.block, &tilePool)
			v.Require(f.block != nil, "a field has no nodes")
			if f.nodes, f.hollow = &f.block.Value, false; v.Checking() {
				v.Require(!slices.ContainsFunc(f.nodes[:], func(n node) bool { return !(n.dist >= 0) }), "a field has a negative distance")
			}
		}
	}
}

func (c *cache) refill(saved []savedField, links []linkEntry) {
	had := len(c.fields)
	c.fields = slices.Grow(c.fields, max(len(saved)-had, 0))[:len(saved)]
	for i, s := range saved {
		f := &c.fields[i]
		f.hollow = f.hollow || i >= had || f.key != s.key
		f.fieldState, f.links, links = s.fieldState, append(f.links[:0], links[:s.links]...), links[s.links:]
	}
	c.rechain()
}

// Visit declares the state that the layer's future depends on.
func (c *Congestion) Visit(v *state.Visitor) {
	if state.Slice(v, "congestion", &c.patches); !v.Loading() {
		return
	}
	clear(c.index)
	for i := range c.patches {
		at := c.patches[i].at
		v.Require(at >= 0 && int(at) < len(c.index) && c.index[at] == 0, "a patch of congestion is out of place")
		c.index[at] = int32(i + 1)
	}
}
