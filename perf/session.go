package perf

import (
	"cmp"
	"context"
	"runtime"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/scenario"
)

// usualTicks is the fewest ticks whose p99 is not simply the slowest.
const usualTicks = 100

// session is one call of Run.
type session struct {
	Options
	ctx    context.Context
	report func(Result)
	alone  map[Setup]float64 // the mean tick of each run so far that had one worker
}

// trial is a World at tick 0 and the way to measure it.
type trial struct {
	world         *kernel.World
	warmup, ticks int
	step          func() error // nil: just world.Step
	after         func()       // if set, runs untimed after each tick
}

// measure builds a trial, warms it up, times it and closes it.
func (s *session) measure(setup Setup, build func() (trial, error)) (Result, error) {
	if s.Starting != nil {
		s.Starting(setup)
	}
	heapBefore := liveHeap()
	t, err := build()
	if t.world != nil {
		defer t.world.Close()
	}
	if err != nil {
		return Result{}, err
	}
	runtime.GC() // The garbage of building is not the ticks' to collect.
	if t.step == nil {
		t.step = func() error { t.world.Step(); return nil }
	}
	setup.Agents, setup.Model = t.world.Len(), t.world.Config().Model
	if err := t.repeat(s.ctx, t.warmup, t.step); err != nil {
		return Result{}, err
	}
	timing, err := s.time(setup, &t)
	bytes := (liveHeap() - heapBefore) / float64(setup.Agents)
	return Result{Setup: setup, Timing: timing, BytesPerAgent: bytes}, err
}

func (s *session) time(setup Setup, t *trial) (Timing, error) {
	if s.Timed != nil {
		stop, err := s.Timed(setup)
		if err != nil {
			return Timing{}, err
		}
		defer stop()
	}
	var watch Stopwatch
	err := t.repeat(s.ctx, cmp.Or(s.Ticks, t.ticks), func() error { return watch.Time(t.world, t.step) })
	return watch.Timing(), err
}

func (t *trial) repeat(ctx context.Context, ticks int, tick func() error) error {
	for range ticks {
		if err := cmp.Or(ctx.Err(), tick()); err != nil {
			return err
		}
		if t.after != nil {
			t.after()
		}
	}
	return nil
}

// publish reports a result, with its speed-up if the same has run on one worker.
func (s *session) publish(r Result, err error) error {
	if err != nil {
		return err
	}
	single := r.Setup
	single.Workers = 1
	if r.Workers == 1 {
		s.alone[single] = r.TickMs.Mean
	} else if mean, known := s.alone[single]; known {
		r.add("speed-up", ratio(mean, r.TickMs.Mean))
	}
	s.report(r)
	return nil
}

// ratio stays finite where the clock is too coarse to see a short tick, since JSON has no infinity.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func (s *session) config(setup Setup) kernel.Config {
	config := kernel.Config{Model: kernel.ORCA, Workers: setup.Workers, ISA: setup.ISA}
	if s.Crowd {
		config.Model = kernel.Crowd
	}
	return config
}

func (s *session) measureScene(scene Scene, setup Setup, ticks int) (Result, error) {
	return s.measure(setup, func() (trial, error) {
		world, err := scene.Start(setup.Agents, s.config(setup))
		return trial{world: world, warmup: scene.Warmup, ticks: ticks}, err
	})
}

func (scene Scene) run(s *session, setup Setup) error {
	const agentTicks, fewestTicks = 32_000_000, 32
	r, err := s.measureScene(scene, setup, min(max(agentTicks/setup.Agents, fewestTicks), usualTicks))
	return s.publish(r, err)
}

// battle times the demo from the moment when the armies meet.
func (s *session) battle(setup Setup) error {
	return s.publish(s.measure(setup, func() (trial, error) { return demoTrial(setup) }))
}

func demoTrial(setup Setup) (trial, error) {
	demo, err := scenario.Builtin(scenario.Demo)
	if err != nil {
		return trial{}, err
	}
	run, err := demo.Start(scenario.Options{Workers: setup.Workers, ISA: setup.ISA})
	if err != nil {
		return trial{}, err
	}
	return trial{world: run.World, warmup: demo.Ticks * 3 / 5, ticks: usualTicks, step: run.Step}, nil
}
