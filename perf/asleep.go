package perf

import (
	"errors"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// asleep times Uniform in the crowd model with all but one agent at rest, and sets its mean
// tick against that of the same crowd on the move. The one walks through the others.
func (s *session) asleep(setup Setup) error {
	resting := false
	build := func() (trial, error) {
		world, err := Uniform.Start(setup.Agents, kernel.Config{Workers: setup.Workers, ISA: setup.ISA})
		if err == nil && resting {
			ids := world.View().IDs
			err = errors.Join(world.Move(ids, kernel.Stop()), world.Move(ids[:1], kernel.Drive(geom.V(1, 1))))
		}
		return trial{world: world, warmup: Uniform.Warmup, ticks: usualTicks}, err
	}
	moving, err := s.measure(setup, build)
	if err != nil {
		return err
	}
	resting = true
	r, err := s.measure(setup, build)
	r.add("of-moving", ratio(r.NsPerAgentTick, moving.NsPerAgentTick))
	return s.publish(r, err)
}
