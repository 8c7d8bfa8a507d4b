package flow

// Hash digests all that decides what the Router will do next: routes, searches, the queue, the
// cache, links and layers. Two Routers that were used alike agree, whatever their workers.
func (r *Router) Hash() uint64 {
	r.gatherRequests()
	hash := mix(mix(mix(r.now, r.version), uint64(r.debt[0])<<32+uint64(r.debt[1])), uint64(r.cache.hand))
	for _, req := range r.asked {
		hash = mix(hash, uint64(req))
	}
	for i := range r.cache.fields {
		hash = mix(hash, r.cache.fields[i].key+r.cache.fields[i].used+r.cache.fields[i].born<<32)
	}
	for _, rt := range r.busy {
		hash = mix(hash, uint64(rt.handle))
	}
	for _, handle := range r.behind {
		hash = mix(hash, uint64(handle))
	}
	for _, index := range r.vacant {
		hash = mix(hash, uint64(index))
	}
	for _, rt := range r.routes {
		hash = rt.hash(hash)
	}
	for _, l := range r.links.links {
		hash = mixFloats(mixFloats(mixFloats(hash, l.From.X, l.From.Y), l.To.X, l.To.Y), l.Cost, l.MaxRadius)
		hash = mix(mix(hash, l.Teams), uint64(l.id)<<16|uint64(l.Classes)<<8|uint64(bit(l.TwoWay)<<1|bit(l.Off)))
	}
	for id, l := range r.layers {
		if l != nil {
			hash = l.hash(mix(hash, uint64(id)))
		}
	}
	return hash
}

func (rt *route) hash(hash uint64) uint64 {
	x := &rt.search
	hash = mix(mix(hash, uint64(rt.handle)<<32|uint64(rt.users)), uint64(x.bytes()))
	if rt.users == 0 {
		return hash
	}
	flags := uint64(rt.patience<<7 | bit(rt.tooWide)<<6 | bit(rt.scouted)<<5 | bit(rt.leisurely)<<4 | bit(rt.lost)<<3 | bit(rt.draining)<<2 | bit(rt.cutShort)<<1 | bit(x.broken))
	for _, word := range [...]uint64{rt.digest(), uint64(rt.drift), rt.restsAt, rt.servedAt, flags, uint64(x.drift), x.began, uint64(x.settled)} {
		hash = mix(hash, word)
	}
	for _, at := range rt.witnesses {
		hash = mix(hash, uint64(nodeSource(at)))
	}
	for _, k := range rt.wants {
		hash = mix(hash, uint64(k))
	}
	for i := range rt.slots {
		sl := &rt.slots[i]
		hash = mixFloats(mix(hash, sl.key+uint64(sl.until)+uint64(sl.sector)<<40+uint64(sl.lost)<<8), sl.base, sl.sign.dist)
	}
	return hash
}

func (l *layer) hash(hash uint64) uint64 {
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
