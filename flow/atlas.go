package flow

import (
	"image"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// Len returns the number of routes that are open.
func (r *Router) Len() int { return len(r.routes) - len(r.vacant) }

// Prepared reports whether the map has been surveyed for a body.
func (r *Router) Prepared(body Body) bool { return r.prepared(body) != nil }

// Atlas shows the lattice of a Ground to searches for single paths, such as those of nav/astar.
// Its positions are nodes and its costs are in cells. Methods other than Update only read.
type Atlas struct {
	ground  *Ground
	router  *Router // nil if the Atlas surveys the map itself
	tolls   []weightedTolls
	barrier *layer

	shop    *workshop
	changes []terrain.Change
	edited  []int32
}

// NewAtlas surveys a map for a body. Without a Router, it has no links and no Portals.
func NewAtlas(m *terrain.Map, body Body) (*Atlas, error) {
	g, err := NewGround(m, body)
	if err != nil {
		return nil, err
	}
	a := &Atlas{ground: g, shop: new(workshop)}
	for _, s := range g.sectors {
		a.shop.findParts(s)
		s.placeGates()
	}
	g.joinRegions()
	return a, nil
}

// Update takes in the map's edits, for an Atlas from NewAtlas, and tells which nodes may have changed.
func (a *Atlas) Update(changed func(nodes image.Rectangle)) {
	g, rejoin := a.ground, false
	if a.router != nil {
		return
	}
	a.edited = g.edited(&a.changes, a.edited[:0])
	for _, id := range a.edited {
		if s := g.sectors[id]; a.shop.survey(g, s) {
			a.shop.findParts(s)
			s.placeGates()
			changed(s.nodes().Intersect(g.quads()))
			rejoin = true
		}
	}
	if rejoin {
		g.joinRegions()
	}
}

// Bounds holds all nodes. Those on its edge are closed, or have no way out of it.
func (a *Atlas) Bounds() image.Rectangle { return a.ground.quads() }

// CellSize is the distance between neighbouring nodes, in world units.
func (a *Atlas) CellSize() float32 { return a.ground.terrain.CellSize() }

// Body is what the map was surveyed for, with its radius rounded.
func (a *Atlas) Body() Body { return a.ground.body }

// Position returns where a node is in the world.
func (a *Atlas) Position(node image.Point) geom.Vec2 { return a.ground.toWorld(vec(node)) }

// NodesIn returns the nodes inside an area of the world.
func (a *Atlas) NodesIn(area geom.Rect) image.Rectangle {
	return nodesIn(geom.Rect{Min: a.ground.toLattice(area.Min), Max: a.ground.toLattice(area.Max)})
}

// Locate returns the nearest open node to p that is not behind a wall, if there is one near.
// It is beside p if p lies in one of its quads.
func (a *Atlas) Locate(p geom.Vec2) (node image.Point, beside, ok bool) {
	if !inRange(p) {
		return node, false, false
	}
	g := a.ground
	q := g.toLattice(p)
	if node = nearestNode(q); node.In(g.quads()) && g.sectorAt(node).isPlain(node.X, node.Y) {
		return node, true, true
	}
	at, ok := g.locate(p)
	// Of two that are as near, take the one that a goal at p would get. A wall that p itself touches hides neither.
	if ok && at.home != node && g.open(node) && vec(node).Sub(q).LenSq() == vec(at.home).Sub(q).LenSq() {
		if to := g.toWorld(vec(node)); !g.terrain.Crosses(g.body.Class, p.Add(to.Sub(p).Scale(1.0/64)), to) {
			return node, true, true
		}
	}
	return at.home, ok && !at.astray, ok
}

// Open reports whether the body can stand on a node.
func (a *Atlas) Open(node image.Point) bool { return a.ground.open(node) }

// Barred reports whether the barrier has a cost on an open node.
func (a *Atlas) Barred(node image.Point) bool {
	s := a.ground.sectorAt(node)
	barrier := a.barrierIn(s)
	return barrier != nil && barrier.costs[s.index(node)] != 0
}

// Solid reports whether a point is inside something that stops the body.
func (a *Atlas) Solid(p geom.Vec2) bool { return a.ground.terrain.Solid(a.ground.body.Class, p) }

// Sector returns the nodes of the sector that a node belongs to.
func (a *Atlas) Sector(node image.Point) image.Rectangle { return a.ground.sectorAt(node).nodes() }

// Neighbor returns the step that bit k of a node's ways allows: east, south, west and north,
// and then the diagonals that follow each of those. South is where y grows.
func Neighbor(k int) image.Point { return steps[k] }

// Read copies some nodes, row by row with pitch between rows. A closed node has no cost and no ways.
// The costs include those of the barrier.
func (a *Atlas) Read(nodes image.Rectangle, costs, ways []uint8, pitch int) {
	for id, box := range overlaps(nodes, a.ground.size) {
		s := a.ground.sectors[id]
		barrier := a.barrierIn(s)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			from, to := s.index(image.Pt(box.Min.X, y)), (y-nodes.Min.Y)*pitch+box.Min.X-nodes.Min.X
			row := costs[to : to+box.Dx()]
			copy(row, s.cost[from:])
			copy(ways[to:to+box.Dx()], s.ways[from:])
			for x := 0; barrier != nil && x < len(row); x++ {
				row[x] = uint8(min(int(row[x])+int(barrier.costs[from+x]/costScale)*bit(row[x] != 0), int(terrain.MaxCost)))
			}
		}
	}
}

func (a *Atlas) barrierIn(s *sector) *sheet {
	if a.barrier == nil {
		return nil
	}
	return a.barrier.sheets[s.id]
}

