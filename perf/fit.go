package perf

import (
	"fmt"

	"github.com/throng/throng/kernel"
)

const agentsThatFit = "agents-that-fit"

func (s *session) fit(setup Setup) error {
	measure := func(agents int) (Result, error) {
		setup.Agents = agents
		return s.measureScene(Uniform, setup, usualTicks)
	}
	last, err := measure(20_000)
	if err != nil {
		return err
	}
	for _, hz := range []float64{60, 30} {
		setup.Name = fmt.Sprintf("fit-%vHz", hz)
		budget := 1000 / hz
		if last, err = largestWithin(budget, last, measure); err != nil {
			return err
		}
		last.Name = setup.Name
		last.Figures = map[string]float64{agentsThatFit: float64(last.Agents)}
		if last.TickMs.P99 > budget {
			last.Figures[agentsThatFit] = 0
		}
		s.report(last)
	}
	return nil
}

// largestWithin looks for the most agents whose p99 is within a budget in milliseconds, starting
// from an earlier run. It returns the largest run that was, and not an estimate; if none was, the last.
func largestWithin(budget float64, last Result, measure func(agents int) (Result, error)) (Result, error) {
	const (
		aim, closeEnough, nearEnough = 0.93, 0.85, 0.75 // shares of the budget; the last does once the usual probes are spent
		usualProbes, mostProbes      = 3, 10
		longestStride                = 32
	)
	var best Result
	for probes := 0; ; probes++ {
		if last.TickMs.P99 <= budget && last.Agents > best.Agents {
			best = last
		}
		found := best.Agents > 0
		if found && (best.TickMs.P99 >= closeEnough*budget || probes >= usualProbes && best.TickMs.P99 >= nearEnough*budget) || probes == mostProbes {
			break
		}
		guess := float64(last.Agents) * min(aim*budget/last.TickMs.P99, longestStride)
		agents := int(min(max(guess, 1), kernel.MaxAgents))
		if agents > 10_000 {
			agents -= agents % 1000
		}
		var err error
		if last, err = measure(agents); err != nil {
			return last, err
		}
	}
	if best.Agents == 0 {
		return last, nil
	}
	return best, nil
}
