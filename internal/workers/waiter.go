package workers

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Waking a parked goroutine takes about 100 µs. Spinning a little longer than that bridges the
// gaps between the stages of a tick, and wastes next to nothing between ticks.
const (
	spinTime  = 250 * time.Microsecond
	spinBurst = 16384 // looks at the condition before other goroutines get a turn
)

// waiter lets one goroutine wait for a condition that another makes true.
type waiter struct {
	parked atomic.Bool
	wake   chan struct{} // has room for one, so signal never blocks
}

// await returns once ready does. It spins for a while, and then parks.
func (w *waiter) await(ready func() bool) {
	if ready() {
		return
	}
	for start := time.Now(); time.Since(start) < spinTime; runtime.Gosched() {
		for range spinBurst {
			if ready() {
				return
			}
		}
	}
	for !ready() {
		w.parked.Store(true)
		// Whoever clears the flag decides: if signal does, its token must be taken.
		if !ready() || !w.parked.CompareAndSwap(true, false) {
			<-w.wake
		}
	}
}

// signal wakes the goroutine if it has parked. Make the condition true first.
func (w *waiter) signal() {
	if w.parked.Load() && w.parked.CompareAndSwap(true, false) {
		w.wake <- struct{}{}
	}
}
