package flow

import (
	"image"
	"slices"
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
