package goap

import (
	"math/bits"
	"slices"

	"github.com/throng/throng/internal/enum"
	"github.com/throng/throng/internal/queue"
)

// Outcome is how a search ended.
type Outcome uint8

// The outcomes.
const (
	Found      Outcome = iota
	Impossible         // no plan exists
	OverBudget         // the search gave up
)

// String returns the outcome in words.
func (o Outcome) String() string {
	return enum.Name(o, "found", "impossible", "over budget")
}

// Plan is the result of a search.
type Plan struct {
	Outcome Outcome
	Actions []int // indexes into [Definition.Actions]; none if the goal is met already
	Cost    int64
	Work    int // the subgoals that the search considered
}

// bans are actions that have failed, each plus one.
type bans [4]uint16

func (b *bans) has(action uint16) bool { return b[0] != 0 && slices.Contains(b[:], action+1) }

// question is all that a plan depends on.
type question struct {
	facts   Facts // only those relevant to the goal
	banned  bans
	goal    uint32 // plus one, so that no question is zero
	edition uint32 // of the domain, as a snapshot may bring the cache of another build
}

func (d *Domain) ask(facts *Facts, goal int, banned bans) question {
	q := question{banned: banned, goal: uint32(goal + 1), edition: d.edition}
	for i, relevant := range &d.goals[goal].relevant {
		q.facts[i] = facts[i] & relevant
	}
	return q
}

// searcher is the scratch memory of one goroutine. A plan's Actions last until the next call.
type searcher interface{ solve(q *question) Plan }

// node is a subgoal: what must hold for some last steps of a plan to reach the goal.
type node[S set] struct {
	subgoal  S
	cost     int64 // of those steps; superseded if cheaper ones have been found
	parent   uint32
	operator uint16
}

const (
	superseded = -1
	nodeBits   = 23 // a queue's key is the estimated total, then the node's number, newest first
	nodeMask   = 1<<nodeBits - 1
	firstSlots = 64
	greed      = 5 // how much more a greedy search minds the way ahead than the cost so far
	golden     = 0x9e3779b97f4a7c15
)

type search[S set] struct {
	*Domain
	problems []problem[S]

	problem        *problem[S]
	start, reached S
	weights        [maxLiterals]int64
	order          [maxLiterals]literal
	partners       []S // by literal

	// By operator.
	usable  []bool
	spare   []int64
	clashes []S // it cannot be the last step to a subgoal that has one of these
	pending []uint16

	nodes []node[S]
	slots []uint32 // an open-addressed table of nodes, plus one, which grows within its capacity
	queue queue.Heap
	steps []int
}

func newSearch[S set](d *Domain, problems []problem[S], operators int) *search[S] {
	s := &search[S]{
		Domain: d, problems: problems, partners: make([]S, len(problems[0].makers)),
		usable: make([]bool, operators), spare: make([]int64, operators),
		clashes: make([]S, operators), pending: make([]uint16, operators),
		nodes: make([]node[S], 0, d.budget),
		slots: make([]uint32, max(2<<bits.Len(uint(d.budget-1)), firstSlots)), steps: make([]int, 0, 256),
	}
	s.queue.Reserve(d.budget)
	return s
}

func (s *search[S]) solve(q *question) Plan {
	s.problem = &s.problems[q.goal-1]
	for w := range len(s.start) {
		s.start[w] = (uint64(q.facts[w]) | uint64(^q.facts[w])<<32) & s.problem.useful[w]
	}
	if s.weigh(&q.banned); !within(&s.problem.wants, &s.reached) {
		return Plan{Outcome: Impossible}
	}
	// Most searches end sooner than the pairs could be worked out, which takes about as long as this many subgoals.
	quick := s.run(min(10+s.problem.size*s.problem.size/32, s.budget/2))
	if quick.Outcome != OverBudget {
		return quick
	}
	if !s.excludePairs() {
		return Plan{Outcome: Impossible, Work: quick.Work}
	}
	plan := s.run(s.budget - quick.Work)
	plan.Work += quick.Work
	return plan
}

// run is A* from the goal back to any subgoal that holds at the start.
func (s *search[S]) run(budget int) Plan {
	s.nodes, s.slots = s.nodes[:0], s.slots[:firstSlots]
	s.queue.Reset()
	clear(s.slots)
	ok := s.offer(&node[S]{subgoal: s.problem.wants}, budget)
	for ok && !s.queue.Empty() {
		switch at := uint32(s.queue.Pop()); {
		case s.nodes[at].cost == superseded:
		case within(&s.nodes[at].subgoal, &s.start):
			return s.planFrom(at)
		default:
			ok = s.expand(at, budget)
		}
	}
	if !ok {
		return Plan{Outcome: OverBudget, Work: len(s.nodes)}
	}
	return Plan{Outcome: Impossible, Work: len(s.nodes)}
}

// expand offers each step that makes a part of a subgoal and ends none.
func (s *search[S]) expand(at uint32, budget int) bool {
	from, p := s.nodes[at], s.problem
	var tried S
	for w := range len(tried) {
		for rest := from.subgoal[w]; rest != 0; rest &= rest - 1 {
			for _, i := range p.makers[lowest(w, rest)] {
				op := &p.operators[i]
				if meets(&s.clashes[i], &from.subgoal) || !s.usable[i] || meets(&op.makes, &tried) {
					continue
				}
				next := node[S]{cost: from.cost + op.cost, parent: at, operator: i}
				for v := range len(tried) {
					next.subgoal[v] = from.subgoal[v]&^op.makes[v] | op.needs[v]
				}
				if !s.offer(&next, budget) {
					return false
				}
			}
			tried[w] |= rest & -rest
		}
	}
	return true
}

// offer queues a node unless its subgoal is known at no more cost. It reports whether the budget allows that.
func (s *search[S]) offer(n *node[S], budget int) bool {
	slot := s.slotOf(&n.subgoal)
	if *slot != 0 {
		known := &s.nodes[*slot-1]
		if known.cost <= n.cost || s.greedy {
			return true
		}
		known.cost = superseded
	}
	if len(s.nodes) == budget {
		return false
	}
	estimate := s.estimate(&n.subgoal)
	if s.greedy {
		estimate *= greed
	}
	s.queue.Push(uint64(n.cost+estimate)<<nodeBits|uint64(nodeMask-len(s.nodes)), int32(len(s.nodes)))
	s.nodes = append(s.nodes, *n)
	*slot = uint32(len(s.nodes))
	if 2*len(s.nodes) > len(s.slots) {
		s.slots = s.slots[:min(8*len(s.slots), cap(s.slots))]
		clear(s.slots)
		for i := range s.nodes {
			*s.slotOf(&s.nodes[i].subgoal) = uint32(i + 1)
		}
	}
	return true
}

func (s *search[S]) slotOf(subgoal *S) *uint32 {
	var hash uint64
	for w := range len(*subgoal) {
		hash = (hash ^ (*subgoal)[w]) * golden
		hash ^= hash >> 32
	}
	for i := hash * golden >> 40; ; i++ {
		if slot := &s.slots[i&uint64(len(s.slots)-1)]; *slot == 0 || s.nodes[*slot-1].subgoal == *subgoal {
			return slot
		}
	}
}

func (s *search[S]) planFrom(at uint32) Plan {
	cost := s.nodes[at].cost
	for s.steps = s.steps[:0]; at != 0; at = s.nodes[at].parent {
		s.steps = append(s.steps, int(s.problem.operators[s.nodes[at].operator].action))
	}
	return Plan{Actions: s.steps, Cost: cost, Work: len(s.nodes)}
}
