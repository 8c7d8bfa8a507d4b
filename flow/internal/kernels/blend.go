// Package kernels holds the vector kernels that solve and read flow fields. See docs/kernels.md.
package kernels

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// Corner is a node of a field.
type Corner struct {
	Dist float32
	Bits int32 // from the lowest byte: the direction's x and y, the ways, and the marks
}

// The meanings of Corner.Bits.
const (
	DirScale = 127

	east, south, west, north, southEast = 1 << 16, 2 << 16, 4 << 16, 8 << 16, 16 << 16

	stranded = 1 << 24
	special  = 6 << 24 // near a goal, or on a link
)

// Quad is a point among four nodes.
type Quad struct {
	NW, NE, SW, SE Corner
	X, Y           float32 // from 0 to 1
	Base           float32 // added to the distance, unless stranded
	Home           int32   // the corner that stands for the point, from 0 for NW to 3 for SE, or:
}

// Values of Quad.Home.
const (
	Nearest    = 4 + iota
	OnlyIfOpen // the nearest, if the whole quad is open
	Skip       // leave the results as they are
)

// Outcomes of Blend, as flow.Status numbers them.
const (
	Ready     = 3
	Stranded  = 4
	NeedsCare = 255 // the caller must find the home, or see to a goal or link
)

// Sampling reads a field at many points.
type Sampling struct {
	Size     int
	CellSize float32
	// All with lanes.MaxWidth spare elements.
	Quads            []Quad
	DirX, DirY, Dist []float32
	Outcome          []int32
}

//lanes:kernel
func (s *Sampling) sample() {
	for i := 0; i < s.Size; i += lanes.Width() {
		q := s.Quads[lanes.Index(i)]
		if q.Home != Skip {
			r := Blend(q)
			lanes.Store(s.DirX, i, r.Dir.X)
			lanes.Store(s.DirY, i, r.Dir.Y)
			lanes.Store(s.Dist, i, r.Dist*s.CellSize)
			lanes.Store(s.Outcome, i, r.Outcome)
		}
	}
}

// Reading is what a field says at a point.
type Reading struct {
	Dir     geom.Vec2
	Dist    float32
	Outcome int32
}

func (c Corner) dir() geom.Vec2 { return geom.V(float32(c.Bits<<24>>24), float32(c.Bits<<16>>24)) }

func lerp(a, b, t float32) float32 { return a + float32(t*(b-a)) }

// Blend interpolates the directions and distances at a quad's corners.
func Blend(q Quad) Reading {
	nw, ne, sw, se := q.NW.dir(), q.NE.dir(), q.SW.dir(), q.SE.dir()
	var r Reading
	r.Dir = geom.V(lerp(lerp(nw.X, ne.X, q.X), lerp(sw.X, se.X, q.X), q.Y), lerp(lerp(nw.Y, ne.Y, q.X), lerp(sw.Y, se.Y, q.X), q.Y))
	r.Outcome = Ready
	bits := q.NW.Bits | q.NE.Bits | q.SW.Bits | q.SE.Bits
	// A short blend means that the corners disagree: the point is on a watershed.
	if q.NW.Bits&southEast != 0 && q.NW.Dist < math.MaxFloat32 && r.Dir.LenSq() >= 0.75*DirScale*DirScale {
		r.Dist = lerp(lerp(q.NW.Dist, q.NE.Dist, q.X), lerp(q.SW.Dist, q.SE.Dist, q.X), q.Y)
	} else {
		edge := blendJoined(q)
		r.Dir, r.Dist, bits = edge.Dir, edge.Dist, edge.Outcome
	}
	if bits&stranded != 0 {
		r.Outcome = Stranded
	} else {
		r.Dist += q.Base
	}
	if bits&special != 0 {
		r.Outcome = NeedsCare
	}
	r.Dir = r.Dir.Unit()
	return r
}

// blend sums the corners that count.
type blend struct {
	dir          geom.Vec2
	dist, weight float32
}

// add counts a corner that lies at offset from the point, unless it heads against the home.
// The corner aims one step ahead of itself: where all four count, the offsets cancel, and where
// some do not, they draw the point away from those.
func (b blend) add(c Corner, home, offset geom.Vec2, weight float32) blend {
	dir := c.dir().Scale(1.0 / DirScale)
	if dir.Dot(home) >= 0 {
		b.dir = b.dir.Add(dir.Add(offset).Scale(weight))
		b.dist += float32(weight * (c.Dist + dir.Dot(offset)))
		b.weight += weight
	}
	return b
}

// blendJoined blends the corners that can be walked to from the home, and never heads into the
// cell of another. Its Outcome is the home's Bits.
func blendJoined(q Quad) Reading {
	home := q.Home
	if home >= Nearest {
		home = 0
		if q.X > 0.5 {
			home = 1
		}
		if q.Y > 0.5 {
			home += 2
		}
	}
	// Mirror the quad so that the home is its first corner.
	own, beside, below, across := q.NW, q.NE, q.SW, q.SE
	fx, fy, sign := q.X, q.Y, geom.V(1, 1)
	alongX, alongY := int32(east), int32(south)
	if home&1 != 0 {
		own, beside, below, across = q.NE, q.NW, q.SE, q.SW
		fx, sign.X, alongX = 1-fx, -1, west
	}
	if home&2 != 0 {
		own, beside, below, across = below, across, own, beside
		fy, sign.Y, alongY = 1-fy, -1, north
	}
	hasBeside, hasBelow := own.Bits&alongX != 0, own.Bits&alongY != 0
	hasAcross := hasBeside && beside.Bits&alongY != 0 || hasBelow && below.Bits&alongX != 0
	toOwn, toAcross := geom.V(float32(-fx*sign.X), float32(-fy*sign.Y)), geom.V(float32((1-fx)*sign.X), float32((1-fy)*sign.Y))
	toBeside, toBelow := geom.V(toAcross.X, toOwn.Y), geom.V(toOwn.X, toAcross.Y)
	heading := own.dir().Scale(1.0 / DirScale)

	var b blend
	b = b.add(own, heading, toOwn, float32((1-fx)*(1-fy))+1e-6)
	if hasBeside {
		b = b.add(beside, heading, toBeside, float32(fx*(1-fy)))
	}
	if hasBelow {
		b = b.add(below, heading, toBelow, float32((1-fx)*fy))
	}
	if hasAcross {
		b = b.add(across, heading, toAcross, float32(fx*fy))
	}
	grazes := !hasBeside && hitsCell(toBeside, b.dir) || !hasBelow && hitsCell(toBelow, b.dir) || !hasAcross && hitsCell(toAcross, b.dir)
	if grazes || b.dir.LenSq() < 1e-4 {
		b.dir = heading.Add(toOwn)
	}
	if own.Dist >= math.MaxFloat32 || q.Home == OnlyIfOpen {
		own.Bits = special
	}
	return Reading{b.dir, lanes.Max(b.dist/b.weight, 0), own.Bits}
}

// hitsCell reports whether a ray from the origin enters the unit square round center.
func hitsCell(center, dir geom.Vec2) bool {
	const half = 0.5
	behind := center.X*dir.X < 0 && geom.Abs(center.X) >= half || center.Y*dir.Y < 0 && geom.Abs(center.Y) >= half
	return !behind && geom.Abs(dir.Cross(center)) < half*(geom.Abs(dir.X)+geom.Abs(dir.Y))
}
