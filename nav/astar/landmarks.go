package astar

import (
	"math"
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/internal/state"
)

// MaxLandmarks is how many landmarks Sectors keep.
const MaxLandmarks = 16

const (
	landmarkScale = 8 // units to a cell
	landmarkLimit = 1 << 29
	landmarkWork  = 24 // for each portal
	// A search consults those that say the most about its two ends.
	consulted = 4
)

// landmarks holds the cost from every portal to a few far ones. By the triangle inequality, the
// difference between two portals' costs is a bound on the way between them (Goldberg and Harrelson, 2005).
// Each island has landmarks of its own.
type landmarks struct {
	landmarkState
	rows, spare []landmarkRow // by portal
	names       []uint32      // the node of each row

	search
	sectors      *Sectors
	island       []int32 // by portal: the first of those that it is connected to
	islandDigest uint64
	list         []int32
}

type landmarkRow [MaxLandmarks]int32

type landmarkState struct {
	digest       uint64 // of the graph that the rows are numbered for
	count, fresh uint8
	next         uint8 // the one to measure next. The fresh ones come just before it
}

// Landmarks returns how many there are, and how many of those were measured since the map or the links changed.
// The others may overstate a cost, so only a search with a Weight consults them.
func (s *Sectors) Landmarks() (count, fresh int) {
	s.Prepare()
	return int(s.landmarks.count), int(s.landmarks.fresh)
}

// LandmarkWork returns the work of AddLandmark, in the units of a search's budget.
func (s *Sectors) LandmarkWork() int {
	s.Prepare()
	return s.portals.Len() * landmarkWork
}

// AddLandmark measures a new landmark, in place of the oldest if there are MaxLandmarks. Landmarks estimate
// far better than the straight line, which makes searches several times faster. No search may be under way.
func (s *Sectors) AddLandmark() {
	s.Prepare()
	l, size := &s.landmarks, s.portals.Len()
	if l.sectors = s; l.count == 0 {
		l.rows, l.names = append(l.rows[:0], make([]landmarkRow, size)...), l.names[:0]
		for portal := range int32(size) {
			l.names = append(l.names, nameOf(s.portals.Node(portal)))
		}
	}
	l.findIslands()
	l.begin(size, math.MaxUint32, 0)
	l.offerRemotest()
	l.run(l, Unlimited)
	for _, n := range l.nodes {
		l.rows[n.name][l.next] = int32(min(n.cost*landmarkScale, landmarkLimit))
	}
	l.next, l.count, l.fresh = (l.next+1)%MaxLandmarks, min(l.count+1, MaxLandmarks), min(l.fresh+1, MaxLandmarks)
}

// eachNeighbor visits the portals from which an edge leads to one, and the other ends of its links.
func (s *Sectors) eachNeighbor(portal int32, visit func(other int32, cost float32)) {
	for side := range s.portals.Sides(portal) {
		others, costs := s.portals.Into(portal, side, nil)
		for i, other := range others {
			if costs[i] < flow.Far {
				visit(other, costs[i])
			}
		}
	}
	for _, h := range s.hopsInto(portal) {
		visit(h.From, h.Cost)
	}
}

func (l *landmarks) findIslands() {
	if l.islandDigest == l.digest {
		return
	}
	l.islandDigest, l.island = l.digest, l.island[:0]
	for range l.rows {
		l.island = append(l.island, none)
	}
	for first := range int32(len(l.island)) {
		join := func(portal int32, _ float32) {
			if l.island[portal] == none {
				l.island[portal], l.list = first, append(l.list, portal)
			}
		}
		l.list = l.list[:0]
		join(first, 0)
		for len(l.list) > 0 {
			last := l.list[len(l.list)-1]
			l.list = l.list[:len(l.list)-1]
			l.sectors.eachNeighbor(last, join)
		}
	}
}

// offerRemotest begins from the portal of each island that is furthest from the other landmarks.
func (l *landmarks) offerRemotest() {
	remoteness := func(portal int32) int32 {
		l.rows[portal][l.next] = landmarkLimit
		return slices.Min(l.rows[portal][:max(l.count, 1)])
	}
	l.list = append(l.list[:0], l.island...)
	remotest := l.list
	for portal, island := range l.island {
		if remoteness(int32(portal)) > remoteness(remotest[island]) {
			remotest[island] = int32(portal)
		}
	}
	for portal, island := range l.island {
		if int32(portal) == island {
			l.offer(remotest[island], 0)
		}
	}
}

