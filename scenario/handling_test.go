package scenario

import (
	"testing"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

func TestSteeringKeysReachTheWorld(t *testing.T) {
	run := start(t, parse(t, `pushing = { allies = false, enemies = true }
		group = [
		{ at = [[0, 0]], mass = 3, priority = -2, layers = ["air", "giants"], ignores = ["ground"], accel = 5, turn_rate = 2, heading = [0, 4], sampled = true },
		{ at = [[9, 9]], preset = "pedestrian", max_speed = 1, flock = {} }]`), Options{Workers: 1})
	person := kernel.Pedestrian()
	person.Pos, person.MaxSpeed, person.Flock = geom.V(9, 9), 1, 1
	for i, want := range []kernel.Agent{{
		Radius: 0.5, MaxSpeed: 2, Heading: geom.V(0, 1), Handling: kernel.Handling{Accel: 5, TurnRate: 2, Sampled: true},
		Traits: kernel.Traits{Mass: 3, Priority: -2, Layers: kernel.AirLayer | 1<<2, Ignores: kernel.GroundLayer},
	}, person} {
		if got, err := run.World.Agent(run.members[i][0]); err != nil || got != want {
			t.Errorf("got %+v (%v)\nwant %+v", got, err, want)
		}
	}
	if run.World.Pushing(kernel.Ally) || !run.World.Pushing(kernel.Enemy) {
		t.Error("[pushing] was not applied")
	}
}

func TestFaultsInSteeringKeys(t *testing.T) {
	for _, c := range []struct {
		text  string
		line  int
		cause string
	}{
		{oneAgent + `ignores = ["grund"]`, 3, `no group is on a layer named "grund"`},
		{oneAgent + `layers = ["a", "b", "c", "d", "e", "f", "g"]`, 3, "only 8 layers"},
		{oneAgent + "heading = [0, 1]", 1, "turn_rate is missing"},
		{oneAgent + "mass = 0", 3, "mass must be"},
		{oneAgent + "flock = { range = 2, space = 3 }", 3, "Space is 3"},
		{oneAgent + "[[group.change]]\nradius = 1", 3, "at is missing"},
		{"avoidance.model = 'orca'\n" + oneAgent + "accel = 1", 3, "the orca model has no handling"},
		{"avoidance.model = 'boids'\n[pushing]\nallies = true\n" + oneAgent, 2, "the boids model has no pushing"},
	} {
		s, err := Parse("s.toml", c.text)
		if err == nil {
			_, err = s.Start(Options{Workers: 1})
		}
		wantFault(t, err, "s.toml", c.line, c.cause)
	}
}

func TestMonitorExemptsNoMoreThanItMust(t *testing.T) {
	const pair = "expect.max_overlap = 0.1\ngroup = [{ at = [[0, 0]], max_speed = 9 }, { at = [[5, 0]], hold = true"
	wantResult(t, puppet(t, pair+", class = 'air' }]", geom.V(4.5, 0)), "max_overlap", 0, true)
	wantResult(t, puppet(t, pair+", class = 'hover' }]", geom.V(4.5, 0)), "max_overlap", 0.5, false)
	// After a tick of one second, a sixth of the impulse is left.
	const knocked = "group = [{ at = [[0, 0]], max_speed = 1, change = [{ at = 1, impulse = [18, 0] }] }]"
	wantResult(t, puppet(t, knocked, geom.V(0, 0), geom.V(4, 0)), "max_stride", 1, true)
	wantResult(t, puppet(t, knocked, geom.V(0, 0), geom.V(4, 0), geom.V(7, 0)), "max_stride", 2, false)
}
