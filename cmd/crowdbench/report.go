package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/perf"
	"github.com/throng/throng/scenario"
)

// report is what run prints. Scripts depend on its JSON names.
type report struct {
	Scenario string         `json:"scenario"`
	Model    kernel.Model   `json:"model"`
	Dt       float32        `json:"dt"`
	Ticks    int            `json:"ticks"`
	Agents   int            `json:"agents"`
	States   map[string]int `json:"states"`
	Workers  int            `json:"workers"`
	ISA      isa.Set        `json:"isa"`
	Hash     string         `json:"hash"`
	perf.Timing
	Expectations []scenario.Result `json:"expectations"`
	Passed       bool              `json:"passed"`
	Interrupted  bool              `json:"interrupted,omitempty"`
	Profile      string            `json:"profile,omitempty"`
}

func newReport(name string, run *scenario.Run) *report {
	config, agents := run.World.Config(), 0
	for _, group := range run.Groups() {
		agents += group.Size
	}
	return &report{
		Scenario: name, Model: config.Model, Dt: config.Dt, Agents: agents, Workers: config.Workers, ISA: config.ISA,
		States: map[string]int{}, Expectations: []scenario.Result{},
	}
}

func (r *report) finish(s *session, plannedTicks int) {
	r.Ticks, r.Hash = s.run.Tick(), s.run.Hash()
	r.Interrupted = r.Ticks < plannedTicks
	for _, state := range s.run.World.View().State {
		r.States[state.String()]++
	}
	if gone := r.Agents - s.run.World.Len(); gone > 0 {
		r.States["exited"] = gone
	}
	r.Timing = s.watch.Timing()
	if s.monitor != nil {
		r.Expectations = s.monitor.Results()
	}
	r.Passed = scenario.Passed(r.Expectations) && !r.Interrupted
	if s.profiler.running != nil {
		r.Profile = s.profiler.path()
	}
}

func (r *report) verdict() error {
	var failed []string
	for _, result := range r.Expectations {
		if !result.Passed {
			failed = append(failed, result.Label())
		}
	}
	if failed == nil {
		return nil
	}
	return fmt.Errorf("%s: %s %w", r.Scenario, strings.Join(failed, ", "), errFailed)
}

func (r *report) write(to *console, asJSON bool) error {
	if asJSON {
		return to.json(r)
	}
	out := tabwriter.NewWriter(to.out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "%s: %s, %s of %v s, %v model, %v, %s\n\n", r.Scenario,
		count(r.Agents, "agent"), count(r.Ticks, "tick"), r.Dt, r.Model, r.ISA, count(r.Workers, "worker"))
	if r.TimedTicks > 0 {
		r.writeTimes(out)
	}
	var states []string
	for _, state := range slices.Sorted(maps.Keys(r.States)) {
		states = append(states, fmt.Sprint(r.States[state], " ", state))
	}
	fmt.Fprintf(out, "at the end\t%s\nhash\t%s\n", strings.Join(states, ", "), r.Hash)
	if r.Profile != "" {
		fmt.Fprintf(out, "profile\t%s\n", r.Profile)
	}
	if len(r.Expectations) > 0 {
		fmt.Fprint(out, "\nmeasure\tvalue\tlimit\t\t\n")
	}
	for _, result := range r.Expectations {
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%s\n", result.Label(), result.Measured(), result.Limit(), mark(result), result.Note)
	}
	return out.Flush()
}

func (r *report) writeTimes(out io.Writer) {
	fmt.Fprint(out, "stage\tms per tick\t\n")
	for _, name := range r.Stages {
		const barWidth = 30
		share := r.StageMs[name] / max(r.TickMs.Mean, 1e-9)
		fmt.Fprintf(out, "%s\t%8.3f\t%3.0f%% %s\n", name, r.StageMs[name], 100*share, strings.Repeat("#", int(share*barWidth+0.5)))
	}
	fmt.Fprintf(out, "\ntick\tp50 %.3f ms, p99 %.3f ms, max %.3f ms; %.1f times real time\n",
		r.TickMs.P50, r.TickMs.P99, r.TickMs.Max, 1000*float64(r.Dt)/r.TickMs.Mean)
	fmt.Fprintf(out, "cost\t%.1f ns per agent-tick, %.3g allocations per tick, over %s\n",
		r.NsPerAgentTick, r.AllocsPerTick, count(r.TimedTicks, "timed tick"))
}

func mark(result scenario.Result) string {
	switch {
	case !result.Passed:
		return "FAIL"
	case result.Limit() == "":
		return ""
	default:
		return "ok"
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