// carryOver keeps the costs of the portals that an edit has left, and gives new ones those through their neighbours.
func (l *landmarks) carryOver(s *Sectors) {
	const (
		lookAhead = 256 // portals keep their order, so each is soon after the last that was found
		unknown   = -1
	)
	size := s.portals.Len()
	if l.digest, l.fresh = s.portals.Digest(), 0; l.count == 0 {
		return
	}
	rows, added, old := slices.Grow(l.spare[:0], size)[:size], l.list[:0], 0
	for portal := range int32(size) {
		if skipped := slices.Index(l.names[old:min(old+lookAhead, len(l.names))], nameOf(s.portals.Node(portal))); skipped >= 0 {
			rows[portal], old = l.rows[old+skipped], old+skipped+1
		} else {
			rows[portal], added = landmarkRow{unknown}, append(added, portal)
		}
	}
	for _, portal := range added {
		row, known := &rows[portal], false
		s.eachNeighbor(portal, func(other int32, cost float32) {
			if other == portal || rows[other][0] == unknown {
				return
			}
			for mark, through := range rows[other] {
				if through = min(through+int32(min(cost*landmarkScale, landmarkLimit)), landmarkLimit); !known || through < row[mark] {
					row[mark] = through
				}
			}
			known = true
		})
	}
	l.rows, l.spare, l.list, l.names = rows, l.rows, added, l.names[:0]
	for portal := range int32(size) {
		l.names = append(l.names, nameOf(s.portals.Node(portal)))
	}
	if len(added) > size/4 {
		l.landmarkState, l.rows, l.names = landmarkState{digest: l.digest}, l.rows[:0], l.names[:0]
	}
}

// Visit declares the landmarks, which depend on past edits. Load the Router first.
func (s *Sectors) Visit(v *state.Visitor) {
	l := &s.landmarks
	if state.Value(v, "landmarks", &l.landmarkState); v.Hashing() {
		return
	}
	state.Slice(v, "landmarks.costs", &l.rows)
	state.Slice(v, "landmarks.nodes", &l.names)
	if v.Loading() {
		v.Check("landmarks", s.portals.Reconnect())
	}
	if v.Checking() {
		s.renumber()
		fits := len(l.rows) == len(l.names) && (l.count == 0 || l.digest != s.portals.Digest() || len(l.rows) == s.portals.Len())
		v.Require(fits && l.fresh <= l.count && (l.next == l.count || l.count == MaxLandmarks) && l.next < MaxLandmarks, "the landmarks do not fit the map")
	}
}

func (l *landmarks) offer(portal int32, cost float64) {
	if k := l.improves(int(portal), uint32(portal), cost); k != none {
		l.push(k, uint32(portal), none, 0, cost, 0)
	}
}

func (l *landmarks) expand(from int32) (work int) {
	n := l.nodes[from]
	l.sectors.eachNeighbor(int32(n.name), func(other int32, cost float32) { l.offer(other, n.cost+float64(cost)) })
	return landmarkWork
}

// compass bounds the cost between any portal and one place, by a few landmarks.
type compass struct {
	costs     []landmarkRow // nil without landmarks
	marks     [consulted]uint8
	low, high [consulted]int32 // the place's cost to each lies between these
}

// compassTo returns the compass for a place with the given doors, chosen to be good near a far portal.
func (l *landmarks) compassTo(doors []door, far int32, freshOnly bool) (c compass) {
	usable := l.count
	if freshOnly {
		usable = l.fresh
	}
	if usable == 0 || len(doors) == 0 {
		return c
	}
	c.costs = l.rows
	var worth [consulted]int32
	for i := range worth {
		worth[i], c.low[i], c.high[i] = math.MinInt32, 0, landmarkLimit
	}
	for age := range usable {
		mark := (l.next - 1 - age) % MaxLandmarks
		low, high := int32(landmarkLimit), int32(0)
		for _, d := range doors {
			cost, walk := l.rows[d.portal][mark], int32(min(d.cost*landmarkScale, landmarkLimit))
			low, high = min(low, cost+walk), max(high, cost-walk)
		}
		bound, worst := max(low-l.rows[far][mark], l.rows[far][mark]-high), slices.Index(worth[:], slices.Min(worth[:]))
		if bound > worth[worst] {
			worth[worst], c.marks[worst], c.low[worst], c.high[worst] = bound, mark, low, high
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
