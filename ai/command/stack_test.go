package command_test

import (
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/throng/throng/ai/command"
	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

func TestTheGamesOwnCommandExpandsPausesAndEnds(t *testing.T) {
	a := newArmy(t, 1, 40, image.Rect(30, 0, 31, 40))
	ids := a.Block(5, 5, 1, 1)
	var calls []string
	fetch := arena.Must(a.Define(command.Definition{
		Run: func(task *command.Task) command.Outcome {
			if err := a.Clear(task.Agent); !errors.Is(err, command.ErrBusy) {
				t.Errorf("it could clear its own stack: %v", err)
			}
			if task.Cause == command.Returned && (task.Outcome != command.Done || task.Command.Data[0] == 0) {
				return task.Outcome
			}
			task.Command.Data[0]--
			task.Expand(command.Move(task.Command.Point), command.Wait(0.5), command.Move(task.Origin()))
			return command.Running
		},
		Pause: func(kernel.ID, command.Command) { calls = append(calls, "pause") },
		End:   func(e command.Event) { calls = append(calls, e.Outcome.String()) },
	}))
	twice, walledOff := command.Command{Kind: fetch, Point: east, Data: [2]uint64{2}}, command.Command{Kind: fetch, Point: geom.V(35, 5)}
	arena.Check(a.Give(ids, twice, walledOff))
	arena.Check(errors.Join(a.Push(ids, command.Wait(0.2)), a.Push(ids, command.Hold(0.2))))
	a.finish(t, 30, ids...)
	a.wantLog(t, "hold done, wait done, move done, wait done, move done, move done, wait done, move done, own done, "+
		"move unreachable, wait cancelled, move cancelled, own unreachable")
	if !slices.Equal(calls, []string{"pause", "done", "unreachable"}) {
		t.Error(calls)
	}
}

func TestRunawayCommandsNeitherHangNorGrowForEver(t *testing.T) {
	a := newArmy(t, 1, 0)
	ids, runs := a.Block(0, 0, 1, 2), 0
	nest := arena.Must(a.Define(command.Definition{Run: func(task *command.Task) command.Outcome {
		if task.Cause == command.Begun {
			task.Expand(task.Command)
		}
		return task.Outcome
	}}))
	arena.Check(a.Give(ids[:1], command.Command{Kind: nest}))
	a.finish(t, 5, ids[0])
	if len(a.log) != command.MaxCommands || a.log[len(a.log)-1].Outcome != command.Failed {
		t.Errorf("%d events, the last %+v", len(a.log), a.log[len(a.log)-1])
	}
	spin := arena.Must(a.Define(command.Definition{Run: func(task *command.Task) command.Outcome {
		runs++
		task.Expand(command.Wait(0))
		return command.Running
	}}))
	arena.Check(a.Give(ids[1:], command.Command{Kind: spin}))
	if a.Run(1); runs < 20 || runs > 1000 {
		t.Errorf("%d runs", runs)
	}
}

// The oracle keeps each agent's tags in a slice: events must take them off its front, and nothing else may.
func TestRandomPlayEndsEveryCommandOnceAndInOrder(t *testing.T) {
	arena.SameForAnyWorkers(t, func(workers int) (hashes []uint64) {
		a, random := newArmy(t, workers, 40, image.Rect(20, 0, 21, 30), image.Rect(0, 35, 40, 36)), rand.New(rand.NewPCG(6, 6))
		anywhere := func() geom.Vec2 { return geom.V(random.Float32(), random.Float32()).Scale(40) }
		model, outcomes, tag := map[kernel.ID][]uint32{}, map[command.Outcome]int{}, uint32(0)
		for range 1500 {
			for a.Len() < 40 {
				arena.Must(a.Spawn(kernel.Agent{Pos: anywhere(), Radius: 0.4, MaxSpeed: 8, Team: kernel.Team(random.IntN(2))}))
			}
			picks := random.Perm(a.Len())
			all := a.View().IDs
			ids, other := []kernel.ID{all[picks[0]], all[picks[1]]}[:1+random.IntN(2)], kernel.Target{Agent: all[picks[2]]}
			var commands []command.Command
			var tags []uint32
			for range 1 + random.IntN(2) {
				c := []command.Command{
					command.Move(anywhere()), command.AttackMove(anywhere(), sword), command.Patrol(anywhere(), sword), command.Hold(1),
					command.Follow(other.Agent, 1), command.Chase(other, sword), command.Attack(other, sword), command.Wait(0.3),
				}[random.IntN(8)]
				tag++
				c.Tag = tag
				commands, tags = append(commands, c), append(tags, tag)
			}
			action := random.IntN(12)
			if action < 6 {
				arena.Check([]func([]kernel.ID, ...command.Command) error{a.Give, a.Append, a.Push}[action%3](ids, commands...))
			} else {
				arena.Check([]func() error{
					func() error { return a.Skip(ids...) }, func() error { return a.Clear(ids...) }, func() error { return a.Remove(ids[0]) },
					func() error { return a.Suspend(ids[0]) }, func() error { return a.Resume(ids[0], anywhere()) },
					func() error { return a.Move(ids, kernel.To(anywhere())) },
				}[action-6]())
			}
			a.Step()
			for _, id := range ids {
				switch old := model[id]; {
				case action >= 6:
				case action%3 == 2 && !a.wasOverridden(id):
					model[id] = slices.Concat(tags, old)
				default: // what Give has cancelled is reported first
					model[id] = slices.Concat(old, tags)
				}
			}
			a.audit(t, model, outcomes)
			hashes = append(hashes, a.Hash())
		}
		if len(outcomes) != 7 {
			t.Errorf("the outcomes were only %v", outcomes)
		}
		return hashes
	})
}

func (a *army) tags(id kernel.ID) (tags []uint32) {
	for c, part := range a.Stack(id) {
		if !part {
			tags = append(tags, c.Tag)
		}
	}
	return tags
}

func (a *army) wasOverridden(id kernel.ID) bool {
	return slices.ContainsFunc(a.log, func(e command.Event) bool { return e.Agent == id && e.Outcome == command.Overridden })
}

func (a *army) audit(t *testing.T, model map[kernel.ID][]uint32, outcomes map[command.Outcome]int) {
	for _, e := range a.log {
		tags := model[e.Agent]
		if outcomes[e.Outcome]++; len(tags) == 0 || tags[0] != e.Command.Tag {
			t.Fatalf("tick %d: %+v, but the agent has %v", a.Tick(), e, tags)
		}
		if !e.Part {
			model[e.Agent] = tags[1:]
		}
	}
	a.log = nil
	for id, tags := range model {
		if !slices.Equal(a.tags(id), tags) || len(tags) > 0 && !a.Alive(id) {
			t.Fatalf("tick %d: agent %v has %v, want %v", a.Tick(), id, a.tags(id), tags)
		}
	}
}

func TestStandingCommandsAllocateNothing(t *testing.T) {
	a := arena.New(t, 2, 60)
	commands := arena.Must(command.New(a.World, command.Config{}))
	squad, loner, guard := a.Block(5, 5, 3, 9), a.Block(5, 30, 1, 1), a.Block(5, 50, 1, 2)
	arena.Check(commands.Give(squad, command.Patrol(geom.V(6, 6), sword), command.Patrol(geom.V(16, 6), sword)))
	arena.Check(commands.Give(loner, command.Patrol(geom.V(12, 30), sword)))
	arena.Check(commands.Give(guard[:1], command.Follow(loner[0], 2)))
	arena.Check(commands.Give(guard[1:], command.Attack(a.Enemy(20, 50, 1), command.Arms{})))
	a.Run(60)
	if allocs := testing.AllocsPerRun(10, func() { a.Run(3) }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestBadInputIsRefusedAndChangesNothing(t *testing.T) {
	a := newArmy(t, 1, 0)
	ids, nan := a.Block(0, 0, 1, 2), float32(math.NaN())
	before := a.Hash()
	arena.Check(a.Give(ids, command.Wait(1)))
	if a.Hash() == before {
		t.Error("commands are not in the hash")
	}
	before = a.Hash()
	for i, c := range []command.Command{
		{}, {Kind: 99}, command.Move(geom.V(nan, 0)), command.Wait(-1), command.Follow(ids[1], 1), command.Follow(0, 1),
		command.AttackMove(home, command.Arms{Sight: nan}),
	} {
		if err := a.Give(ids, command.Move(home), c); !errors.Is(err, kernel.ErrInvalid) {
			t.Errorf("command %d: %v", i, err)
		}
	}
	if err := a.Append(ids, slices.Repeat([]command.Command{command.Wait(1)}, command.MaxCommands)...); !errors.Is(err, kernel.ErrLimit) {
		t.Error(err)
	}
	if err := a.Push(append(ids, 0), command.Wait(1)); !errors.Is(err, kernel.ErrStale) || a.Hash() != before {
		t.Errorf("%v, or a refused call changed the hash", err)
	}
	arena.Check(a.AddStage(kernel.Stage{Name: "parallel", Run: func(*kernel.Batch) {
		if err := a.Clear(ids...); !errors.Is(err, kernel.ErrInStage) {
			t.Error(err)
		}
	}}))
	a.Step()
}
