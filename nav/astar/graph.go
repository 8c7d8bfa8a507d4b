package astar

import (
	"math"
	"slices"
)

// Graph is a game's own: roads, hexagons, star lanes. Its nodes are numbered from 0.
type Graph interface {
	// Len returns the number of nodes.
	Len() int
	// Edges appends the ways out of a node.
	Edges(from int32, dst []Edge) []Edge
	// Estimate returns no more than the cost between two nodes, or else the path may not be the cheapest.
	// It also decides which node is the nearest to a goal that cannot be reached. Zero is always safe.
	Estimate(from, to int32) float32
}

// Edge leads to a node, at a cost that is finite and not negative.
type Edge struct {
	To   int32
	Cost float32
}

// GraphSearch finds paths on any Graph, which must not change while a search is under way.
// The zero value is ready.
type GraphSearch struct {
	search
	graph    Graph
	size     int
	unitCost bool
	edges    []Edge
	err      error
}

// Start begins a search.
func (s *GraphSearch) Start(graph Graph, from, to int32, options Options) error {
	s.status, s.work, s.err = NoPath, 0, nil
	if err := options.check(); err != nil {
		return err
	}
	if graph == nil {
		return invalid("no graph")
	}
	s.graph, s.size, s.unitCost = graph, graph.Len(), options.Method == BreadthFirst
	if min(from, to) < 0 || int(max(from, to)) >= s.size {
		return invalid("nodes %d and %d are not both in a graph of %d", from, to, s.size)
	}
	s.begin(s.size, uint32(to), options.weight())
	s.reopens = true
	s.offer(from, none, 0)
	return s.err
}

// Run visits nodes until it has done about budget work, where a node and each of its edges count as 1.
// An edge or an estimate that makes no sense ends the search with an error.
func (s *GraphSearch) Run(budget int) (Status, error) {
	s.run(s, budget)
	return s.status, s.err
}

func (s *GraphSearch) expand(from int32) (work int) {
	n := s.nodes[from]
	s.edges = s.graph.Edges(int32(n.name), s.edges[:0])
	for _, e := range s.edges {
		if e.To < 0 || int(e.To) >= s.size || !isCost(e.Cost) {
			s.status, s.err = NoPath, invalid("node %d has an edge to node %d of %d, with cost %v", n.name, e.To, s.size, e.Cost)
			break
		}
		if s.unitCost {
			e.Cost = 1
		}
		s.offer(e.To, from, n.cost+float64(e.Cost))
	}
	return 1 + len(s.edges)
}

func isCost(x float32) bool { return x >= 0 && x <= math.MaxFloat32 }

func (s *GraphSearch) offer(to, parent int32, cost float64) {
	if k := s.improves(int(to), uint32(to), cost); k == none {
		return
	} else if toGo := s.graph.Estimate(to, int32(s.goal)); isCost(toGo) {
		s.push(k, uint32(to), parent, 0, cost, math.Abs(float64(toGo)))
	} else {
		s.status, s.err = NoPath, invalid("the estimate from node %d to node %d is %v", to, s.goal, toGo)
	}
}

// Path appends the nodes of the path, both ends included. While Searching it leads to the nearest so far.
func (s *GraphSearch) Path(dst []int32) []int32 {
	first := len(dst)
	for k := s.end(); k != none; k = s.nodes[k].parent {
		dst = append(dst, int32(s.nodes[k].name))
	}
	slices.Reverse(dst[first:])
	return dst
}

// Cost returns the cost of the path, or for BreadthFirst its number of steps.
func (s *GraphSearch) Cost() float64 {
	if s.status == NoPath {
		return 0
	}
	return s.nodes[s.last].cost
}
