package flow

import (
	"image"
	"slices"

	"github.com/throng/throng/geom"
)

// approach is a search for the node of a region that is nearest to some targets.
type approach struct {
	*Ground
	region  int32
	targets []target
	best    image.Point
	least   float32
	work    int
}

// standIn returns the node of witness's region that is nearest to a target, and the work it took.
func (g *Ground) standIn(witness image.Point, targets []target) (stand target, work int) {
	a := approach{Ground: g, region: g.regionAt(witness), targets: targets, best: witness, least: Far}
	// The likeliest sectors first, so that they rule out most others.
	if at := nearestNode(targets[0].Area.Min); at.In(g.quads()) && slices.Contains(g.regionsOf(g.sectorAt(at)), a.region) {
		a.scan(g.sectorAt(at))
	}
	nearest, nearestBound := g.sectorAt(witness), float32(Far)
	a.each(func(s *sector, bound float32) {
		if bound < nearestBound {
			nearest, nearestBound = s, bound
		}
	})
	a.scan(nearest)
	a.each(func(s *sector, bound float32) {
		if s != nearest && bound < a.least {
			a.scan(s)
		}
	})
	return target{Goal: Point(vec(a.best)), standIn: true}, a.work
}

// gap returns the distance from the nodes between two corners to the nearest target.
func (a *approach) gap(corner, size image.Point) float32 {
	area, least := geom.Rect{Min: vec(corner), Max: vec(corner.Add(size))}, float32(Far)
	for _, t := range a.targets {
		least = min(least, t.Distance(area.Clamp(t.Area.Min)))
	}
	return least
}

func (a *approach) scan(s *sector) {
	for y := range sectorSide + 1 {
		if a.work += len(a.targets); a.gap(s.origin.Add(image.Pt(0, y)), image.Pt(sectorSide, 0)) >= a.least {
			continue
		}
		for x := range sectorSide + 1 {
			if i := tileIndex(x, y); s.part[i] != 0 && a.Ground.region(s, i) == a.region {
				if d := a.gap(s.point(i), image.Point{}); d < a.least {
					a.best, a.least = s.point(i), d
				}
			}
		}
		a.work += sectorSide / 2 * len(a.targets)
	}
}

// each visits the region's sectors that could still be nearer, with their distance.
func (a *approach) each(visit func(s *sector, bound float32)) {
	var nodes image.Rectangle
	for _, t := range a.targets {
		nodes = nodes.Union(nodesIn(t.Area.Grow(t.Range + min(a.least, maxCoord) + 1)))
	}
	span := sectorSpan(nodes, a.size)
	for y := span.Min.Y; y < span.Max.Y; y++ {
		for x := span.Min.X; x < span.Max.X; x++ {
			// From the tables alone, since each sector would be a cache miss.
			id, end := y*a.size.X+x, int32(len(a.regions)-1)
			if id+1 < len(a.firstPart) {
				end = a.firstPart[id+1]
			}
			if slices.Contains(a.regions[a.firstPart[id]+1:end+1], a.region) {
				visit(a.sectors[id], a.gap(image.Pt(x, y).Mul(sectorSide), image.Pt(sectorSide, sectorSide)))
				a.work += len(a.targets)
			}
		}
		a.work += span.Dx() / 4
	}
}
