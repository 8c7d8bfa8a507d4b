package mesh

import (
	"math"
	"slices"

	"github.com/throng/throng/internal/queue"
	"github.com/throng/throng/nav/mesh/internal/carve"
	"github.com/throng/throng/terrain"
)

// search is A* over the junctions of a mesh. It measures along the string that would be pulled through
// the gates so far, and not between their midpoints, which is what keeps its choices near the best.
type search struct {
	mesh        *Mesh
	start, goal place
	// The polygons from the start and from the goal out of their dead ends. The last of each is its mouth.
	startChain, goalChain []int32
	mouth                 PolygonID // of the goal's
	mouthCorridor         int32

	// The least that a route by a shortcut can cost, from anywhere in entrances.
	entrances    [2]vec
	shortcutCost float64

	bendTree
	nodes   []node
	open    queue.Heap
	marks   []mark // by exit, then by jump
	leaders []lead // by polygon
	stamp   uint32
}

const (
	// greed overrates the distance still to go. A path may come out longer by that share, though it seldom does,
	// and among many small obstacles the search is many times shorter.
	greed = 0.08
	// tie is the share by which one route must beat another for both to be followed.
	tie = 0.008
)

type node struct {
	funnel
	at     PolygonID
	parent int32 // or -1
	way    int32 // the exit that was taken from the parent's polygon, or byJump less the jump, or finish
	mark   int32 // or unexplored, while it is still in its parent's polygon
}

const (
	finish = -1
	byJump = -2

	unexplored = -1
)

// mark remembers three nodes that came a certain way: the best towards the goal, and the best at each end of the
// gate. One alone would often be the wrong one, where the route then turns away from the goal.
type mark struct {
	stamp uint32
	costs [3]float32
	nodes [3]int32
}

// lead is the node with the best estimate in a polygon.
type lead struct {
	estimate float32
	stamp    uint32
	node     int32
}

// find returns the last node of the best route, or -1 if the start and the goal are best joined
// without leaving their dead end. The goal must be within reach.
func (s *search) find(start, goal place) int32 {
	s.begin(start, goal)
	shared := s.sharedChain()
	if shared > 0 && len(s.mesh.shortcuts) == 0 && s.mesh.polygon(s.mouth).cost == terrain.Open {
		return -1
	}
	t := &s.mesh.tiles[start.tile]
	view := s.root(start.vec, 0, s.mesh.polygon(start.PolygonID).cost)
	for i, index := range s.startChain {
		p := &t.polys[index]
		if len(s.startChain)-i == shared {
			s.pushFinish(view, -1, len(s.goalChain)-shared)
		}
		if p.outward >= 0 {
			s.pass(&view, &t.portals[p.outward].gate, 0)
		}
	}
	s.nodes = append(s.nodes, node{view, PolygonID{start.tile, s.startChain[len(s.startChain)-1]}, -1, 0, 0})
	s.expand(int32(len(s.nodes) - 1))
	for {
		index := s.open.Pop()
		n := &s.nodes[index]
		switch {
		case n.way == finish:
			return n.parent
		case n.mark == unexplored:
			s.travel(n)
			s.offer(index, s.estimate(&n.funnel, s.goal.vec))
		case slices.Contains(s.marks[n.mark].nodes[:], index):
			s.expand(index)
		}
	}
}

func (s *search) begin(start, goal place) {
	s.start, s.goal = start, goal
	s.startChain, s.goalChain = s.chain(start.PolygonID, s.startChain[:0]), s.chain(goal.PolygonID, s.goalChain[:0])
	s.mouth = PolygonID{goal.tile, s.goalChain[len(s.goalChain)-1]}
	s.mouthCorridor = s.mesh.polygon(s.mouth).corridor
	s.nodes, s.bends, s.shores = s.nodes[:0], s.bends[:0], s.shores[:0]
	s.open.Reset()
	s.marks = carve.Resize(s.marks, int(s.mesh.exits)+len(s.mesh.jumps))
	s.leaders = carve.Resize(s.leaders, int(s.mesh.polys))
	if s.stamp++; s.stamp == 0 {
		clear(s.marks[:cap(s.marks)])
		clear(s.leaders[:cap(s.leaders)])
		s.stamp = 1
	}
	s.shortcutCost = math.MaxFloat32
	for i, index := range s.mesh.shortcuts {
		j := &s.mesh.jumps[index]
		if i == 0 {
			s.entrances = [2]vec{j.from.vec, j.from.vec}
		}
		s.entrances = [2]vec{s.entrances[0].least(j.from.vec), s.entrances[1].most(j.from.vec)}
		s.shortcutCost = min(s.shortcutCost, j.cost+j.to.distance(goal.vec))
	}
}

