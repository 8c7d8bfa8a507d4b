package astar

import (
	"image"
	"sync"

	"github.com/throng/throng/flow"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

// Grid is a map as one body finds it, on the lattice that [flow.Ground] describes. For a body no wider
// than a cell, the nodes are the centres of the cells. A Grid follows the map's edits by itself.
type Grid struct {
	lattice
	terrain *terrain.Map
	atlas   *flow.Atlas
	dear    int // nodes that cost more than open ground

	mutex sync.Mutex // searches on many goroutines may be the first to meet an edit
	jumps *jumpTable // nil until a search needs it
}

// NewGrid surveys a map for a body.
func NewGrid(m *terrain.Map, body flow.Body) (*Grid, error) {
	atlas, err := flow.NewAtlas(m, body)
	if err != nil {
		return nil, err
	}
	size := atlas.Bounds().Size()
	g := &Grid{terrain: m, atlas: atlas, lattice: lattice{size, make([]uint8, size.X*size.Y), make([]uint8, size.X*size.Y)}}
	g.read(atlas.Bounds())
	return g, nil
}

// Prepare takes in the map's edits and builds what a method needs. Start does so too: call
// Prepare while loading to keep that out of the game.
func (g *Grid) Prepare(method Method) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.atlas.Update(g.read)
	if method == JumpPoints && g.jumps == nil && g.dear == 0 {
		g.jumps = newJumpTable(&g.lattice)
	}
}

func (g *Grid) read(nodes image.Rectangle) {
	first := g.index(nodes.Min)
	g.dear -= g.countDear(nodes)
	g.atlas.Read(nodes, g.cost[first:], g.ways[first:], g.size.X)
	g.dear += g.countDear(nodes)
	if g.jumps != nil {
		g.jumps.repair(nodes)
	}
}

func (l *lattice) countDear(nodes image.Rectangle) (count int) {
	for y := nodes.Min.Y; y < nodes.Max.Y; y++ {
		for _, cost := range l.cost[l.index(image.Pt(nodes.Min.X, y)):][:nodes.Dx()] {
			if cost > terrain.Open {
				count++
			}
		}
	}
	return count
}

// GridSearch finds the cheapest paths on any Grid. The zero value is ready.
type GridSearch struct {
	jumpSearch
	grid     *Grid
	version  uint64 // of the map, when the search began
	from, to geom.Vec2
	options  Options
	ends     flow.Ends
	turns    []image.Point
}

// Start begins a search between the nodes nearest to two points.
func (s *GridSearch) Start(grid *Grid, from, to geom.Vec2, options Options) error {
	s.status, s.work = NoPath, 0
	if grid == nil {
		return invalid("no grid")
	}
	if err := checkTrip(from, flow.Point(to), options); err != nil {
		return err
	}
	s.grid, s.from, s.to, s.options = grid, from, to, options
	s.restart()
	return nil
}

func checkTrip(from geom.Vec2, goal flow.Goal, options Options) error {
	if !from.Finite() {
		return invalid("the start %v is not finite", from)
	}
	if err := goal.Check(); err != nil {
		return invalid("%v", err)
	}
	return options.check()
}

func (s *GridSearch) restart() {
	g := s.grid
	g.Prepare(s.options.Method)
	s.status, s.version, s.table = NoPath, g.terrain.Version(), nil
	start, _, ok := g.atlas.Locate(s.from)
	if !ok {
		return
	}
	// The regions tell at once where the path ends, so no search floods the map for a goal that is cut off.
	g.atlas.FindEnds(start, flow.Point(s.to), 0, &s.ends)
	end := s.ends.Nodes[0]
	for _, other := range s.ends.Nodes[1:] {
		if g.atlas.Position(other).Sub(s.to).LenSq() < g.atlas.Position(end).Sub(s.to).LenSq() {
			end = other
		}
	}
	if s.options.Method == JumpPoints && g.dear == 0 && s.options.suitsUniform() {
		s.beginJumps(g.jumps, start, end)
	} else {
		s.beginOn(&g.lattice, start, end, s.options, g.dear == 0)
	}
}

// Run visits about budget nodes at most, and begins again if the map was edited since the last call.
func (s *GridSearch) Run(budget int) Status {
	if s.status == Searching && s.version != s.grid.terrain.Version() {
		s.restart()
	}
	if s.table != nil {
		s.run(&s.jumpSearch, budget)
	} else {
		s.run(&s.latticeSearch, budget)
	}
	if s.status == Found && s.ends.Stranded {
		s.status = Nearest
	}
	return s.status
}

// Path appends the path's two ends and its corners. While Searching it leads to the nearest node so far.
func (s *GridSearch) Path(dst []geom.Vec2) []geom.Vec2 {
	s.turns = s.corners(s.turns[:0])
	for _, at := range s.turns {
		dst = append(dst, s.grid.atlas.Position(at))
	}
	return dst
}

// Steps is Path with every node on the way, for units that move from cell to cell.
func (s *GridSearch) Steps(dst []geom.Vec2) []geom.Vec2 {
	s.turns = s.corners(s.turns[:0])
	for i, turn := range s.turns {
		for at := s.turns[max(i-1, 0)]; at != turn || i == 0; {
			at = at.Add(signs(turn.Sub(at)))
			if dst = append(dst, s.grid.atlas.Position(at)); i == 0 {
				break
			}
		}
	}
	return dst
}

// Cost returns the cost of the path in world units, which on open ground is its length.
// For BreadthFirst, each step counts as one cell.
func (s *GridSearch) Cost() float64 {
	if s.status == NoPath {
		return 0
	}
	return s.nodes[s.last].cost / straightCost * float64(s.grid.atlas.CellSize())
}
