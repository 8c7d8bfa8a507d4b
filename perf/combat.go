package perf

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/throng/throng/ai/sense"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

const (
	weaponRange = 10
	sightRange  = 20
	combatDt    = 1.0 / 20
	armiesGap   = 100
)

// armies is how two teams stand.
type armies uint8

const (
	mixed    armies = iota // Uniform, each agent on a random side
	farApart               // two Uniform crowds, armiesGap apart
	inBattle               // the demo, once the armies have met
)

func (a armies) start(s *session, setup Setup) (t trial, err error) {
	if a == inBattle {
		t, err = demoTrial(setup)
	} else {
		scene := Uniform
		if a == farApart {
			scene.Layout = sideBySide
		}
		config := s.config(setup)
		config.Dt = combatDt
		t = trial{warmup: int(float64(scene.Warmup) * Dt / combatDt), ticks: 128} // with two of the World's sortings of rows
		t.world, err = scene.Start(setup.Agents, config)
	}
	if err != nil {
		return t, err
	}
	view, random := t.world.View(), rand.New(rand.NewPCG(3, 3))
	middle := (slices.Min(view.X) + slices.Max(view.X)) / 2
	for row, id := range view.IDs {
		var team kernel.Team
		if a == mixed && random.IntN(2) == 1 || a != mixed && view.X[row] > middle {
			team = 1
		}
		err = cmp.Or(err, t.world.SetTeam(id, team))
	}
	return t, err
}

// measureStages times a World with some more stages, and sets their time against that of the rest of the tick.
func (a armies) measureStages(s *session, setup Setup, add func(*kernel.World) error, stages ...string) error {
	r, err := s.measure(setup, func() (trial, error) {
		t, err := a.start(s, setup)
		if err == nil {
			err = add(t.world)
		}
		if err != nil && t.world != nil {
			t.world.Close()
		}
		return t, err
	})
	var took float64
	for _, name := range stages {
		took += r.StageMs[name]
	}
	r.add("ns/agent", ratio(1e6*took, float64(r.Agents)))
	r.add("%-of-tick", 100*ratio(took, r.TickMs.Mean-took))
	return s.publish(r, err)
}

// target times the choice of every agent's nearest enemy in every tick, the upkeep of the index included.
func (a armies) target(s *session, setup Setup) error {
	return a.measureStages(s, setup, func(world *kernel.World) error {
		chosen := make([]kernel.Hit, world.Len())
		return world.AddStage(kernel.Stage{Name: "target", NoRows: true, Run: func(*kernel.Batch) {
			world.NearestEnemies(kernel.Targeting{Range: weaponRange}, chosen)
		}})
	}, "target")
}

// sight times the senses, likewise. Every agent has a cone of 120 degrees.
func (a armies) sight(s *session, setup Setup) error {
	return a.measureStages(s, setup, func(world *kernel.World) error {
		_, err := addSenses(world)
		return err
	}, "sight", "hearing")
}

// fog times the fog of war, refreshed as often as by default.
func (a armies) fog(s *session, setup Setup) error {
	return a.measureStages(s, setup, func(world *kernel.World) error {
		senses, err := addSenses(world)
		if err == nil {
			_, err = senses.AddFog(sense.FogConfig{})
		}
		return err
	}, "fog")
}

func addSenses(world *kernel.World) (*sense.Senses, error) {
	profile := sense.Profile{Range: sightRange, HalfAngle: math.Pi / 3}
	return sense.New(world, sense.Config{Profiles: []sense.Profile{profile}, Period: 1.0 / 5})
}

func sideBySide(agents int) (starts, goals []geom.Vec2) {
	_, side := lattice(agents-agents/2, 1/geom.Sqrt(uniformDensity))
	return twice(agents, geom.V(side+armiesGap, 0))
}