func (s *search) chain(from PolygonID, chain []int32) []int32 {
	t := &s.mesh.tiles[from.tile]
	for index := from.index; ; index = t.portals[t.polys[index].outward].to.index {
		if chain = append(chain, index); t.polys[index].outward < 0 {
			return chain
		}
	}
}

// sharedChain counts the polygons with which both chains end.
func (s *search) sharedChain() (count int) {
	a, b := s.startChain, s.goalChain
	for s.start.tile == s.goal.tile && count < min(len(a), len(b)) && a[len(a)-1-count] == b[len(b)-1-count] {
		count++
	}
	return count
}

// pushFinish offers a route that goes on to the goal from the polygon at some depth of its chain.
func (s *search) pushFinish(view funnel, parent int32, depth int) {
	t := &s.mesh.tiles[s.goal.tile]
	for _, index := range slices.Backward(s.goalChain[:depth]) {
		inward := t.portals[t.polys[index].outward].reversed()
		s.pass(&view, &inward, 0)
	}
	s.open.Push(queue.Key(s.costTo(&view, s.goal.vec), 0), int32(len(s.nodes)))
	s.nodes = append(s.nodes, node{parent: parent, way: finish})
}

func (s *search) expand(index int32) {
	from := s.nodes[index]
	t := &s.mesh.tiles[from.at.tile]
	p := &t.polys[from.at.index]
	if from.at == s.mouth && from.parent >= 0 {
		s.pushFinish(from.funnel, index, len(s.goalChain)-1)
	}
	back, apex, spent := from.last.reversed(), s.bends[from.apex].vec, s.bends[from.apex].spent
	for way := p.exits.from; way < p.exits.to; way++ {
		e := &t.exits[way]
		if e.gate == back && from.parent >= 0 {
			continue
		}
		// Half the corridors are never worth entering, so each waits with a guess that ignores its walls.
		far := &e.last
		if s.hasMouth(from.at.tile, e) {
			far = &e.gate
		}
		guess := spent + far.shortestWay(apex, s.goal.vec)
		if from.weight > 1 {
			guess += float64(float64(from.weight-1) * s.gap(from.apex, far))
		}
		if best := &s.marks[t.firstExit+way]; e.border && best.stamp == s.stamp && float32(guess)*(1+tie) >= best.costs[0] {
			continue
		}
		if far == &e.last && s.forestalled(e, apex, spent, guess) {
			continue
		}
		child := len(s.nodes)
		s.nodes = append(s.nodes, from)
		s.nodes[child].parent, s.nodes[child].way, s.nodes[child].mark = index, way, unexplored
		s.push(int32(child), far, guess)
	}
	if !p.linked {
		return
	}
	jumps := s.mesh.jumpsFrom(from.at)
	for way := jumps.from; way < jumps.to; way++ {
		j := &s.mesh.jumps[way]
		view := s.root(j.to.vec, s.costTo(&from.funnel, j.from.vec)+j.cost, s.mesh.polygon(j.to.PolygonID).cost)
		s.nodes = append(s.nodes, node{view, j.to.PolygonID, index, byJump - way, s.mesh.exits + way})
		s.offer(int32(len(s.nodes)-1), s.bends[view.apex].spent+j.to.distance(s.goal.vec))
	}
}

// hasMouth reports whether the way to the goal may branch off within an exit's corridor.
func (s *search) hasMouth(tile int32, e *exit) bool {
	return tile == s.mouth.tile && e.corridor == s.mouthCorridor
}

