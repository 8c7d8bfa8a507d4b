package flow

import (
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/throng/throng/geom"
)

// Far is the distance where there is no way.
const Far = math.MaxFloat32

// maxCoord keeps squared distances finite.
const maxCoord = 1e9

// ErrInvalid is wrapped by every error about a bad argument.
var ErrInvalid = errors.New("flow: invalid argument")

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// Goal is every point within Range of Area, in world units. Centres are led there, so for a
// range between surfaces, add the radius of the walker, and of the target if it is an agent.
type Goal struct {
	Area  geom.Rect
	Range float32
}

// Point returns the goal of standing on p.
func Point(p geom.Vec2) Goal { return Goal{Area: geom.Rect{Min: p, Max: p}} }

// Area returns the goal of standing anywhere in r.
func Area(r geom.Rect) Goal { return Goal{Area: r} }

// Distance returns the length of the straight line from p to the goal, which is 0 inside it.
func (g Goal) Distance(p geom.Vec2) float32 {
	return max(g.Area.Clamp(p).Sub(p).Len()-g.Range, 0)
}

// Nearest returns the point of the goal that is nearest to p.
func (g Goal) Nearest(p geom.Vec2) geom.Vec2 {
	core := g.Area.Clamp(p)
	if g.Range == 0 {
		return core
	}
	if away := p.Sub(core); away.Len() > g.Range {
		return core.Add(away.Limit(g.Range))
	}
	return p
}

func inRange(p geom.Vec2) bool { return geom.Abs(p.X) <= maxCoord && geom.Abs(p.Y) <= maxCoord }

func checkGoals(goals ...Goal) error {
	if len(goals) == 0 {
		return invalid("no goal")
	}
	for _, g := range goals {
		switch {
		case !inRange(g.Area.Min) || !inRange(g.Area.Max):
			return invalid("goal %v is not within %g of the origin", g.Area, maxCoord)
		case g.Area.Min.X > g.Area.Max.X || g.Area.Min.Y > g.Area.Max.Y:
			return invalid("goal %v has its minimum above its maximum", g.Area)
		case !(g.Range >= 0 && g.Range <= maxCoord):
			return invalid("goal range %v is not between 0 and %g", g.Range, maxCoord)
		}
	}
	return nil
}

// goalReach is how near to a goal, in cells, a node must be to head straight for it.
const goalReach = 1.5

// target is a goal as one Ground sees it.
type target struct {
	Goal          // in lattice units
	reach float32 // nodes this near, with nothing between, head straight for it
	// A stand-in is the nearest node to the goals in a region that cannot reach them.
	standIn bool
}

// target places a goal on the lattice. One too close to a wall for the body to stand on
// is served from further away.
func (g *Ground) target(goal Goal) target {
	t := target{reach: goalReach}
	t.Area = geom.Rect{Min: g.toLattice(goal.Area.Min), Max: g.toLattice(goal.Area.Max)}
	t.Range = min(goal.Range*g.perUnit, maxCoord)
	for s := range g.sectorsIn(t.nodes()) {
		for range g.doorstep(s, &t) {
			return t
		}
	}
	t.reach += g.radius
	return t
}

// nodes returns the nodes that may lie within the target's reach.
func (t *target) nodes() image.Rectangle { return nodesIn(t.Area.Grow(t.Range + t.reach)) }

// holds reports whether a whole sector is inside the target.
func (t *target) holds(s *sector) bool {
	for side := range 4 {
		if t.Distance(vec(s.origin.Add(rimPoint(side*sectorSide)))) > 0 {
			return false
		}
	}
	return true
}

// doorstep yields the nodes of a sector that head straight for t, with their distances.
func (g *Ground) doorstep(s *sector, t *target) func(yield func(int, float32) bool) {
	return func(yield func(int, float32) bool) {
		box := t.nodes().Intersect(s.nodes())
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				at := image.Pt(x, y)
				i := s.index(at)
				if s.cost[i] == 0 {
					continue
				}
				if d := t.Distance(vec(at)); d <= t.reach && (d == 0 || g.leadsInto(s, vec(at), t)) && !yield(i, d) {
					return
				}
			}
		}
	}
}

// leadsInto reports whether heading straight from an open node gets a body to a target. A range must have
// room for it there: else it would stand at a wall, just out of range, and not walk round.
// That is not asked of a narrow one round a point, which may hold no place that a node leads to.
func (g *Ground) leadsInto(s *sector, node geom.Vec2, t *target) bool {
	const wide, slack = 2, 0.1 // in cells, and as a share of the radius
	q, radius := t.Nearest(node), g.body.Radius
	needsRoom := t.Range >= wide || t.Area.Min != t.Area.Max && t.Range >= (1-slack)*g.radius
	return g.inView(s, node, q) && (!needsRoom || g.terrain.Depth(g.body.Class, g.toWorld(q), radius) <= slack*radius)
}

// inView reports whether no wall lies between an open node and a point near it.
func (g *Ground) inView(s *sector, node, q geom.Vec2) bool {
	if !s.polygons && geom.Abs(node.X-q.X) <= 0.5 && geom.Abs(node.Y-q.Y) <= 0.5 {
		return true
	}
	from, to := g.toWorld(node), g.toWorld(q)
	return !g.terrain.Solid(g.body.Class, from) && !g.terrain.Crosses(g.body.Class, from, to)
}

// seedTargets appends a seed for each node of the sector that heads straight for a target.
func (g *Ground) seedTargets(s *sector, targets []target, seeds []seed) []seed {
	for k := range targets {
		t := &targets[k]
		mark := markDirect
		if t.standIn {
			mark |= markStranded
		}
		for i, d := range g.doorstep(s, t) {
			at := vec(s.point(i))
			seeds = append(seeds, newSeed(i, quantize(d*float32(s.cost[i])), t.Nearest(at).Sub(at), mark))
		}
	}
	return seeds
}

// nearestGoal returns the index of the goal nearest to p in a straight line.
func nearestGoal(goals []Goal, p geom.Vec2) int {
	best, least := 0, float32(Far)
	for i := 0; i < len(goals) && len(goals) > 1; i++ {
		if d := goals[i].Distance(p); d < least {
			best, least = i, d
		}
	}
	return best
}
