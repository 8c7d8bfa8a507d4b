package perf

import (
	"context"
	"errors"
	"math"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/isa"
	"github.com/throng/throng/kernel"
)

func results(t *testing.T, options Options) []Result {
	t.Helper()
	var all []Result
	if err := Run(t.Context(), options, func(r Result) { all = append(all, r) }); err != nil {
		t.Fatal(err)
	}
	return all
}

func TestScenesHaveTheirShape(t *testing.T) {
	extent := func(points []geom.Vec2) geom.Vec2 {
		box := geom.Rect{Min: points[0], Max: points[0]}
		for _, p := range points {
			box = box.Include(p)
		}
		return box.Size()
	}
	for _, scene := range []Scene{Uniform, Cross, Shuffled, Apart, Stack} {
		for _, agents := range []int{1, 2, 37} {
			if starts, goals := scene.Layout(agents); len(starts) != agents || len(goals) != agents {
				t.Errorf("%d starts and %d goals for %d agents", len(starts), len(goals), agents)
			}
		}
	}
	ordered, _ := Uniform.Layout(2500)
	if size := extent(ordered); math.Abs(float64(2500/size.X/size.Y)-0.3) > 0.01 {
		t.Errorf("uniform spreads 2500 agents over %v", size)
	}
	mixed, _ := Shuffled.Layout(2500)
	if slices.Equal(mixed, ordered) || slices.ContainsFunc(mixed, func(p geom.Vec2) bool { return !slices.Contains(ordered, p) }) {
		t.Error("shuffled is not uniform in another order")
	}
	if far, _ := Apart.Layout(100); extent(far).Len() < 1e6 {
		t.Errorf("apart spans only %v", extent(far))
	}
	if starts, goals := Cross.Layout(200); goals[0].X <= starts[199].X || goals[199].X >= starts[0].X {
		t.Error("the blocks of cross do not pass each other")
	}
}

func TestSweeps(t *testing.T) {
	got := results(t, Options{Names: []string{"uniform"}, Agents: []int{50, 100}, Workers: []int{1, 3}, ISAs: []isa.Set{isa.Portable}, Ticks: 3, Count: 2})
	if len(got) != 8 {
		t.Fatalf("%d results", len(got))
	}
	for i, r := range got {
		want := Setup{Name: "uniform", Model: kernel.ORCA, Agents: 50 + i/2%2*50, Workers: 1 + i%2*2, ISA: isa.Portable}
		if _, compared := r.Figures["speed-up"]; r.Setup != want || r.TimedTicks != 3 || compared != (r.Workers > 1) {
			t.Errorf("result %d is %+v", i, r)
		}
	}

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(6))
	var workers []int
	var sets []isa.Set
	for _, setup := range Benchmarks()[0].plan(&Options{}) {
		workers, sets = append(workers, setup.Workers), append(sets, setup.ISA)
	}
	if !slices.Equal(slices.Compact(workers)[:4], []int{1, 2, 4, 6}) || !slices.Equal(slices.Compact(sets), isa.Available()) {
		t.Errorf("by default it sweeps workers %v and back ends %v", workers, sets)
	}
}

var garbage []byte

func TestStopwatchCountsOnlyItsTicks(t *testing.T) {
	world, err := Uniform.Start(100, kernel.Config{Model: kernel.ORCA, Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer world.Close()
	for range Uniform.Warmup {
		world.Step()
	}
	var watch Stopwatch
	for range 20 {
		for range 100 {
			garbage = make([]byte, 64)
		}
		_ = watch.Time(world, func() error { world.Step(); garbage = make([]byte, 64); return nil })
	}
	if got := watch.Timing(); got.TimedTicks != 20 || got.AllocsPerTick < 1 || got.AllocsPerTick > 10 || len(got.Stages) == 0 {
		t.Errorf("got %+v", got)
	}
}

func TestSpread(t *testing.T) {
	var times []time.Duration
	for i := range 200 {
		times = append(times, time.Duration(200-i)*time.Millisecond)
	}
	if got, want := spreadOf(times), (Spread{Mean: 100.5, P50: 100, P99: 198, Max: 200}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestFitReportsARunThatFitted(t *testing.T) {
	for name, p99 := range map[string]func(agents float64) float64{
		"linear":      func(n float64) float64 { return n / 20_000 },
		"superlinear": func(n float64) float64 { return math.Pow(n/20_000, 1.3) },
		"overhead":    func(n float64) float64 { return 8 + n/20_000 },
		"slow":        func(n float64) float64 { return n / 50 },
	} {
		measure := func(agents int) (r Result, _ error) {
			r.Agents, r.TickMs.P99 = agents, p99(float64(agents))
			return r, nil
		}
		first, _ := measure(20_000)
		if got, _ := largestWithin(16, first, measure); got.TickMs.P99 > 16 || got.TickMs.P99 < 12 {
			t.Errorf("%s: %d agents take %v ms", name, got.Agents, got.TickMs.P99)
		}
	}
}

func TestBenchstatLines(t *testing.T) {
	r := results(t, Options{Names: []string{"stack"}, Agents: []int{20}, Ticks: 2})[0]
	r.add("speed-up", 100)
	line := Benchstat{}.Line(r)
	if !regexp.MustCompile(`^BenchmarkStack(/\w+=\w+){4}\t2(\t-?[\d.]+ \S+)+\t100 speed-up$`).MatchString(line) {
		t.Errorf("benchstat cannot read %q", line)
	}
}

func TestUsualNamesExist(t *testing.T) {
	if err := (&Options{Names: Usual()}).Check(); err != nil {
		t.Error(err)
	}
}

func TestBadOptions(t *testing.T) {
	for want, options := range map[string]Options{
		`no benchmark is named "x"`: {Names: []string{"uniform", "x"}},
		"agents must be":            {Agents: []int{10, kernel.MaxAgents + 1}},
		"workers must be":           {Workers: []int{0}},
		"ticks must be":             {Ticks: -1},
		"absent.map":                {Map: "absent.map"},
		"cannot run":                {ISAs: []isa.Set{isa.AVX2, isa.NEON}},
	} {
		if err := Run(t.Context(), options, func(Result) { t.Error("it ran") }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Run(ctx, Options{}, func(Result) { t.Error("it ran") }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}
