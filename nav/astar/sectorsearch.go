package astar

import (
	"image"
	"math"
	"slices"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
)

// Work is counted like that of a flow.Router, in units of about one node of a field.
const portalWork, doorWork, tripWork = 6, 6, 40

// Trip is what a SectorSearch is asked for.
type Trip struct {
	From geom.Vec2
	Goal flow.Goal
	Team uint8 // decides which links may be used; below 64
}

// door is a portal of the sector that a node is in, and about what it costs to walk between them.
type door struct {
	portal int32
	cost   float32
}

// A node's way is the side of its parent through which it was reached, or one of these.
const (
	byLink = 4 + iota
	byDoor
)

// SectorSearch finds long paths quickly, from portal to portal. They are near the cheapest and not exactly
// it, and take links. It searches from the goal, so it has no path to show until it ends. The zero value is ready.
type SectorSearch struct {
	search
	sectors *Sectors
	portals *flow.Portals
	digest  uint64
	trip    Trip
	options Options

	start        image.Point
	ends         flow.Ends
	doors, exits []door
	compass      compass
	shortcut     float32 // no way from the start that takes a link is cheaper

	around  []int32
	costs   []float32
	bends   []image.Point
	outline []Waypoint
	detour  Detour
}

// Start begins a search. Of the options, it heeds Weight, and Dijkstra as the method.
func (s *SectorSearch) Start(sectors *Sectors, trip Trip, options Options) error {
	s.status, s.work = NoPath, 0
	const teams = 64
	switch {
	case sectors == nil:
		return invalid("no sectors")
	case trip.Team >= teams:
		return invalid("team %d is not below %d", trip.Team, teams)
	case options.FourWay || options.Method == BreadthFirst:
		return invalid("a path over sectors runs at any angle, and has no steps to count or confine")
	}
	if err := checkTrip(trip.From, trip.Goal, options); err != nil {
		return err
	}
	s.sectors, s.portals, s.trip, s.options = sectors, sectors.portals, trip, options
	s.restart()
	return nil
}

func (s *SectorSearch) restart() {
	s.sectors.Prepare()
	s.status, s.digest = NoPath, s.portals.Digest()
	var ok bool
	if s.start, _, ok = s.portals.Locate(s.trip.From); !ok {
		s.work += tripWork
		return
	}
	s.portals.FindEnds(s.start, s.trip.Goal, s.trip.Team, &s.ends)
	s.doors, s.exits = s.appendDoors(s.doors[:0], s.start), s.exits[:0]
	for _, end := range s.ends.Nodes {
		s.exits = s.appendDoors(s.exits, end)
	}
	s.shortcut = flow.Far
	for _, h := range s.portals.Hops() {
		if entry := s.portals.Node(h.From); s.admits(h) && h.Cost < distance(entry, s.portals.Node(h.To)) {
			s.shortcut = min(s.shortcut, distance(s.start, entry)+h.Cost)
		}
	}
	s.work += tripWork + s.ends.Work + doorWork*(len(s.doors)+len(s.exits)) + len(s.portals.Hops())/2

	s.begin(s.portals.Len()+1, uint32(s.portals.Len()), s.options.weight())
	if s.compass = (compass{}); len(s.exits) > 0 {
		s.compass = s.sectors.landmarks.compassTo(s.doors, s.exits[0].portal, s.weight <= 1)
	}
	for _, exit := range s.exits {
		s.offer(exit.portal, none, byDoor, float64(exit.cost))
	}
	if _, cost := s.endNear(s.start); cost != flow.Far {
		s.arrive(none, float64(cost))
	}
}

func (s *SectorSearch) admits(h flow.Hop) bool { return h.Teams>>s.trip.Team&1 != 0 }

func (s *SectorSearch) appendDoors(doors []door, node image.Point) []door {
	s.around = s.portals.Around(node, s.around[:0])
	for _, portal := range s.around {
		doors = append(doors, door{portal, s.guess(node, s.portals.Node(portal))})
	}
	return doors
}

