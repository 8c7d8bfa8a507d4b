package utility_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/ai/utility"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
)

// curves has each curve beside its formula.
var curves = []struct {
	utility.Curve
	want func(x float64) float64
}{
	{utility.Linear(), func(x float64) float64 { return x }},
	{utility.Linear().Inverted(), func(x float64) float64 { return 1 - x }},
	{utility.Power(2), func(x float64) float64 { return x * x }},
	{utility.Power(0.5).Between(0.2, 0.7), func(x float64) float64 { return 0.2 + math.Sqrt(x)/2 }},
	{utility.Power(3.375).Inverted(), func(x float64) float64 { return 1 - math.Pow(x, 3.375) }},
	{utility.Step(0.375), func(x float64) float64 { return math.Floor(x + 0.625) }},
	{utility.Logistic(0.4, 12), func(x float64) float64 { return 1 / (1 + math.Exp(-12*(x-0.4))) }},
	{utility.Logistic(0.5, -500), func(x float64) float64 { return 1 / (1 + math.Exp(500*(x-0.5))) }},
	{utility.Bell(0.3, 0.1), func(x float64) float64 { return math.Exp(-(x - 0.3) * (x - 0.3) / 0.02) }},
	{utility.Points(geom.V(0.25, 0), geom.V(0.5, 1), geom.V(0.75, 0)), func(x float64) float64 { return max(1-4*math.Abs(x-0.5), 0) }},
	{utility.Points(geom.V(0, 0.5), geom.V(0.5, 1)).Inverted(), func(x float64) float64 { return max(0.5-x, 0) }},
}

func TestCurvesFollowTheirFormulas(t *testing.T) {
	for i, c := range curves {
		for x := 0.0; x <= 1; x += 1.0 / 1024 {
			if got := c.At(float32(x)); math.Abs(float64(got)-c.want(x)) > 1e-5 {
				t.Fatalf("curve %d at %v is %v, want %v", i, x, got, c.want(x))
			}
		}
		if c.At(float32(math.NaN())) != c.At(0) || c.At(float32(math.Inf(1))) != c.At(1) || c.At(-3) != c.At(0) {
			t.Errorf("curve %d is not clamped", i)
		}
	}
}

func TestTheEndOfARangeIsAVeto(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		from, to := float32(r.IntN(50)), float32(50+r.IntN(500))
		width := 0.1 + 0.8*r.Float32()
		for _, curve := range []utility.Curve{utility.Linear().Inverted(), utility.Points(geom.V(0, r.Float32()), geom.V(width/2, r.Float32()), geom.V(width, 0))} {
			runner := arena.Must(utility.Compile(utility.Definition{
				Inputs:  []utility.Input{{Name: "x", Read: func(int) float32 { return to }}},
				Actions: []utility.Action{{Name: "a", Considerations: []utility.Consideration{{Input: "x", From: from, To: to, Curve: curve}}}},
			})).NewRunner(1)
			if states := make([]utility.State, 1); runner.Tick(states, 0, 0) != utility.None {
				t.Fatal(from, to, runner.Why(states, 0, 0))
			}
		}
	}
}

func TestChoiceMatchesTheFormulaOnEveryBackEnd(t *testing.T) {
	for seed := range uint64(12) {
		var hashes []uint64
		for i, set := range isa.Available() {
			hashes = append(hashes, playRandomDefinition(t, seed, kernel.Config{ISA: set, Workers: 1 + i}))
		}
		if len(slices.Compact(hashes)) != 1 {
			t.Errorf("seed %d: the back ends differ", seed)
		}
	}
}

