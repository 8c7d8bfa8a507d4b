package perf

import (
	"github.com/throng/throng/boids"
	"github.com/throng/throng/kernel"
)

// boids times Uniform as one flock with the usual rules, and sets its median tick against plain ORCA's.
func (s *session) boids(setup Setup) error {
	config := kernel.Config{Model: kernel.ORCA, Workers: setup.Workers, ISA: setup.ISA}
	build := func() (trial, error) {
		world, err := Uniform.Start(setup.Agents, config)
		if err == nil && config.Model == kernel.Boids {
			err = flockAll(world)
		}
		return trial{world: world, warmup: Uniform.Warmup, ticks: usualTicks}, err
	}
	plain, err := s.measure(setup, build)
	if err != nil {
		return err
	}
	config.Model = kernel.Boids
	r, err := s.measure(setup, build)
	r.add("of-orca", ratio(r.TickMs.P50, plain.TickMs.P50))
	return s.publish(r, err)
}

func flockAll(world *kernel.World) error {
	flock, err := world.NewFlock(boids.Usual(Radius))
	for _, id := range world.View().IDs {
		if err == nil {
			err = world.SetFlock(id, flock)
		}
	}
	return err
}