// guess returns about the cost between two nodes of one sector. Searching for each would take longer than all the rest.
func (s *SectorSearch) guess(from, to image.Point) float32 {
	const roundabout, turn = 1.2, 4
	if line := s.portals.Line(from, to); line.Cost != flow.Far {
		return line.Cost
	}
	return float32(roundabout*distance(from, to)) + turn
}

// endNear returns the best of the ends that share a sector with a node, or else the cost Far.
func (s *SectorSearch) endNear(node image.Point) (end image.Point, cost float32) {
	cost = flow.Far
	for _, e := range s.ends.Nodes {
		if s.portals.Together(e, node) {
			if guess := s.guess(e, node); guess < cost {
				end, cost = e, guess
			}
		}
	}
	return end, cost
}

func (s *SectorSearch) offer(portal, parent int32, way uint8, cost float64) {
	if k := s.improves(int(portal), uint32(portal), cost); k != none {
		s.push(k, uint32(portal), parent, way, cost, s.estimate(k, portal))
	}
}

// estimate bounds the cost from the start to a portal, whose node is k.
func (s *SectorSearch) estimate(k, portal int32) float64 {
	if int(k) < len(s.nodes) {
		return float64(s.nodes[k].toGo)
	}
	// Floats that are not negative order like their bits, and integers need no branch.
	line, bound := math.Float32bits(distance(s.portals.Node(portal), s.start)), math.Float32bits(s.compass.bound(portal))
	return float64(math.Float32frombits(max(min(line, math.Float32bits(s.shortcut)), bound)))
}

func (s *SectorSearch) arrive(parent int32, cost float64) {
	if k := s.improves(int(s.goal), s.goal, cost); k != none {
		s.push(k, s.goal, parent, byDoor, cost, 0)
	}
}

func (s *SectorSearch) expand(from int32) (work int) {
	n := s.nodes[from]
	portal, crossed := int32(n.name), int32(none)
	if n.way < byLink {
		crossed = s.portals.Sides(int32(s.nodes[n.parent].name))[n.way]
	}
	for side, sector := range s.portals.Sides(portal) {
		if sector == crossed {
			continue // its parent has a path of its own to each portal there
		}
		others, costs := s.portals.Into(portal, side, &s.costs)
		for i, other := range others {
			if costs[i] >= flow.Far {
				continue
			}
			cost := n.cost + float64(costs[i]) // offer, spelt out because most improve nothing
			if k := s.improves(int(other), uint32(other), cost); k != none {
				s.push(k, uint32(other), from, uint8(side), cost, s.estimate(k, other))
			}
		}
		work += len(others) / 2
	}
	for _, h := range s.sectors.hopsInto(portal) {
		if s.admits(h) {
			s.offer(h.From, from, byLink, n.cost+float64(h.Cost))
		}
	}
	for _, d := range s.doors {
		if d.portal == portal {
			s.arrive(from, n.cost+float64(d.cost))
		}
	}
	return work + portalWork
}

// Run does about budget work, counted like that of a flow.Router.
// It begins again if the Router has taken in an edit since the last call.
func (s *SectorSearch) Run(budget int) Status {
	if s.status != Searching {
		return s.status
	}
	if s.sectors.Prepare(); s.digest != s.portals.Digest() {
		s.restart()
	}
	s.run(s, budget)
	if s.status == Nearest { // the regions promised a way
		s.status = NoPath
	} else if s.status == Found && s.ends.Stranded {
		s.status = Nearest
	}
	return s.status
}

func (s *SectorSearch) hasPath() bool { return s.status == Found || s.status == Nearest }

// Cost returns about what the path costs, in world units, or 0 while there is none.
func (s *SectorSearch) Cost() float64 {
	if !s.hasPath() {
		return 0
	}
	return s.nodes[s.last].cost * float64(s.portals.CellSize())
}

