package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/throng/throng/isa"
	"github.com/throng/throng/perf"
)

type benchCmd struct {
	Names      []string  `arg:"" optional:"" name:"name" help:"Benchmarks to run (default: those marked *)."`
	All        bool      `help:"Run every benchmark."`
	Agents     []int     `placeholder:"N" help:"Agent counts to sweep."`
	Workers    []int     `placeholder:"N" help:"Worker counts to sweep."`
	ISA        []isa.Set `name:"isa" placeholder:"NAME" help:"Back ends to sweep: auto, avx512, avx2, neon or portable."`
	Crowd      bool      `help:"Run the scenes on the plane in the crowd model, and not as plain ORCA."`
	Map        string    `placeholder:"FILE.map" help:"A Moving AI map for orders and vast (default: a generated one)."`
	Ticks      int       `placeholder:"N" help:"Ticks to time in each run (default: 100, or fewer of a large crowd)."`
	Count      int       `placeholder:"N" help:"Go through it all N times, as benchstat needs."`
	JSON       bool      `xor:"format" help:"Print one JSON object."`
	Benchstat  bool      `xor:"format" help:"Print in the form of go test -bench."`
	Profile    string    `placeholder:"KIND" help:"Profile the timed ticks: ${profiles}."`
	ProfileDir string    `placeholder:"DIR" default:"." help:"Where each run gets a folder for its profile."`
	reportFlags
}

// Help is what kong shows under the command's summary.
func (*benchCmd) Help() string {
	var text strings.Builder
	for _, b := range perf.Benchmarks() {
		if slices.Contains(perf.Usual(), b.Name) {
			b.Name += " *"
		}
		fmt.Fprintf(&text, "  %-13s %s\n", b.Name, b.About)
	}
	return "The benchmarks:\n\n" + text.String()
}

func (c *benchCmd) Run(ctx context.Context, to *console) error {
	if c.All {
		for _, b := range perf.Benchmarks() {
			c.Names = append(c.Names, b.Name)
		}
	}
	options := perf.Options{
		Names: c.Names, Agents: c.Agents, Workers: c.Workers, ISAs: c.ISA, Crowd: c.Crowd, Map: c.Map, Ticks: c.Ticks, Count: c.Count,
	}
	if err := options.Check(); err != nil {
		return err
	}
	if _, err := newProfiler(c.Profile, c.ProfileDir); err != nil {
		return err
	}
	if c.Profile != "" {
		options.Timed = c.startProfile
	}
	var files outputs
	defer files.discard()
	writeReport, err := c.prepare(&files, to)
	if err != nil {
		return err
	}
	if c.NoRun {
		return writeReport(perf.Summary{})
	}
	// The bar is drawn between runs only, so that it takes nothing from them.
	bar := to.progress(1, "")
	options.Starting = func(s perf.Setup) { bar.Describe(runName(s)) }

	summary := perf.Summary{Machine: perf.ThisMachine(), Results: []perf.Result{}}
	var format perf.Format = perf.Table{}
	if c.Benchstat {
		format = perf.Benchstat{}
	}
	var printErr error
	show := func(line string) {
		_ = bar.Clear() // A bar that cannot be drawn is no reason to stop.
		if !c.JSON && printErr == nil {
			_, printErr = fmt.Fprintln(to.out, line)
		}
	}
	show(format.Header(summary.Machine))
	err = perf.Run(ctx, options, func(r perf.Result) {
		summary.Results = append(summary.Results, r)
		show(format.Line(r))
	})
	_ = bar.Clear()
	if summary.Interrupted = errors.Is(err, context.Canceled); c.JSON && (err == nil || summary.Interrupted) {
		printErr = to.json(summary)
	}
	if err == nil || summary.Interrupted {
		err = errors.Join(err, writeReport(summary))
	}
	return errors.Join(err, printErr)
}

func (c *benchCmd) startProfile(s perf.Setup) (stop func(), err error) {
	p, err := newProfiler(c.Profile, filepath.Join(c.ProfileDir, runName(s)))
	if err != nil {
		return nil, err
	}
	p.start()
	return p.stop, nil
}

func runName(s perf.Setup) string {
	if s.Agents > 0 {
		s.Name += fmt.Sprint("-", s.Agents)
	}
	return fmt.Sprintf("%s-%v-w%d", s.Name, s.ISA, s.Workers)
}
