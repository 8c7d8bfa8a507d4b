package utility

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/ai/utility/internal/kernels"
	"github.com/throng/throng/geom"
)

// Curve maps an input, scaled to [0, 1], to a factor in [0, 1]. The zero Curve is [Linear].
// Compile refuses one that was made from bad numbers.
type Curve struct {
	shape kernels.Curve // with one less than its Gain, so that the zero value works
	ramps []kernels.Ramp
	err   error
}

// Linear is the input itself.
func Linear() Curve { return Curve{} }

// Step is 0 below a threshold, and 1 from there on.
func Step(threshold float32) Curve {
	return Curve{shape: kernels.Curve{Shape: kernels.Step, A: threshold}, err: check.Range("the threshold", threshold, 0, 1)}
}

// Power is the input to a power from 1/256 to 64, which is rounded to a multiple of 1/256.
func Power(exponent float32) Curve {
	if err := check.Range("the exponent", exponent, 1.0/256, 64); err != nil {
		return Curve{err: err}
	}
	whole, fraction := int(float32(exponent*256)+0.5)/256, uint8(int(float32(exponent*256)+0.5))
	return Curve{shape: kernels.Curve{Shape: kernels.Power, Count: whole, A: float32(fraction) / 256, First: 8 - bits.TrailingZeros8(fraction)}}
}

// Logistic is an S that passes 0.5 at its middle. A steepness of 10 takes it from near 0 to near 1 over the range.
func Logistic(middle, steepness float32) Curve {
	return Curve{
		shape: kernels.Curve{Shape: kernels.Logistic, A: steepness, B: middle},
		err:   cmp.Or(check.Range("the middle", middle, -1, 2), check.Range("the steepness", steepness, -1e4, 1e4)),
	}
}

// Bell is a Gaussian that is 1 at its middle, with the given standard deviation.
func Bell(middle, deviation float32) Curve {
	return Curve{
		shape: kernels.Curve{Shape: kernels.Bell, A: 1 / (deviation * math.Sqrt2), B: middle},
		err:   cmp.Or(check.Range("the middle", middle, -1, 2), check.Range("the deviation", deviation, 1e-4, 1e4)),
	}
}

// Points joins up to 256 points of the unit square by straight lines, and is level beyond them. Their X must ascend.
func Points(points ...geom.Vec2) Curve {
	if err := check.Range("the number of points", len(points), 1, 256); err != nil {
		return Curve{err: err}
	}
	c := Curve{shape: kernels.Curve{Shape: kernels.Ramps, Count: len(points)}}
	for i, p := range points {
		c.err = cmp.Or(c.err, check.Range("a point's X", p.X, 0, 1), check.Range("a point's Y", p.Y, 0, 1))
		c.ramps = append(c.ramps, kernels.Ramp{X: p.X, Y: p.Y})
		if i > 0 {
			step := p.Sub(points[i-1])
			c.err = cmp.Or(c.err, check.Range("the step from one X to the next", step.X, 1e-6, 1))
			c.ramps[i-1].Slope = step.Y / step.X
		}
	}
	return c
}

// Between stretches the curve, so that its 0 becomes low and its 1 high. A low above zero keeps it from being a veto.
func (c Curve) Between(low, high float32) Curve {
	c.err = cmp.Or(c.err, check.Range("low", low, 0, 1), check.Range("high", high, 0, 1))
	c.shape.Base, c.shape.Gain = low+float32(c.shape.Base*(high-low)), float32((c.shape.Gain+1)*(high-low))-1
	return c
}

// Inverted is one less the curve.
func (c Curve) Inverted() Curve { return c.Between(1, 0) }

// At returns the curve's value, exactly as scoring finds it. It is for plots and tests.
func (c Curve) At(x float32) float32 {
	var s kernels.Scoring
	c.addTo(&s, kernels.Consideration{Scale: 1})
	return s.Respond(0, x)
}

func (c Curve) addTo(s *kernels.Scoring, over kernels.Consideration) {
	over.Curve = c.shape
	over.Curve.Gain++
	if c.shape.Shape == kernels.Ramps {
		over.Curve.First = len(s.Ramps)
	}
	s.Considerations, s.Ramps = append(s.Considerations, over), append(s.Ramps, c.ramps...)
}
