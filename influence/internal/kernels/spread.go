package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// Spreading carries influence of one sign one cell further.
type Spreading struct {
	From, To, Stride   int
	Links              []int32
	Stamped, Old, New  []float32
	Sign               float32
	Straight, Diagonal float32 // the share that is left after a step
}

//lanes:kernel
func (s *Spreading) spread() {
	for i := s.From; i < s.To; i += lanes.Width() {
		links, up, down := lanes.Load(s.Links, i), i-s.Stride, i+s.Stride
		straight := lanes.Max(
			lanes.Max(s.across(links&East, i+1), s.across(links&West, i-1)),
			lanes.Max(s.across(links&South, down), s.across(links&North, up)))
		diagonal := lanes.Max(
			lanes.Max(s.across(links&SouthEast, down+1), s.across(links&SouthWest, down-1)),
			lanes.Max(s.across(links&NorthEast, up+1), s.across(links&NorthWest, up-1)))
		v := lanes.Max(lanes.Load(s.Stamped, i)*s.Sign, lanes.Max(straight*s.Straight, diagonal*s.Diagonal))
		lanes.Store(s.New, i, snap(v))
	}
}

func (s *Spreading) across(link int32, neighbor int) float32 {
	v := lanes.Load(s.Old, neighbor)
	if link == 0 {
		v = 0
	}
	return v
}

func snap(v float32) float32 {
	if geom.Abs(v) < Tiny {
		v = 0
	}
	return v
}

func clamp(v, low, high float32) float32 { return lanes.Max(lanes.Min(v, high), low) }

// Settling moves a layer's values towards Plus less Minus.
type Settling struct {
	From, To    int
	Plus, Minus []float32 // Minus may be empty
	Old, New    []float32 // Old is empty for a layer without memory
	Limit       float32
	Rise, Fall  float32 // the share of the gap that stays, where the magnitude grows and where it shrinks
}

//lanes:kernel
func (s *Settling) settle() {
	for i := s.From; i < s.To; i += lanes.Width() {
		v := lanes.Load(s.Plus, i)
		if len(s.Minus) > 0 {
			v -= lanes.Load(s.Minus, i)
		}
		v = clamp(v, -s.Limit, s.Limit)
		if len(s.Old) > 0 {
			old, keep := lanes.Load(s.Old, i), s.Fall
			if geom.Abs(v) > geom.Abs(old) {
				keep = s.Rise
			}
			v += float32((old - v) * keep)
		}
		lanes.Store(s.New, i, snap(v))
	}
}

// Clamping adds Offset to values and holds them between Low and High.
type Clamping struct {
	Values            []float32
	Offset, Low, High float32
}

//lanes:kernel
func (c *Clamping) clamp() {
	for i := 0; i < len(c.Values); i += lanes.Width() {
		lanes.Store(c.Values, i, snap(clamp(lanes.Load(c.Values, i)+c.Offset, c.Low, c.High)))
	}
}

// Front keeps the tension of the cells where control changes hands, and zeroes the others.
type Front struct {
	From, To, Stride      int
	Links                 []int32
	Control, Tension, Out []float32
}

//lanes:kernel
func (f *Front) trace() {
	for i := f.From; i < f.To; i += lanes.Width() {
		links, control, v := lanes.Load(f.Links, i), lanes.Load(f.Control, i), float32(0)
		if f.faces(control, links&East, i+1) || f.faces(control, links&West, i-1) ||
			f.faces(control, links&South, i+f.Stride) || f.faces(control, links&North, i-f.Stride) {
			v = lanes.Load(f.Tension, i)
		}
		lanes.Store(f.Out, i, v)
	}
}

func (f *Front) faces(control float32, link int32, neighbor int) bool {
	return link != 0 && lanes.Load(f.Tension, neighbor) > 0 && control*lanes.Load(f.Control, neighbor) <= 0
}
