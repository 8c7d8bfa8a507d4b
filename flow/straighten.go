package flow

import (
	"image"
	"math"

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
	own, via, above := &s.briefs[gate], &s.briefs[parent], x.labels[int(x.pages[s.id])-1+parent]
	l.from = nodeSource(via.point())
	if own.cost != via.cost || above.state&labelLinked != 0 {
		return l, s
	}
	toSource := func(b *brief) geom.Vec2 { return x.aim(above, via.point(), b.vec()).Sub(b.vec()) }
	at, ray := own.point(), toSource(own)
	if own.ways != 0xff && own.ways&wayOf(ray.X, ray.Y) == 0 {
		return l, s
	}
	crossed := g.sectorAt(at.Sub(image.Pt(bit(ray.X < 0), bit(ray.Y < 0))))
	t, leaves := exitOf(at.Sub(crossed.origin), ray)
	if !leaves {
		return l, s
	}
	// The line is taken for open if the portals on both sides of where it leaves are in view.
	twin, page := crossed.gateAt(at), x.page(crossed)
	ends := [2]int{int(crossed.before[t]), int(crossed.after[t])}
	if max(ends[0], ends[1]) == noPortal || !crossed.straight(twin, ends[0]) || !crossed.straight(twin, ends[1]) {
		return l, s
	}
	cost, reach := float32(own.cost), toSource(via).Len()
	rise := float32(cost * (ray.Len() - reach))
	// One of them that is further from the goal than this source says lies in a shadow.
	for k, end := range ends {
		// One that is not settled is at least about as far as this portal.
		known := l.dist - float32(maxGain*cost)
		if page != nil && page[end].state&labelSettled != 0 {
			if known = page[end].dist; page[end].from == above.from && len(rt.tolls) == 0 {
				continue
			}
		}
		excess := known - above.dist - float32(cost*(toSource(&crossed.briefs[end]).Len()-reach)) + rt.toll(crossed, end, twin)
		if excess > 1.0/32 {
			before, after := uint(t-int(crossed.briefs[ends[0]].rim))%perimeter, uint(int(crossed.briefs[ends[1]].rim)-t)%perimeter
			if before+after == 0 {
				before, after = 1, 1
			}
			rise += excess * float32([2]uint{after, before}[k]) / float32(before+after)
		}
	}
	dist := above.dist + quantize(rise)
	if dist > l.dist+cost {
		return l, s
	}
	if dist < l.dist && dist >= 0 {
		l.dist = dist
	}
	l.from = above.from
	return l, crossed
}

// exitOf returns the position on the perimeter nearest to where a ray from a node of a sector
// leaves it, if the ray is long enough.
func exitOf(from image.Point, ray geom.Vec2) (t int, leaves bool) {
	// The share of the ray that lies inside, along each axis. Floats that are not negative order like their bits.
	const tiny = 1e-20
	shareX := (float32(max(bit(ray.X >= 0)*sectorSide-from.X, bit(ray.X < 0)*from.X)) + tiny) / (geom.Abs(ray.X) + tiny)
	shareY := (float32(max(bit(ray.Y >= 0)*sectorSide-from.Y, bit(ray.Y < 0)*from.Y)) + tiny) / (geom.Abs(ray.Y) + tiny)
	share := math.Float32frombits(min(math.Float32bits(shareX), math.Float32bits(shareY), math.Float32bits(1)))
	exit := vec(from).Add(ray.Scale(share))
	return int(rimOf[tileIndex(int(exit.X+0.5), int(exit.Y+0.5))]), share < 1
}
