package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"runtime/pprof"

	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/perf"
	"github.com/throng/throng/scenario"
)

type demoCmd struct{ runFlags }

func (c *demoCmd) Run(ctx context.Context, to *console) error {
	s, err := scenario.Builtin(scenario.Demo)
	if err != nil {
		return err
	}
	return c.run(ctx, to, s)
}

type runCmd struct {
	Scenario string `arg:"" help:"A scenario file, or a built-in one: ${builtins}."`
	runFlags
}

func (c *runCmd) Run(ctx context.Context, to *console) error {
	s, err := openScenario(c.Scenario, to)
	if err != nil {
		return err
	}
	return c.run(ctx, to, s)
}

// openScenario takes a bare word for a built-in scenario, unless a file has that name.
func openScenario(name string, to *console) (*scenario.Scenario, error) {
	if info, err := os.Stat(name); (err != nil || info.IsDir()) && filepath.Ext(name) == "" && filepath.Base(name) == name {
		return scenario.Builtin(name)
	}
	s, err := scenario.Load(name)
	if err != nil {
		return nil, err
	}
	for _, warning := range s.Warnings {
		to.warn(fmt.Errorf("warning: %w", warning))
	}
	return s, nil
}

type runFlags struct {
	Ticks      *int    `placeholder:"N" help:"Ticks to run, instead of the scenario's number."`
	Warmup     int     `placeholder:"N" help:"Leave the first N ticks out of the times and the profile."`
	Workers    int     `placeholder:"N" help:"Worker threads (default: one for each core)."`
	ISA        isa.Set `name:"isa" placeholder:"NAME" help:"Back end: auto, avx512, avx2, neon or portable."`
	JSON       bool    `help:"Print the report as one JSON object."`
	NoCheck    bool    `help:"Measure nothing between ticks: no expectations and no rules."`
	Trace      string  `placeholder:"FILE.csv" help:"Write every agent's position, velocity and state."`
	TraceEvery int     `placeholder:"N" default:"1" help:"Trace ticks 0, N, 2N and so on."`
	PNG        string  `placeholder:"FILE" help:"Draw the last tick."`
	Profile    string  `placeholder:"KIND" help:"Profile the timed ticks: ${profiles}."`
	ProfileDir string  `placeholder:"DIR" default:"." help:"Where the profile goes."`
}

func (f *runFlags) check(ticks int) error {
	switch {
	case ticks < 0:
		return fmt.Errorf("--ticks must be 0 or more, not %d", ticks)
	case f.Warmup < 0:
		return fmt.Errorf("--warmup must be 0 or more, not %d", f.Warmup)
	case f.Warmup > 0 && f.Warmup >= ticks:
		return fmt.Errorf("--warmup %d leaves none of the %d ticks to time; it counts as part of --ticks", f.Warmup, ticks)
	case f.Workers < 0 || f.Workers > kernel.MaxWorkers:
		return fmt.Errorf("--workers must be from 1 to %d, not %d", kernel.MaxWorkers, f.Workers)
	case f.TraceEvery < 1:
		return fmt.Errorf("--trace-every must be 1 or more, not %d", f.TraceEvery)
	}
	_, err := f.ISA.Resolve()
	return err
}

// session is one run, with all that watches it.
type session struct {
	*runFlags
	run            *scenario.Run
	monitor        *scenario.Monitor // nil with --no-check
	watch          perf.Stopwatch
	profiler       *profiler
	trace, picture *output // nil unless asked for
}

func (f *runFlags) run(ctx context.Context, to *console, s *scenario.Scenario) (err error) {
	ticks := *cmp.Or(f.Ticks, &s.Ticks)
	if err := f.check(ticks); err != nil {
		return err
	}
	session := session{runFlags: f}
	files := outputs{inputs: s.Files}
	defer files.discard()
	if session.trace, err = files.create("--trace", f.Trace); err != nil {
		return err
	}
	if session.picture, err = files.create("--png", f.PNG); err != nil {
		return err
	}
	if session.profiler, err = newProfiler(f.Profile, f.ProfileDir); err != nil {
		return err
	}
	if session.run, err = s.Start(scenario.Options{Workers: f.Workers, ISA: f.ISA}); err != nil {
		return err
	}
	defer session.run.Close()

	report := newReport(s.Name, session.run.World)
	if err := session.play(ctx, to, ticks, s.Name); err != nil {
		return err
	}
	report.finish(&session, ticks)
	if session.picture != nil {
		err = writePicture(session.picture, session.run)
	}
	if err == nil {
		err = files.commit()
	}
	if err := errors.Join(err, report.write(to, f.JSON)); err != nil {
		return err
	}
	if report.Interrupted {
		return ctx.Err()
	}
	return report.verdict()
}

// play runs until the last tick or an interrupt.
func (s *session) play(ctx context.Context, to *console, ticks int, name string) error {
	bar := to.progress(ticks, filepath.Base(name))
	defer func() { _ = bar.Finish() }()
	defer s.profiler.stop()
	if !s.NoCheck {
		s.monitor = s.run.Watch()
	}
	if s.trace != nil {
		if _, err := io.WriteString(s.trace, scenario.TraceHeader); err != nil {
			return err
		}
	}
	untimed := pprof.WithLabels(ctx, pprof.Labels("stage", "untimed"))
	for tick := 0; ; tick++ {
		if s.trace != nil && tick%s.TraceEvery == 0 {
			if err := s.run.WriteTrace(s.trace); err != nil {
				return err
			}
		}
		if tick == ticks || ctx.Err() != nil {
			return nil
		}
		if tick == s.Warmup {
			s.profiler.start()
		}
		if err := s.step(tick >= s.Warmup); err != nil {
			return err
		}
		pprof.SetGoroutineLabels(untimed)
		if s.monitor != nil {
			s.monitor.Observe()
		}
		_ = bar.Add(1) // A bar that cannot be drawn is no reason to stop.
	}
}

func (s *session) step(timed bool) error {
	if !timed {
		return s.run.Step()
	}
	return s.watch.Time(s.run.World, s.run.Step)
}

func writePicture(to io.Writer, run *scenario.Run) error {
	picture, err := run.Picture()
	if err != nil {
		return err
	}
	return png.Encode(to, picture)
}
