package flow

import (
	"image"
	"slices"

	"github.com/throng/throng/geom"
)

// joinRegions names the regions: the sets of nodes that can reach each other on foot.
func (g *Ground) joinRegions() {
	g.regions, g.firstPart = g.regions[:0], resize(g.firstPart, len(g.sectors))
	for _, s := range g.sectors {
		g.firstPart[s.id] = int32(len(g.regions)) - 1
		for range s.parts {
			g.regions = append(g.regions, int32(len(g.regions)))
		}
	}
	root := func(part int32) int32 {
		for g.regions[part] != part {
			g.regions[part] = g.regions[g.regions[part]]
			part = g.regions[part]
		}
		return part
	}
	for _, s := range g.sectors {
		for _, gate := range s.gates[:s.onRim] {
			at := s.point(int(gate))
			if other := g.sectorAt(at); other != s {
				a, b := root(g.firstPart[s.id]+int32(s.part[gate])), root(g.firstPart[other.id]+int32(other.part[other.index(at)]))
				g.regions[max(a, b)] = min(a, b)
			}
		}
	}
	for part, parent := range g.regions {
		g.regions[part] = g.regions[parent]
	}
}

// region returns the region of an open node of a sector.
func (g *Ground) region(s *sector, i int) int32 { return g.regions[g.firstPart[s.id]+int32(s.part[i])] }

func (g *Ground) regionAt(at image.Point) int32 {
	s := g.sectorAt(at)
	return g.region(s, s.index(at))
}

// regionsOf returns the region of each part of a sector.
func (g *Ground) regionsOf(s *sector) []int32 { return g.regions[g.firstPart[s.id]+1:][:s.parts] }

// regionSet is a sorted list of regions.
type regionSet []int32

func (set regionSet) has(region int32) bool {
	if len(set) == 1 {
		return set[0] == region
	}
	_, found := slices.BinarySearch(set, region)
	return found
}

// add reports whether the region is new.
func (set *regionSet) add(region int32) bool {
	at, found := slices.BinarySearch(*set, region)
	if !found {
		*set = slices.Insert(*set, at, region)
	}
	return !found
}

// reaching returns the regions from which a team can get to a target, in the storage of set.
func (g *Ground) reaching(targets []target, team uint8, set regionSet) regionSet {
	set = set[:0]
	for k := range targets {
		for s := range g.sectorsIn(targets[k].nodes()) {
			for i := range g.doorstep(s, &targets[k]) {
				set.add(g.region(s, i))
				if s.parts == 1 {
					break
				}
			}
		}
	}
	for grown := true; grown; {
		grown = false
		for _, h := range g.hops {
			if h.admits(team) && set.has(g.regionAt(h.to)) && set.add(g.regionAt(h.from)) {
				grown = true
			}
		}
	}
	return set
}

// standIn returns the node of witness's region that is nearest to a target, and the work it took.
func (g *Ground) standIn(witness image.Point, targets []target) (stand target, work int) {
	region := g.regionAt(witness)
	gap := func(area geom.Rect) float32 {
		least := float32(Far)
		for _, t := range targets {
			least = min(least, t.Distance(area.Clamp(t.Area.Min)))
		}
		return least
	}
	best, least := witness, float32(Far)
	scan := func(s *sector) {
		for y := range sectorSide + 1 {
			west := vec(s.origin.Add(image.Pt(0, y)))
			if work += len(targets); gap(geom.Rect{Min: west, Max: west.Add(geom.V(sectorSide, 0))}) >= least {
				continue
			}
			for x := range sectorSide + 1 {
				if i, at := tileIndex(x, y), west.Add(geom.V(float32(x), 0)); s.part[i] != 0 && g.region(s, i) == region {
					if d := gap(geom.Rect{Min: at, Max: at}); d < least {
						best, least = s.point(i), d
					}
				}
			}
			work += sectorSide / 2 * len(targets)
		}
	}
	// each visits the region's sectors, where one could still be nearer.
	each := func(visit func(s *sector, bound float32)) {
		var nodes image.Rectangle
		for _, t := range targets {
			nodes = nodes.Union(nodesIn(t.Area.Grow(t.Range + min(least, maxCoord) + 1)))
		}
		span := sectorSpan(nodes, g.size)
		for y := span.Min.Y; y < span.Max.Y; y++ {
			for id := y*g.size.X + span.Min.X; id < y*g.size.X+span.Max.X; id++ {
				end := int32(len(g.regions) - 1)
				if id+1 < len(g.firstPart) {
					end = g.firstPart[id+1]
				}
				if slices.Contains(g.regions[g.firstPart[id]+1:end+1], region) {
					corner := vec(image.Pt(id%g.size.X, y).Mul(sectorSide))
					visit(g.sectors[id], gap(geom.Rect{Min: corner, Max: corner.Add(geom.V(sectorSide, sectorSide))}))
					work += len(targets)
				}
			}
			work += span.Dx() / 4
		}
	}
	// The likeliest sectors first, so that they rule out most others.
	if at := nearestNode(targets[0].Area.Min); at.In(g.quads()) && slices.Contains(g.regionsOf(g.sectorAt(at)), region) {
		scan(g.sectorAt(at))
	}
	nearest, nearestBound := g.sectorAt(witness), float32(Far)
	each(func(s *sector, bound float32) {
		if bound < nearestBound {
			nearest, nearestBound = s, bound
		}
	})
	scan(nearest)
	each(func(s *sector, bound float32) {
		if s != nearest && bound < least {
			scan(s)
		}
	})
	return target{Goal: Point(vec(best)), standIn: true}, work
}
