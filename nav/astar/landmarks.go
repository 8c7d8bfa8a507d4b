package astar

import (
	"math"
	"slices"

	"github.com/throng/throng/flow"
)

// MaxLandmarks is the most that [Sectors.UseLandmarks] takes.
const MaxLandmarks = 16

const (
	landmarkScale = 8 // units to a cell
	landmarkLimit = 1 << 29
	// A search consults those that say the most about its two ends.
	consulted = 4
)

// landmarks holds the cost from every portal to a few far ones. By the triangle inequality, the
// difference between two portals' costs is a bound on the way between them (Goldberg and Harrelson, 2005).
// Each island has landmarks of its own.
type landmarks struct {
	search
	sectors     *Sectors
	built, used int
	costs       [][MaxLandmarks]int32 // by portal
	island      []int32               // by portal: the first of those that it is connected to
	remotest    []int32               // by island
}

// Landmarks returns how many are in use. A change to the map or the links makes that zero.
func (s *Sectors) Landmarks() int {
	s.Prepare()
	return s.landmarks.used
}

// UseLandmarks gives searches a far better estimate than the straight line, which makes them many times
// faster where walls force detours. Each new landmark takes about LandmarkWork. No search may be running.
func (s *Sectors) UseLandmarks(count int) {
	s.Prepare()
	l := &s.landmarks
	l.sectors, l.used = s, min(max(count, 0), MaxLandmarks)
	for ; l.built < l.used; l.built++ {
		l.begin(s.portals.Len(), math.MaxUint32, 0)
		if l.built == 0 {
			l.findIslands()
		} else {
			l.spreadFromRemotest()
		}
		for _, n := range l.nodes {
			l.costs[n.name][l.built] = int32(min(n.cost*landmarkScale, landmarkLimit))
		}
	}
}

// LandmarkWork returns the work of measuring from one landmark, in the units of a search's budget.
func (s *Sectors) LandmarkWork() int {
	s.Prepare()
	return s.portals.Len() * portalWork
}

func (l *landmarks) findIslands() {
	count := l.sectors.portals.Len()
	l.costs, l.island = slices.Grow(l.costs[:0], count)[:count], slices.Grow(l.island[:0], count)[:count]
	for portal := range int32(count) {
		if first := len(l.nodes); int(l.slots[portal]) >= first || l.nodes[l.slots[portal]].name != uint32(portal) {
			l.offer(portal, 0)
			l.status = Searching
			l.run(l, Unlimited)
			for _, n := range l.nodes[first:] {
				l.island[n.name] = portal
			}
		}
	}
}

func (l *landmarks) spreadFromRemotest() {
	l.remotest = append(l.remotest[:0], l.island...)
	remoteness := func(portal int32) int32 { return slices.Min(l.costs[portal][:l.built]) }
	for portal, island := range l.island {
		if remoteness(int32(portal)) > remoteness(l.remotest[island]) {
			l.remotest[island] = int32(portal)
		}
	}
	for portal, island := range l.island {
		if int32(portal) == island {
			l.offer(l.remotest[island], 0)
		}
	}
	l.run(l, Unlimited)
}

func (l *landmarks) offer(portal int32, cost float64) {
	if k := l.improves(int(portal), uint32(portal), cost); k != none {
		l.push(k, uint32(portal), none, 0, cost, 0)
	}
}

func (l *landmarks) expand(from int32) (work int) {
	portal, cost, portals := int32(l.nodes[from].name), l.nodes[from].cost, l.sectors.portals
	for side := range portals.Sides(portal) {
		others, costs := portals.Into(portal, side, nil)
		for i, other := range others {
			if costs[i] != flow.Far {
				l.offer(other, cost+float64(costs[i]))
			}
		}
	}
	for _, h := range l.sectors.hopsInto(portal) {
		l.offer(h.From, cost+float64(h.Cost))
	}
	return portalWork
}

// compass bounds the cost between any portal and one place, by a few landmarks.
type compass struct {
	costs     [][MaxLandmarks]int32 // nil without landmarks
	marks     [consulted]uint8
	low, high [consulted]int32 // the place's cost to each lies between these
}

// compassTo returns the compass for a place with the given doors, chosen to be good near a far portal.
func (l *landmarks) compassTo(doors []door, far int32) (c compass) {
	if l.used == 0 || len(doors) == 0 {
		return c
	}
	c.costs = l.costs
	var worth [consulted]int32
	for i := range worth {
		worth[i], c.low[i], c.high[i] = math.MinInt32, 0, landmarkLimit
	}
	for mark := range l.used {
		low, high := int32(landmarkLimit), int32(0)
		for _, d := range doors {
			cost, walk := l.costs[d.portal][mark], int32(min(d.cost*landmarkScale, landmarkLimit))
			low, high = min(low, cost+walk), max(high, cost-walk)
		}
		bound, worst := max(low-l.costs[far][mark], l.costs[far][mark]-high), slices.Index(worth[:], slices.Min(worth[:]))
		if bound > worth[worst] {
			worth[worst], c.marks[worst], c.low[worst], c.high[worst] = bound, uint8(mark), low, high
		}
	}
	return c
}

func (c *compass) bound(portal int32) float32 {
	if c.costs == nil {
		return 0
	}
	costs, bound := &c.costs[portal], int32(0)
	for i, mark := range c.marks {
		cost := costs[mark%MaxLandmarks]
		bound = max(bound, c.low[i]-cost, cost-c.high[i])
	}
	return float32(bound) / landmarkScale
}
