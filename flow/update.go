package flow

import (
	"cmp"
	"slices"

	"github.com/throng/throng/terrain"
)

const (
	searchSlice = 40_000 // the most work for one search in one job
	planWork    = 250
	fieldWork   = tileSize + planWork
	maxBatch    = 256
)

// jobs holds the arguments of parallel steps, and their functions, which are built once.
type jobs struct {
	ground  *Ground
	changes []terrain.Change
	sectors []int32
	routes  []*route
	fields  []fieldJob
	work    []int // by chunk
	slice   int   // the work that each search may do

	survey, bake, toll, scout, pursue, plan, solve func(chunk, worker int)
}

type fieldJob struct {
	route  *route
	slot   *slot
	recipe recipe
	nodes  *tile // to be solved, or nil
	again  bool  // it was solved before a snapshot, and its work has been counted
}

func (j *jobs) bind(r *Router) {
	j.survey = func(k, worker int) {
		j.work[k] = bit(r.workshops[worker].survey(j.ground, j.ground.sectors[j.sectors[k]]))
	}
	j.bake = func(k, worker int) { j.work[k] = r.workshops[worker].bake(j.ground.sectors[j.sectors[k]]) }
	j.toll = func(k, _ int) { j.work[k] = j.ground.levy(j.ground.sectors[j.sectors[k]]) }
	j.scout = func(k, worker int) { j.work[k] = r.workshops[worker].scout.signpost(j.routes[k]) }
	j.pursue = func(k, worker int) { j.work[k] = r.pursue(r.workshops[worker], j.routes[k]) }
	j.plan = func(k, worker int) {
		f := &j.fields[k]
		r.workshops[worker].plan(f.route, f.sector(), &f.recipe)
		j.work[k] = planWork
	}
	j.solve = func(k, worker int) {
		if f := &j.fields[k]; f.nodes != nil {
			j.work[k] = r.workshops[worker].solve(f.route, f.sector(), &f.recipe, f.nodes) * bit(!f.again)
		}
	}
}

// addFieldJobs makes room for more jobs, with enough seeds for most sectors.
func (j *jobs) addFieldJobs(count int) {
	const usual = perimeter + 32
	seeds := make([]seed, count*usual)
	for k := range count {
		j.fields = append(j.fields, fieldJob{recipe: recipe{seeds: seeds[k*usual:][:0:usual]}})
	}
}

func (f *fieldJob) sector() *sector { return f.route.ground.sectors[f.slot.sector] }

// run does n jobs on the workers, and returns the sum of their work.
func (r *Router) run(n int, job func(chunk, worker int)) (work int) {
	if n == 0 {
		return 0
	}
	r.jobs.work = resize(r.jobs.work, n)
	r.runner.For(n, job)
	for _, w := range r.jobs.work {
		work += w
	}
	return work
}

// Update takes in the edits of the map, links and layers, and then works on the fields that
// sampling has missed, as far as the budget goes. Call it once a tick.
func (r *Router) Update() {
	r.now++
	r.takeRequests()
	repairs := r.absorbEdits()
	for _, rt := range r.routes {
		if rt.restsAt == r.now {
			rt.drift, rt.leisurely = rt.drift+upheaval, false
		}
	}
	r.catchUp()
	slices.SortStableFunc(r.busy, func(a, b *route) int { return cmp.Compare(a.search.began, b.search.began) })
	budget := r.config.Budget
	if !slices.ContainsFunc(r.busy, r.lacksField) {
		budget /= 2 // everyone has a field to go on with
	}
	// Repairs cannot wait, but they never take the whole budget from the routes.
	left := max(budget-repairs, budget/2+1) - r.debt[0]
	// Scouts go first, because each gets a whole order under way. Then come the fields that
	// earlier searches have made possible, which leave some of the budget for new ones.
	spent := r.scoutRoutes(left - left/16)
	spent += r.buildFields(left-left/16-spent, missing)
	spent += r.buildFields((left-spent)/2, outdated)
	spent += r.searchRoutes(left-spent, false)
	spent += r.buildFields(left-spent, missing)
	spent += r.buildFields(left-spent, outdated)

	leisure := r.config.Budget/leisureShare + 1 - r.debt[1]
	idled := r.searchRoutes(leisure, true)
	idled += r.buildFields(leisure-idled, behindLayers)

	r.debt = [2]int{max(spent-left, 0), max(idled-leisure, 0)}
	r.stats.Work += int64(repairs + spent + idled)
	if len(r.busy) > 0 {
		r.retireWants()
		r.trimSearches()
	}
}

// need says why a sector wants a field.
type need uint8

const (
	missing need = iota
	outdated
	behindLayers
)

func (r *Router) needOf(rt *route, sl *slot) need {
	if r.cache.held(sl) == nil {
		return missing
	}
	return outdated + need(bit(rt.leisurely))
}

func (r *Router) lacksField(rt *route) bool {
	return slices.ContainsFunc(rt.wants, func(k int32) bool { return rt.slots[k].wanted && r.cache.held(&rt.slots[k]) == nil })
}

// hasField reports whether a slot has the field that the route's present search would give it.
func (r *Router) hasField(rt *route, sl *slot) bool {
	return sl.round == rt.search.round && r.cache.held(sl) != nil
}

// usable reports whether the route's search knows the portals that a slot's sector has now.
func (rt *route) usable(sl *slot) bool {
	return rt.search.drift != 0 && rt.ground.sectors[sl.sector].baked <= rt.search.began
}

// progress reports whether the route's search has wants left to cover, and fields left to give.
func (r *Router) progress(rt *route) (toCover, toBuild bool) {
	for _, k := range rt.wants {
		if sl := &rt.slots[k]; sl.wanted && rt.usable(sl) && !r.hasField(rt, sl) {
			covered := sl.covered == rt.search.round
			toCover, toBuild = toCover || !covered && !rt.search.broken, toBuild || covered
		}
	}
	return toCover, toBuild
}

