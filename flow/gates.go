package flow

import "slices"

const (
	// Portals lie at both ends of each open stretch of a sector's border, and this far apart along it.
	portalSpacing = 16
	// A stretch that is shorter than this has one portal, in its middle.
	narrowStretch = 7
	noPortal      = 255
)

// joined reports whether the edge from position t on the perimeter to the next is open.
func (s *sector) joined(t int) bool { return s.ways[rim[t].index]>>(t/sectorSide)&1 != 0 }

// middleOf returns the middle of part of a side. The last two sides run backwards, so they round
// the other way.
func middleOf(first, last int) int { return (first + last + first/(2*sectorSide)) / 2 }

// chooseOpenings adds a portal wherever a stretch can be crossed, between walls, far from the others.
func (s *sector) chooseOpenings(first, last int, chosen *[perimeter + 1]bool) {
	const near = 2
	base, across := *chosen, [2]uint8{north | south, east | west}[first/sectorSide%2]
	crossable := func(t int) bool { return t <= last && s.ways[rim[t%perimeter].index]&across == across }
	for t := first; t <= last; t++ {
		from := t
		for crossable(t) {
			t++
		}
		if t > from && !slices.Contains(base[max(from-near, first):min(t+near, last+1)], true) {
			chosen[middleOf(from, t-1)] = true
		}
	}
}

// chooseCheap adds a portal at the cheapest node of each part of a stretch where costs vary.
func (s *sector) chooseCheap(first, last int, chosen *[perimeter + 1]bool) {
	const span = portalSpacing / 2
	for from := first / span * span; from < last; from += span {
		best, least, dearest := 0, 1<<30, 0
		for t := max(from, first); t <= min(from+span, last); t++ {
			p := rimPoint(t % perimeter)
			cost, offCentre := int(s.cost[tileIndex(p.X, p.Y)]), max(t-from-span/2, from+span/2-t)
			if rank := cost<<16 | offCentre<<8 | (p.X + p.Y); rank < least {
				best, least = t, rank
			}
			dearest = max(dearest, cost)
		}
		chosen[best] = chosen[best] || least>>16 < dearest
	}
}

// placeGates chooses the portals. Each side's choice depends on that side alone, and is the
// same from either end, so that the sectors that share it agree.
func (s *sector) placeGates() {
	var chosen [perimeter + 1]bool
	for first := 0; first < perimeter; {
		last := first
		for s.joined(last) && (last == first || last%sectorSide != 0) {
			if last++; last == perimeter {
				break
			}
		}
		switch {
		case s.cost[rim[first].index] == 0:
		case last-first >= narrowStretch:
			chosen[first], chosen[last] = true, true
			for t := first + narrowStretch; t <= last-narrowStretch; t++ {
				chosen[t] = t%portalSpacing == 0
			}
			s.chooseOpenings(first, last, &chosen)
			s.chooseCheap(first, last, &chosen)
		case first%sectorSide == 0:
			chosen[first] = true
		case last%sectorSide != 0:
			chosen[middleOf(first, last)] = true
		}
		first = last + bit(last == first || last%sectorSide != 0)
	}
	s.gates = s.gates[:0]
	for t := range perimeter {
		s.before[t], s.after[t] = noPortal, noPortal
		if i := uint16(rim[t].index); chosen[t] || slices.Contains(s.pins, i) {
			s.before[t], s.after[t] = uint8(len(s.gates)), uint8(len(s.gates))
			s.gates = append(s.gates, i)
		}
	}
	s.onRim = int32(len(s.gates))
	for _, pin := range s.pins {
		if !slices.Contains(s.gates, pin) {
			s.gates = append(s.gates, pin)
		}
	}
	for t := range perimeter {
		if next := (t + 1) % perimeter; s.before[next] == noPortal && s.joined(t) {
			s.before[next] = s.before[t]
		}
		if back := perimeter - 1 - t; s.after[back] == noPortal && s.joined(back) {
			s.after[back] = s.after[(back+1)%perimeter]
		}
	}
}
