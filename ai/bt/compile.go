package bt

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/kernel"
)

// The limits of a tree, with each subtree counted wherever it is used.
const (
	MaxNodes = 1 << 14
	MaxDepth = 256
	MaxLocks = 64
)

// Tree is a compiled tree. It never changes, and may be shared by any number of agents, goroutines and Worlds.
//
// An agent's state is Words words: its blackboard, then a timer or a count for each node that needs one,
// then two bits of status for every node, and one for each action with a Start that says whether it has hold.
type Tree struct {
	nodes    []node // parents before their children
	board    *Board
	locks    []string
	starters []int // the actions with a Start
	changes  []int // the blackboard's words that note changes to observed keys

	boardWords, flagsAt, flagCount, words int
}

type node struct {
	spec
	children []int
	depth    int
	word     int      // its timer or count
	held     int      // the flag of an action with a Start
	lockBit  uint64   // of a Locked
	watch    []uint32 // of an observer: its keys' bits, for each of Tree.changes
	rival    *node    // the observer by which this child of a Selector may abort later ones
}

// Compile checks a tree and lays out its state. The board may be nil if the tree has no keys.
func Compile(root Node, board *Board) (*Tree, error) {
	t := &Tree{board: cmp.Or(board, NewBoard())}
	t.boardWords, t.words = t.board.words, t.board.words
	if _, err := t.add(root, 0, false); err != nil {
		return nil, err
	}
	for i := range t.nodes {
		n := &t.nodes[i]
		if n.Start != nil {
			n.held, t.starters = 2*len(t.nodes)+len(t.starters), append(t.starters, i)
		}
		if n.rival = t.observerOf(n); n.rival != nil && n.rival.abort&AbortLower == 0 {
			n.rival = nil
		}
	}
	t.flagsAt, t.flagCount = t.words, 2*len(t.nodes)+len(t.starters)
	t.words += (t.flagCount + 31) / 32
	return t, nil
}

// Words returns the length of one agent's state. All zeros is an agent that has not begun.
func (t *Tree) Words() int { return t.words }

// Locks returns the names under which branches are [Locked].
func (t *Tree) Locks() []string { return slices.Clone(t.locks) }

// add appends a node and all below it. inSelector says whether only Subtrees stand between it and a selector.
func (t *Tree) add(from Node, depth int, inSelector bool) (int, error) {
	switch {
	case from.spec == nil:
		return 0, check.Invalid("a Node is zero")
	case len(t.nodes) == MaxNodes || depth == MaxDepth:
		return 0, fmt.Errorf("%w: a tree has at most %d nodes, %d deep", kernel.ErrLimit, MaxNodes, MaxDepth)
	}
	index, n := len(t.nodes), node{spec: *from.spec, depth: depth}
	t.nodes = append(t.nodes, n)
	for _, part := range n.parts {
		child, err := t.add(part, depth+1, n.kind == kindList && n.goOn == Failure || inSelector && n.isSubtree())
		if err != nil {
			return 0, err
		}
		n.children = append(n.children, child)
	}
	err := cmp.Or(n.check(), t.lay(&n))
	if err == nil && n.abort&AbortLower != 0 && !inSelector {
		err = check.Invalid("to abort lower branches it must be the child of a Selector")
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", n.name, err)
	}
	t.nodes[index] = n
	return index, nil
}

func (s *spec) isSubtree() bool {
	return s.kind == kindMap && s.onSuccess == Success && s.onFailure == Failure
}

func (t *Tree) observerOf(n *node) *node {
	for n.isSubtree() {
		n = &t.nodes[n.children[0]]
	}
	if n.kind != kindObserve {
		return nil
	}
	return n
}

func (s *spec) check() error {
	switch {
	case s.kind == kindCondition && s.test == nil:
		return check.Invalid("a Condition needs a test")
	case s.kind > kindWait && len(s.parts) == 0:
		return check.Invalid("it needs at least one child")
	case s.kind == kindParallel:
		err := s.checkThreshold("failures", s.failures)
		if s.reactive {
			err = cmp.Or(s.checkThreshold("successes", s.successes), err)
		}
		return err
	case s.kind == kindObserve:
		return check.Range("Abort", s.abort, AbortSelf, AbortBoth)
	}
	return cmp.Or(check.Seconds("the time in seconds", s.time.seconds), check.Range("the number of times", s.times.fixed, Forever, 1<<31-1))
}

func (s *spec) checkThreshold(name string, count int) error {
	if n := len(s.parts); count == 0 || count > n || count < -n {
		return check.Invalid("%d %s cannot be counted among %d children", count, name, n)
	}
	return nil
}

// lay gives a node what it needs of an agent's state.
func (t *Tree) lay(n *node) error {
	for _, e := range append([]*entry{n.times.entry, n.time.msec.entry}, n.keys...) {
		if e != nil && e.board != t.board {
			return check.Invalid("key %q is not on the tree's Board", e.name)
		}
	}
	switch n.kind {
	case kindWait, kindLoop, kindCooldown, kindTimeout:
		n.word = t.words
		t.words++
	case kindParallel:
		for _, count := range []*int{&n.successes, &n.failures} {
			if *count < 0 {
				*count += len(n.children) + 1
			}
		}
	case kindLocked:
		index := indexIn(&t.locks, n.lock)
		if index >= MaxLocks {
			return fmt.Errorf("%w: a tree has at most %d names of locks", kernel.ErrLimit, MaxLocks)
		}
		n.lockBit = 1 << index
	case kindObserve:
		return t.layObserver(n)
	}
	return nil
}

func (t *Tree) layObserver(n *node) error {
	keys := slices.Clone(n.keys)
	for _, part := range t.nodes[n.children[0]:n.children[1]] {
		keys = append(keys, part.keys...)
	}
	if len(keys) == 0 {
		return check.Invalid("it needs a key to observe")
	}
	for _, e := range keys {
		if e != nil {
			index := indexIn(&t.changes, e.changed)
			n.watch = append(n.watch, make([]uint32, len(t.changes)-len(n.watch))...)
			n.watch[index] |= e.bit
		}
	}
	return nil
}

// indexIn returns where a value is in a list, to which it adds the value if need be.
func indexIn[T comparable](list *[]T, value T) int {
	if !slices.Contains(*list, value) {
		*list = append(*list, value)
	}
	return slices.Index(*list, value)
}

// withLock returns a set of open locks with one opened or shut.
func (t *Tree) withLock(open uint64, name string, opened bool) (uint64, error) {
	index := slices.Index(t.locks, name)
	switch {
	case index < 0:
		return open, check.Invalid("the tree has no lock named %q, but has %q", name, t.locks)
	case opened:
		return open | 1<<index, nil
	}
	return open &^ (1 << index), nil
}

// Agent gives access to the blackboard in one agent's state.
func (t *Tree) Agent(state []uint32) *Agent {
	state = state[:t.words]
	return &Agent{store: &store{tree: t, words: &state}}
}

func (t *Tree) status(state []uint32, index int) Status {
	return Status(state[t.flagsAt+index/16] >> (index % 16 * 2) & 3)
}
