package main

import (
	"runtime"
	"slices"
	"time"

	"github.com/throng/throng/kernel"
	"github.com/throng/throng/scenario"
)

// stopwatch times ticks and counts their allocations, and nothing that happens between them.
type stopwatch struct {
	ticks      []time.Duration
	total      time.Duration
	stages     []kernel.StageTime // summed
	agentTicks int64
	allocs     uint64
	memory     runtime.MemStats
}

func (w *stopwatch) step(run *scenario.Run, timed bool) error {
	if !timed {
		return run.Step()
	}
	w.agentTicks += int64(run.World.Len())
	before := w.mallocs()
	start := time.Now()
	err := run.Step()
	took := time.Since(start)
	w.allocs += w.mallocs() - before
	w.ticks, w.total = append(w.ticks, took), w.total+took
	for i, stage := range run.World.Timings().Stages {
		if i == len(w.stages) {
			w.stages = append(w.stages, kernel.StageTime{Name: stage.Name})
		}
		w.stages[i].Time += stage.Time
	}
	return err
}

// mallocs is exact, which runtime/metrics is not.
func (w *stopwatch) mallocs() uint64 {
	runtime.ReadMemStats(&w.memory)
	return w.memory.Mallocs
}

// percentile returns the time that the given percentage of ticks did not exceed, in milliseconds.
func (w *stopwatch) percentile(percent int64) float64 {
	if len(w.ticks) == 0 {
		return 0
	}
	slices.Sort(w.ticks)
	return milliseconds(w.ticks[(int64(len(w.ticks))*percent+99)/100-1])
}

func (w *stopwatch) perTick(sum float64) float64 { return sum / float64(max(len(w.ticks), 1)) }

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