// travel takes a node through its exit, and on to the next junction or the goal's mouth.
func (s *search) travel(n *node) {
	t := &s.mesh.tiles[n.at.tile]
	for way := n.way; ; {
		e := &t.exits[way]
		s.pass(&n.funnel, &e.gate, 0)
		n.mark = t.firstExit + way
		if s.hasMouth(n.at.tile, e) {
			n.at = e.to
		} else {
			for _, post := range within(t.posts, e.posts) {
				s.extend(&n.funnel, post.side, widen(post.Vec2), 0)
			}
			n.at, n.last = e.end, e.last
		}
		t = &s.mesh.tiles[n.at.tile]
		p := &t.polys[n.at.index]
		s.enter(&n.funnel, p.cost, s.goal.vec)
		if p.junction || n.at == s.mouth {
			return
		}
		way = t.onward(p, n.last)
	}
}

// offer queues a node, unless others have come the same way, or into the same polygon, and are as good.
func (s *search) offer(index int32, estimate float64) {
	n := &s.nodes[index]
	left, right := &s.bends[n.tips[leftSide]], &s.bends[n.tips[rightSide]]
	costs := [3]float32{float32(estimate), float32(left.spent), float32(right.spent)}
	if left == right { // It has started afresh, so it has only one cost to compare.
		costs[1], costs[2] = costs[0], costs[0]
	}
	leader := &s.leaders[s.mesh.tiles[n.at.tile].firstPoly+n.at.index]
	leads := leader.stamp != s.stamp || costs[0] < leader.estimate
	if !leads && n.way >= 0 && s.trails(leader, n) {
		return
	}
	best, wins := &s.marks[n.mark], false
	for i, cost := range costs {
		if best.stamp != s.stamp || cost*(1+tie) < best.costs[i] {
			best.costs[i], best.nodes[i], wins = cost, index, true
		}
	}
	if !wins {
		return
	}
	if best.stamp = s.stamp; leads {
		*leader = lead{costs[0], s.stamp, index}
	}
	s.push(index, &n.last, estimate)
}

// push queues a node whose estimate leads through a gate.
func (s *search) push(index int32, through *gate, estimate float64) {
	toGo := widen(through.left.Add(through.right).Scale(0.5)).distance(s.goal.vec)
	if len(s.mesh.shortcuts) == 0 {
		estimate += float64(greed * toGo)
	} else {
		apex := &s.bends[s.nodes[index].apex]
		estimate = min(estimate, apex.spent+apex.distance(apex.most(s.entrances[0]).least(s.entrances[1]))+s.shortcutCost)
	}
	s.open.Push(queue.Key(estimate, float32(toGo)), index)
}

// forestalled reports whether the far end of a corridor is reached more cheaply than even a straight line could.
func (s *search) forestalled(e *exit, from vec, spent, guess float64) bool {
	leader := &s.leaders[s.mesh.tiles[e.end.tile].firstPoly+e.end.index]
	if leader.stamp != s.stamp || float32(guess) < leader.estimate {
		return false
	}
	left, right := widen(e.last.left), widen(e.last.right)
	return s.outruns(leader, left, right, spent+from.distance(left), spent+from.distance(right))
}

// trails reports whether a polygon's leader outruns a node that has just entered it.
func (s *search) trails(leader *lead, n *node) bool {
	left, right := &s.bends[n.tips[leftSide]], &s.bends[n.tips[rightSide]]
	if left == right && s.shoreOf(n.apex) != nil { // It may start anywhere on its shore.
		a, b := widen(n.last.left), widen(n.last.right)
		return s.outruns(leader, a, b, s.costTo(&n.funnel, a), s.costTo(&n.funnel, b))
	}
	return s.outruns(leader, left.vec, right.vec, left.spent, right.spent)
}

// outruns reports whether a polygon's leader reaches both ends of a gate into it at no more than the given costs.
func (s *search) outruns(leader *lead, left, right vec, toLeft, toRight float64) bool {
	f := &s.nodes[leader.node].funnel
	return s.costTo(f, left) <= toLeft*(1+tie) && s.costTo(f, right) <= toRight*(1+tie)
}
