// Package astar finds one path at a time: on a map's cells, by jump points, over the sectors of
// package flow, or on a graph of the game's own.
//
// Every search is used alike. Start sets it up, Run works for as long as a budget allows and may be
// called again, and Path reads the result. A search keeps its memory, so that using it again allocates
// nothing. It serves one goroutine at a time, but any number may share a [Grid] or [Sectors].
// Results are the same on every machine, however the work is sliced.
package astar

import (
	"errors"
	"fmt"
	"math"

	"github.com/throng/throng/internal/queue"
)

// Status says how far a search has come.
type Status uint8

const (
	// NoPath means that there is not even a start: Start was not called or failed, or the body has nowhere to stand.
	NoPath Status = iota
	// Searching means that the budget ran out.
	Searching
	// Found means that the path leads to the goal.
	Found
	// Nearest means that the goal cannot be reached, and the path leads to the nearest point that can.
	Nearest
)

func (s Status) String() string {
	if s > Nearest {
		return "unknown"
	}
	return [...]string{"no path", "searching", "found", "nearest"}[s]
}

// Method is the order in which a search visits nodes.
type Method uint8

const (
	// AStar finds the cheapest path, guided by an estimate of the rest. Ties go to the deeper node.
	AStar Method = iota
	// JumpPoints finds as cheap a path many times faster, on a Grid whose open cells all cost the least,
	// with eight ways and no Weight. Anywhere else it is AStar.
	JumpPoints
	// Dijkstra finds the cheapest path with no guidance.
	Dijkstra
	// BreadthFirst finds the path of fewest steps, and ignores costs.
	BreadthFirst
)

// MaxWeight is the highest [Options.Weight].
const MaxWeight = 1000

// Unlimited is the budget with which Run goes on to the end.
const Unlimited = math.MaxInt

// Options adjusts a search. The zero value is A* with eight ways.
type Options struct {
	Method Method
	// Weight scales the estimate. Above 1, the default, the search is faster and its path costs
	// at most that many times the least.
	Weight float32
	// FourWay forbids diagonal steps on a Grid.
	FourWay bool
}

// ErrInvalid is wrapped by the errors about bad options and graphs.
var ErrInvalid = errors.New("astar: invalid argument")

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

func (o Options) check() error {
	if o.Method > BreadthFirst {
		return invalid("unknown method %d", o.Method)
	}
	if o.Weight != 0 && !(o.Weight >= 1 && o.Weight <= MaxWeight) {
		return invalid("weight %v is not between 1 and %d", o.Weight, MaxWeight)
	}
	return nil
}

func (o Options) weight() float64 {
	if o.Method == Dijkstra || o.Method == BreadthFirst {
		return 0
	}
	return float64(max(o.Weight, 1))
}

// A space gives a search the neighbours of a node, and returns the work that this took.
type space interface {
	expand(from int32) (work int)
}

const none = -1

type node struct {
	cost   float64
	name   uint32 // the space's own
	parent int32
	toGo   float32
	way    uint8 // by which it was reached
	closed bool
}

// search is best-first search over any space.
type search struct {
	// slots and nodes are a sparse set: a slot counts only if its node agrees, so none is ever cleared.
	slots []int32
	nodes []node
	open  queue.Heap

	weight  float64
	reopens bool // a closed node may yet get cheaper, because the estimate is not known to be consistent
	goal    uint32
	status  Status
	last    int32 // the goal's node, or the nearest to it so far
	work    int
}

func (s *search) begin(slots int, goal uint32, weight float64) {
	if len(s.slots) < slots {
		s.slots = make([]int32, slots+min(slots/4, 4096))
	}
	s.open.Reset()
	s.nodes, s.goal, s.weight, s.status, s.last = s.nodes[:0], goal, weight, Searching, 0
}

// improves returns the node that a cost would improve, which is len(s.nodes) for a new one, or none.
func (s *search) improves(slot int, name uint32, cost float64) int32 {
	k := s.slots[slot]
	if uint(k) >= uint(len(s.nodes)) || s.nodes[k].name != name {
		k = int32(len(s.nodes))
		s.slots[slot] = k
	} else if n := &s.nodes[k]; cost >= n.cost || n.closed && !s.reopens {
		return none
	}
	return k
}

// push opens the node that improves returned.
func (s *search) push(k int32, name uint32, parent int32, way uint8, cost, toGo float64) {
	if int(k) == len(s.nodes) {
		s.nodes = append(s.nodes, node{})
	}
	n := &s.nodes[k]
	n.cost, n.name, n.parent, n.toGo, n.way, n.closed = cost, name, parent, float32(toGo), way, false
	s.open.Push(queue.Key(cost+float64(s.weight*toGo), n.toGo), k)
}

func (s *search) run(in space, budget int) {
	for start := s.work; s.status == Searching && s.work-start < budget; {
		if s.open.Empty() {
			s.status = Nearest
			return
		}
		k := s.open.Pop()
		n := &s.nodes[k]
		if n.closed {
			continue
		}
		if n.closed = true; n.name == s.goal {
			s.status, s.last = Found, k
			return
		}
		if n.toGo < s.nodes[s.last].toGo {
			s.last = k
		}
		s.work += in.expand(k)
	}
}

// Work returns the work done since Start, in the units of Run's budget.
func (s *search) Work() int { return s.work }

// end returns the node at which the path ends, or none.
func (s *search) end() int32 {
	if s.status == NoPath {
		return none
	}
	return s.last
}
