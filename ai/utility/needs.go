package utility

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/lanes"
)

// MaxNeeds is the most that one Needs has.
const MaxNeeds = 64

// Need is something that an agent lacks, such as food. The higher its level, the worse.
type Need struct {
	Name   string
	Max    float32 // levels are kept from 0 to this; zero means 1
	Growth float32 // per second
	// Estimate is for a need whose level the game changes itself. It does not grow by itself,
	// and each agent's rate is estimated from what is seen, starting at Growth.
	Estimate bool
}

// Option is something that an agent could do about its needs.
type Option struct {
	Name string
	// Effects is what it adds to each level: below zero satisfies, and above is a side effect.
	// A need whose effect is zero or missing is left alone, and grows meanwhile.
	Effects []float32
	// Duration is the seconds that it takes, and Travel an estimate of those to get there: see [TravelTime].
	Duration, Travel float32
}

// TravelTime estimates the seconds to go straight from one point to another. It is at most 1e9, as for no speed.
func TravelTime(from, to geom.Vec2, speed float32) float32 {
	return lanes.Min(to.Sub(from).Len()/max(speed, 1e-30), 1e9)
}

// Needs is a list of needs, which any number of agents and goroutines may share.
// Its methods take an agent's levels and its rates of growth, by need. Nil rates are each Need's Growth.
type Needs struct {
	needs     []Need
	growth    []float32
	estimated bool // any of them is
}

// NewNeeds checks a list of needs.
func NewNeeds(needs ...Need) (*Needs, error) {
	err := cmp.Or(check.Range("the number of needs", len(needs), 1, MaxNeeds), check.Names("need", needs, func(n Need) string { return n.Name }))
	n := &Needs{needs: slices.Clone(needs)}
	for i, need := range needs {
		err = cmp.Or(err, check.Range(need.Name+"'s Max", need.Max, 0, 1e9), check.Range(need.Name+"'s Growth", need.Growth, -1e9, 1e9))
		n.needs[i].Max, n.growth = cmp.Or(need.Max, 1), append(n.growth, need.Growth)
		n.estimated = n.estimated || need.Estimate
	}
	if err != nil {
		return nil, err
	}
	return n, nil
}

// Len returns the number of needs.
func (n *Needs) Len() int { return len(n.needs) }

// Index returns the place of a need among the levels, or -1.
func (n *Needs) Index(name string) int {
	return slices.IndexFunc(n.needs, func(need Need) bool { return need.Name == name })
}

// clamp takes NaN for the worst, so that a broken option is not the one chosen.
func (n *Needs) clamp(need int, level float32) float32 {
	return lanes.Max(lanes.Min(level, n.needs[need].Max), 0)
}

func (n *Needs) after(need int, levels, rates []float32, o *Option) float32 {
	if need < len(o.Effects) && o.Effects[need] != 0 {
		return n.clamp(need, levels[need]+o.Effects[need])
	}
	if rates == nil {
		rates = n.growth
	}
	if rates[need] == 0 { // even for a way that takes for ever
		return n.clamp(need, levels[need])
	}
	return n.clamp(need, levels[need]+float32(rates[need]*(o.Duration+o.Travel)))
}

// Score returns the discontentment that an option would leave: the sum of the squared levels.
// That of the zero Option is the present discontentment.
func (n *Needs) Score(levels, rates []float32, option Option) (score float32) {
	for need := range n.needs {
		level := n.after(need, levels, rates, &option)
		score += float32(level * level)
	}
	return score
}

// Choose returns the first of the options with the least Score, or None if there are none.
func (n *Needs) Choose(levels, rates []float32, options []Option) (index int, score float32) {
	index = None
	for i := range options {
		if s := n.Score(levels, rates, options[i]); index == None || s < score {
			index, score = i, s
		}
	}
	return index, score
}

// Apply adds effects to levels.
func (n *Needs) Apply(levels, effects []float32) {
	for need, effect := range effects {
		levels[need] = n.clamp(need, levels[need]+effect)
	}
}

// Grow lets some seconds pass, for the needs that are not estimated.
func (n *Needs) Grow(levels []float32, seconds float32) { n.grow(levels, n.growth, seconds) }

func (n *Needs) grow(levels, rates []float32, seconds float32) {
	for need := range n.needs {
		if !n.needs[need].Estimate {
			levels[need] = n.clamp(need, levels[need]+float32(rates[need]*seconds))
		}
	}
}

// Estimate updates the rates of the needs that are estimated, from their levels now and some seconds before:
// 0.95 times the old rate plus 0.05 times the one seen. A need that has stayed at its Max tells nothing.
func (n *Needs) Estimate(rates, before, levels []float32, seconds float32) {
	for need := range n.needs {
		was, is := before[need], levels[need]
		if !n.needs[need].Estimate || !(seconds > 0) || min(was, is) >= n.needs[need].Max {
			continue
		}
		rate := float32(0.95*rates[need]) + float32(0.05*((is-was)/seconds))
		if !(geom.Abs(rate) > 1e-20) { // it would stick at a denormal
			rate = 0
		}
		rates[need] = rate
	}
}

// Outlook is what each of some options would lead to.
type Outlook struct {
	Needs   []string
	Choice  int // an index into Options, or None
	Options []Forecast
}

// Forecast is the levels that an option would leave, and their discontentment.
type Forecast struct {
	Name   string
	Levels []float32
	Score  float32
}

// Why explains a Choose.
func (n *Needs) Why(levels, rates []float32, options []Option) (why Outlook) {
	why.Choice, _ = n.Choose(levels, rates, options)
	for _, need := range n.needs {
		why.Needs = append(why.Needs, need.Name)
	}
	for _, option := range options {
		forecast := Forecast{Name: option.Name, Score: n.Score(levels, rates, option)}
		for need := range n.needs {
			forecast.Levels = append(forecast.Levels, n.after(need, levels, rates, &option))
		}
		why.Options = append(why.Options, forecast)
	}
	return why
}

// String writes one option to a line.
func (o Outlook) String() string {
	var text strings.Builder
	for index, option := range o.Options {
		fmt.Fprintf(&text, "%s: %.4g", option.Name, option.Score)
		for need, level := range option.Levels {
			fmt.Fprintf(&text, ", %s %.4g", o.Needs[need], level)
		}
		if index == o.Choice {
			text.WriteString(", chosen")
		}
		text.WriteString("\n")
	}
	return text.String()
}
