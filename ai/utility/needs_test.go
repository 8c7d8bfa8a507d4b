package utility_test

import (
	"math"
	"testing"

	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/ai/utility"
	"github.com/throng/throng/geom"
)

const hour = 3600

func wantNear(t *testing.T, what string, got, want float32) {
	t.Helper()
	if !(geom.Abs(got-want) <= 1e-4) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestKnownDiscontentments(t *testing.T) {
	needs := arena.Must(utility.NewNeeds(utility.Need{Name: "food", Max: 5, Growth: 4.0 / hour}, utility.Need{Name: "toilet", Max: 5, Growth: 2.0 / hour}))
	levels := []float32{4, 3}
	for want, option := range map[float32]utility.Option{
		29:    {Name: "drink", Effects: []float32{-2, 3}},
		16:    {Name: "toilet", Effects: []float32{0, -4}},
		16.25: {Name: "snack", Effects: []float32{-2}, Duration: hour / 4},
		25:    {Name: "meal", Effects: []float32{-4}, Duration: hour},
		20:    {Name: "a far snack", Effects: []float32{-2}, Duration: hour / 4, Travel: utility.TravelTime(geom.V(0, 0), geom.V(1080, 1440), 2)},
		50:    {Name: "out of reach", Travel: utility.TravelTime(geom.V(0, 0), geom.V(1, 0), 0)},
	} {
		if got := needs.Score(levels, nil, option); got != want {
			t.Errorf("%s scores %v, want %v", option.Name, got, want)
		}
	}
	wantNear(t, "with rates of its own, a meal", needs.Score(levels, []float32{0, 1.0 / hour}, utility.Option{Effects: []float32{-4}, Duration: hour}), 16)
	if index, _ := needs.Choose(levels, nil, nil); index != utility.None {
		t.Error("chose among no options")
	}
}

func TestNeedsGrowAndRatesAreEstimated(t *testing.T) {
	a := arena.New(t, 2, 0)
	needs := arena.Must(utility.NewNeeds(utility.Need{Name: "food", Max: 5, Growth: 0.25}, utility.Need{Name: "fear", Max: 100, Growth: 1, Estimate: true}))
	m := arena.Must(utility.AttachNeeds(a.World, needs, utility.Config{Every: 4}))
	id := a.Block(0, 0, 1, 1)[0]
	arena.Check(m.Add(id))
	m.Levels(id)[1] = 40
	a.Step()
	for range 40 { // ten more thinks
		m.Levels(id)[1] += 3.0 / arena.Second
		m.Apply(id, []float32{0, -0.5})
		a.Step()
	}
	wantNear(t, "food", m.Levels(id)[0], 0.25*41/arena.Second)
	wantNear(t, "its input", m.Input("food").Read(0), m.Levels(id)[0])
	wantNear(t, "fear", m.Levels(id)[1], 40+6-20)
	wantNear(t, "the rate of fear", m.Rates(id)[1], float32(3-2*math.Pow(0.95, 10)))
	a.Run(30)
	wantNear(t, "food at last", m.Levels(id)[0], 5)

	arena.Check(a.Remove(id))
	next := a.Block(0, 0, 1, 1)[0]
	if arena.Check(m.Add(next)); m.Levels(id) != nil || m.Levels(next)[0] != 0 || m.Rates(next)[1] != 1 {
		t.Error("an agent has inherited its slot's needs")
	}
}

func TestNaNNeitherWinsNorSatisfies(t *testing.T) {
	needs, nan := arena.Must(utility.NewNeeds(utility.Need{Name: "food", Growth: 0.1})), float32(math.NaN())
	levels, options := []float32{0.8}, []utility.Option{{Duration: nan}, {Effects: []float32{nan}}, {Effects: []float32{-0.1}}}
	if best, _ := needs.Choose(levels, nil, options); best != 2 {
		t.Errorf("chose %d", best)
	}
	if needs.Apply(levels, []float32{nan}); !(levels[0] >= 0.8) {
		t.Errorf("the level is %v", levels[0])
	}
}
