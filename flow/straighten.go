package flow

import (
	"image"

	"github.com/throng/throng/geom"
)

// maxGain is about the most, in cells, that straightening takes off a portal's distance.
const maxGain = 4

// straighten finds the source of a portal's label, and the sector through which its path goes on.
func (rt *route) straighten(s *sector, gate int, l label) (label, *sector) {
	g, x := rt.ground, &rt.search
	parent := int(l.from)
	if !s.straight(parent, gate) {
		l.from = nodeSource(s.point(int(s.firstBend[parent*len(s.gates)+gate])))
		return l, s
	}
	i, j := int(s.gates[gate]), int(s.gates[parent])
	at, via, above := s.point(i), s.point(j), x.page(s)[parent]
	l.from = nodeSource(via)
	if s.cost[i] != s.cost[j] || above.state&labelLinked != 0 {
		return l, s
	}
	ray := x.aim(above, via, vec(at)).Sub(vec(at))
	if s.ways[i]&wayOf(ray.X, ray.Y) == 0 {
		return l, s
	}
	crossed := g.sectorAt(at.Sub(image.Pt(bit(ray.X < 0), bit(ray.Y < 0))))
	t, leaves := exitOf(at.Sub(crossed.origin), ray)
	if !leaves {
		return l, s
	}
	// The line is taken for open if the portals on both sides of where it leaves are in view.
	own, page := crossed.gateAt(at), x.page(crossed)
	ends := [2]uint8{crossed.before[t], crossed.after[t]}
	if ends[0] == noPortal || ends[1] == noPortal || !crossed.straight(own, int(ends[0])) || !crossed.straight(own, int(ends[1])) {
		return l, s
	}
	cost := float32(s.cost[i])
	reach := x.aim(above, via, vec(via)).Sub(vec(via)).Len()
	rise := float32(cost * (ray.Len() - reach))
	// One of them that is further from the goal than this source says lies in a shadow.
	for k, end := range ends {
		// One that is not settled is at least about as far as this portal.
		known := max(l.dist-float32(maxGain*cost), 0)
		if page != nil && page[end].state&labelSettled != 0 {
			known = page[end].dist
		}
		here := vec(crossed.point(int(crossed.gates[end])))
		excess := known - above.dist - float32(cost*(x.aim(above, via, here).Sub(here).Len()-reach)) + rt.toll(crossed, int(end), own)
		if excess > 1.0/32 {
			before, after := (t-crossed.rimAt(ends[0]))&(perimeter-1), (crossed.rimAt(ends[1])-t)&(perimeter-1)
			rise += excess * float32([2]int{after, before}[k]+bit(before+after == 0)) / float32(before+after+2*bit(before+after == 0))
		}
	}
	dist := above.dist + quantize(rise)
	if dist > l.dist+cost {
		return l, s
	}
	l.dist, l.from = max(min(l.dist, dist), 0), above.from
	return l, crossed
}

// exitOf returns the position on the perimeter nearest to where a ray from a node of a sector
// leaves it, if the ray is long enough.
func exitOf(from image.Point, ray geom.Vec2) (t int, leaves bool) {
	share := float32(1)
	if ray.X != 0 {
		share = min(share, float32(bit(ray.X > 0)*sectorSide-from.X)/ray.X)
	}
	if ray.Y != 0 {
		share = min(share, float32(bit(ray.Y > 0)*sectorSide-from.Y)/ray.Y)
	}
	exit := vec(from).Add(ray.Scale(share))
	return int(rimOf[tileIndex(int(exit.X+0.5), int(exit.Y+0.5))]), share < 1
}
