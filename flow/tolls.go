package flow

import "slices"

// tolls is what a layer adds to the paths between portals. The paths stay those of the bare
// terrain, so a layer is cheap to change and to weigh differently for each route. That can only
// overstate a distance, and the fields, which see every cell, correct it.
type tolls struct {
	layer   *layer
	users   int
	between [][]float32 // by sector, laid out like its own; empty where the layer has no costs
	slab    []float32   // storage for more of those
}

type weightedTolls struct {
	*tolls
	scale float32
}

// tollsFor returns a layer's tolls on a Ground, for one more user.
func (r *Router) tollsFor(g *Ground, id LayerID) *tolls {
	l := r.layers[id-1]
	k := slices.IndexFunc(g.tolls, func(t *tolls) bool { return t.layer == l })
	if k < 0 {
		k, g.tolls = len(g.tolls), append(g.tolls, &tolls{layer: l, between: make([][]float32, len(g.sectors))})
		for _, s := range g.sectors {
			g.tolls[k].reserve(s)
			g.tolls[k].levy(s)
		}
	}
	g.tolls[k].users++
	return g.tolls[k]
}

func (g *Ground) release(t *tolls) {
	if t.users--; t.users == 0 {
		g.tolls = slices.DeleteFunc(g.tolls, func(other *tolls) bool { return other == t })
	}
}

// levy brings the tolls of the sectors in r.jobs up to date.
func (r *Router) levy() (work int) {
	j := &r.jobs
	for _, t := range j.ground.tolls {
		for _, id := range j.sectors {
			t.reserve(j.ground.sectors[id])
		}
	}
	return r.run(len(j.sectors)*bit(len(j.ground.tolls) > 0), j.toll)
}

// reserve makes room for a sector's tolls, from slabs so that a crowd on the move seldom allocates.
func (t *tolls) reserve(s *sector) {
	if n := len(s.between); t.layer.sheets[s.id] != nil && cap(t.between[s.id]) < n {
		if len(t.slab) < n {
			t.slab = make([]float32, max(n, min(64*len(t.between), 1<<16)))
		}
		t.between[s.id], t.slab = t.slab[:0:n], t.slab[n:]
	}
}

// levy brings the tolls of a sector up to date.
func (g *Ground) levy(s *sector) (work int) {
	for _, t := range g.tolls {
		work += t.levy(s)
	}
	return work
}

func (t *tolls) levy(s *sector) (work int) {
	sheet, n := t.layer.sheets[s.id], len(s.gates)
	if sheet == nil {
		t.between[s.id] = t.between[s.id][:0]
		return 0
	}
	between := resize(t.between[s.id], n*n)
	t.between[s.id] = between
	for v, from := range s.gates {
		for u, to := range s.gates[:v] {
			if s.part[from] != s.part[to] {
				continue
			}
			var sum float32
			at := from
			for _, bend := range s.path(u, v) {
				sum, at = sum+sheet.along(at, bend), bend
			}
			sum += sheet.along(at, to)
			between[u*n+v] = sum
			between[v*n+u] = max(sum+float32((float32(sheet.costs[to])-float32(sheet.costs[from]))/costScale), 0)
		}
	}
	return 2 * n * n
}

// along returns the cost of the line between two nodes.
func (s *sheet) along(from, to uint16) float32 {
	const half, unit = 1 << 15, 16
	start := tilePoint(int(from))
	span := tilePoint(int(to)).Sub(start)
	count := max(span.X, -span.X, span.Y, -span.Y)
	x, y, dx, dy := start.X<<unit+half, start.Y<<unit+half, span.X<<unit/count, span.Y<<unit/count
	sum := 0
	for range count {
		sum += int(s.costs[tileIndex(x>>unit, y>>unit)])
		x, y = x+dx, y+dy
	}
	return float32(sum) * vec(span).Len() / float32(count*costScale)
}

// costsTo returns the cost of the path from each portal of a sector to one of them.
func (w *workshop) costsTo(rt *route, s *sector, gate int) []float32 {
	return s.costsTo(gate, rt.tolls, &w.row)
}

func (s *sector) costsTo(gate int, tolls []weightedTolls, scratch *[]float32) []float32 {
	n := len(s.gates)
	row := s.between[gate*n:][:n]
	for _, t := range tolls {
		if extra := t.between[s.id]; len(extra) > 0 {
			*scratch = append((*scratch)[:0], row...)
			row = *scratch
			for v, toll := range extra[gate*n:][:n] {
				row[v] += float32(toll * t.scale)
			}
		}
	}
	return row
}

// toll returns what a route's layers add to the path from portal v to portal u.
func (rt *route) toll(s *sector, u, v int) (sum float32) {
	for _, t := range rt.tolls {
		if extra := t.between[s.id]; len(extra) > 0 {
			sum += float32(extra[u*len(s.gates)+v] * t.scale)
		}
	}
	return sum
}

// tolled reports whether any of a route's layers has costs in a sector.
func (rt *route) tolled(s *sector) bool {
	for _, t := range rt.tolls {
		if t.layer.sheets[s.id] != nil {
			return true
		}
	}
	return false
}

// costAt returns what a node costs a route, in sixteenths.
func (rt *route) costAt(s *sector, i int) uint16 {
	cost := uint16(s.cost[i]) * costScale
	for _, t := range rt.tolls {
		if sheet := t.layer.sheets[s.id]; sheet != nil {
			cost = addCost(cost, sheet.costs[i], t.scale)
		}
	}
	return cost
}

func addCost(cost, extra uint16, scale float32) uint16 {
	return uint16(min(int32(cost)+int32(float32(extra)*scale), MaxExtraCost*costScale))
}

// loadWeighted is load, with the route's layers.
func (t *tile) loadWeighted(rt *route, s *sector) {
	t.load(s)
	for _, toll := range rt.tolls {
		if sheet := toll.layer.sheets[s.id]; sheet != nil {
			for i, extra := range &sheet.costs {
				t[i].setBearing(bearing(addCost(uint16(t[i].bearing()), extra, toll.scale)))
			}
		}
	}
}

// costDigest stands for the costs and ways that a route finds in a sector.
func (rt *route) costDigest(s *sector) uint64 {
	digest := s.digest
	for _, t := range rt.tolls {
		if sheet := t.layer.sheets[s.id]; sheet != nil {
			digest = mixFloats(mix(digest, sheet.digest), t.scale, 0)
		}
	}
	return digest
}
