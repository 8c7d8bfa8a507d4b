package flow

import (
	"image"
	"slices"

	"github.com/throng/throng/geom"
)

// portals is a sector's share of the coarse graph: some nodes on its border, which its
// neighbours have too, the ends of links, and the best paths between them inside the sector.
type portals struct {
	// Bit x of row y is set for a node that costs the least and has every way. Lines are walked on these, which stay in the cache.
	plain [sectorSide]uint32

	gates     []uint16  // the portals' nodes: those on the border, in order, and then inner pins
	briefs    []brief   // by portal
	between   []float32 // [u*n+v] is the cost from v to u
	firstBend []uint16  // [u*n+v] is the node that v heads for on the way to u, or 0 if that is u
	pins      []uint16  // the nodes where links begin or end
	onRim     int32
	parts     int32
	baked     uint64 // the Router's count of updates when this was last built

	before, after [perimeter]uint8 // the nearest portal each way along the same stretch of border
	bendsEnd      []uint32         // by pair, where its bends end
	bends         []uint16         // the corners of each path, from the later portal to the earlier
	part          [tileSize]uint16 // the connected piece of the sector that a node is in, from 1
}

// brief is what a search needs of a portal, in one place to spare it cache misses.
type brief struct {
	x, y            uint16 // on the lattice
	cost, ways, rim uint8
	straight        uint64 // bit v: the path to portal v is a straight line
}

func (b *brief) point() image.Point { return image.Pt(int(b.x), int(b.y)) }

func (b *brief) vec() geom.Vec2 { return geom.V(float32(b.x), float32(b.y)) }

// workshop is one worker's scratch space.
type workshop struct {
	surveyor
	wave
	nodes   tile
	costs   [perimeter]uint16
	trail   []uint16
	row     []float32
	border  border
	stretch [sectorSide]crossing
	block   block
	scout   scout
}

func pair(u, v int) int {
	u, v = min(u, v), max(u, v)
	return v*(v-1)/2 + u
}

// path returns the bends between two different portals, from the later to the earlier.
func (p *portals) path(u, v int) []uint16 {
	k := pair(u, v)
	return p.bends[p.bendsEnd[k]:p.bendsEnd[k+1]]
}

// straight reports whether the best path between two portals is a straight line.
func (p *portals) straight(u, v int) bool {
	if v < 64 {
		return p.briefs[u].straight>>v&1 != 0
	}
	return p.firstBend[u*len(p.gates)+v] == 0
}

// gateAt returns the portal on a node that has one.
func (s *sector) gateAt(at image.Point) int {
	if t := rimOf[s.index(at)]; t != offRim {
		return int(s.before[t])
	}
	return slices.Index(s.gates, uint16(s.index(at)))
}

// bake builds a sector's portals from its survey and pins, and returns the work that it took.
func (w *workshop) bake(s *sector) (work int) {
	w.findParts(s)
	s.placeGates()
	s.markPlain()
	n := len(s.gates)
	s.between, s.bendsEnd, s.bends = resize(s.between, n*n), resize(s.bendsEnd, n*(n-1)/2+1), s.bends[:0]
	s.firstBend = resize(s.firstBend, n*n)
	cheapest := uint8(255)
	for _, c := range s.cost {
		cheapest = min(cheapest, c-1) // a closed node wraps round
	}
	cheapest++
	for v, to := range s.gates {
		solved := false
		for u, from := range s.gates[:v] {
			cost := float32(Far)
			switch {
			case s.part[from] != s.part[to]:
			case s.cost[from] == cheapest && s.clear(int(from), int(to)):
				cost = quantize(vec(tilePoint(int(from)).Sub(tilePoint(int(to)))).Len() * float32(cheapest))
			default:
				if !solved {
					w.seeds = append(w.seeds[:0], seed{index: int32(to), mark: markDirect})
					w.nodes.load(s)
					work += w.spread(w.nodes[:], stride, s.polygons)
					solved = true
				}
				cost = quantize(w.nodes[from].dist)
				first := len(s.bends)
				s.bends = w.pull(s, int(from), s.bends)
				s.bends = s.bends[:len(s.bends)-1]
				slices.Reverse(s.bends[first:])
			}
			// A step costs what the node that it leaves costs.
			s.between[v*n+u], s.between[u*n+v] = cost, cost+(float32(s.cost[to])-float32(s.cost[from]))
			s.bendsEnd[pair(u, v)+1] = uint32(len(s.bends))
			if bends := s.path(u, v); len(bends) > 0 {
				s.firstBend[u*n+v], s.firstBend[v*n+u] = bends[0], bends[len(bends)-1]
			} else if cost == Far {
				s.firstBend[u*n+v], s.firstBend[v*n+u] = tileSize, tileSize
			}
		}
	}
	s.briefs = resize(s.briefs, n)
	for u, i := range s.gates {
		at := s.point(int(i))
		s.briefs[u] = brief{x: uint16(at.X), y: uint16(at.Y), cost: s.cost[i], ways: s.ways[i], rim: rimOf[i]}
		for v := range min(n, 64) {
			s.briefs[u].straight |= uint64(bit(s.firstBend[u*n+v] == 0)) << v
		}
	}
	return work + tileSize + 8*n*n
}

func (w *workshop) findParts(s *sector) {
	s.part, s.parts = [tileSize]uint16{}, 0
	for start := range s.cost {
		if s.cost[start] == 0 || s.part[start] != 0 {
			continue
		}
		s.parts++
		s.part[start] = uint16(s.parts)
		w.trail = append(w.trail[:0], uint16(start))
		for k := 0; k < len(w.trail); k++ {
			i := int(w.trail[k])
			for axis, next := range [4]int{i + 1, i + stride, i - 1, i - stride} {
				if s.ways[i]>>axis&1 != 0 && s.cost[next] != 0 && s.part[next] == 0 {
					s.part[next] = uint16(s.parts)
					w.trail = append(w.trail, uint16(next))
				}
			}
		}
	}
}
