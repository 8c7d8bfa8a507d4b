package kernel

import (
	"context"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/throng/throng/soa"
)

// planTick lists the built-in stages. The game's own go before the last.
func (w *World) planTick() {
	w.appendStage("emerge", w.leaveLinks)
	w.appendStage("orders", w.applyOrders())
	w.appendStage("terrain", w.findBuried())
	w.appendStage("traffic", w.watchTraffic())
	w.appendStage("route", w.route())
	w.appendStage("prefer", w.prefer())
	w.appendStage("enter", w.enterLinks())
	w.appendStage("bin", w.motion.bin)
	w.appendStage("avoid", w.motion.avoid)
	w.appendStage("move", func() {
		w.motion.move()
		w.confineBuried()
		w.agentIndex().Moved()
	})
	w.appendStage("arrive", w.arrive())
	w.appendStage("publish", w.publishFrames)
	w.added = nil
}

// Step advances the World by one tick. Each stage runs under the pprof label "stage",
// and the calling goroutine is left with no label.
//
// A panic in a stage, on any worker, closes the World and goes on from Step, as an error that
// holds the cause and its stack. Step also panics on a closed World, and during another Step.
func (w *World) Step() {
	w.mustBeBetweenSteps("Step")
	if w.closed {
		panic(ErrClosed)
	}
	if w.journal != nil {
		w.tellStepping()
	}
	defer w.leaveStep(w.tick)
	w.events = w.events[:0]
	for i := range w.stages {
		w.runStage(i)
	}
	w.tick++
}

func (w *World) runStage(i int) {
	w.access = inHandler
	w.pool.Label(w.stages[i].label)
	start, parallel := time.Now(), w.pool.Parallel()
	w.stages[i].run()
	w.times[i].Time, w.times[i].Parallel = time.Since(start), w.pool.Parallel()-parallel
}

func (w *World) leaveStep(startTick uint64) {
	w.access = betweenSteps
	w.pool.Label(context.Background())
	if w.tick == startTick { // a panic has left the tick half done
		w.broken = true
		w.Close()
	} else if w.journal != nil {
		w.tellStepped()
	}
}

func (w *World) mustBeBetweenSteps(call string) {
	if w.access != betweenSteps {
		panic("kernel: " + call + " called during Step")
	}
}

// schedule is the stages of a tick, in order.
type schedule struct {
	stages []stage
	times  []StageTime
	added  []string // the names of those that a new World lacks
}

type stage struct {
	run   func()
	label context.Context // built once, because pprof.Do allocates
}

func (s *schedule) appendStage(name string, run func()) { s.insertStage(len(s.stages), name, run) }

func (s *schedule) insertStage(at int, name string, run func()) {
	label := pprof.WithLabels(context.Background(), pprof.Labels("stage", name))
	s.stages = slices.Insert(s.stages, at, stage{run, label})
	s.times = slices.Insert(s.times, at, StageTime{Name: name})
	s.added = append(s.added, name)
}

// AddedStages names the stages that the game has added, itself or by way of influence maps and guides.
func (w *World) AddedStages() []string { return slices.Clone(w.added) }

// rowsPerChunk ignores the number of workers, so that it cannot change a result.
const rowsPerChunk = 1024

// span is the rows [lo, hi) of a parallel job, and who is running them.
type span struct{ lo, hi, chunk, worker int }

// overRows returns a function that runs job over all rows in parallel.
// Building it allocates; calling it does not.
func (w *World) overRows(job func(span)) func() { return w.overChunks(rowsPerChunk, job) }

func (w *World) overChunks(size int, job func(span)) func() {
	onChunk := func(chunk, worker int) {
		lo, hi := soa.Span(chunk, size, w.Len())
		job(span{lo, hi, chunk, worker})
	}
	return func() { w.pool.For(soa.Chunks(w.Len(), size), onChunk) }
}

// StageTime is the wall time of one stage.
type StageTime struct {
	Name     string
	Time     time.Duration
	Parallel time.Duration // the part of Time that workers can share
}

// Timings is where the time of a step went.
type Timings struct {
	Total    time.Duration
	Parallel time.Duration // the part of Total that workers can share
	Stages   []StageTime   // in the order they ran; valid until the next Step
}

// SerialShare returns the share of the step that more workers would not shorten.
func (t Timings) SerialShare() float64 {
	if t.Total == 0 {
		return 0
	}
	return 1 - float64(t.Parallel)/float64(t.Total)
}

// Timings returns the times of the last step.
func (w *World) Timings() Timings {
	t := Timings{Stages: w.times}
	for _, s := range w.times {
		t.Total += s.Time
		t.Parallel += s.Parallel
	}
	return t
}
