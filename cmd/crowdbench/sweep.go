package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/throng/throng/scenario"
)

type sweepCmd struct {
	Scenarios []string  `arg:"" help:"Scenario files, folders of them, or built-in names."`
	Skip      []string  `placeholder:"NAME" help:"Leave out the scenarios with these names."`
	Seeds     uint64    `placeholder:"N" help:"Also run under N other seeds."`
	Hz        []float32 `placeholder:"RATE" help:"Also run at these tick rates."`
	Mirror    bool      `help:"Also run mirrored."`
	Turn      bool      `help:"Also run turned by one, two and three quarters."`
	ExtraTime float32   `placeholder:"SHARE" default:"0.25" help:"How much more time the varied runs get (default: ${default})."`
	Failures  bool      `help:"Print only the runs that fail."`
	Pictures  string    `placeholder:"DIR" help:"Draw the last tick of each run that fails."`
	Jobs      int       `placeholder:"N" help:"Runs at once (default: one for each core)."`
}

// trial is one run of a sweep.
type trial struct {
	name     string
	scenario *scenario.Scenario
	variant  variant
	done     chan []scenario.Result
}

type variant struct {
	name string
	scenario.Variation
}

func (c *sweepCmd) Validate() error {
	for _, hz := range c.Hz {
		if !(hz >= 1 && hz <= 1000) {
			return fmt.Errorf("--hz must be from 1 to 1000, not %v", hz)
		}
	}
	if !(c.ExtraTime >= 0 && c.ExtraTime <= 100) || c.Jobs < 0 || c.Seeds > 10_000 {
		return errors.New("--extra-time must be from 0 to 100, --seeds at most 10000, and --jobs 0 or more")
	}
	return nil
}

func (c *sweepCmd) Run(ctx context.Context, to *console) error {
	trials, err := c.plan(to)
	if err != nil {
		return err
	}
	if c.Pictures != "" {
		if err := os.MkdirAll(c.Pictures, 0o777); err != nil {
			return fmt.Errorf("--pictures: %w", err)
		}
	}
	jobs, ctx := errgroup.WithContext(ctx)
	jobs.SetLimit(1 + cmp.Or(c.Jobs, runtime.GOMAXPROCS(0)))
	failed := 0
	jobs.Go(func() error { // prints in order, as the runs finish
		for _, t := range trials {
			select {
			case results := <-t.done:
				if !scenario.Passed(results) {
					failed++
				}
				c.print(to, t, results)
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	for _, t := range trials {
		jobs.Go(func() error { return c.try(ctx, t) })
	}
	if err := jobs.Wait(); err != nil {
		return err
	}
	if failed > 0 {
		return fmt.Errorf("%d of %s %w", failed, count(len(trials), "run"), errFailed)
	}
	_, err = fmt.Fprintf(to.out, "%s passed\n", count(len(trials), "run"))
	return err
}

// plan loads every scenario, so that a faulty one is found before the first run.
func (c *sweepCmd) plan(to *console) ([]trial, error) {
	var trials []trial
	for _, path := range expandFolders(c.Scenarios) {
		name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		if slices.Contains(c.Skip, name) {
			continue
		}
		s, err := openScenario(path, to)
		if err != nil {
			return nil, err
		}
		for _, v := range c.variations() {
			trials = append(trials, trial{name, s, v, make(chan []scenario.Result, 1)})
		}
	}
	if len(trials) == 0 {
		return nil, errors.New("there is no scenario to run")
	}
	return trials, nil
}

func expandFolders(names []string) []string {
	var paths []string
	for _, name := range names {
		entries, err := os.ReadDir(name)
		if err != nil {
			paths = append(paths, name)
		}
		for _, entry := range entries {
			if strings.EqualFold(filepath.Ext(entry.Name()), ".toml") {
				paths = append(paths, filepath.Join(name, entry.Name()))
			}
		}
	}
	return paths
}

// variations are the scenario as written, and then one change at a time.
func (c *sweepCmd) variations() []variant {
	all := []variant{{name: "as-is"}}
	add := func(name string, v scenario.Variation) {
		v.ExtraTime = c.ExtraTime
		all = append(all, variant{name, v})
	}
	for i := range c.Seeds {
		add(fmt.Sprintf("seed+%d", i+1), scenario.Variation{Seed: i + 1})
	}
	for _, hz := range c.Hz {
		add(fmt.Sprintf("%vHz", hz), scenario.Variation{Hz: hz})
	}
	if c.Mirror {
		add("mirror", scenario.Variation{Mirror: true})
	}
	for turns := 1; c.Turn && turns <= 3; turns++ {
		add(fmt.Sprintf("turn%d", 90*turns), scenario.Variation{Turns: turns})
	}
	return all
}

func (c *sweepCmd) try(ctx context.Context, t trial) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s, err := t.scenario.Vary(t.variant.Variation)
	if err != nil {
		return err
	}
	run, err := s.Start(scenario.Options{Workers: 1})
	if err != nil {
		return err
	}
	defer run.Close()
	results, err := run.Check(ctx)
	if err == nil && c.Pictures != "" && !scenario.Passed(results) {
		err = savePicture(run, filepath.Join(c.Pictures, t.name+"-"+t.variant.name+".png"))
	}
	if err == nil {
		t.done <- results
	}
	return err
}

func savePicture(run *scenario.Run, path string) error {
	var files outputs
	defer files.discard()
	file, err := files.create("--pictures", path)
	if err == nil {
		err = writePicture(file, run)
	}
	if err != nil {
		return err
	}
	return files.commit()
}

// print gives a run one line, of "name value/limit", and each failure another below it.
func (c *sweepCmd) print(to *console, t trial, results []scenario.Result) {
	outcome := "ok"
	var line, notes strings.Builder
	for _, r := range results {
		label := strings.TrimPrefix(r.Label(), "max_")
		if !r.Passed {
			outcome, label = "FAIL", "!"+label
			if r.Note != "" {
				fmt.Fprintf(&notes, "       %s: %s\n", r.Label(), r.Note)
			}
		}
		if !r.Passed || !r.Rule {
			fmt.Fprintf(&line, "  %s %s%s", label, r.Measured(), strings.NewReplacer("in ", " in ", " ", "").Replace(r.Limit()))
		}
	}
	if outcome != "ok" || !c.Failures {
		fmt.Fprintf(to.out, "%-4s %-17s %-7s%s\n%s", outcome, t.name, t.variant.name, &line, &notes)
	}
}
