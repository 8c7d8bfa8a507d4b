package influence

import (
	"image"
	"math"

	"github.com/throng/throng/influence/internal/kernels"
	"github.com/throng/throng/internal/lanes"
	"github.com/throng/throng/soa"
)

// Falloff gives the share of a strength, from 0 to 1, that is felt at t times the radius.
// It is sampled once, at 257 even steps from t = 0 to 1.
type Falloff func(t float32) float32

// Constant is the Falloff 1.
func Constant(float32) float32 { return 1 }

// Linear is the Falloff 1 - t.
func Linear(t float32) float32 { return 1 - t }

// Quadratic is the Falloff 1 - t², which stays strong for longer.
func Quadratic(t float32) float32 { return 1 - float32(t*t) }

const curveSteps = 256

// curve is a Falloff as plain data.
type curve [curveSteps + 1]float32

func (c *curve) sample(falloff Falloff) error {
	if falloff == nil {
		falloff = Linear
	}
	for i := range c {
		t := float32(i) / curveSteps
		if c[i] = falloff(t); !(c[i] >= 0 && c[i] <= 1) {
			return invalid("Falloff(%v) is %v, and must be from 0 to 1", t, c[i])
		}
	}
	return nil
}

// at returns the share that is felt at a distance.
func (c *curve) at(distance, radius float32) float32 {
	switch {
	case distance == 0:
		return c[0]
	case distance > radius:
		return 0
	}
	t := float32(distance / radius * curveSteps)
	i := min(int(t), curveSteps-1)
	return c[i] + float32((c[i+1]-c[i])*(t-float32(i)))
}

// left returns 2 to the power of -span/half, and zero if half is. math.Exp2 differs between machines.
func left(span, half float32) float32 {
	const negligible = 30
	if span >= negligible*half {
		return 0
	}
	whole, fraction := math.Modf(float64(span) / float64(half))
	share, root := math.Ldexp(1, -int(whole)), 0.5
	for range 40 {
		if root, fraction = math.Sqrt(root), fraction+fraction; fraction >= 1 {
			share, fraction = share*root, fraction-1
		}
	}
	return float32(share)
}

// stencil is one agent's stamp, laid out for each of the two kernels that apply it.
type stencil struct {
	reach int // the furthest that it is felt along an axis, in cells
	open  kernels.Convolution
	walk  kernels.Walk
}

// newStencil takes a radius in cells.
func (m *Map) newStencil(falloff *curve, radius float32) stencil {
	weight := func(at image.Point) float32 { return falloff.at(vec(at).Len(), radius) }
	var heights [MaxReach/kernels.Group + 1]int
	reach := 0
	for at := range points(image.Rect(0, 0, MaxReach+1, MaxReach+1)) {
		if weight(at) != 0 {
			reach, heights[at.X/kernels.Group] = max(reach, at.X), at.Y+1
		}
	}
	open := kernels.Convolution{
		Stride: m.stride, Reach: reach, Halo: soa.Chunks(reach, lanes.MaxWidth) * lanes.MaxWidth,
		Heights: heights[:reach/kernels.Group+1],
	}
	for group, height := range open.Heights {
		for at := range points(image.Rect(group*kernels.Group, 0, (group+1)*kernels.Group, height)) {
			mirrors := (2 - min(at.X, 1)) * (2 - min(at.Y, 1))
			open.Weights = append(open.Weights, weight(at)/float32(mirrors))
		}
	}
	taps := m.appendTaps(nil, image.Point{}, 0, reach, weight)
	return stencil{reach, open, kernels.Walk{Links: m.bandLinks, Stride: m.stride, Middle: falloff[0], Taps: taps}}
}

// appendTaps appends the cells whose lines to the middle lead through parent, leaving out branches without weight.
func (m *Map) appendTaps(taps []kernels.Tap, parent image.Point, level, reach int, weight func(image.Point) float32) []kernels.Tap {
	for way, step := range steps {
		at := parent.Add(step)
		if level == reach || ring(at) != level+1 || inwards(at) != parent {
			continue
		}
		own := len(taps)
		taps = append(taps, kernels.Tap{
			Offset: m.offset(at), Parent: m.offset(parent) + way/4*len(m.links), Level: level * lanes.MaxWidth,
			Lift: 1 << (24 - way%4*8), Weight: weight(at),
		})
		taps = m.appendTaps(taps, at, level+1, reach, weight)
		if taps[own].Descendants = len(taps) - own - 1; taps[own].Descendants == 0 && taps[own].Weight == 0 {
			taps = taps[:own]
		}
	}
	return taps
}

func ring(at image.Point) int { return max(at.X, -at.X, at.Y, -at.Y) }

// inwards returns the cell of the next ring in that is nearest to the line to the middle.
func inwards(at image.Point) image.Point {
	n := float64(ring(at))
	shrink := func(x int) int { return int(math.Round(float64(x) * (n - 1) / n)) }
	return image.Pt(shrink(at.X), shrink(at.Y))
}
