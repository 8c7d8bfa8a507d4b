package slot

import (
	"math"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// outline is a target's shape: all within girth of a box, which is a point for a round target
// and a segment for a long one.
type outline struct {
	center, axis geom.Vec2
	half         geom.Vec2 // along the axis, and across it
	girth        float32
}

func outlineOf(extent kernel.Extent, layout Layout) outline {
	o := outline{center: extent.Core.Center(), axis: geom.V(1, 0), half: extent.Core.Size().Scale(0.5), girth: extent.Radius}
	if axis := layout.Half.Unit(); axis != (geom.Vec2{}) {
		o.axis, o.half.X = axis, layout.Half.Len()
	}
	return o
}

func (o *outline) local(p geom.Vec2) geom.Vec2 {
	p = p.Sub(o.center)
	return geom.V(p.Dot(o.axis), o.axis.Cross(p))
}

// foot returns the point of the box that is nearest to p.
func (o *outline) foot(p geom.Vec2) geom.Vec2 {
	if o.half == (geom.Vec2{}) {
		return o.center
	}
	return o.center.Add(geom.Rect{Min: o.half.Neg(), Max: o.half}.Clamp(o.local(p)).Turn(o.axis))
}

// distance returns how far p is from the box.
func (o *outline) distance(p geom.Vec2) float32 { return p.Sub(o.foot(p)).Len() }

// project returns the point at a distance from the box that is nearest to p.
func (o *outline) project(p geom.Vec2, distance float32) geom.Vec2 {
	foot := o.foot(p)
	return foot.Add(p.Sub(foot).Unit().Scale(distance))
}

const (
	quarterTurn = math.Pi / 2
	maxSlots    = 1 << 22 // which float32 can still tell apart
)

// ring is evenly spaced places at one distance from an outline's box. They count leftwards from its axis.
type ring struct {
	*outline
	out     float32 // from the box
	quarter float32 // of its length
	count   int32
}

func (o *outline) ring(out, pitch float32, most int32) ring {
	quarter := o.half.X + o.half.Y + float32(quarterTurn*out)
	return ring{o, out, quarter, max(int32(min(4*quarter/pitch, float32(most))), 1)}
}

// place works in the first quadrant, of which the others are mirror images.
func (r *ring) place(index int32) geom.Vec2 {
	quadrant := 4 * index / r.count
	share := float32(4*index-quadrant*r.count) / float32(r.count)
	if quadrant%2 == 1 {
		share = 1 - share
	}
	var p geom.Vec2
	switch along, arc := float32(share*r.quarter)-r.half.Y, float32(quarterTurn*r.out); {
	case along <= 0:
		p = r.half.Add(geom.V(r.out, along))
	case along >= arc:
		p = r.half.Add(geom.V(arc-along, r.out))
	default:
		t := tan(along/r.out - quarterTurn/2)
		p = r.half.Add(geom.V(1-t, 1+t).Unit().Scale(r.out))
	}
	if quadrant == 1 || quadrant == 2 {
		p.X = -p.X
	}
	if quadrant >= 2 {
		p.Y = -p.Y
	}
	return r.center.Add(p.Turn(r.axis))
}

// facing returns the index of the place on the side of p, and 1 or -1 for the neighbour that p leans to.
func (r *ring) facing(p geom.Vec2) (index, lean int32) {
	p = r.local(p)
	var along float32
	switch beyond := geom.V(geom.Abs(p.X), geom.Abs(p.Y)).Sub(r.half); {
	case beyond.X > 0 && beyond.Y > 0:
		along = float32(r.out * (quarterTurn/2 + atan((beyond.Y-beyond.X)/(beyond.Y+beyond.X))))
	case beyond.X >= beyond.Y:
		along = beyond.Y
	default:
		along = float32(quarterTurn*r.out) - beyond.X
	}
	quarters := (along + r.half.Y) / r.quarter
	if p.X < 0 {
		quarters = 2 - quarters
	}
	if p.Y < 0 {
		quarters = 4 - quarters
	}
	exact := float32(quarters * (float32(r.count) / 4))
	if index, lean = int32(exact+0.5), 1; exact < float32(index) {
		lean = -1
	}
	return index % r.count, lean
}

// tan and atan are Padé approximants for an eighth of a turn either way, good to 0.0003 and 0.007.
// They are ten times as quick as [geom.Direction].
func tan(x float32) float32  { return x * (15 - float32(x*x)) / (15 - float32(6*x*x)) }
func atan(x float32) float32 { return x * (15 + float32(4*x*x)) / (15 + float32(9*x*x)) }
