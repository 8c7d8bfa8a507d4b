package scenario

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/geom"
)

// puppet puts agent 0 at each point in turn, a tick apart, so that every measure is known in advance.
func puppet(t *testing.T, text string, path ...geom.Vec2) []Result {
	run := start(t, parse(t, "dt = 1\n"+text), Options{Workers: 1})
	monitor := run.Watch()
	for _, p := range path {
		must(t, run.Step())
		must(t, run.World.Teleport(run.members[0][0], p))
		monitor.Observe()
	}
	return monitor.Results()
}

func check(t *testing.T, s *Scenario) []Result {
	results, err := start(t, s, Options{Workers: 1}).Check(t.Context())
	must(t, err)
	return results
}

// none stands for a Result without a value.
const none = -1

func wantResult(t *testing.T, results []Result, name string, value float32, passed bool) {
	t.Helper()
	r := results[slices.IndexFunc(results, func(r Result) bool { return r.Name == name })]
	got := float32(none)
	if r.Value != nil {
		got = *r.Value
	}
	if r.Passed != passed || math.Abs(float64(got-value)) > 1e-3 {
		t.Errorf("%s = %v, passed %v (%s); want %v, %v", name, got, r.Passed, r.Note, value, passed)
	}
}

func wantPassed(t *testing.T, results []Result) {
	t.Helper()
	for _, r := range results {
		if !r.Passed {
			t.Errorf("%s = %s, not %s: %s", r.Label(), r.Measured(), r.Limit(), r.Note)
		}
	}
}

func TestOverlapAndWallDepth(t *testing.T) {
	const scene = `terrain.size = [20, 20]
		group = [{ at = [[5, 5]], max_speed = 20 }, { at = [[8, 5]], radius = 1.5, hold = true }]
		[expect]
		max_overlap = 0.2
		max_wall = 0.3
		`
	path := []geom.Vec2{{X: 6.5, Y: 5}, {X: 0.3, Y: 5}, {X: 6.2, Y: 5}, {X: 0.4, Y: 5}}
	results := puppet(t, scene, path...)
	wantResult(t, results, "max_overlap", 0.25, false)
	wantResult(t, results, "max_wall", 0.4, false)
	results = puppet(t, scene+"from = 3", path...)
	wantResult(t, results, "max_overlap", 0.1, true)
	wantResult(t, results, "max_wall", 0.2, true)
	wantResult(t, puppet(t, scene+"from = 9", path...), "max_overlap", none, false)
}

func TestRulesOfTheCrowdModel(t *testing.T) {
	const fence = "[[obstacle]]\npoints = [[2, -5], [2, 5]]\n"
	results := puppet(t, fence+oneAgent, geom.V(1, 3.5))
	wantPassed(t, results)
	wantResult(t, results, "max_stride", 1.25, true)
	wantResult(t, puppet(t, oneAgent, geom.V(1, 4)), "max_stride", 1.5, false)
	wantResult(t, puppet(t, fence+oneAgent, geom.V(3, 1)), "crossed_wall", 1, false)
	wantResult(t, puppet(t, oneAgent+"hold = true", geom.V(1, 1.001)), "held_moved", 1, false)

	// An agent may leap out of a stack, but only until it is free.
	const stacked = oneAgent + oneAgent + "hold = true"
	wantResult(t, puppet(t, stacked, geom.V(1, 9)), "max_stride", 0, true)
	wantResult(t, puppet(t, stacked, geom.V(1, 9), geom.V(1, 13)), "max_stride", 2, false)
}

func TestNumbersThatAreNotFiniteAreFound(t *testing.T) {
	for _, model := range []string{"crowd", "orca"} {
		run := start(t, parse(t, "avoidance.model = '"+model+"'\n"+oneAgent), Options{Workers: 1})
		monitor := run.Watch()
		run.World.View().VY[0] = float32(math.NaN())
		monitor.Observe()
		wantResult(t, monitor.Results(), "not_finite", 1, false)
	}
}

func TestJitterIsRepeatedReversal(t *testing.T) {
	const scene = "expect.max_jitter = 0.2\n" + oneAgent
	here, there := geom.V(1, 1), geom.V(1.5, 1)
	wantResult(t, puppet(t, scene, slices.Repeat([]geom.Vec2{there, here}, 4)...), "max_jitter", 0.3, false)
	wantResult(t, puppet(t, scene, slices.Repeat([]geom.Vec2{there, here}, 30)...), "max_jitter", 1, false)
	wantResult(t, puppet(t, scene, slices.Repeat([]geom.Vec2{there, {X: 2, Y: 1}, there, here}, 9)...), "max_jitter", 0, true)
	wantResult(t, puppet(t, scene, slices.Repeat([]geom.Vec2{{X: 1.01, Y: 1}, here}, 9)...), "max_jitter", 0, true)
}

func TestRestWithinAndVia(t *testing.T) {
	const scene = "[[group]]\nat = [[1, 1], [1, 9]]\n[group.expect]\n"
	path := []geom.Vec2{{X: 3, Y: 1}, {X: 4, Y: 1}, {X: 4, Y: 1}}
	wantResult(t, puppet(t, scene+"rest_by = 2", path...), "rest_by", 2, true)
	wantResult(t, puppet(t, scene+"rest_by = 1.9", path...), "rest_by", 2, false)
	wantResult(t, puppet(t, scene+"rest_by = 50", path[:2]...), "rest_by", none, false)
	wantResult(t, puppet(t, scene+"within = 2.9", path...), "within", 3, false)
	wantResult(t, puppet(t, scene+"via = [{ rect = [1.9, 0, 2, 2], min = 0.5 }]", path...), "via", 0.5, true)
	wantResult(t, puppet(t, scene+"via = [{ rect = [1.9, 0, 2, 2], max = 0.4 }]", path...), "via", 0.5, false)
	wantResult(t, puppet(t, scene+"via = [{ rect = [1.8, 0, 3, 1.2], min = 0.5 }]", geom.V(2, 2)), "via", 0, false)
}

func TestArrivalAndEndState(t *testing.T) {
	// The second agent needs 19.5 steps of 0.5.
	const walk = `dt = 0.25
		ticks = 30
		[[group]]
		at = [[5, 0], [0.25, 9]]
		exit = [10, -20, 12, 20]
		expect = { arrive_by = 5, within = 0, end_state = "exited", via = [{ rect = [10, -20, 12, 20], min = 1 }] }`
	s := parse(t, "avoidance.model = 'orca'\n"+strings.Replace(walk, "exit = [10, -20, 12, 20]", "drive = [2, 0]", 1))
	results := check(t, s)
	wantResult(t, results, "arrive_by", none, false)
	wantResult(t, results, "end_state", 0, false)

	wantPassed(t, check(t, parse(t, strings.Replace(walk, "arrive_by = 5", "arrive_by = 6", 1))))
	if Passed(check(t, parse(t, strings.Replace(walk, "arrive_by = 5", "arrive_by = 4.75", 1)))) {
		t.Error("an agent arrived sooner than it can walk")
	}

	// Nine agents cannot all arrive within a radius of one point.
	const gather = "ticks = 400\n[[group]]\ncount = 9\narea = [0, 0, 5, 5]\ngoal = [9, 9]\nexpect = { arrive_by = 20, end_state = 'arrived' }"
	wantPassed(t, check(t, parse(t, gather)))
	wantResult(t, check(t, parse(t, strings.Replace(gather, "20,", "20, within = 0.5,", 1))), "arrive_by", none, false)
}
