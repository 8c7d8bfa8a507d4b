package flow

import (
	"slices"
)

// Layers such as congestion change all the time, and a field that is some seconds behind them is
// still a good one. So routes catch up with layers in turn, on a small share of the budget.
const leisureShare = 16

// noteLayerChanges finds the routes whose searches have met a sector where a layer just changed.
func (r *Router) noteLayerChanges() {
	if !slices.ContainsFunc(r.layers, func(l *layer) bool { return l != nil && len(l.changed) > 0 }) {
		return
	}
	for _, rt := range r.routes {
		if rt.users == 0 || rt.behind {
			continue
		}
		met := func(sector int32) bool { return rt.search.drift == 0 || rt.search.pages[sector] != 0 }
		if slices.ContainsFunc(rt.tolls, func(t weightedTolls) bool { return slices.ContainsFunc(t.layer.changed, met) }) {
			rt.behind = true
			r.behind = append(r.behind, rt.handle)
		}
	}
}

// catchUp puts the routes that are furthest behind out of date, once the last ones are served.
// Those that are in use are then asked for again.
func (r *Router) catchUp() {
	if slices.ContainsFunc(r.busy, func(rt *route) bool { return rt.leisurely }) {
		return
	}
	taken := 0
	for room := r.config.Budget/leisureShare + 1; room > 0 && taken < len(r.behind); taken++ {
		if rt := r.route(r.behind[taken]); rt != nil {
			rt.behind, rt.leisurely = false, !rt.stale()
			rt.drift += upheaval
			room -= rt.search.settled*settleWork + fieldWork
		}
	}
	r.behind = slices.Delete(r.behind, 0, taken)
}
