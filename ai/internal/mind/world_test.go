package mind_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/ai/rule"
	"github.com/throng/throng/ai/utility"
	"github.com/throng/throng/kernel"
)

// design is what a later build of a game may change.
type design struct {
	states, actions string
	waits           int
}

var usual = design{"calm alert", "eat play", 1}

// game has needs, a utility choice, a table and a tree, each of which feeds the next.
type game struct {
	arena.Arena
	needs *utility.NeedsManager
	goals *utility.Manager
	moods *rule.Manager
	trees *bt.Manager
}

func newGame(t *testing.T, workers int, d design) *game {
	g := &game{Arena: arena.New(t, workers, 0)}
	hooks := []int64{0}
	kernel.AddState(g.World, "hooks", &hooks)
	count := func(a rule.Agent) { hooks[0] = 31*hooks[0] + int64(a.ID) }

	needs := arena.Must(utility.NewNeeds(utility.Need{Name: "food", Growth: 1}, utility.Need{Name: "fun", Estimate: true, Growth: 1}))
	g.needs = arena.Must(utility.AttachNeeds(g.World, needs, utility.Config{Every: 3}))

	choice := utility.Definition{Inputs: []utility.Input{g.needs.Input("food")}, Among: 2}
	for i, name := range strings.Fields(d.actions) {
		choice.Actions = append(choice.Actions, utility.Action{
			Name: name, Commitment: 0.3, End: count, Considerations: []utility.Consideration{{Input: "food", From: float32(2 * i), To: 0.5}},
		})
	}
	g.goals = arena.Must(utility.Attach(g.World, arena.Must(utility.Compile(choice)), utility.Config{Every: 2}))

	machine := rule.Definition{
		Inputs: []rule.Input{{Name: "goal", Read: func(row int) float32 { return float32(g.goals.Choice(row)) }}}, Events: []string{"shout"},
		Tables: []rule.Table{{Name: "mood", CSV: "state,goal = 1,shout,after 0.4\ncalm,alert,alert\nalert,,,calm"}},
	}
	for name := range strings.FieldsSeq(d.states) {
		machine.States = append(machine.States, rule.State{Name: name, Exit: count})
	}
	g.moods = arena.Must(rule.Attach(g.World, arena.Must(rule.Compile(machine)), rule.Config{}))

	board := bt.NewBoard()
	meals := bt.NewKey[int32](board, "meals")
	eat := bt.Action("eat", bt.Steps{
		Start: func(a *bt.Agent) bool { meals.Set(a, meals.Get(a)+1); return a.Random(0) < 0.8 },
		End:   func(a *bt.Agent, _ bt.Status) { g.needs.Apply(a.ID, []float32{-0.7}); count(a.Who) },
	})
	calm := bt.Condition("calm", func(a *bt.Agent) bool { return g.moods.State(a.Row) == 0 })
	tree := arena.Must(bt.Compile(bt.ReactiveSelector(
		bt.ReactiveSequence(calm, bt.Locked("food", bt.Cooldown(0.2, bt.Timeout(0.3, eat)))),
		bt.Sequence(slices.Repeat([]bt.Node{bt.Wait(0.2)}, d.waits)...),
	), board))
	g.trees = arena.Must(bt.Attach(g.World, tree, bt.Config{Every: 2}))
	g.spawn(600)
	return g
}

func (g *game) spawn(n int) {
	ids := g.Block(0, -2*float32(g.Tick()), 30, n)
	arena.Check(errors.Join(g.needs.Add(ids...), g.goals.Add(ids...), g.moods.Add(ids...), g.trees.Add(ids...)))
}

// play changes the World after each step, so a snapshot finds removals that no stage has seen yet.
func (g *game) play(until uint64) (hashes []uint64) {
	for g.Tick() < until {
		g.Step()
		ids := g.View().IDs
		arena.Check(errors.Join(g.moods.Raise("shout", ids[g.Tick()]), g.Remove(ids[3*g.Tick()])))
		switch g.Tick() % 25 {
		case 3:
			arena.Check(g.trees.Unlock("food"))
		case 10:
			g.spawn(5)
		case 15:
			table := "state,goal = 1,after 0." + map[bool]string{true: "1", false: "2"}[g.Tick() < 25] + "\ncalm,alert\nalert,,calm"
			arena.Check(g.moods.Reload(rule.Table{Name: "mood", CSV: table}))
		case 24:
			arena.Check(g.trees.Lock("food"))
		}
		hashes = append(hashes, g.Hash())
	}
	return hashes
}

func (g *game) snapshots() (inMemory, fromFile *kernel.Snapshot) {
	inMemory, fromFile = new(kernel.Snapshot), new(kernel.Snapshot)
	arena.Check(g.Save(inMemory))
	arena.Check(fromFile.UnmarshalBinary(arena.Must(inMemory.MarshalBinary())))
	return inMemory, fromFile
}

func TestDecisionsGoOnFromASnapshot(t *testing.T) {
	g := newGame(t, 1, usual)
	g.play(20)
	inMemory, fromFile := g.snapshots()
	want := g.play(60)
	for _, snapshot := range []*kernel.Snapshot{inMemory, fromFile} {
		for _, other := range []*game{g, newGame(t, 3, usual)} {
			if arena.Check(other.Restore(snapshot)); !slices.Equal(other.play(60), want) {
				t.Error("the game went on differently")
			}
		}
	}
}

func TestASnapshotOfOtherDefinitionsIsRefusedByName(t *testing.T) {
	g := newGame(t, 1, usual)
	g.play(5)
	inMemory, fromFile := g.snapshots()
	for _, snapshot := range []*kernel.Snapshot{inMemory, fromFile} {
		for want, d := range map[string]design{
			`"rule.state `: {"alert calm", "eat play", 1}, `"utility.action `: {"calm alert", "play eat", 1}, `"bt.tree `: {"calm alert", "eat play", 2},
		} {
			arena.WantMismatch(t, newGame(t, 1, d).Restore(snapshot), want)
		}
		if err := newGame(t, 1, design{"calm alert asleep", "eat play sing", 1}).Restore(snapshot); err != nil {
			t.Errorf("with a state and an action more: %v", err)
		}
	}
	smaller := newGame(t, 1, design{"calm alert", "eat", 1})
	smaller.Discard("utility.action 1 play")
	if err := smaller.Restore(fromFile); !errors.Is(err, kernel.ErrCorrupt) {
		t.Errorf("with agents in an action that is gone: %v", err)
	}
}

func TestThinkingAndRollingBackAllocateNothing(t *testing.T) {
	g := newGame(t, 1, usual)
	arena.Check(errors.Join(g.trees.Unlock("food"), g.trees.Drop(g.View().IDs[0])))
	g.Run(5)
	snapshot, _ := g.snapshots()
	if allocs := testing.AllocsPerRun(3, func() { arena.Check(g.Restore(snapshot)); g.Run(1) }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
