package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/replay"
	"github.com/throng/throng/scenario"
)

// scenarioLabel begins the label of a replay that this program has recorded. The scenario's name follows.
const scenarioLabel = "crowdbench scenario "

type machineFlags struct {
	Workers int     `placeholder:"N" help:"Worker threads (default: one for each core)."`
	ISA     isa.Set `name:"isa" placeholder:"NAME" help:"Back end: auto, avx512, avx2, neon or portable."`
}

func (f machineFlags) start(s *scenario.Scenario) (*scenario.Run, error) {
	return s.Start(scenario.Options{Workers: f.Workers, ISA: f.ISA})
}

type recordCmd struct {
	Scenario      string `arg:"" help:"A scenario file, or a built-in one: ${builtins}."`
	File          string `arg:"" help:"The replay to write."`
	Ticks         *uint  `placeholder:"N" help:"Ticks to run, instead of the scenario's number."`
	SnapshotEvery uint64 `placeholder:"N" help:"Store a snapshot every N ticks, to trace a desync that cannot be reproduced."`
	machineFlags
}

func (c *recordCmd) Run(ctx context.Context, to *console) error {
	s, err := openScenario(c.Scenario, to)
	if err != nil {
		return err
	}
	files := outputs{inputs: s.Files}
	defer files.discard()
	file, err := files.create("the replay", c.File)
	if err != nil {
		return err
	} else if file == nil {
		return errors.New("the replay's name is empty")
	}
	run, err := c.start(s)
	if err != nil {
		return err
	}
	defer run.Close()
	recorder, err := replay.Record(run.World, file, replay.Options{Label: scenarioLabel + c.Scenario, SnapshotEvery: c.SnapshotEvery})
	if err != nil {
		return err
	}
	ticks := s.Ticks
	if c.Ticks != nil {
		ticks = int(*c.Ticks)
	}
	bar := to.progress(ticks, filepath.Base(s.Name))
	for err == nil && run.Tick() < ticks && ctx.Err() == nil && recorder.Err() == nil {
		err = run.Step()
		_ = bar.Add(1) // A bar that cannot be drawn is no reason to stop.
	}
	_ = bar.Finish()
	if err = errors.Join(err, recorder.Close()); err == nil {
		err = files.commit()
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(to.out, "recorded %d ticks in %s; hash %016x\n", run.Tick(), c.File, run.World.Hash())
	return ctx.Err()
}

// playFlags say how to get a World that a replay can be played in.
type playFlags struct {
	Scenario string `placeholder:"FILE" help:"Where the recorded scenario is now. Only one with influence is needed."`
	machineFlags
}

// open tries a bare World first, since most replays need no more.
func (f *playFlags) open(r *replay.Replay, to *console) (*kernel.World, error) {
	name := f.Scenario
	if name == "" {
		w, err := kernel.Open(r.Start(), kernel.Config{Workers: f.Workers, ISA: f.ISA}, nil)
		if err != nil {
			return nil, err
		}
		if err = r.Fits(w); err == nil {
			return w, nil
		}
		w.Close()
		var ours bool
		if name, ours = strings.CutPrefix(r.Label, scenarioLabel); !ours {
			return nil, fmt.Errorf("%w, so only the game that recorded it can play it", err)
		}
	}
	s, err := openScenario(name, to)
	if err != nil {
		return nil, fmt.Errorf("the replay needs its scenario, which --scenario can name: %w", err)
	}
	run, err := f.start(s)
	if err != nil {
		return nil, err
	}
	return run.World, nil
}

func openReplay(path string, to *console) (*replay.Replay, error) {
	r, err := replay.Open(path)
	if err != nil {
		return nil, err
	}
	for _, warning := range r.Warnings() {
		to.warn(fmt.Errorf("warning: %s: %s", path, warning))
	}
	return r, nil
}

type replayCmd struct {
	File  string `arg:"" help:"A replay."`
	Until uint64 `placeholder:"TICK" help:"Stop after this tick."`
	Calls bool   `help:"Print each call."`
	Save  string `placeholder:"FILE" help:"Write a snapshot after the last tick played."`
	playFlags
}

func (c *replayCmd) Run(ctx context.Context, to *console) error {
	r, err := openReplay(c.File, to)
	if err != nil {
		return err
	}
	defer r.Close()
	if c.Until != 0 && (c.Until <= r.First || c.Until > r.Last) {
		return fmt.Errorf("--until %d: the replay goes from tick %d to %d", c.Until, r.First, r.Last)
	}
	files := outputs{inputs: []string{c.File, c.Scenario}}
	defer files.discard()
	save, err := files.create("--save", c.Save)
	if err != nil {
		return err
	}
	w, err := c.open(r, to)
	if err != nil {
		return err
	}
	defer w.Close()
	if err := c.play(ctx, to, r, w); err != nil || save == nil {
		return err
	}
	var snapshot kernel.Snapshot
	if err := w.Save(&snapshot); err != nil {
		return err
	}
	if _, err := snapshot.WriteTo(save); err != nil {
		return err
	}
	return files.commit()
}

func (c *replayCmd) play(ctx context.Context, to *console, r *replay.Replay, w *kernel.World) error {
	player, err := r.Play(w)
	if err != nil {
		return err
	}
	if c.Calls {
		player.OnCall = func(call kernel.Call) { fmt.Fprintf(to.out, "%d: %v\n", w.Tick(), call) }
	}
	bar := to.progress(int(r.Last-r.First), filepath.Base(c.File))
	for err == nil && (c.Until == 0 || w.Tick() != c.Until) {
		if err = ctx.Err(); err == nil {
			err = player.Step()
		}
		_ = bar.Add(1) // As above.
	}
	_ = bar.Finish()
	if _, astray := errors.AsType[*replay.DesyncError](err); astray {
		fmt.Fprintf(to.out, "A is the recording, and B this run\n%v\n", player.Finish())
		return fmt.Errorf("the replay %w to give its recorded hashes", errFailed)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	verdict := "every hash as recorded"
	if !r.Comparable() {
		verdict = fmt.Sprintf("hashes not checked, and %d calls no longer possible", player.Skipped)
	}
	fmt.Fprintf(to.out, "played from tick %d to %d: %s; hash %016x\n", r.First, w.Tick(), verdict, w.Hash())
	return nil
}

type compareCmd struct {
	A string `arg:"" help:"A replay."`
	B string `arg:"" help:"Another of the same game, such as another player's."`
	playFlags
}

func (c *compareCmd) Run(to *console) error {
	a, err := openReplay(c.A, to)
	if err != nil {
		return err
	}
	defer a.Close()
	b, err := openReplay(c.B, to)
	if err != nil {
		return err
	}
	defer b.Close()
	desync, err := replay.Compare(a, b, func(r *replay.Replay) (*kernel.World, error) { return c.open(r, to) })
	if err != nil {
		return fmt.Errorf("%s and %s: %w", c.A, c.B, err)
	}
	if desync != nil {
		fmt.Fprintf(to.out, "A is %s, and B is %s\n%v\n", c.A, c.B, desync)
		return fmt.Errorf("the replays %w to agree", errFailed)
	}
	fmt.Fprintf(to.out, "the replays agree from tick %d to %d\n", max(a.First, b.First), min(a.Last, b.Last))
	return nil
}
