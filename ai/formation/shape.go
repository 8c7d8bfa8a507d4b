package formation

import (
	"math"

	"github.com/throng/throng/geom"
)

// Shape is how slots lie. The zero Shape is a square Box.
type Shape struct {
	kind shapeKind
	size float32 // a width, a radius or a number of files, by kind
}

type shapeKind uint32

const (
	box shapeKind = iota
	line
	column
	wedge
	ring
	firstCustom
)

// Box is ranks of so many files, round the plan's point. With 0 it is as square as it can be.
func Box(files int) Shape { return Shape{box, float32(files)} }

// Column is ranks of so many files, with its head on the plan's point. With 0 there are two.
func Column(files int) Shape { return Shape{column, float32(files)} }

// Line is a rank that is width long between the centres at its ends, with its middle on the plan's point.
// Those who do not fit form further ranks behind. With 0 it is one rank, as long as it needs to be.
func Line(width float32) Shape { return Shape{line, width} }

// Wedge is a filled triangle that points forwards, round the plan's point.
func Wedge() Shape { return Shape{kind: wedge} }

// Ring is a circle round the plan's point, and further ones outside it for those who do not fit.
// With a radius of 0 it is as tight as it can be, and has more than one circle only for over 64 members.
func Ring(radius float32) Shape { return Shape{ring, radius} }

// Layout is a shape of the game's own. It sets slots[i] to the place for a body of radii[i], relative to the
// plan's point, with X forwards and Y to the left. Those who belong in front come first, and bodies
// should be gap apart. It is called again whenever the members change, and must depend on nothing else.
type Layout func(radii []float32, gap float32, slots []geom.Vec2)

// snug lets bodies fill a width that is their own sum, whatever the rounding.
const snug = 1.0001

// fixed returns the shape with the size that it chooses for so many, so that it keeps its front when some die.
func (s Shape) fixed(members int) Shape {
	switch {
	case s.size > 0:
	case s.kind == box:
		s.size = float32(math.Ceil(math.Sqrt(float64(members))))
	case s.kind == column:
		s.size = 2
	}
	return s
}

func (s Shape) lay(radii []float32, gap float32, slots []geom.Vec2) {
	total := frontage(radii, gap)
	pitch := total / float32(len(radii))
	switch s.kind {
	case box, column:
		layRanks(radii, gap, slots, float32(s.size*pitch), 0)
	case wedge:
		layRanks(radii, gap, slots, frontage(radii[:1], gap), 1)
	case ring:
		layRings(radii, gap, slots, s.size)
	case line:
		if s.size == 0 {
			layRanks(radii, gap, slots, total, 0)
		} else {
			stretch(slots[:layRanks(radii, gap, slots, s.size+frontage(radii[:1], gap), 0)], slots, s.size)
		}
	}
	if s.kind == box || s.kind == wedge {
		back := float32(slots[len(slots)-1].X / 2)
		for i := range slots {
			slots[i].X -= back
		}
	}
}

// frontage returns the length of a rank of bodies, with half a gap at each end.
func frontage(radii []float32, gap float32) float32 {
	var total float64
	for _, r := range radii {
		total += float64(r + r + gap)
	}
	return float32(total)
}

// fitting returns how many of the bodies fit in a rank, which is one at least, and the largest of those.
func fitting(radii []float32, gap, width float32) (count int, largest float32) {
	for used := 0.0; count < len(radii); count++ {
		r := radii[count]
		if used += float64(r + r + gap); count > 0 && used > float64(width*snug) {
			break
		}
		largest = max(largest, r)
	}
	return count, largest
}

// layRanks fills centred ranks from the front, each wider than the first by flare times its distance from it.
// It returns the number in the first.
func layRanks(radii []float32, gap float32, slots []geom.Vec2, width, flare float32) (inFront int) {
	var x, before float32
	for len(radii) > 0 {
		room := width
		if inFront > 0 {
			room += float32(flare * (before + gap + radii[0] - x))
		}
		count, largest := fitting(radii, gap, room)
		if inFront == 0 {
			inFront = count
		} else {
			x -= before + gap + largest
		}
		spread(radii[:count], gap, func(i int, y float32) { slots[i] = geom.V(x, y) })
		radii, slots, before = radii[count:], slots[count:], largest
	}
	return inFront
}

// spread gives each body of a rank its distance to the left of the middle.
// It fills from both ends, so that mixed sizes stand symmetrically.
func spread(radii []float32, gap float32, put func(i int, y float32)) {
	end := float64(frontage(radii, gap) / 2)
	edges := [2]float64{end, end}
	for i, r := range radii {
		side := i % 2
		put(i, float32(edges[side]-float64(r+float32(gap/2)))*float32(1-2*side))
		edges[side] -= float64(r + r + gap)
	}
}

// stretch widens all ranks alike, until the first is as long as the player drew it or another would be longer.
func stretch(front, slots []geom.Vec2, width float32) {
	middle, half := (front[0].Y+front[min(1, len(front)-1)].Y)/2, float32(0)
	for i := range front {
		front[i].Y -= float32(middle)
	}
	for _, slot := range slots {
		half = max(half, geom.Abs(slot.Y))
	}
	if half > 0 && half < width/2 {
		for i := range slots {
			slots[i].Y *= width / 2 / half
		}
	}
}

// layRings fills circles from the inside, starting with those who belong at the back.
func layRings(radii []float32, gap float32, slots []geom.Vec2, radius float32) {
	const turn = 2 * math.Pi
	if radius == 0 {
		circles := float32(math.Ceil(math.Sqrt(float64(len(radii))) / 8))
		radius = (frontage(radii, gap)/circles + float32(3*radii[len(radii)-1])) / turn
	}
	for end, before := len(radii), float32(0); end > 0; {
		// The largest body sets the distance from the last circle, and who fits depends on that distance.
		start, largest, used := end, float32(0), float32(0)
		at := func(r float32) float32 {
			if before == 0 {
				return radius
			}
			return radius + before + gap + r
		}
		for ; start > 0; start-- {
			r := radii[start-1]
			// An arc is longer than its chord, which matters on a small circle.
			wider := max(largest, r)
			if start < end && used+r+r+gap+float32(2.9*wider) > float32(turn*at(wider)) {
				break
			}
			largest, used = wider, used+r+r+gap
		}
		radius = at(largest)
		spread(radii[start:end], gap, func(i int, y float32) { slots[start+i] = geom.Direction(turn * y / used).Scale(-radius) })
		end, before = start, largest
	}
}
