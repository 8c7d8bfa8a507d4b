package astar_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/nav/astar"
)

// network has estimates to one goal.
type network struct {
	edges     [][]astar.Edge
	estimates []float32
}

func (n *network) Len() int { return len(n.edges) }
func (n *network) Edges(from int32, dst []astar.Edge) []astar.Edge {
	return append(dst, n.edges[from]...)
}
func (n *network) Estimate(from, _ int32) float32 { return n.estimates[from] }

// costsTo is the algorithm of Bellman and Ford.
func (n *network) costsTo(goal int32) []float32 {
	costs := slices.Repeat([]float32{1e9}, n.Len())
	costs[goal] = 0
	for range n.edges {
		for from, edges := range n.edges {
			for _, e := range edges {
				costs[from] = min(costs[from], costs[e.To]+e.Cost)
			}
		}
	}
	return costs
}

func TestGraphPathsAreCheapestUnderAnyLowEstimate(t *testing.T) {
	var s astar.GraphSearch
	for seed := range 20 * *rounds {
		random := rand.New(rand.NewPCG(4, uint64(seed)))
		n := &network{edges: make([][]astar.Edge, 2+random.IntN(60))}
		for range 3 * n.Len() {
			from := random.IntN(n.Len())
			n.edges[from] = append(n.edges[from], astar.Edge{To: random.Int32N(int32(n.Len())), Cost: float32(random.IntN(20))})
		}
		costs := n.costsTo(1)
		for _, cost := range costs {
			n.estimates = append(n.estimates, cost*random.Float32())
		}
		options := []astar.Options{{}, {Method: astar.Dijkstra}, {Weight: 2}}[seed%3]
		check(s.Start(n, 0, 1, options))
		for must(s.Run(5)) == astar.Searching {
			continue
		}
		status, path := must(s.Run(0)), s.Path(nil)
		if reachable := costs[0] < 1e9; reachable != (status == astar.Found) || path[0] != 0 || reachable != (path[len(path)-1] == 1) ||
			reachable && (s.Cost() < float64(costs[0]) || s.Cost() > float64(costs[0]*max(options.Weight, 1))) {
			t.Fatalf("seed %d: %v by %v at %v, and the best is %v", seed, status, path, s.Cost(), costs[0])
		}
		for i, node := range path[1:] {
			if !slices.ContainsFunc(n.edges[path[i]], func(e astar.Edge) bool { return e.To == node }) {
				t.Fatalf("seed %d: %v is no path", seed, path)
			}
		}
	}
}

func TestGraphSearchSettingsAndErrors(t *testing.T) {
	n := &network{edges: [][]astar.Edge{{{1, 1}, {2, 5}}, {{2, 1}}, {{4, 1}}, nil, nil}, estimates: []float32{3, 2, 1, 0, 2}}
	var s astar.GraphSearch
	for method, want := range map[astar.Method][]int32{astar.AStar: {0, 1, 2}, astar.BreadthFirst: {0, 2}} {
		check(s.Start(n, 0, 3, astar.Options{Method: method}))
		if status := must(s.Run(astar.Unlimited)); status != astar.Nearest || !slices.Equal(s.Path(nil), want) {
			t.Errorf("method %d: %v by %v", method, status, s.Path(nil))
		}
	}
	if allocs := testing.AllocsPerRun(3, func() { check(s.Start(n, 0, 4, astar.Options{})); must(s.Run(99)) }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
	if err := s.Start(n, 0, 5, astar.Options{}); !errors.Is(err, astar.ErrInvalid) {
		t.Errorf("a goal outside the graph: %v", err)
	}
	for _, bad := range []astar.Edge{{5, 1}, {-1, 1}, {2, -1}, {2, float32(math.NaN())}, {3, 1}} {
		n.edges[1][0], n.estimates[3] = bad, -1
		check(s.Start(n, 0, 4, astar.Options{}))
		if status, err := s.Run(99); status != astar.NoPath || !errors.Is(err, astar.ErrInvalid) {
			t.Errorf("%v: %v, %v", bad, status, err)
		}
	}
}
