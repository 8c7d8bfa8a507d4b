package flow

import "image"

// clear reports whether the line between two nodes stays on open ground of one cost.
func (s *sector) clear(from, to int) bool {
	span := tilePoint(to).Sub(tilePoint(from))
	way, cost := wayOf(span.X, span.Y), s.cost[to]
	stepX, stepY := sign(span.X), sign(span.Y)*stride
	dx, dy := max(span.X, -span.X), max(span.Y, -span.Y)
	for lead := dy - dx; from != to; {
		if s.ways[from]&way == 0 || s.cost[from] != cost {
			return false
		}
		goX, goY := bit(lead <= 0), bit(lead >= 0)
		from += goX*stepX + goY*stepY
		lead += goX*dy - goY*dx
	}
	return true
}

// sight returns how far along a trail, from one index towards another, the view is clear.
func (s *sector) sight(trail []uint16, from, limit int) int {
	step := sign(limit - from)
	seen, hidden := from+step, limit+step
	for probe := limit; hidden != seen+step; probe = (seen + hidden) / 2 {
		if s.clear(int(trail[from]), int(trail[probe])) {
			seen = probe
		} else {
			hidden = probe
		}
	}
	return seen
}

// pull follows the workshop's field down from a node, and appends the corners of that path
// pulled taut, the last of which is its end.
func (w *workshop) pull(s *sector, from int, bends []uint16) []uint16 {
	w.trail = append(w.trail[:0], uint16(from))
	for at, next := from, w.nodes.descend(from); next != at; at, next = next, w.nodes.descend(next) {
		w.trail = append(w.trail, uint16(next))
	}
	trail := w.trail
	end := len(trail) - 1
	if end == 0 {
		return append(bends, uint16(from))
	}
	leg := func(a, b int) image.Point { return tilePoint(int(trail[b])).Sub(tilePoint(int(trail[a]))) }
	for last, bend := 0, s.sight(trail, 0, end); bend != end; {
		next := s.sight(trail, bend, end)
		// The view reaches past a corner from both sides. The corner makes the shortest way.
		shortest, corner := vec(leg(last, bend)).Len()+vec(leg(bend, next)).Len(), bend
		for k, first := bend-1, s.sight(trail, next, last+1); k >= first; k-- {
			if length := vec(leg(last, k)).Len() + vec(leg(k, next)).Len(); length < shortest {
				shortest, corner = length, k
			}
		}
		if corner != bend && s.clear(int(trail[last]), int(trail[corner])) && s.clear(int(trail[corner]), int(trail[next])) {
			bend = corner
		}
		// A change of cost is no corner. On a border, a corner is where the path leaves it.
		if in, out := leg(last, bend), leg(bend, next); in.X*out.Y != in.Y*out.X {
			bends = append(bends, trail[bend])
		}
		last, bend = bend, next
	}
	return append(bends, trail[end])
}