func playRandomDefinition(t *testing.T, seed uint64, config kernel.Config) uint64 {
	w, r := arena.Must(kernel.New(config)), rand.New(rand.NewPCG(seed, 0))
	defer w.Close()
	ids := arena.Arena{World: w}.Block(0, 0, 20, 301)
	d := utility.Definition{Inertia: 0.25, Among: int(seed % 4)}
	for i := range 4 {
		d.Inputs = append(d.Inputs, utility.Input{Name: fmt.Sprint(i), Column: kernel.AddColumn[float32](w, fmt.Sprint(i)).Rows})
	}
	var formulas []func(row int) float64
	for i := range 1 + r.IntN(9) {
		action, inputs, shapes := utility.Action{Name: fmt.Sprint(i), Weight: 1 + r.Float32()}, r.Perm(4)[:r.IntN(5)], r.Perm(len(curves))
		for j, input := range inputs {
			action.Considerations = append(action.Considerations, utility.Consideration{Input: fmt.Sprint(input), From: 10, To: 2, Curve: curves[shapes[j]].Curve})
		}
		d.Actions, formulas = append(d.Actions, action), append(formulas, func(row int) float64 {
			score := float64(action.Weight)
			for j, input := range inputs {
				y := curves[shapes[j]].want(min(max(float64(10-d.Inputs[input].Column()[row])/8, 0), 1))
				score *= y + (1-y)*(1-1/float64(len(inputs)))*y
			}
			return score
		})
	}
	m := arena.Must(utility.Attach(w, arena.Must(utility.Compile(d)), utility.Config{}))
	arena.Check(m.Add(ids[seed%2*5:]...))
	for range 3 {
		before := map[kernel.ID]int{}
		for row, id := range w.View().IDs {
			before[id] = m.Choice(row)
			for _, in := range d.Inputs {
				in.Column()[row] = 12 * r.Float32()
			}
		}
		w.Step()
		for _, id := range ids[5:] {
			row, _ := w.Row(id)
			scores := []float64{0} // of None
			for _, formula := range formulas {
				scores = append(scores, formula(row))
			}
			scores[before[id]+1] *= 1.25
			least := slices.Sorted(slices.Values(scores))[max(len(scores)-max(d.Among, 1), 0)]
			if got := scores[m.Choice(row)+1]; got < least-2e-4 {
				t.Fatalf("seed %d: chose %d of %v", seed, m.Choice(row), scores[1:])
			}
			if why := m.Why(id); why.Choice >= 0 && math.Abs(float64(why.Actions[why.Choice].Score)-1.25*formulas[why.Choice](row)) > 2e-4 {
				t.Fatalf("seed %d: %v", seed, why)
			}
		}
	}
	return w.Hash()
}

// direct returns actions whose scores are the given numbers, as they are at each think.
func direct(scores []float32, d utility.Definition, edit ...func([]utility.Action)) *utility.Reasoner {
	for i := range scores {
		name := fmt.Sprint(i)
		d.Inputs = append(d.Inputs, utility.Input{Name: name, Read: func(int) float32 { return scores[i] }})
		d.Actions = append(d.Actions, utility.Action{Name: name, Considerations: []utility.Consideration{{Input: name}}})
	}
	for _, f := range edit {
		f(d.Actions)
	}
	return arena.Must(utility.Compile(d))
}

func TestInertiaAndCommitment(t *testing.T) {
	scores := make([]float32, 3)
	runner := direct(scores, utility.Definition{Inertia: 0.25}, func(a []utility.Action) { a[1].Commitment, a[2].Urgent = 3, true }).NewRunner(1)
	states := make([]utility.State, 1)
	for tick, step := range []struct {
		scores [3]float32
		want   int
	}{
		{[3]float32{0, 0, 0}, utility.None},
		{[3]float32{0.5, 0.5, 0}, 0},
		{[3]float32{0.5, 0.62, 0}, 0}, // inertia
		{[3]float32{0.5, 0.63, 0}, 1},
		{[3]float32{1, 0.1, 0.9}, 1}, // committed
		{[3]float32{1, 0.1, 0}, 1},
		{[3]float32{1, 0.1, 0}, 0}, // after three seconds
		{[3]float32{0.1, 1, 0}, 1},
		{[3]float32{0.1, 0, 0}, 0}, // a veto
		{[3]float32{0.1, 1, 0}, 1},
		{[3]float32{0.1, 0.5, 0.7}, 2}, // urgent
		{[3]float32{0, 1, 0}, 1},
		{[3]float32{0, 0, 0}, utility.None},
	} {
		copy(scores, step.scores[:])
		if got := runner.Tick(states, 0, uint64(tick)); got != step.want {
			t.Fatalf("tick %d: chose %d, want %d\n%v", tick, got, step.want, runner.Why(states, 0, uint64(tick)))
		}
	}
}

