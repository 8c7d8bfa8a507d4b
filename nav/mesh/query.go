package mesh

import (
	"math"
	"slices"

	"github.com/throng/throng/nav/mesh/internal/carve"
)

// Status says where a path ends.
type Status uint8

// The ways in which a search ends.
const (
	NoPath  Status = iota // the mesh is empty, or a point is not finite
	Reached               // at the goal
	Beside                // the goal is off the mesh: at the nearest point of the mesh
	CutOff                // there is no way: at the nearest point that can be reached
)

func (s Status) String() string { return [...]string{"no path", "reached", "beside", "cut off"}[s] }

// NoLink is the Link of a waypoint from which one walks.
const NoLink = -1

// Waypoint is a point of a path.
type Waypoint struct {
	Point
	// Link is the index of the link that leads to the next waypoint, or [NoLink].
	Link int32
}

// Path is a route from the point of the mesh that is nearest to the start.
type Path struct {
	Points []Waypoint
	Status Status
	// Cost sums each length, seen from above, times the cost of its ground, and the costs of the links.
	Cost float32
}

// Query finds paths on a mesh, and follows its edits. Once its memory has grown to fit them, it allocates nothing.
// It serves one goroutine at a time.
type Query struct {
	search
	reachable []bool // by region
	route     []int32
	sleeve    []portal
	knots     []knot
	crossings []knot
	stations  []station // of the last path
	path      Path
	rounded   []Waypoint
	walker    walker
}

// NewQuery returns a query for the mesh.
func (m *Mesh) NewQuery() *Query { return &Query{search: search{mesh: m}} }

// station is a corner of a path, or one of its ends.
type station struct {
	place
	link int32
	cost uint8 // of the ground on the way here
}

// Find returns a short path, whose points are good until the next Find.
func (q *Query) Find(from, to Point) Path {
	m := q.mesh
	q.path, q.stations = Path{Points: q.path.Points[:0]}, q.stations[:0]
	start, startFound := m.nearest(from, math.Inf(1), nil)
	goal, goalFound := m.nearest(to, math.Inf(1), nil)
	if !startFound || !goalFound {
		return q.path
	}
	switch {
	case !q.connects(start.PolygonID, goal.PolygonID):
		goal, _ = m.nearest(to, math.Inf(1), q.reachable)
		q.path.Status = CutOff
	case m.under(goal, to):
		q.path.Status = Reached
	default:
		q.path.Status = Beside
	}
	q.retrace(q.find(start, goal))
	q.path.Points[0].Point = m.restore(start, from)
	q.path.Points[len(q.path.Points)-1].Point = m.restore(goal, to)
	return q.path
}

// Connected reports whether there is a way between the points of the mesh that are nearest to two points.
// It does not search.
func (q *Query) Connected(from, to Point) bool {
	start, startFound := q.mesh.nearest(from, math.Inf(1), nil)
	goal, goalFound := q.mesh.nearest(to, math.Inf(1), nil)
	return startFound && goalFound && q.connects(start.PolygonID, goal.PolygonID)
}

// connects leaves, when it fails, the regions that can be reached in q.reachable.
func (q *Query) connects(from, to PolygonID) bool {
	m := q.mesh
	first, wanted := m.region(from), m.region(to)
	if first == wanted {
		return true
	}
	q.reachable = carve.Resize(q.reachable, len(m.regions))
	clear(q.reachable)
	q.reachable[first], q.route = true, append(q.route[:0], first)
	for i := 0; i < len(q.route) && !q.reachable[wanted]; i++ {
		for _, way := range m.jumpsByRegion.Of(int(q.route[i])) {
			if region := m.region(m.jumps[way].to.PolygonID); !q.reachable[region] {
				q.reachable[region], q.route = true, append(q.route, region)
			}
		}
	}
	return q.reachable[wanted]
}

// retrace lists every portal on the way to a node and on to the goal, and pulls each walk between links tight.
func (q *Query) retrace(last int32) {
	m, shared := q.mesh, 1
	if last < 0 {
		shared = q.sharedChain()
	}
	q.route, q.sleeve = q.route[:0], q.sleeve[:0]
	for ; last >= 0 && q.nodes[last].parent >= 0; last = q.nodes[last].parent {
		q.route = append(q.route, last)
	}
	from, t := q.start, &m.tiles[q.start.tile]
	for _, index := range q.startChain[:len(q.startChain)-shared] {
		q.sleeve = append(q.sleeve, t.portals[t.polys[index].outward])
	}
	for _, index := range slices.Backward(q.route) {
		n := &q.nodes[index]
		if n.way <= byJump {
			j := &m.jumps[byJump-n.way]
			q.addWalk(from, j.from, j.link)
			q.path.Cost += float32(j.cost * m.step)
			from, q.sleeve = j.to, q.sleeve[:0]
			continue
		}
		for way := &m.tiles[q.nodes[n.parent].at.tile].exits[n.way].portal; ; {
			if q.sleeve = append(q.sleeve, *way); way.to == n.at {
				break
			}
			t = &m.tiles[way.to.tile]
			way = &t.exits[t.onward(&t.polys[way.to.index], way.gate)].portal
		}
	}
	t = &m.tiles[q.goal.tile]
	for _, index := range slices.Backward(q.goalChain[:len(q.goalChain)-shared]) {
		q.sleeve = append(q.sleeve, portal{t.portals[t.polys[index].outward].reversed(), PolygonID{q.goal.tile, index}})
	}
	q.addWalk(from, q.goal, NoLink)
}

// addWalk adds the way through the sleeve to the path, with the link that is taken at its end.
func (q *Query) addWalk(from, to place, link int32) {
	m := q.mesh
	q.pull(from, to)
	last := station{place: from, link: NoLink}
	q.stations, q.path.Points = append(q.stations, last), append(q.path.Points, Waypoint{m.point(from), NoLink})
	for i := 1; i < len(q.knots); i++ {
		before, k := q.knots[i-1], q.knots[i]
		if k.vec == before.vec && i < len(q.knots)-1 {
			continue
		}
		cost := m.polygon(q.polygonAfter(from, before.gate)).cost
		next := station{place{k.vec, q.polygonAfter(from, min(k.gate, len(q.sleeve)-1))}, NoLink, cost}
		q.path.Cost += float32(k.distance(before.vec) * float64(cost) * m.step)
		last.PolygonID = q.polygonAfter(from, before.gate)
		q.path.Points = m.appendLeg(q.path.Points, last.place, k.vec, q.sleeve[before.gate+1:max(k.gate, before.gate+1)])
		last, q.stations = next, append(q.stations, next)
	}
	q.stations[len(q.stations)-1].link, q.path.Points[len(q.path.Points)-1].Link = link, link
}

// polygonAfter returns where a gate of the sleeve leads. Gate -1 is the start.
func (q *Query) polygonAfter(start place, gate int) PolygonID {
	if gate < 0 {
		return start.PolygonID
	}
	return q.sleeve[gate].to
}
