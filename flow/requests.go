package flow

import "slices"

// request says that someone asked a route the way in a sector: the route's handle, the sector,
// and the part of the sector if it has no signpost, or no way to the goal and no stand-in.
type request uint64

const (
	partBits = 10
	// A field in use is reported to the cache once in this many updates.
	touchEvery = 16
)

// inbox holds one worker's requests.
type inbox struct {
	requests []request
	recent   [256]request // spares the list most repeats
}

func (r *Router) ask(worker int, rt *route, sector int32, part uint16) {
	if worker == Onlooker {
		return
	}
	b := &r.inboxes[worker]
	req := request(rt.handle)<<32 | request(sector)<<partBits | request(part)
	if seen := &b.recent[mix(0, uint64(req))>>56]; *seen != req {
		*seen = req
		b.requests = append(b.requests, req)
	}
}

// gatherRequests merges the inboxes into an order that does not depend on who asked.
func (r *Router) gatherRequests() {
	for i := range r.inboxes {
		if b := &r.inboxes[i]; len(b.requests) > 0 {
			r.asked = append(r.asked, b.requests...)
			*b = inbox{requests: b.requests[:0]}
		}
	}
	slices.Sort(r.asked)
	r.asked = slices.Compact(r.asked)
}

// takeRequests turns requests into wants.
func (r *Router) takeRequests() {
	r.gatherRequests()
	for _, req := range r.asked {
		rt := r.route(Route(req >> 32))
		if rt == nil {
			continue
		}
		s := rt.ground.sectors[uint32(req)>>partBits]
		part := uint16(req & (1<<partBits - 1))
		if part != 0 && !rt.serves(rt.ground.regionsOf(s)[part-1]) && rt.strand(s.point(slices.Index(s.part[:], part))) {
			rt.drift, rt.leisurely = rt.drift+upheaval, false
		}
		sl := rt.makeSlot(s.id)
		if part != 0 && sl.lost&partBit(part) == 0 {
			sl.lost, rt.lost = sl.lost|partBit(part), true
		}
		f := r.cache.held(sl)
		if f != nil {
			f.used = max(f.used, r.now-1)
		}
		if sl.wanted || f != nil && sl.until >= rt.drift {
			continue
		}
		if !rt.listed {
			r.busy, rt.listed = append(r.busy, rt), true
		}
		sl.wanted, rt.wants = true, append(rt.wants, rt.slotOf[s.id]-1)
	}
	r.asked = r.asked[:0]
}

// fieldOf returns a route's slot and field for a sector, either of which may be nil, and asks
// for the field if it is missing or out of date.
func (r *Router) fieldOf(worker int, rt *route, sector int32) (*slot, *cached) {
	sl := rt.slot(sector)
	f := r.cache.held(sl)
	if sl == nil || !sl.wanted && (f == nil || sl.until < rt.drift) || f != nil && f.used+touchEvery < r.now {
		r.ask(worker, rt, sector, 0)
	}
	return sl, f
}