// Line is what a body meets on the straight way between two nodes.
type Line struct {
	Cost   float32 // of the whole, or Far if it is not open
	Plain  bool    // all of it is open ground of the least cost
	Barred bool    // it crosses a cost of the barrier, which Cost includes
}

// Line walks from an open node to another node.
func (a *Atlas) Line(from, to image.Point) Line {
	g, span := a.ground, to.Sub(from)
	way, dx, dy := wayOf(span.X, span.Y), max(span.X, -span.X), max(span.Y, -span.Y)
	signX, signY := sign(span.X), sign(span.Y)
	count, sum, extra := 0, 0, 0
	for at, lead := from, dy-dx; at != to; {
		s := g.sectorAt(at)
		barrier := a.barrierIn(s)
		x, y, end := at.X-s.origin.X, at.Y-s.origin.Y, s.index(to)
		if !to.In(s.nodes()) {
			end = -1
		}
		for i := tileIndex(x, y); i != end && uint(x|y) < sectorSide; i = tileIndex(x, y) {
			if !s.isPlain(x, y) {
				if s.ways[i]&way == 0 {
					return Line{Cost: Far}
				}
				sum += int(s.cost[i] - terrain.Open)
			}
			if count, sum = count+1, sum+1; barrier != nil {
				extra += int(barrier.costs[i])
			}
			goX, goY := (lead-1)>>63, ^(lead >> 63)
			x, y, lead = x+signX&goX, y+signY&goY, lead+dy&goX-dx&goY
		}
		at = s.origin.Add(image.Pt(x, y))
	}
	if sum == count && extra == 0 {
		return Line{Cost: vec(span).Len(), Plain: true}
	}
	return Line{Cost: vec(span).Len() * float32(sum*costScale+extra) / float32(count*costScale), Barred: extra != 0}
}

func (s *sector) isPlain(x, y int) bool { return s.plain[y&(sectorSide-1)]>>(x&(sectorSide-1))&1 != 0 }

func (s *sector) markPlain() {
	for y := range s.plain {
		s.plain[y] = 0
		for x := range sectorSide {
			s.plain[y] |= uint32(bit(s.ways[tileIndex(x, y)] == 0xff && s.cost[tileIndex(x, y)] == terrain.Open)) << x
		}
	}
}

// Cut returns the line from one node to another, and whether it is no dearer than going by way of a third.
func (a *Atlas) Cut(from, via, to image.Point) (_ Line, better bool) {
	line := a.Line(from, to)
	if line.Plain || line.Cost == Far || !a.Open(via) {
		return line, line.Cost != Far
	}
	const tolerance = 1.02 // lines only sample the ground
	first, second := a.Line(from, via), a.Line(via, to)
	return line, max(first.Cost, second.Cost) != Far && line.Cost <= tolerance*(first.Cost+second.Cost)
}

// Ends is where a path to a goal may end. The zero value is ready for [Atlas.FindEnds].
type Ends struct {
	// Nodes head straight for the goal: one for each connected part of a sector that has any.
	Nodes []image.Point
	// Stranded is set if the goal cannot be reached. Nodes then holds the nearest one that can.
	Stranded bool
	Work     int // that finding them took

	regions []int32
	targets [1]target
}

// Check returns an error for a goal that is not finite, or is inside out.
func (g Goal) Check() error { return checkGoals(g) }

// FindEnds finds where a team's path from an open node to a valid goal may end.
func (a *Atlas) FindEnds(from image.Point, goal Goal, team uint8, ends *Ends) {
	if a.findDoorsteps(from, goal, team, ends); ends.Stranded {
		stand, work := a.ground.standIn(from, ends.targets[:])
		ends.Nodes, ends.Work = append(ends.Nodes, nearestNode(stand.Area.Min)), ends.Work+work
	}
}

// Reaches reports whether a team can get from an open node to a valid goal. It uses ends as scratch.
func (a *Atlas) Reaches(from image.Point, goal Goal, team uint8, ends *Ends) bool {
	a.findDoorsteps(from, goal, team, ends)
	return !ends.Stranded
}

func (a *Atlas) findDoorsteps(from image.Point, goal Goal, team uint8, ends *Ends) {
	g := a.ground
	ends.regions = g.regionsFrom(g.regionAt(from), team, ends.regions)
	ends.Nodes, ends.Stranded, ends.Work = ends.Nodes[:0], false, len(ends.regions)*len(g.hops)/4
	if goal == Point(goal.Area.Min) {
		q := g.toLattice(goal.Area.Min)
		if at := nearestNode(q); g.open(at) && !g.sectorAt(at).polygons && slices.Contains(ends.regions, g.regionAt(at)) {
			ends.Nodes = append(ends.Nodes, at)
			return
		}
	}
	ends.targets[0] = g.target(goal)
	t := &ends.targets[0]
	// A point is best served by the node nearest to it, and an area by one on the traveller's side.
	rank := func(at image.Point) float32 { return float32(4*t.Distance(vec(at))) + vec(at.Sub(from)).Len() }
	for s := range g.sectorsIn(t.nodes()) {
		first := len(ends.Nodes)
		for i := range g.doorstep(s, t) {
			ends.Work += 2
			at := s.point(i)
			k := slices.IndexFunc(ends.Nodes[first:], func(other image.Point) bool { return s.part[s.index(other)] == s.part[i] })
			if k < 0 && slices.Contains(ends.regions, g.region(s, i)) {
				ends.Nodes = append(ends.Nodes, at)
			} else if k >= 0 && rank(at) < rank(ends.Nodes[first+k]) {
				ends.Nodes[first+k] = at
			}
		}
	}
	ends.Stranded = len(ends.Nodes) == 0
}
