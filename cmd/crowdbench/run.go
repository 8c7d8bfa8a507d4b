package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"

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
	Save       string  `placeholder:"FILE" help:"Write a snapshot of the last tick."`
	Resume     string  `placeholder:"FILE" help:"Go on from a snapshot that --save wrote of this scenario."`
	Profile    string  `placeholder:"KIND" help:"Profile the timed ticks: ${profiles}."`
	ProfileDir string  `placeholder:"DIR" default:"." help:"Where the profile goes."`
}

func (f *runFlags) check(first, ticks int) error {
	switch {
	case ticks < 0:
		return fmt.Errorf("--ticks must be 0 or more, not %d", ticks)
	case ticks < first:
		return fmt.Errorf("--resume: %s is at tick %d, and the run ends at tick %d: raise --ticks", f.Resume, first, ticks)
	case f.Warmup < 0:
		return fmt.Errorf("--warmup must be 0 or more, not %d", f.Warmup)
	case f.Warmup > 0 && f.Warmup >= ticks-first:
		return fmt.Errorf("--warmup %d leaves none of the %d ticks to time; it counts as part of --ticks", f.Warmup, ticks-first)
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
	run                      *scenario.Run
	monitor                  *scenario.Monitor // nil with --no-check
	watch                    perf.Stopwatch
	profiler                 *profiler
	trace, picture, snapshot *output // nil unless asked for
}

func (f *runFlags) run(ctx context.Context, to *console, s *scenario.Scenario) (err error) {
	ticks := *cmp.Or(f.Ticks, &s.Ticks)
	from := new(kernel.Snapshot)
	if f.Resume != "" {
		if from, err = kernel.LoadSnapshot(f.Resume); err != nil {
			return fmt.Errorf("--resume: %w", err)
		}
	}
	if err := f.check(int(min(from.Tick(), math.MaxInt32)), ticks); err != nil {
		return err
	}
	session := session{runFlags: f}
	files := outputs{inputs: s.Files}
	defer files.discard()
	if session.snapshot, err = files.create("--save", f.Save); err != nil {
		return err
	}
	files.inputs = append(slices.Clip(files.inputs), f.Resume) // which only --save may replace
	if session.trace, err = files.create("--trace", f.Trace); err != nil {
		return err
	}
	if session.picture, err = files.create("--png", f.PNG); err != nil {
		return err
	}
	if session.profiler, err = newProfiler(f.Profile, f.ProfileDir); err != nil {
		return err
	}
	if session.run, err = f.start(s, from); err != nil {
		return err
	}
	defer session.run.Close()

	report := newReport(s.Name, session.run)
	if err := session.play(ctx, to, ticks, s.Name); err != nil {
		return err
	}
	report.finish(&session, ticks)
	if session.picture != nil {
		err = writePicture(session.picture, session.run)
	}
	if err == nil && session.snapshot != nil {
		err = writeSnapshot(session.snapshot, session.run)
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
	if f.Save != "" && ticks < s.Ticks { // The expectations are for the run that resumes it to meet.
		return nil
	}
	return report.verdict()
}

func (f *runFlags) start(s *scenario.Scenario, from *kernel.Snapshot) (*scenario.Run, error) {
	options := scenario.Options{Workers: f.Workers, ISA: f.ISA}
	if f.Resume == "" {
		return s.Start(options)
	}
	run, err := s.Resume(from, options)
	if err == nil && !run.Watched() && !f.NoCheck {
		run.Close()
		err = errors.New("it was saved with --no-check, so the expectations cannot be judged: resume it with --no-check too")
	}
	if err != nil {
		return nil, fmt.Errorf("--resume: %s: %w", f.Resume, err)
	}
	if f.NoCheck {
		run.Unwatch()
	}
	return run, nil
}

func writeSnapshot(to io.Writer, run *scenario.Run) error {
	var snapshot kernel.Snapshot
	if err := run.Save(&snapshot); err != nil {
		return err
	}
	_, err := snapshot.WriteTo(to)
	return err
}

// play runs until the last tick or an interrupt.
func (s *session) play(ctx context.Context, to *console, ticks int, name string) error {
	first := s.run.Tick()
	bar := to.progress(ticks-first, filepath.Base(name))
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
	for tick := first; ; tick++ {
		if s.trace != nil && tick%s.TraceEvery == 0 {
			if err := s.run.WriteTrace(s.trace); err != nil {
				return err
			}
		}
		if tick == ticks || ctx.Err() != nil {
			return nil
		}
		if tick == first+s.Warmup {
			s.profiler.start()
		}
		if err := s.step(tick >= first+s.Warmup); err != nil {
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
