package perf

import (
	"runtime"
	"slices"
	"time"

	"github.com/throng/throng/kernel"
)

// Timing sums up some ticks. Scripts depend on its JSON names.
type Timing struct {
	TimedTicks int `json:"timed_ticks"`
	// NsPerAgentTick is wall time over the live agents of each tick, asleep or not.
	NsPerAgentTick float64            `json:"ns_per_agent_tick"`
	TickMs         Spread             `json:"tick_ms"`
	StageMs        map[string]float64 `json:"stage_ms"` // means
	Stages         []string           `json:"-"`        // the keys of StageMs in the tick's order
	// SerialShare is the share of the time that more workers would not shorten.
	// The fewer workers there were, the smaller it looks: compare it at one.
	SerialShare   float64 `json:"serial_share"`
	AllocsPerTick float64 `json:"allocs_per_tick"`
}

// Spread describes a set of times. A percentile is the least time that so many did not exceed.
type Spread struct {
	Mean float64 `json:"mean"`
	P50  float64 `json:"p50"`
	P99  float64 `json:"p99"`
	Max  float64 `json:"max"`
}

// Stopwatch times ticks and counts their allocations, and nothing that happens between them.
// The zero value is ready.
type Stopwatch struct {
	ticks           []time.Duration
	total, parallel time.Duration
	stages          []kernel.StageTime // summed
	agentTicks      int64
	allocs          uint64
	memory          runtime.MemStats
}

// Time measures a call of step, which must step world once and may give orders or edit the map first.
func (w *Stopwatch) Time(world *kernel.World, step func() error) error {
	w.agentTicks += int64(world.Len())
	before := w.mallocs()
	start := time.Now()
	err := step()
	took := time.Since(start)
	w.allocs += w.mallocs() - before
	timings := world.Timings()
	w.ticks, w.total, w.parallel = append(w.ticks, took), w.total+took, w.parallel+timings.Parallel
	for i, stage := range timings.Stages {
		if i == len(w.stages) {
			w.stages = append(w.stages, kernel.StageTime{Name: stage.Name})
		}
		w.stages[i].Time += stage.Time
	}
	return err
}

// mallocs is exact, which runtime/metrics is not.
func (w *Stopwatch) mallocs() uint64 {
	runtime.ReadMemStats(&w.memory)
	return w.memory.Mallocs
}

// Timing sums up the ticks so far.
func (w *Stopwatch) Timing() Timing {
	t := Timing{TimedTicks: len(w.ticks), StageMs: map[string]float64{}}
	if len(w.ticks) == 0 {
		return t
	}
	count := float64(len(w.ticks))
	t.NsPerAgentTick = float64(w.total) / float64(max(w.agentTicks, 1))
	t.TickMs = spreadOf(w.ticks)
	t.SerialShare = kernel.Timings{Total: w.total, Parallel: w.parallel}.SerialShare()
	t.AllocsPerTick = float64(w.allocs) / count
	for _, stage := range w.stages {
		t.Stages, t.StageMs[stage.Name] = append(t.Stages, stage.Name), milliseconds(stage.Time)/count
	}
	return t
}

// spreadOf sorts times, and describes them in milliseconds.
func spreadOf(times []time.Duration) Spread {
	slices.Sort(times)
	percentile := func(percent int64) float64 { return milliseconds(times[(int64(len(times))*percent+99)/100-1]) }
	var total time.Duration
	for _, t := range times {
		total += t
	}
	return Spread{Mean: milliseconds(total) / float64(len(times)), P50: percentile(50), P99: percentile(99), Max: percentile(100)}
}

// bestOf returns the least time that a few calls take.
func bestOf(call func()) time.Duration {
	best := time.Hour
	for range 5 {
		start := time.Now()
		call()
		best = min(best, time.Since(start))
	}
	return best
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// liveHeap returns the bytes that are still in use.
func liveHeap() float64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc)
}
