// Package workers is a persistent parallel-for that allocates nothing per job.
package workers

import (
	"context"
	"fmt"
	"runtime/debug"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"time"
)

// Pool is a soa.Runner. Its caller is worker 0, and only one goroutine may call it at a time.
type Pool struct {
	// Written before a job's shares are dealt, and read only by the holder of one of its chunks.
	job   func(chunk, worker int)
	label context.Context

	workers  []worker
	busy     bool
	parallel time.Duration
	failure  atomic.Pointer[PanicError]
	closed   atomic.Bool
	exited   sync.WaitGroup

	_       cacheLine
	round   atomic.Int64 // counts jobs; idle workers watch it
	_       cacheLine
	pending atomic.Int64 // chunks of the current job that are not finished
	_       cacheLine
}

// cacheLine keeps apart what different cores write. CPUs fetch lines of 64 bytes in pairs.
type cacheLine [128]byte

type worker struct {
	// share packs the unclaimed chunks [next, end) as end<<32 | next. A worker is dealt the same
	// part of every job, so that rows stay in its cache from stage to stage.
	share atomic.Uint64
	label context.Context
	waiter
	_ cacheLine
}

// PanicError is what For panics with when a job has panicked.
type PanicError struct {
	Value any    // what the job panicked with
	Stack []byte // the stack of the worker that ran it
}

// Error gives the value and the worker's stack.
func (p *PanicError) Error() string { return fmt.Sprintf("%v\n\n%s", p.Value, p.Stack) }

// Unwrap returns the value if it is an error.
func (p *PanicError) Unwrap() error {
	err, _ := p.Value.(error)
	return err
}

// New starts a pool of n workers, which takes n-1 goroutines.
func New(n int) *Pool {
	p := &Pool{workers: make([]worker, max(n, 1)), label: context.Background()}
	for i := range p.workers {
		p.workers[i].wake = make(chan struct{}, 1)
	}
	for i := 1; i < n; i++ {
		p.exited.Go(func() { p.serve(i) })
	}
	return p
}

// Close ends the goroutines and waits for them. After it, the caller does all the work.
func (p *Pool) Close() {
	p.closed.Store(true)
	p.announce(len(p.workers))
	p.exited.Wait()
}

// Workers returns the size of the pool.
func (p *Pool) Workers() int { return len(p.workers) }

// Label gives the pprof labels of ctx to the caller now, and to each worker that takes a chunk.
func (p *Pool) Label(ctx context.Context) {
	p.label, p.workers[0].label = ctx, ctx
	pprof.SetGoroutineLabels(ctx)
}

// Parallel returns the wall time spent so far in jobs of several chunks, whatever the pool's size.
func (p *Pool) Parallel() time.Duration { return p.parallel }

// For calls job for each chunk in [0, chunks) and returns when all are done.
// If a call panics, the chunks not yet begun are skipped and For panics with a *PanicError.
func (p *Pool) For(chunks int, job func(chunk, worker int)) {
	if chunks <= 0 {
		return
	}
	if p.busy {
		panic("workers: For called from inside a job")
	}
	start := time.Now()
	p.job, p.busy = job, true
	p.pending.Store(int64(chunks))
	hands := min(chunks, len(p.workers))
	for i := range hands {
		next, end := uint64(chunks)*uint64(i)/uint64(hands), uint64(chunks)*uint64(i+1)/uint64(hands)
		p.workers[i].share.Store(end<<32 | next)
	}
	if hands > 1 {
		p.announce(hands)
	}
	p.work(0)
	p.workers[0].await(func() bool { return p.pending.Load() == 0 })
	p.job, p.busy = nil, false
	if chunks > 1 {
		p.parallel += time.Since(start)
	}
	if failure := p.failure.Load(); failure != nil {
		p.failure.Store(nil)
		panic(failure)
	}
}

// announce starts a round, and wakes those of the first workers that have parked.
func (p *Pool) announce(hands int) {
	p.round.Add(1)
	for i := 1; i < hands; i++ {
		p.workers[i].signal()
	}
}

func (p *Pool) serve(self int) {
	var seen int64
	for {
		p.workers[self].await(func() bool { return p.round.Load() != seen })
		seen = p.round.Load()
		if p.closed.Load() {
			return
		}
		p.work(self)
	}
}

// work runs the worker's own share, and then what is left of the others'.
func (p *Pool) work(self int) {
	for i := range p.workers {
		owner := &p.workers[(self+i)%len(p.workers)]
		for chunk, ok := owner.claim(); ok; chunk, ok = owner.claim() {
			p.run(chunk, self)
		}
	}
}

func (w *worker) claim() (chunk int, ok bool) {
	for {
		share := w.share.Load()
		if next, end := uint32(share), uint32(share>>32); next == end {
			return 0, false
		} else if w.share.CompareAndSwap(share, share+1) {
			return int(next), true
		}
	}
}

func (p *Pool) run(chunk, self int) {
	defer func() {
		if value := recover(); value != nil {
			p.failure.CompareAndSwap(nil, &PanicError{value, debug.Stack()})
		}
		if p.pending.Add(-1) == 0 && self != 0 {
			p.workers[0].signal()
		}
	}()
	if me := &p.workers[self]; self != 0 && me.label != p.label {
		me.label = p.label
		pprof.SetGoroutineLabels(me.label)
	}
	if p.failure.Load() == nil {
		p.job(chunk, self)
	}
}
