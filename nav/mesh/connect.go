package mesh

import (
	"cmp"
	"slices"

	"github.com/throng/throng/geom"
)

// rebuild cuts the stale tiles, brings all that depends on them up to date, and returns their number.
func (m *Mesh) rebuild(cutTile func(index int32, t *tile)) (count int) {
	for index := range int32(len(m.tiles)) {
		if !m.tiles[index].stale {
			continue
		}
		t := m.cutter.begin(m, index)
		cutTile(index, t)
		m.cutter.finish(t)
		m.varied = m.varied || slices.ContainsFunc(t.polys, func(p polygon) bool { return p.cost > 1 })
		t.stale, count = false, count+1
		origin := m.tileOrigin(index)
		for near := range m.tilesIn(origin.plus(-1), origin.plus(tileSteps)) {
			if other := m.tileOrigin(near); other.x == origin.x || other.y == origin.y {
				m.tiles[near].loose = true
			}
		}
	}
	m.placeLinks()
	m.polys, m.exits, m.regions = 0, 0, m.regions[:0]
	for index := range int32(len(m.tiles)) {
		t := &m.tiles[index]
		if t.loose {
			m.openPortals(index)
			m.findRegions(index)
			m.findDeadEnds(index)
			m.findCorridors(index)
			t.loose = false
		}
		t.firstPoly, t.firstExit, t.firstRegion = m.polys, m.exits, int32(len(m.regions))
		m.polys, m.exits = m.polys+int32(len(t.polys)), m.exits+int32(len(t.exits))
		for range t.regions {
			m.regions = append(m.regions, int32(len(m.regions)))
		}
	}
	m.joinRegions()
	for i, j := range m.jumps {
		m.jumpsByRegion.Add(int(m.region(j.from.PolygonID)), int32(i))
	}
	m.jumpsByRegion.Sort(len(m.regions))
	return count
}

// rim is a stretch of a polygon's edge, parallel to an axis, that may lead on to another sheet.
// The two sides need not have their corners in the same places: a portal is where two rims overlap.
type rim struct {
	seam
	from, to int32
	poly     int32
}

type seam struct {
	line         int32
	facing       uint8 // 0 to 3: towards greater x, greater y, lesser x, lesser y
	layer, other uint8
}

func newRim(a, b vec, poly int32, layer, other uint8) rim {
	line, from, to, facing := a.x, a.y, b.y, uint8(0)
	if a.y == b.y {
		line, from, to, facing = a.y, b.x, a.x, 1
	}
	if from > to {
		from, to, facing = to, from, facing+2
	}
	return rim{seam{int32(line), facing, layer, other}, int32(from), int32(to), poly}
}

func (s seam) key() uint64 {
	return uint64(s.line)<<24 | uint64(s.facing)<<16 | uint64(s.layer)<<8 | uint64(s.other)
}

func compareRims(a, b rim) int { return cmp.Or(cmp.Compare(a.key(), b.key()), cmp.Compare(a.to, b.to)) }

// gate returns the opening along a part of the seam.
func (s seam) gate(from, to int32) gate {
	g := gate{geom.V(float32(s.line), float32(to)), geom.V(float32(s.line), float32(from))}
	if s.facing%2 == 1 {
		g = gate{geom.V(float32(from), float32(s.line)), geom.V(float32(to), float32(s.line))}
	}
	if s.facing >= 2 {
		return g.reversed()
	}
	return g
}

func (m *Mesh) openPortals(index int32) {
	t := &m.tiles[index]
	t.portals = slices.Grow(t.portals[:0], 2*len(t.polys)+len(t.rims))
	rims := t.rims
	for i := range t.polys {
		p := &t.polys[i]
		p.portals.from = int32(len(t.portals))
		for at := p.corners.from; at < p.corners.to; at++ {
			if t.beyond[at] >= 0 {
				t.portals = append(t.portals, portal{t.edge(p.corners, at), PolygonID{index, t.beyond[at]}})
			}
		}
		for ; len(rims) > 0 && rims[0].poly == int32(i); rims = rims[1:] {
			m.openRim(index, rims[0])
		}
		p.portals.to = int32(len(t.portals))
	}
}

func (m *Mesh) openRim(index int32, r rim) {
	t, g := &m.tiles[index], r.gate(r.from, r.to)
	left, right := widen(g.left), widen(g.right)
	outside := left.towards(right, 0.5).add(left.sub(right).unit().right().scale(0.5))
	for other := range m.tilesIn(outside, outside) {
		facing := rim{seam: seam{r.line, r.facing ^ 2, r.other, r.layer}, to: r.from + 1}
		rims := m.tiles[other].sortedRims
		first, _ := slices.BinarySearchFunc(rims, facing, compareRims)
		for _, s := range rims[first:] {
			if s.seam != facing.seam || s.from >= r.to {
				break
			}
			t.portals = append(t.portals, portal{r.gate(max(r.from, s.from), min(r.to, s.to)), PolygonID{other, s.poly}})
		}
	}
}

// join says that a region of a tile reaches a polygon of an earlier tile.
type join struct {
	region int32
	to     PolygonID
}

// findRegions numbers the parts of a tile that are connected within it.
func (m *Mesh) findRegions(index int32) {
	t, c := &m.tiles[index], &m.cutter
	t.regions, t.joins = 0, t.joins[:0]
	for i := range t.polys {
		t.polys[i].region = -1
	}
	for first := range t.polys {
		if t.polys[first].region >= 0 {
			continue
		}
		t.polys[first].region = t.regions
		c.queue = append(c.queue[:0], int32(first))
		for next := 0; next < len(c.queue); next++ {
			for _, way := range within(t.portals, t.polys[c.queue[next]].portals) {
				if way.to.tile < index {
					t.joins = append(t.joins, join{t.regions, way.to})
				} else if way.to.tile == index && t.polys[way.to.index].region < 0 {
					t.polys[way.to.index].region, c.queue = t.regions, append(c.queue, way.to.index)
				}
			}
		}
		t.regions++
	}
}

func (m *Mesh) joinRegions() {
	root := func(r int32) int32 {
		for m.regions[r] != r {
			m.regions[r] = m.regions[m.regions[r]]
			r = m.regions[r]
		}
		return r
	}
	for i := range m.tiles {
		for _, j := range m.tiles[i].joins {
			a, b := root(m.tiles[i].firstRegion+j.region), root(m.region(j.to))
			m.regions[max(a, b)] = min(a, b)
		}
	}
	for r, lower := range m.regions {
		m.regions[r] = m.regions[lower]
	}
}

// region is equal for polygons between which one can walk, without links.
func (m *Mesh) region(id PolygonID) int32 {
	return m.regions[m.tiles[id.tile].firstRegion+m.polygon(id).region]
}
