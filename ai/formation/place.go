package formation

import (
	"image"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/terrain"
)

const (
	// touch is how far into a wall a slot may reach, as a share of its radius. It allows for rounding.
	touch = 0.01
	// tightStep is the longest step, in radii, between two clear places that leaves no room for a wall between.
	tightStep = 1.5
	// The lattice has at most this many points, and as many again for each thousand slots.
	mostPoints = 1 << 16
	// longestSearch is how many points from the goal the flood may start, if a body does not fit nearer.
	longestSearch = 128
)

// frame is a formation's own coordinates: X forwards and Y to the left.
type frame struct{ origin, facing geom.Vec2 }

func (f frame) toWorld(p geom.Vec2) geom.Vec2 { return f.origin.Add(p.Turn(f.facing)) }

func unturn(v, by geom.Vec2) geom.Vec2 { return v.Turn(geom.V(by.X, -by.Y)) }

// placer moves slots off bad ground. Ground is good if a body can walk to it from the goal without straying
// far from the formation, which also rules out the far side of a long wall. A flood over a lattice finds it.
type placer struct {
	ground *terrain.Map
	frame
	kind
	corner     geom.Vec2 // of the lattice, in the frame
	step       float32
	size       image.Point
	good, seen bitmap
	hemmed     bool // the flood came up against the lattice's edge
	stack      []image.Point
	spots      []geom.Vec2 // of all slots, in the frame
	bad        []int
	walls      []terrain.Wall
}

func (p *placer) place(ground *terrain.Map, members []member, f frame, goal geom.Vec2, gap float32) {
	p.ground, p.frame, p.spots = ground, f, p.spots[:0]
	start, area := unturn(goal.Sub(f.origin), f.facing), geom.Rect{Min: goal, Max: goal}
	bounds := geom.Rect{Min: start, Max: start}
	for i := range members {
		member := &members[i]
		member.place, p.spots = f.toWorld(member.offset), append(p.spots, member.offset)
		area, bounds = area.Include(member.place), bounds.Include(member.offset)
	}
	for first := 0; first < len(members); {
		count := len(firstKind(members[first:]))
		p.kind = members[first].kind
		if p.walls = ground.Walls(p.class, area.Grow(p.room), p.walls[:0]); len(p.walls) > 0 || ground.Solid(p.class, goal) {
			p.mend(members, first, first+count, bounds, start, gap)
		}
		first += count
	}
}

// mend moves the bad slots among members[lo:hi], which are of one kind. It looks further afield until all fit.
// Those that still do not are put on the goal, to gather round it.
func (p *placer) mend(members []member, lo, hi int, bounds geom.Rect, start geom.Vec2, gap float32) {
	pitch, limit := p.room+p.room+gap, float32(mostPoints*(1+len(members)/1000))
	points := func(margin float32) float32 {
		size := bounds.Grow(margin + p.step).Size()
		return (size.X / p.step) * (size.Y / p.step)
	}
	margin := max(4*pitch, min(bounds.Size().X, bounds.Size().Y)/4)
	for p.step = min(pitch/2, tightStep*p.room); points(margin) > limit; {
		p.step *= 2
	}
	for ; ; margin *= 2 {
		p.flood(bounds.Grow(margin), start)
		if p.relocate(members, lo, hi, start, gap) || !p.hemmed || points(2*margin) > limit {
			break
		}
	}
	for _, i := range p.bad {
		members[i].place = p.toWorld(p.spots[i])
	}
}

// relocate lists the bad slots, finds a spot for each, and reports whether there were enough.
func (p *placer) relocate(members []member, lo, hi int, start geom.Vec2, gap float32) bool {
	p.bad = p.bad[:0]
	for i := lo; i < hi; i++ {
		if p.spots[i] = members[i].offset; !p.isGood(p.spots[i]) {
			p.bad = append(p.bad, i)
		}
	}
	if len(p.bad) == 0 {
		return true
	}
	for i, rest := 0, p.bad; i < len(members); i++ {
		if len(rest) > 0 && rest[0] == i {
			rest = rest[1:]
		} else {
			p.occupy(p.spots[i], members[i].room+gap)
		}
	}
	enough := true
	for _, i := range p.bad {
		var at image.Point
		if enough {
			at, enough = p.good.nearest(p.cell(p.spots[i]))
		}
		if p.spots[i] = start; enough {
			p.spots[i] = p.point(at)
			p.occupy(p.spots[i], p.room+gap)
		}
	}
	return enough
}

