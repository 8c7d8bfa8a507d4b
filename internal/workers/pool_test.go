package workers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func start(t testing.TB, n int) *Pool {
	p := New(n)
	t.Cleanup(p.Close)
	return p
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened:", what)
		}
	}
}

// together runs job once on every worker, all at the same time.
func together(p *Pool, job func(worker int)) {
	var arrived sync.WaitGroup
	arrived.Add(p.Workers())
	p.For(p.Workers(), func(_, worker int) {
		arrived.Done()
		arrived.Wait()
		job(worker)
	})
}

func TestEveryChunkRunsOnceAndNoWorkerOverlapsItself(t *testing.T) {
	for _, n := range []int{1, 2, 3, 8} {
		p := start(t, n)
		inside := make([]atomic.Bool, n)
		for round := range 2000 {
			runs := make([]int, round%37)
			p.For(len(runs), func(chunk, worker int) {
				if inside[worker].Swap(true) {
					t.Errorf("worker %d runs two chunks at once", worker)
				}
				runs[chunk]++
				if round%50 == 0 {
					runtime.Gosched()
				}
				inside[worker].Store(false)
			})
			for chunk, count := range runs {
				if count != 1 {
					t.Fatalf("%d workers: chunk %d of %d ran %d times", n, chunk, len(runs), count)
				}
			}
		}
	}
}

func TestIdleWorkersParkAndWakeAgain(t *testing.T) {
	p := start(t, 3)
	for range 3 {
		eventually(t, "parking", func() bool { return p.workers[1].parked.Load() && p.workers[2].parked.Load() })
		together(p, func(worker int) {
			for worker == 1 && !p.workers[0].parked.Load() { // so the caller must be woken too
				time.Sleep(time.Millisecond)
			}
		})
	}
}

func TestPanicReachesTheCallerAndThePoolGoesOn(t *testing.T) {
	cause := errors.New("out of gold")
	p := start(t, 3)
	for culprit := range 3 {
		func() {
			defer func() {
				err, _ := recover().(error)
				if !errors.Is(err, cause) || !strings.Contains(err.Error(), "pool_test.go") {
					t.Errorf("worker %d: want the cause and its stack, got %v", culprit, err)
				}
			}()
			together(p, func(worker int) {
				if worker == culprit {
					panic(cause)
				}
			})
		}()
	}
}

func TestCloseLeavesNoGoroutine(t *testing.T) {
	before := runtime.NumGoroutine()
	p := New(8)
	together(p, func(int) {})
	p.Close()
	p.Close()
	eventually(t, "exit", func() bool { return runtime.NumGoroutine() <= before })
}

func TestLabelReachesEveryWorker(t *testing.T) {
	p := start(t, 3)
	p.Label(pprof.WithLabels(context.Background(), pprof.Labels("stage", "combat")))
	defer p.Label(context.Background())
	together(p, func(int) {})
	var profile bytes.Buffer
	if err := pprof.Lookup("goroutine").WriteTo(&profile, 1); err != nil {
		t.Fatal(err)
	}
	labelled := 0
	for record := range strings.SplitSeq(profile.String(), "\n\n") {
		if head, _, ok := strings.Cut(record, "\n# labels: {\"stage\":\"combat\"}"); ok {
			var count int
			if _, err := fmt.Sscan(head[strings.LastIndex(head, "\n")+1:], &count); err != nil {
				t.Fatal(err)
			}
			labelled += count
		}
	}
	if labelled != 3 {
		t.Errorf("%d goroutines carry the label, want 3:\n%s", labelled, &profile)
	}
}

func TestForAllocatesNothing(t *testing.T) {
	p := start(t, 3)
	label := pprof.WithLabels(context.Background(), pprof.Labels("stage", "move"))
	job := func(int, int) {}
	if allocs := testing.AllocsPerRun(200, func() {
		p.Label(label)
		p.For(20, job)
		p.Label(context.Background())
	}); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func BenchmarkFor(b *testing.B) {
	p := start(b, runtime.GOMAXPROCS(0))
	job := func(int, int) {}
	for b.Loop() {
		p.For(16, job)
	}
}