// Waypoint is a node of an outline.
type Waypoint struct {
	Node    image.Point
	ToGo    float32      // the cost from here, in cells
	Passage flow.Passage // not zero if the next waypoint is reached through a link
}

// Outline appends the waypoints after the start. Each is in a straight line from the one before,
// except that the first and the last may need a [Detour]. It must be read before the Router's next Update.
func (s *SectorSearch) Outline(dst []Waypoint) []Waypoint {
	if !s.hasPath() {
		return dst
	}
	at := s.start
	for k := s.nodes[s.last].parent; k != none; k = s.nodes[k].parent {
		n := &s.nodes[k]
		at = s.portals.Node(int32(n.name))
		dst = append(dst, Waypoint{Node: at, ToGo: float32(n.cost)})
		if n.way == byLink {
			dst[len(dst)-1].Passage = s.passage(int32(n.name), int32(s.nodes[n.parent].name))
		} else if n.way != byDoor {
			dst = s.appendBends(dst, n)
		}
	}
	end, _ := s.endNear(at)
	return append(dst, Waypoint{Node: end})
}

func (s *SectorSearch) passage(from, to int32) (cheapest flow.Passage) {
	least := float32(flow.Far)
	for _, h := range s.sectors.hopsInto(to) {
		if h.From == from && s.admits(h) && h.Cost < least {
			cheapest, least = h.Passage, h.Cost
		}
	}
	return cheapest
}

// appendBends shares out the cost between a node and its parent by length.
func (s *SectorSearch) appendBends(dst []Waypoint, n *node) []Waypoint {
	next := &s.nodes[n.parent]
	from, to := int32(n.name), int32(next.name)
	if s.bends = s.portals.Bends(s.portals.Sides(to)[n.way], from, to, s.bends[:0]); len(s.bends) == 0 {
		return dst
	}
	first, at, length := len(dst), s.portals.Node(from), float32(0)
	for _, bend := range s.bends {
		at, length = bend, length+distance(at, bend)
		dst = append(dst, Waypoint{Node: bend, ToGo: length})
	}
	rate := float32(n.cost-next.cost) / (length + distance(at, s.portals.Node(to)))
	for i := first; i < len(dst); i++ {
		dst[i].ToGo = float32(n.cost) - float32(rate*dst[i].ToGo)
	}
	return dst
}

// Corner is a point of a path over sectors.
type Corner struct {
	Pos  geom.Vec2
	Link flow.LinkID // not zero if the next corner is reached through this link
}

// Path appends the path's two ends and its corners, with needless corners cut.
// It must be read before the Router's next Update.
func (s *SectorSearch) Path(dst []Corner) []Corner {
	if !s.hasPath() {
		return dst
	}
	points := s.Outline(append(s.outline[:0], Waypoint{Node: s.start}))
	points = s.refine(points, len(points)-1)
	points = s.refine(points, 1)
	s.outline = points
	for i, last := 0, 0; i < len(points); i++ {
		if i > 0 && i < len(points)-1 && points[i].Passage == 0 && points[last].Passage == 0 {
			if _, better := s.portals.Cut(points[last].Node, points[i].Node, points[i+1].Node); better {
				continue
			}
		}
		link, _, _ := s.portals.Pass(points[i].Passage, points[i].Node, s.trip.Team)
		dst, last = append(dst, Corner{s.portals.Position(points[i].Node), link}), i
	}
	return dst
}

// refine makes the leg to a waypoint the cheapest that there is near it.
func (s *SectorSearch) refine(points []Waypoint, to int) []Waypoint {
	if from := points[to-1].Node; !s.portals.Line(from, points[to].Node).Plain {
		s.bends, _ = s.detour.Find(&s.portals.Atlas, from, points[to].Node, nil, s.bends[:0])
		for i := 1; i < len(s.bends)-1; i++ {
			points = slices.Insert(points, to+i-1, Waypoint{Node: s.bends[i]})
		}
	}
	return points
}

func vec(p image.Point) geom.Vec2 { return geom.V(float32(p.X), float32(p.Y)) }
