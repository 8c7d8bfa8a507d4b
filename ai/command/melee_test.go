package command_test

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"testing"

	"github.com/throng/throng/ai/command"
	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/ai/slot"
	"github.com/throng/throng/ai/token"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// addMelee joins the three packages: an attack-move that sights an enemy queues for its tokens,
// those who are admitted take slots, and those who are in them strike.
func addMelee(world *kernel.World, budget token.Budget) (*command.Manager, *slot.Manager, *token.Manager) {
	var slots *slot.Manager
	commands := arena.Must(command.New(world, command.Config{}))
	tokens := arena.Must(token.New(world, token.Config{
		Budget:   budget,
		Fighters: []token.Fighter{{Weight: 4, Attacks: []token.Attack{{Weight: 3, Reach: 1, Duration: 0.5}}}},
		Ready:    func(row int) bool { return slots.InSlot(row) },
	}))
	slots = arena.Must(slot.New(world, slot.Config{Admit: tokens.MayStandClose}))
	leave := func(id kernel.ID) {
		tokens.Disengage(id)
		arena.Check(slots.Release(id))
	}
	arena.Must(commands.Define(command.Definition{
		Fights: true,
		Run: func(t *command.Task) command.Outcome {
			if t.Cause == command.Sighted {
				t.Command.Target = t.Enemy
			}
			if !slots.InSlot(t.Row) {
				t.Watch(1.5) // rather than push past one enemy to get at another
			}
			target := t.Command.Target
			if _, found := world.Locate(target); !found {
				return command.Done
			}
			arena.Check(cmp.Or(tokens.Engage(t.Agent, target, 0), slots.Claim(t.Agent, target, slot.Request{})))
			t.Sleep(0.25)
			return command.Running
		},
		Pause: func(id kernel.ID, _ command.Command) { leave(id) },
		End:   func(e command.Event) { leave(e.Agent) },
	}))
	return commands, slots, tokens
}

// Twelve soldiers on an attack-move come upon a hero, take turns at him, and march on.
func Example_melee() {
	world := arena.Must(kernel.New(kernel.Config{}))
	defer world.Close()
	commands, _, tokens := addMelee(world, token.Budget{Close: 12, Attack: 6})

	field := arena.Arena{World: world}
	soldiers, hero := field.Block(0, -2, 3, 12), field.Enemy(20, 0, 0.5)
	arena.Check(commands.Give(soldiers, command.AttackMove(geom.V(40, 0), command.Arms{Sight: 10})))

	health, struck := 150, map[kernel.ID]bool{}
	for health > 0 {
		world.Step()
		for _, event := range tokens.Events() {
			if event.Kind == token.Struck {
				health, struck[event.Agent] = health-1, true
			}
		}
	}
	arena.Check(world.Remove(hero.Agent))
	fmt.Println(len(struck), "have struck the hero")

	arrived := 0
	field.Run(15, func() {
		for _, event := range commands.Events() {
			if event.Command.Kind == command.KindAttackMove && event.Outcome == command.Done {
				arrived++
			}
		}
	})
	fmt.Println(arrived, "have arrived")
	// Output:
	// 12 have struck the hero
	// 12 have arrived
}

func TestCommandsTokensAndSlotsCompose(t *testing.T) {
	const heroes, each, limit = 36, 12, 4 // two attacks at once, of half a second each
	arena.SameForAnyWorkers(t, func(workers int) (hashes []uint64) {
		a := arena.New(t, workers, 250)
		commands, slots, tokens := addMelee(a.World, token.Budget{Close: 12, Attack: 6})
		var soldiers []kernel.ID
		for i := range heroes {
			x, y := float32(5+i%6*40), float32(15+i/6*40)
			squad := a.Block(x, y-2, 3, each)
			a.Enemy(x+15, y, 0.5+float32(i%3)/2)
			arena.Check(commands.Give(squad, command.Patrol(geom.V(x+30, y), command.Arms{Sight: 9})))
			soldiers = append(soldiers, squad...)
		}
		blows, turns := map[kernel.Target][]uint64{}, map[kernel.ID]int{}
		a.Run(60, func() {
			for _, e := range tokens.Events() {
				if e.Kind != token.Struck {
					continue
				}
				blows[e.Target], turns[e.Agent] = append(blows[e.Target], a.Tick()), turns[e.Agent]+1
				if ticks := blows[e.Target]; len(ticks) > limit && a.Tick()-ticks[len(ticks)-1-limit] < arena.Second {
					t.Fatalf("more than %d blows in a second: %v", limit, ticks)
				}
			}
			if a.Tick()%100 == 0 {
				hashes = append(hashes, a.Hash())
			}
		})
		fewest := turns[slices.MinFunc(soldiers, func(a, b kernel.ID) int { return turns[a] - turns[b] })]
		holding, total := 0, 0
		for _, id := range soldiers {
			if total += turns[id]; slots.Status(id).Phase == slot.Holding {
				holding++
			}
		}
		t.Logf("%.1f blows a second on each hero; the fewest by a soldier is %d; %d hold slots", float32(total)/heroes/60, fewest, holding)
		if fewest == 0 || total < heroes*60*limit/2 || holding > 3*heroes {
			t.Error("the budget is unused, unfairly shared or overrun")
		}
		arena.Check(commands.Push(soldiers, command.Wait(1)))
		if a.Step(); slots.Status(soldiers[0]).Phase != slot.None || tokens.Status(soldiers[0]) != (token.Status{}) {
			t.Error("an interrupted soldier has kept its claims")
		}
		if a.Run(1.5); slots.Status(soldiers[0]).Phase == slot.None {
			t.Error("it has not gone back to the fight")
		}
		return hashes
	})
}

func TestTwoArmiesFightToTheEndInAGate(t *testing.T) {
	a := arena.New(t, 1, 60, image.Rect(28, 0, 32, 28), image.Rect(28, 32, 32, 60))
	commands, _, tokens := addMelee(a.World, token.Budget{Close: 12, Attack: 6})
	west, east := a.Block(10, 25, 5, 40), a.Block(44, 25, 5, 40)
	for _, id := range east {
		arena.Check(a.SetTeam(id, 1))
	}
	arena.Check(commands.Give(west, command.Patrol(geom.V(45, 30), command.Arms{Sight: 8})))
	arena.Check(commands.Give(east, command.Patrol(geom.V(15, 30), command.Arms{Sight: 8})))
	wounds := map[kernel.ID]int{}
	took := a.Until(t, 120, "one army is gone", func() bool {
		for _, e := range tokens.Events() {
			if victim := e.Target.Agent; e.Kind == token.Struck {
				if wounds[victim]++; wounds[victim] == 4 {
					arena.Check(a.Remove(victim))
				}
			}
		}
		return !slices.ContainsFunc(west, a.Alive) || !slices.ContainsFunc(east, a.Alive)
	})
	t.Logf("it took %v s", took)
}