func (p *placer) point(at image.Point) geom.Vec2 {
	return p.corner.Add(geom.V(float32(at.X), float32(at.Y)).Scale(p.step))
}

// cell returns the nearest point of the lattice.
func (p *placer) cell(spot geom.Vec2) image.Point {
	at := geom.R(0, 0, float32(p.size.X-1), float32(p.size.Y-1)).Clamp(spot.Sub(p.corner).Scale(1 / p.step))
	return image.Pt(int(at.X+0.5), int(at.Y+0.5))
}

func (p *placer) around(spot geom.Vec2, reach float32) (lo, hi image.Point) {
	return p.cell(spot.Sub(geom.V(reach, reach))), p.cell(spot.Add(geom.V(reach, reach)))
}

func (p *placer) fits(spot geom.Vec2) bool {
	return p.ground.Depth(p.class, p.toWorld(spot), p.room) <= touch*p.room
}

func (p *placer) joined(a, b geom.Vec2) bool {
	return a.Sub(b).Len() <= snug*tightStep*p.room || !p.ground.Crosses(p.class, p.toWorld(a), p.toWorld(b))
}

func (p *placer) isGood(spot geom.Vec2) bool {
	if !p.fits(spot) {
		return false
	}
	if at := p.cell(spot); p.good.has(at) && p.joined(spot, p.point(at)) {
		return true
	}
	lo, hi := p.around(spot, p.step)
	for y := lo.Y; y <= hi.Y; y++ {
		for x := lo.X; x <= hi.X; x++ {
			if at := image.Pt(x, y); p.good.has(at) && p.joined(spot, p.point(at)) {
				return true
			}
		}
	}
	return false
}

// occupy rules out the points where a body would come within reach of a spot.
func (p *placer) occupy(spot geom.Vec2, reach float32) {
	reach = float32((reach + p.room) * (1 - touch))
	lo, hi := p.around(spot, reach)
	for y := lo.Y; y <= hi.Y; y++ {
		for x := lo.X; x <= hi.X; x++ {
			if at := image.Pt(x, y); p.point(at).Sub(spot).LenSq() < reach*reach {
				p.good.clear(at)
			}
		}
	}
}

// flood lays a lattice over an area, with a point on start, and marks those that are joined to the nearest that fits.
func (p *placer) flood(area geom.Rect, start geom.Vec2) {
	before, after := start.Sub(area.Min).Scale(1/p.step), area.Max.Sub(start).Scale(1/p.step)
	middle := image.Pt(int(before.X)+1, int(before.Y)+1)
	p.corner = start.Sub(geom.V(float32(middle.X), float32(middle.Y)).Scale(p.step))
	p.size = middle.Add(image.Pt(int(after.X)+2, int(after.Y)+2))
	p.good.reset(p.size)
	p.seen.reset(p.size)
	seed, found := p.seed(start, middle)
	if p.stack, p.hemmed = p.stack[:0], !found; found {
		p.stack = append(p.stack, seed)
		p.seen.set(seed)
	}
	for len(p.stack) > 0 {
		at := p.stack[len(p.stack)-1]
		p.stack = p.stack[:len(p.stack)-1]
		p.good.set(at)
		for _, way := range [...]image.Point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}} {
			switch next := at.Add(way); {
			case !next.In(image.Rectangle{Max: p.size}):
				p.hemmed = true
			case !p.seen.has(next) && p.joined(p.point(at), p.point(next)):
				if p.seen.set(next); p.fits(p.point(next)) {
					p.stack = append(p.stack, next)
				}
			}
		}
	}
}

// seed looks in ever larger squares round start for a point that fits and is in sight of it.
func (p *placer) seed(start geom.Vec2, middle image.Point) (image.Point, bool) {
	for reach := range min(max(p.size.X, p.size.Y), longestSearch) {
		for i := range 8*reach + 4 {
			at := image.Pt(reach, (i/4+1)/2*(1-i/4%2*2)) // from the middle of each side outwards
			for range i % 4 {
				at = image.Pt(-at.Y, at.X)
			}
			if at = at.Add(middle); at.In(image.Rectangle{Max: p.size}) && p.fits(p.point(at)) &&
				!p.ground.Crosses(p.class, p.toWorld(start), p.toWorld(p.point(at))) {
				return at, true
			}
		}
	}
	return middle, false
}