func TestWeightedChoiceIsFairSeededAndSteady(t *testing.T) {
	const agents = 20_000
	scores := []float32{0.2, 0.05, 0.5, 0, 0.3}
	choices := func(seed, ticks uint64, commitment float32) (chosen []int) {
		runner := direct(scores, utility.Definition{Among: 3}, func(actions []utility.Action) {
			for i := range actions {
				actions[i].Commitment = commitment
			}
		}).NewRunner(1)
		states := make([]utility.State, agents)
		runner.Seed = seed
		for tick := range ticks {
			runner.TickAll(states, tick)
		}
		shares := make([]float64, len(scores))
		for _, s := range states {
			chosen = append(chosen, s.Choice())
			shares[s.Choice()] += 1.0 / agents
		}
		for i, want := range []float64{0.2, 0, 0.5, 0, 0.3} {
			if math.Abs(shares[i]-want) > want/20 {
				t.Errorf("the shares are %v", shares)
			}
		}
		return chosen
	}
	first := choices(1, 1, 0)
	if !slices.Equal(first, choices(1, 9, 0)) || !slices.Equal(first, choices(1, 3, 3)) {
		t.Error("agents dither")
	}
	if slices.Equal(first, choices(2, 1, 0)) || slices.Equal(first, choices(1, 10, 3)) {
		t.Error("another seed, or the end of a commitment, changed nothing")
	}
}

func TestEveryStartHasOneEnd(t *testing.T) {
	a, scores := arena.New(t, 2, 0), []float32{1, 0}
	doing, starts := map[kernel.ID]int{}, 0
	m := arena.Must(utility.Attach(a.World, direct(scores, utility.Definition{}, func(actions []utility.Action) {
		for i := range actions {
			actions[i].Start = func(who utility.Agent) {
				if starts++; doing[who.ID] != 0 {
					t.Error("started twice")
				}
				doing[who.ID] = i + 1
			}
			actions[i].End = func(who utility.Agent) {
				if doing[who.ID] != i+1 || (who.Row >= 0) != a.Alive(who.ID) {
					t.Error("ended what had not started")
				}
				delete(doing, who.ID)
			}
		}
	}), utility.Config{Every: 3}))
	ids, r := a.Block(0, 0, 10, 50), rand.New(rand.NewPCG(1, 1))
	arena.Check(m.Add(ids...))
	a.Run(10, func() {
		scores[0], scores[1] = r.Float32()-0.3, r.Float32()-0.3
		i := r.IntN(len(ids))
		arena.Check([]func(...kernel.ID) error{m.Reset, m.Drop, func(...kernel.ID) error { return a.Remove(ids[i]) }}[r.IntN(3)](ids[i]))
		if !a.Alive(ids[i]) {
			ids[i] = a.Block(0, 0, 1, 1)[0]
		}
		arena.Check(m.Add(ids[i]))
	})
	for _, id := range ids {
		arena.Check(a.Remove(id))
	}
	if a.Step(); len(doing) != 0 || starts < 1000 {
		t.Errorf("%d of %d actions never ended", len(doing), starts)
	}
}

func TestBadDefinitionsAreRefusedByName(t *testing.T) {
	inputs := []utility.Input{{Name: "x", Read: func(int) float32 { return 0 }}}
	for want, c := range map[string]utility.Consideration{
		`"y": invalid value: there is no such input`: {Input: "y"},
		"must be finite and differ":                  {Input: "x", From: 3, To: 3},
		"From is NaN":                                {Input: "x", From: float32(math.NaN())},
		"the exponent is -1":                         {Input: "x", Curve: utility.Power(-1).Inverted()},
		"the deviation is 0":                         {Input: "x", Curve: utility.Bell(0, 0)},
		"from one X to the next":                     {Input: "x", Curve: utility.Points(geom.V(1, 0), geom.V(0, 1))},
	} {
		_, err := utility.Compile(utility.Definition{Inputs: inputs, Actions: []utility.Action{{Name: "eat", Considerations: []utility.Consideration{c}}}})
		if !errors.Is(err, kernel.ErrInvalid) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), `"eat"`) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