// mustRestart reports whether a route's search is out of date and has done what it can. Were it
// dropped at once, a map that changes every tick would leave no time for fields.
func (r *Router) mustRestart(rt *route) bool {
	if !rt.stale() || !slices.ContainsFunc(rt.wants, func(k int32) bool { return rt.slots[k].wanted }) {
		return false
	}
	toCover, toBuild := r.progress(rt)
	return !rt.draining || !toCover && !toBuild
}

func (r *Router) searchRoutes(budget int, leisurely bool) (spent int) {
	for spent < budget {
		// Searches that are in use cannot be dropped, so others wait until there is room for them.
		held := 0
		for _, rt := range r.busy {
			held += rt.search.bytes() * bit(rt.draining)
		}
		batch, room := r.jobs.routes[:0], max((budget-spent)/searchSlice, 1)
		// Searches that go on come before those that begin: their agents are already waiting at the
		// next sector, and it is seldom much work.
		for _, restarts := range [2]bool{false, true} {
			for _, rt := range r.busy {
				if len(batch) == room {
					break
				}
				if rt.searchedAt == r.now && !rt.cutShort || !rt.draining && rt.stale() && (!restarts || held > r.config.CacheBytes/4) {
					continue
				}
				if (rt.leisurely && !r.lacksField(rt)) != leisurely || r.mustRestart(rt) != restarts {
					continue
				}
				if toCover, _ := r.progress(rt); restarts || toCover {
					batch = append(batch, rt)
					r.stats.Searches += int64(bit(restarts))
				} else {
					rt.searchedAt, rt.cutShort = r.now, false
				}
			}
		}
		if r.jobs.routes = batch; len(batch) == 0 {
			break
		}
		r.jobs.slice = min(searchSlice, budget-spent)
		spent += r.run(len(batch), r.jobs.pursue)
	}
	return spent
}

// pursue gives a route's search one slice of work.
func (r *Router) pursue(w *workshop, rt *route) (work int) {
	if r.mustRestart(rt) {
		rt.patience = min(rt.patience+1, 12) * bit(rt.cutShort)
		work, rt.draining = w.restart(rt, r.now), true
	}
	slice := r.jobs.slice << rt.patience
	rt.searchedAt, rt.cutShort = r.now, false
	for _, k := range rt.wants {
		sl := &rt.slots[k]
		if !sl.wanted || sl.covered == rt.search.round || !rt.usable(sl) {
			continue
		}
		cost, covered := w.advance(rt, rt.ground.sectors[sl.sector], max(slice-work, 1))
		if work += cost + settleWork; !covered {
			rt.cutShort = true
			break
		}
		sl.covered = rt.search.round
		rt.signpost(sl)
	}
	rt.search.notePeak()
	return work
}

// buildFields gives fields to the wanted sectors that have one kind of need.
func (r *Router) buildFields(budget int, kind need) (spent int) {
	for spent < budget {
		n, room := 0, min(max((budget-spent)/fieldWork, 1), maxBatch)
		for _, rt := range r.busy {
			for _, k := range rt.wants {
				if n == room {
					break
				}
				sl := &rt.slots[k]
				if !sl.wanted || sl.covered != rt.search.round || !rt.usable(sl) || r.hasField(rt, sl) || r.needOf(rt, sl) != kind {
					continue
				}
				if n == len(r.jobs.fields) {
					r.jobs.addFieldJobs(max(n, 16))
				}
				r.jobs.fields[n].route, r.jobs.fields[n].slot = rt, sl
				n++
			}
		}
		spent += r.run(n, r.jobs.plan)
		full := false
		for k := range n {
			r.jobs.fields[k].nodes = nil
			full = full || !r.assign(&r.jobs.fields[k])
		}
		spent += r.run(n, r.jobs.solve)
		if n < room || full {
			break
		}
	}
	return spent
}

// assign finds a planned field in the cache or makes room for it, and reports whether it could.
func (r *Router) assign(job *fieldJob) bool {
	index, blank := r.cache.claim(job.recipe.key, r.now)
	if index < 0 {
		return false
	}
	f := &r.cache.fields[index]
	if job.again = !blank; blank || f.hollow {
		job.nodes = r.cache.writable(f)
	}
	if blank {
		f.links = append(f.links[:0], job.recipe.links...)
		f.stranded = slices.ContainsFunc(job.recipe.seeds, func(s seed) bool { return s.mark&markStranded != 0 })
		f.tolled = job.route.tolled(job.sector())
		r.stats.FieldsSolved++
	} else {
		r.stats.FieldsReused++
	}
	sl, x := job.slot, &job.route.search
	sl.key, sl.field, sl.base, sl.round = job.recipe.key, index, job.recipe.base, x.round
	sl.wanted, sl.began = false, x.began
	sl.until = x.drift + int64(floor(sl.base*(driftScale/8))+driftScale/2)
	return true
}

// retireWants forgets the wants that were served. A field that is out of date already is asked
// for again by whoever still needs it.
func (r *Router) retireWants() {
	busy := r.busy[:0]
	for _, rt := range r.busy {
		wants := rt.wants[:0]
		for _, k := range rt.wants {
			if rt.slots[k].wanted {
				wants = append(wants, k)
			}
		}
		rt.wants, rt.servedAt = wants, r.now
		if len(wants) > 0 {
			busy = append(busy, rt)
		} else {
			rt.listed, rt.draining, rt.cutShort, rt.leisurely = false, false, false, rt.leisurely && rt.stale()
		}
	}
	r.busy = busy
}
