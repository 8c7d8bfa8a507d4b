package kernel

import (
	"cmp"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/grid"
	"github.com/throng/throng/terrain"
)

// Shape is an area to look in. It finds whatever touches it; one with a NaN or a negative size finds nothing.
type Shape = grid.Shape

// Circle is the points within radius of center. The radius may be infinite.
func Circle(center geom.Vec2, radius float32) Shape { return grid.Circle(center, radius) }

// Box is a rectangle. Distances are from its middle.
func Box(area geom.Rect) Shape { return grid.Box(area) }

// Cone is the points within reach of apex, and no more than halfAngle radians to either side of facing.
func Cone(apex, facing geom.Vec2, halfAngle, reach float32) Shape {
	return grid.Cone(apex, facing, halfAngle, reach)
}

// Ray is the path of a shot of some radius, which may be zero. It passes through walls.
func Ray(from, to geom.Vec2, radius float32) Shape { return grid.Ray(from, to, radius) }

// Hit is an agent or a footprint that a query has found. In the zero Hit, nothing was.
type Hit struct {
	Agent     ID
	Row       int // the agent's, valid as long as a View; -1 for a footprint
	Footprint terrain.FootprintID
	// Distance is from the shape's origin to the surface, and is negative inside an agent.
	// For a Ray, it is how far the shot gets.
	Distance float32
}

// Found reports whether the Hit is an agent or a footprint.
func (h Hit) Found() bool { return h.Agent != 0 || h.Footprint != 0 }

// before puts the nearer first; then agents, by row; then footprints, oldest first.
func (h Hit) before(other Hit) bool {
	if h.Distance != other.Distance {
		return h.Distance < other.Distance
	}
	return h.Footprint < other.Footprint || h.Footprint == other.Footprint && h.Row < other.Row
}

// mostToInsert is the longest list that is quicker to sort by insertion.
const mostToInsert = 128

func sortHits(hits []Hit) {
	if len(hits) <= mostToInsert {
		for i, hit := range hits {
			insertHit(hits[:i+1], hit)
		}
		return
	}
	slices.SortFunc(hits, func(a, b Hit) int {
		if a.before(b) {
			return -1
		}
		return 1
	})
}

// insertHit puts a hit into a sorted list whose last element is free.
func insertHit(hits []Hit, hit Hit) {
	i := len(hits) - 1
	for ; i > 0 && hit.before(hits[i-1]); i-- {
		hits[i] = hits[i-1]
	}
	hits[i] = hit
}

// Filter says what a query wants. The zero Filter takes every agent that is in space.
type Filter struct {
	Ignore     Teams  // the teams to leave out
	Layers     Layers // a target must be on one of these; zero means any
	Except     ID     // an agent to leave out, such as the one that asks
	Footprints bool   // also find those given to [World.SetFootprintTarget]
	// Accept, if set, has the last word. It must change nothing, since the order of its calls is not
	// fixed, and nor is whether it is asked about a target that turns out not to be among the nearest.
	Accept func(Hit) bool
}

// Among returns a Filter for the given teams.
func Among(teams Teams) Filter { return Filter{Ignore: ^teams} }

// Enemies returns a Filter for the present enemies of a team.
func (f *finder) Enemies(of Team) Filter { return Among(f.world.Related(of, Enemy)) }

func orAnyLayer(layers Layers) uint8 { return uint8(cmp.Or(layers, ^Layers(0))) }

func (f *Filter) takes(hit Hit) bool {
	return (hit.Agent != f.Except || hit.Agent == 0) && (f.Accept == nil || f.Accept(hit))
}

// Find appends all that touch a shape, nearest first. It allocates only if dst is too short.
func (f *finder) Find(shape Shape, filter Filter, dst []Hit) []Hit {
	first := len(dst)
	for _, kind := range f.kinds(filter.Footprints) {
		kind.tree.Find(&shape, uint64(^filter.Ignore), orAnyLayer(filter.Layers), func(m grid.Match) {
			if hit := kind.hit(m); filter.takes(hit) {
				dst = append(dst, hit)
			}
		})
	}
	sortHits(dst[first:])
	return dst
}

// Nearest returns the first that Find would, without finding the rest.
func (f *finder) Nearest(shape Shape, filter Filter) (nearest Hit, found bool) {
	for _, kind := range f.kinds(filter.Footprints) {
		best := grid.Match{Row: -1}
		kind.tree.FindNearest(&shape, uint64(^filter.Ignore), orAnyLayer(filter.Layers), 1, func(m grid.Match) grid.Match {
			if hit := kind.hit(m); (!found || hit.before(nearest)) && filter.takes(hit) {
				best, nearest, found = m, hit, true
			}
			return best
		})
	}
	return nearest, found
}

// Any reports whether Find would find something, and stops as soon as it knows.
func (f *finder) Any(shape Shape, filter Filter) (found bool) {
	for _, kind := range f.kinds(filter.Footprints) {
		kind.tree.FindNearest(&shape, uint64(^filter.Ignore), orAnyLayer(filter.Layers), 1, func(m grid.Match) grid.Match {
			if found = found || filter.takes(kind.hit(m)); found {
				return grid.Match{Distance: -2 * MaxCoord} // nothing is nearer
			}
			return grid.Match{Row: -1}
		})
	}
	return found
}

// KNearest appends the first k that Find would, without finding the rest.
func (f *finder) KNearest(shape Shape, filter Filter, k int, dst []Hit) []Hit {
	first := len(dst)
	if k <= 0 {
		return dst
	} else if k > 4*mostToInsert {
		dst = f.Find(shape, filter, dst)
		return dst[:first+min(k, len(dst)-first)]
	}
	for _, kind := range f.kinds(filter.Footprints) {
		kind.tree.FindNearest(&shape, uint64(^filter.Ignore), orAnyLayer(filter.Layers), k, func(m grid.Match) grid.Match {
			full := len(dst)-first == k
			if hit := kind.hit(m); (!full || hit.before(dst[len(dst)-1])) && filter.takes(hit) {
				if !full {
					dst = append(dst, hit)
				}
				insertHit(dst[first:], hit)
			}
			if len(dst)-first < k {
				return grid.Match{Row: -1}
			}
			furthest := dst[len(dst)-1]
			if kind.footprints != nil {
				furthest.Row = len(kind.footprints.list) // any that is as near may come before it
			}
			return grid.Match{Row: furthest.Row, Distance: furthest.Distance}
		})
	}
	return dst
}
