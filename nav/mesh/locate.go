package mesh

import (
	"math"
	"slices"
)

// place is a position in a polygon.
type place struct {
	vec
	PolygonID
}

func (m *Mesh) point(p place) Point { return Point{m.toWorld(p.vec), m.height(p)} }

// hair is how far from a polygon, in steps, a point still counts as on it. A float32 can miss by that much.
const hair = 0.5

// Locate returns the polygon that holds a point. Of floors above one another, it picks the nearest in height.
func (m *Mesh) Locate(p Point) (PolygonID, bool) {
	if !p.finite() {
		return PolygonID{}, false
	}
	s := m.seek(p)
	s.sideways = hair
	s.scan(hair)
	return s.found.PolygonID, !math.IsInf(s.best, 1)
}

// Nearest returns the point of the mesh that is nearest to p. It fails if the mesh is empty or p is not finite.
func (m *Mesh) Nearest(p Point) (Point, bool) {
	found, ok := m.nearest(p, math.Inf(1), nil)
	if !ok {
		return p, false
	}
	return m.restore(found, p), true
}

// restore is point, but keeps the very bits of a point that was on the mesh already.
func (m *Mesh) restore(found place, asked Point) Point {
	if m.under(found, asked) {
		return Point{asked.Vec2, m.height(found)}
	}
	return m.point(found)
}

func (m *Mesh) under(found place, asked Point) bool {
	return found.distance(m.toLattice(asked.Vec2)) <= hair
}

// nearest looks no further than limit, in steps. If regions is not nil, it takes only those with a true entry.
func (m *Mesh) nearest(p Point, limit float64, regions []bool) (place, bool) {
	if !p.finite() {
		return place{}, false
	}
	s := m.seek(p)
	s.regions = regions
	s.scan(0)
	for reach := 0.0; s.best > reach*reach && reach < limit; s.scan(reach) {
		if reach > s.from.length()+float64((m.size.X+m.size.Y)*tileSteps) {
			break // The square has covered everything.
		}
		reach = min(max(float64(2*reach), cellSteps), math.Sqrt(s.best)+hair, limit)
	}
	if math.IsInf(s.best, 1) || s.best > limit*limit {
		return place{}, false
	}
	return m.inside(s.found), true
}

// inside moves a place a trifle towards the middle of its polygon. The funnel then never starts on a gate.
func (m *Mesh) inside(p place) place {
	corners := within(m.tiles[p.tile].corners, m.polygon(p.PolygonID).corners)
	var sum vec
	for _, corner := range corners {
		sum = sum.add(widen(corner))
	}
	p.vec = p.towards(sum.scale(1/float64(len(corners))), 1e-9)
	return p
}

// seeker finds the nearest point of the mesh.
type seeker struct {
	mesh     *Mesh
	from     vec
	height   float32
	sideways float64 // the furthest that counts, seen from above
	regions  []bool
	found    place
	best     float64 // squared
}

func (m *Mesh) seek(p Point) seeker {
	const far = 1 << 36 // Beyond this, all points of a mesh are about equally near.
	from := m.toLattice(p.Vec2)
	if size := math.Abs(from.x) + math.Abs(from.y); size > far {
		from = from.scale(far / size)
	}
	return seeker{mesh: m, from: from, height: p.Height, best: math.Inf(1), sideways: math.Inf(1)}
}

// scan tries the polygons that come within a square of the point.
func (s *seeker) scan(reach float64) {
	m := s.mesh
	x0, y0, x1, y1 := m.tileRange(s.from.plus(-reach), s.from.plus(reach))
	for y := y0; y <= y1; y++ {
		for x := x0; x <= x1; x++ {
			s.scanTile(int32(y*m.size.X+x), s.from.sub(vec{float64(x * tileSteps), float64(y * tileSteps)}), reach)
		}
	}
}

func (s *seeker) scanTile(index int32, at vec, reach float64) {
	t := &s.mesh.tiles[index]
	if s.regions != nil && !slices.ContainsFunc(s.mesh.regions[t.firstRegion:][:t.regions], func(r int32) bool { return s.regions[r] }) {
		return
	}
	x0, x1, y1 := bucketOf(at.x-reach), bucketOf(at.x+reach), bucketOf(at.y+reach)
	for y := bucketOf(at.y - reach); y <= y1; y++ {
		for x := x0; x <= x1; x++ {
			if reach > bucketSteps {
				corner := vec{float64(x * bucketSteps), float64(y * bucketSteps)}
				if gap := at.sub(at.most(corner).least(corner.plus(bucketSteps))); gap.dot(gap) > s.best {
					continue
				}
			}
			for _, poly := range t.buckets.Of(y*bucketsAcross + x) {
				if s.best == 0 {
					return
				}
				s.try(t, PolygonID{index, poly}, reach > 0)
			}
		}
	}
}

func (s *seeker) try(t *tile, id PolygonID, edgesToo bool) {
	m := s.mesh
	if s.regions != nil && !s.regions[m.region(id)] {
		return
	}
	corners := within(t.corners, t.polys[id.index].corners)
	near, least, a := s.from, math.Inf(1), widen(corners[len(corners)-1])
	for _, corner := range corners {
		b := widen(corner)
		if turn(a, b, s.from) < 0 {
			if !edgesToo {
				return
			}
			on := s.from.onSegment(a, b)
			if d := on.sub(s.from); d.dot(d) < least {
				near, least = on, d.dot(d)
			}
		}
		a = b
	}
	d := near.sub(s.from)
	squared := d.dot(d)
	if squared >= s.best || squared > s.sideways*s.sideways {
		return
	}
	if m.climb > 0 { // Within a step's height, a point is on the floor.
		up := max(math.Abs(float64(m.height(place{near, id}))-float64(s.height))-float64(m.climb), 0) / m.step
		squared += float64(up * up)
	}
	if squared < s.best {
		s.found, s.best = place{near, id}, squared
	}
}
