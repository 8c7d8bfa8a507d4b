package perf

import (
	"cmp"
	"errors"
	"math/rand/v2"

	"github.com/throng/throng/ai/command"
	"github.com/throng/throng/ai/slot"
	"github.com/throng/throng/ai/token"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

var guardArms = command.Arms{Sight: 8, Reach: 0.5, Leash: 16}

// timeStages reports what some stages of a trial add to the rest of its tick.
func (s *session) timeStages(setup Setup, build func() (trial, error), stages ...string) error {
	r, err := s.measure(setup, build)
	var took float64
	for _, stage := range stages {
		took += r.StageMs[stage]
		r.add(stage+"-ns/agent", ratio(1e6*r.StageMs[stage], float64(r.Agents)))
	}
	r.add("%-of-tick", 100*ratio(took, r.TickMs.Mean-took))
	return s.publish(r, err)
}

// commands times squads of two teams on a large map, which patrol, attack-move, follow, and walk waypoints.
func (s *session) commands(setup Setup) error {
	land, err := LoadLand(s.Map, 1024)
	if err != nil {
		return err
	}
	return s.timeStages(setup, func() (trial, error) {
		c, err := newCampaign(land, setup)
		if err != nil {
			return trial{}, err
		}
		return trial{world: c.world, warmup: 200, ticks: usualTicks}, c.giveStandingCommands()
	}, "commands")
}

func (c *campaign) giveStandingCommands() error {
	commands, err := command.New(c.world, command.Config{})
	if err != nil {
		return err
	}
	goals := c.pick(armyCount)
	for i, squad := range c.squads {
		for _, id := range squad {
			err = cmp.Or(err, c.world.SetTeam(id, kernel.Team(i/4%2)))
		}
		first, second := c.land.CellCenter(goals[c.random.IntN(armyCount)]), c.land.CellCenter(goals[c.random.IntN(armyCount)])
		given := [][]command.Command{
			{command.Patrol(first, guardArms), command.Patrol(second, guardArms)},
			{command.AttackMove(first, guardArms), command.Hold(0)},
			{command.Move(first), command.Wait(5), command.Move(second)},
			{command.Follow(c.squads[max(i-1, 0)][0], 10)},
		}
		err = cmp.Or(err, commands.Give(squad, given[i%4]...))
	}
	return err
}

// patrols times the dearest standing command: each agent of Uniform has a short beat of its own, and watches.
func (s *session) patrols(setup Setup) error {
	return s.timeStages(setup, func() (trial, error) {
		world, err := Uniform.Start(setup.Agents, kernel.Config{Workers: setup.Workers, ISA: setup.ISA})
		if err != nil {
			return trial{}, err
		}
		t := trial{world: world, warmup: 2 * Uniform.Warmup, ticks: usualTicks}
		commands, err := command.New(world, command.Config{})
		view, random := world.View(), rand.New(rand.NewPCG(4, 4))
		for row := 0; row < len(view.IDs) && err == nil; row++ {
			end := view.Pos(row).Add(geom.V(random.Float32()-0.5, random.Float32()-0.5).Scale(20))
			err = commands.Give(view.IDs[row:row+1], command.Patrol(end, guardArms))
		}
		return t, err
	}, "commands")
}

// melee times bands that take turns at targets: twelve to each, or with mob, all at one.
func melee(mob bool) func(*session, Setup) error {
	return func(s *session, setup Setup) error {
		return s.timeStages(setup, func() (trial, error) {
			world, err := kernel.New(kernel.Config{Workers: setup.Workers, ISA: setup.ISA, Capacity: setup.Agents})
			if err != nil {
				return trial{}, err
			}
			band := 13
			if mob {
				band = setup.Agents
			}
			return trial{world: world, warmup: 200, ticks: usualTicks}, startMelee(world, setup.Agents, band)
		}, "tokens", "slots")
	}
}

// startMelee spawns bands, whose first member is the target of the rest.
func startMelee(world *kernel.World, agents, band int) error {
	var slots *slot.Manager
	tokens, tokensErr := token.New(world, token.Config{
		Budget:   token.Budget{Close: 12, Attack: 6},
		Fighters: []token.Fighter{{Weight: 4, Attacks: []token.Attack{{Weight: 3, Reach: 1, Duration: 0.5}}}},
		Ready:    func(row int) bool { return slots.InSlot(row) },
	})
	slots, err := slot.New(world, slot.Config{Admit: tokens.MayStandClose})
	if err := errors.Join(tokensErr, err); err != nil {
		return err
	}
	ranks, width := lattice(band, 1.5)
	corners, _ := lattice((agents+band-1)/band, width+8)
	var target kernel.Target
	for i := 0; i < agents && err == nil; i++ {
		var id kernel.ID
		if id, err = world.Spawn(kernel.Agent{Pos: corners[i/band].Add(ranks[i%band]), Radius: Radius, MaxSpeed: 4}); i%band == 0 {
			target.Agent, err = id, cmp.Or(err, world.SetTeam(id, 1), world.Move([]kernel.ID{id}, kernel.Hold()))
		} else {
			err = cmp.Or(err, tokens.Engage(id, target, 0), slots.Claim(id, target, slot.Request{}))
		}
	}
	return err
}
