package bt_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/ai/command"
	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/ai/slot"
	"github.com/throng/throng/ai/token"
	"github.com/throng/throng/ai/utility"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

// army is soldiers who choose by utility to fight or to retreat, and do either by a tree.
type army struct {
	wounds *soa.Column[float32]
	slots  *slot.Manager
	tokens *token.Manager
	goals  *utility.Manager
	trees  *bt.Manager
}

func newArmy(world *kernel.World, enemy kernel.Target, camp geom.Vec2) *army {
	a := &army{wounds: kernel.AddColumn[float32](world, "wounds")}
	commands := arena.Must(command.New(world, command.Config{}))
	a.tokens = arena.Must(token.New(world, token.Config{
		Budget:   token.Budget{Close: 3, Attack: 3},
		Fighters: []token.Fighter{{Weight: 1, Attacks: []token.Attack{{Weight: 1, Reach: 1, Duration: 0.5}}}},
	}))
	a.slots = arena.Must(slot.New(world, slot.Config{Admit: a.tokens.MayStandClose}))

	board := bt.NewBoard()
	retreat := bt.NewKey[bool](board, "retreat")
	aim := func(value bool) func(utility.Agent) {
		return func(who utility.Agent) { retreat.Set(a.trees.Agent(who.ID), value) }
	}
	a.goals = arena.Must(utility.Attach(world, arena.Must(utility.Compile(utility.Definition{
		Inputs: []utility.Input{{Name: "wounds", Column: a.wounds.Rows}},
		Actions: []utility.Action{
			{Name: "fight", Start: aim(false), Considerations: []utility.Consideration{{Input: "wounds", From: 100}}},
			{Name: "retreat", Start: aim(true), Considerations: []utility.Consideration{{Input: "wounds", To: 100}}},
		},
		Inertia: 0.2,
	})), utility.Config{Every: 4}))

	walk := bt.Action("walk to camp", bt.Steps{
		Start: func(a *bt.Agent) bool { return commands.Give([]kernel.ID{a.ID}, command.Move(camp)) == nil },
		Tick: func(a *bt.Agent) bt.Status {
			if _, busy := commands.Current(a.ID); busy {
				return bt.Running
			}
			return bt.Success
		},
		End: func(a *bt.Agent, _ bt.Status) { _ = commands.Clear(a.ID) }, // the agent may be gone
	})
	fight := bt.Action("fight", bt.Steps{
		Start: func(who *bt.Agent) bool {
			return cmp.Or(a.tokens.Engage(who.ID, enemy, 0), a.slots.Claim(who.ID, enemy, slot.Request{})) == nil
		},
		End: func(who *bt.Agent, _ bt.Status) {
			a.tokens.Disengage(who.ID)
			_ = a.slots.Release(who.ID)
		},
	})
	a.trees = arena.Must(bt.Attach(world, arena.Must(bt.Compile(bt.Selector(
		bt.Observe(bt.AbortBoth, bt.Is(retreat, true), bt.Sequence(walk, bt.Action("rest", bt.Steps{}))),
		fight,
	), board)), bt.Config{Every: 2}))
	return a
}

func (a *army) add(ids []kernel.ID) { arena.Check(cmp.Or(a.trees.Add(ids...), a.goals.Add(ids...))) }

// Utility picks the goal, a tree carries it out, and commands, slots and tokens move the agent.
func Example_together() {
	world := arena.Must(kernel.New(kernel.Config{}))
	defer world.Close()
	field := arena.Arena{World: world}
	army, soldiers := newArmy(world, field.Enemy(10, 0, 0.5), geom.V(-10, 0)), field.Block(0, 0, 1, 1)
	army.add(soldiers)
	field.Run(5)
	fmt.Println(army.slots.Status(soldiers[0]).Phase)

	*army.wounds.Of(soldiers[0]) = 80
	field.Run(10)
	fmt.Println(army.slots.Status(soldiers[0]).Phase)
	fmt.Print(army.trees.Why(soldiers[0]))
	// Output:
	// holding
	// none
	// Selector: running
	//   Observe: running
	//     retreat is true: success
	//     Sequence: running
	//       walk to camp: success
	//       rest: running
}

func TestSlotsAndTokensComeBackOnInterruptionAndOnRemoval(t *testing.T) {
	arena.SameForAnyWorkers(t, func(workers int) (hashes []uint64) {
		field, camp := arena.New(t, workers, 0), geom.V(-10, 0)
		army, left := newArmy(field.World, field.Enemy(10, 0, 0.5), camp), field.Block(0, 0, 3, 12)
		army.add(left)
		var wounded kernel.ID
		for _, interrupt := range []func(kernel.ID) error{
			func(id kernel.ID) error { wounded, *army.wounds.Of(id) = id, 90; return nil },
			field.Remove,
			func(id kernel.ID) error { return army.trees.Drop(id) },
			nil,
		} {
			var near []kernel.ID
			field.Until(t, 30, "three others have tokens and slots", func() bool {
				near = slices.DeleteFunc(slices.Clone(left), func(id kernel.ID) bool {
					row, _ := field.Row(id)
					return !army.tokens.MayStandClose(row) || army.slots.Status(id).Phase != slot.Holding
				})
				return len(near) == 3
			})
			for _, id := range near {
				if interrupt == nil {
					break
				}
				arena.Check(interrupt(id))
				left = slices.DeleteFunc(left, func(other kernel.ID) bool { return other == id })
				if field.Run(0.4); army.slots.Status(id).Phase != slot.None || army.tokens.Status(id) != (token.Status{}) {
					t.Errorf("%v still has a slot or a token", id)
				}
			}
			hashes = append(hashes, field.Hash())
		}
		field.Until(t, 20, "the wounded are in camp", func() bool { return field.Pos(wounded).Sub(camp).Len() < 3 })
		return hashes
	})
}
