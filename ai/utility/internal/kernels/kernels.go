// Package kernels holds the inner loops of scoring. docs/kernels.md describes their language.
package kernels

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// Block is how many agents one call handles at most, and the stride of the slices that hold several values for each.
const Block = 128

// The shapes of curves, with the meaning of a Curve's A and B.
const (
	Linear   = iota
	Step     // rises at A
	Power    // of Count plus A, a fraction of First binary digits
	Logistic // with steepness A, about B
	Bell     // with A the inverse of its width, about B
	Ramps    // Count of them, from First
)

// Curve maps [0, 1] to Base + Gain * shape.
type Curve struct {
	Shape, Count, First int
	A, B, Base, Gain    float32
}

// Ramp is a line that holds from a point on. Starting afresh at each keeps a value of zero exact.
type Ramp struct{ X, Y, Slope float32 }

// Consideration is a curve over the input that starts at Input, less From, times Scale.
type Consideration struct {
	Input       int
	From, Scale float32
	Curve       Curve
}

// Action is the considerations before End that no earlier action has.
type Action struct {
	End                  int
	Weight, Compensation float32
}

// Scoring is a definition and a block of agents.
type Scoring struct {
	Size, Among    int
	Actions        []Action
	Considerations []Consideration
	Ramps          []Ramp
	Bonus          float32 // what the present action's score is multiplied by

	Inputs  []float32
	Present []int32 // -1 is no action
	Luck    []float32

	Scores       []float32 // pick makes those of the best few negative
	Best, Picked []int32
}

// Unit clamps to [0, 1], and takes NaN to 0.
func Unit(x float32) float32 { return lanes.Min(lanes.Max(x, 0), 1) }

// Compensated lifts one of several factors, so that an action is not punished for having many.
func Compensated(factor, compensation float32) float32 {
	return factor + float32(float32((1-factor)*compensation)*factor)
}

// decay returns e to the power of -x for an x that is not negative, within 1e-5. It squares the sum of a short series.
func decay(x float32) float32 {
	t := float32(lanes.Min(x, 32) * (1.0 / 32))
	grown := 1 + float32(t*(1+float32(t*(0.5+float32(t*(1.0/6))))))
	for range 5 {
		grown = float32(grown * grown)
	}
	return 1 / grown
}

// Respond returns the factor of a consideration for a value of its input.
func (s *Scoring) Respond(c int, value float32) float32 {
	x := Unit(float32((value - s.Considerations[c].From) * s.Considerations[c].Scale))
	shape, y := s.Considerations[c].Curve.Shape, x
	if shape != Linear {
		y = s.bend(c, shape, x)
	}
	return Unit(s.Considerations[c].Curve.Base + float32(s.Considerations[c].Curve.Gain*y))
}

func (s *Scoring) bend(c, shape int, x float32) float32 {
	a, b, y := s.Considerations[c].Curve.A, s.Considerations[c].Curve.B, float32(0)
	if shape == Power { //nolint:staticcheck // the kernel language has no switch on a value
		y = 1
		for n := 0; n < s.Considerations[c].Curve.Count; n++ {
			y = float32(y * x)
		}
		for n := 0; n < s.Considerations[c].Curve.First; n++ { // the exponent's fraction, a binary digit at a time
			x, a = geom.Sqrt(x), a+a
			if a >= 1 {
				y, a = float32(y*x), a-1
			}
		}
	} else if shape == Logistic {
		t := float32(a * (x - b))
		e := decay(geom.Abs(t))
		y = 1 / (1 + e)
		if t < 0 {
			y = 1 - y
		}
	} else if shape == Bell {
		t := float32(a * (x - b))
		y = decay(float32(t * t))
	} else if shape == Step {
		if x >= a {
			y = 1
		}
	} else {
		first := s.Considerations[c].Curve.First
		y = s.Ramps[first].Y
		for r := first; r < first+s.Considerations[c].Curve.Count; r++ {
			if x >= s.Ramps[r].X {
				y = s.Ramps[r].Y + float32((x-s.Ramps[r].X)*s.Ramps[r].Slope)
			}
		}
	}
	return y
}

// score finds every action's score, and the best above zero. Ties go to the first.
//
//lanes:kernel
func (s *Scoring) score() {
	for i := 0; i < s.Size; i += lanes.Width() {
		present, best, highest := lanes.Load(s.Present, i), int32(-1), float32(0)
		c := 0
		for a := 0; a < len(s.Actions); a++ {
			score, compensation := s.Actions[a].Weight, s.Actions[a].Compensation
			for end := s.Actions[a].End; c < end; c++ {
				factor := s.Respond(c, lanes.Load(s.Inputs, s.Considerations[c].Input+i))
				score = float32(score * Compensated(factor, compensation))
			}
			if present == int32(a) {
				score = float32(score * s.Bonus)
			}
			lanes.Store(s.Scores, a*Block+i, score)
			if score > highest {
				best, highest = int32(a), score
			}
		}
		lanes.Store(s.Best, i, best)
	}
}

// pick lays the best few scores end to end in the order of their actions, and takes the one that luck falls in.
//
//lanes:kernel
func (s *Scoring) pick() {
	for i := 0; i < s.Size; i += lanes.Width() {
		picked, total := lanes.Load(s.Best, i), float32(0)
		next := picked
		for n := 0; n < s.Among; n++ {
			taken, highest := next, float32(0)
			next = -1
			for a := 0; a < len(s.Actions); a++ {
				score := lanes.Load(s.Scores, a*Block+i)
				if taken == int32(a) {
					total, score = total+score, -score
				}
				lanes.Store(s.Scores, a*Block+i, score)
				if score > highest {
					next, highest = int32(a), score
				}
			}
		}
		left := float32(total * lanes.Load(s.Luck, i))
		for a := 0; a < len(s.Actions); a++ {
			score := lanes.Load(s.Scores, a*Block+i)
			if score < 0 && left >= 0 {
				picked, left = int32(a), left+score
			}
		}
		lanes.Store(s.Picked, i, picked)
	}
}
