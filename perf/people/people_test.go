package people_test

import (
	"math"
	"testing"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/perf/people"
)

var trial = people.Trial{Person: kernel.Pedestrian()}

func TestCorridorSpeedFollowsWeidmann(t *testing.T) {
	t.Parallel()
	for _, density := range []float64{0.5, 1, 1.5, 2, 3} {
		speed, err := trial.Corridor(density)
		if near := math.Abs(speed-people.Weidmann(density)) <= 0.25; err != nil || !near {
			t.Errorf("at %v to the square metre they walk at %.2f, and real people at %.2f (%v)", density, speed, people.Weidmann(density), err)
		}
	}
}

func TestBottleneckFlowGrowsWithWidth(t *testing.T) {
	t.Parallel()
	for _, length := range []float32{0.4, 2.8} {
		var last float64
		for _, width := range []float32{0.8, 1.2, 1.6, 2.4} {
			flow, err := trial.Bottleneck(width, length)
			if specific := flow / float64(width); err != nil || specific < 1.6 || specific > 2.4 || flow <= last {
				t.Errorf("a passage %v wide and %v long takes %.2f people a metre and second (%v)", width, length, specific, err)
			}
			last = flow
		}
	}
}
