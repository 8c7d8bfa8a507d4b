package bt_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/ai/bt"
	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/kernel"
)

func chance(odds float32) bt.Node {
	return bt.Condition("chance", func(a *bt.Agent) bool { return a.Random(0) < odds })
}

// restless changes its mind often, among actions with the given hooks.
func restless(steps func(action int) bt.Steps) bt.Node {
	action := func(i int) bt.Node {
		s := steps(i)
		s.Tick = func(a *bt.Agent) bt.Status {
			return []bt.Status{bt.Success, bt.Failure, bt.Running, bt.Running}[int(4*a.Random(0))]
		}
		return bt.Action("", s)
	}
	return bt.ReactiveSelector(
		bt.ReactiveSequence(chance(0.3), bt.Cooldown(0.2, action(0))),
		bt.Locked("late", bt.Timeout(0.3, bt.Repeat(3, action(1)))),
		bt.Parallel(1, 1, action(2), bt.Retry(2, action(3))),
	)
}

func TestEveryStartHasOneEndWhateverTheHooksDo(t *testing.T) {
	arena.SameForAnyWorkers(t, func(workers int) []uint64 {
		type hold struct {
			id     kernel.ID
			action int
		}
		a, board, r := arena.New(t, workers, 0), bt.NewBoard(), rand.New(rand.NewPCG(1, 1))
		owner, ids := bt.NewKey[kernel.ID](board, "owner"), a.Block(0, 0, 30, 700)
		var m *bt.Manager
		held, ends, last := map[hold]bool{}, map[bt.Status]int{}, 0
		meddle := func(self kernel.ID) {
			i := r.IntN(len(ids))
			switch r.IntN(40) {
			case 0:
				_ = m.Halt(ids[i], self) // either may have been dropped
			case 1:
				arena.Check(m.Drop(ids[i]))
			case 2:
				arena.Check(a.Remove(ids[i]))
				last++
				ids[i] = a.Block(float32(last%30)*2, -5, 1, 1)[0]
				arena.Check(m.Add(ids[i]))
			}
		}
		m = arena.Must(bt.Attach(a.World, arena.Must(bt.Compile(restless(func(action int) bt.Steps {
			return bt.Steps{
				Start: func(who *bt.Agent) bool {
					if held[hold{who.ID, action}] || who.Row < 0 {
						t.Error("started twice, or for an agent that has gone")
					}
					owner.Set(who, who.ID)
					if meddle(who.ID); r.IntN(5) == 0 {
						return false
					}
					held[hold{who.ID, action}] = true
					return true
				},
				End: func(who *bt.Agent, how bt.Status) {
					if !held[hold{who.ID, action}] || owner.Get(who) != who.ID {
						t.Errorf("ended what had not started, or on another's blackboard")
					}
					delete(held, hold{who.ID, action})
					ends[how]++
					meddle(who.ID)
				},
			}
		}), board)), bt.Config{Every: 2}))
		arena.Check(errors.Join(m.Add(ids...), m.Unlock("late")))
		a.Run(4, func() { meddle(ids[0]) })
		meddle = func(kernel.ID) {}
		hash := a.Hash()
		for _, id := range ids {
			arena.Check(a.Remove(id))
		}
		if a.Step(); len(held) > 0 || min(ends[bt.Success], ends[bt.Failure], ends[bt.Halted]) < 500 {
			t.Errorf("%d actions never ended; others did: %v", len(held), ends)
		}
		return []uint64{hash}
	})
}

func TestOnlyMembersThinkAndEachOnceInAPeriod(t *testing.T) {
	a, board := arena.New(t, 2, 0), bt.NewBoard()
	thinks := bt.NewKey[int](board, "thinks")
	tree := arena.Must(bt.Compile(bt.Do("count", func(a *bt.Agent) bt.Status { thinks.Set(a, thinks.Get(a)+1); return bt.Success }), board))
	m, ids := arena.Must(bt.Attach(a.World, tree, bt.Config{Every: 5})), a.Block(0, 0, 30, 900)
	arena.Check(m.Add(ids[1:]...))
	a.Run(2)
	for _, id := range ids[1:] {
		if got := thinks.Get(m.Agent(id)); got != 8 {
			t.Fatalf("%v has thought %d times", id, got)
		}
	}
	if m.Agent(ids[0]) != nil || m.Why(ids[0]) != nil || !errors.Is(m.Halt(ids[0]), kernel.ErrInvalid) || !errors.Is(m.Add(0), kernel.ErrStale) {
		t.Error("an agent that was not added counts")
	}
	if _, err := bt.Attach(a.World, tree, bt.Config{}); err == nil || !strings.Contains(err.Error(), "Config.Name") {
		t.Error(err)
	}
	if allocs := testing.AllocsPerRun(5, func() { thinks.Set(m.Agent(ids[1]), 3) }); allocs != 0 {
		t.Errorf("setting a key allocates %v times", allocs)
	}
}

func TestASerialLeafMayChangeTheWorldButNotTheTree(t *testing.T) {
	a := arena.New(t, 2, 0)
	var m *bt.Manager
	var errs []error
	m = arena.Must(bt.Attach(a.World, arena.Must(bt.Compile(bt.Do("", func(who *bt.Agent) bt.Status {
		errs = append(errs, a.SetMaxSpeed(who.ID, 1), m.Halt(who.ID))
		return bt.Running
	}), nil)), bt.Config{Serial: true}))
	arena.Check(m.Add(a.Block(0, 0, 1, 1)...))
	if a.Step(); errs[0] != nil || !errors.Is(errs[1], kernel.ErrInStage) {
		t.Error(errs)
	}
}

func TestManyKeysAreObservedApart(t *testing.T) {
	board, asked := bt.NewBoard(), 0
	var keys []bt.Key[[3]uint8]
	for i := range 70 {
		keys = append(keys, bt.NewKey[[3]uint8](board, string(rune('A'+i))))
	}
	ask := bt.Condition("", func(*bt.Agent) bool { asked++; return true })
	tree := arena.Must(bt.Compile(bt.Observe(bt.AbortSelf, ask, bt.Action("", bt.Steps{}), keys[65], keys[2]), board))
	runner, state := tree.NewRunner(dt), make([]uint32, tree.Words())
	runner.Tick(state, bt.Who{})
	for i, key := range keys {
		for range 2 { // the same value again is no change
			key.Set(tree.Agent(state), [3]uint8{1, 2, uint8(i)})
			runner.Tick(state, bt.Who{})
		}
	}
	if asked != 3 || keys[31].Get(tree.Agent(state)) != [3]uint8{1, 2, 31} {
		t.Errorf("asked %d times", asked)
	}
}

func TestBadTreesAreRefused(t *testing.T) {
	key, leaf := bt.NewKey[bool](bt.NewBoard(), "far"), bt.Wait(1)
	huge := leaf
	for range 60 {
		huge = bt.Sequence(huge, huge)
	}
	for want, root := range map[string]bt.Node{
		"a Node is zero":                   bt.Invert(bt.Node{}),
		"Wait: invalid value":              bt.Wait(-1),
		"the number of times is -2":        bt.Repeat(-2, leaf),
		`"far" is not on the tree's Board`: bt.Is(key, true),
		"needs a key to observe":           bt.Observe(bt.AbortSelf, chance(1), leaf),
		"at most 16384 nodes":              huge,
	} {
		if _, err := bt.Compile(root, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	board := bt.NewBoard()
	if _, err := bt.Compile(bt.Sequence(bt.Observe(bt.AbortLower, bt.Is(bt.NewKey[bool](board, "a"), true), leaf)), board); err == nil {
		t.Error("an observer outside a selector may abort lower branches")
	}
	type padded struct {
		A bool
		B int32
	}
	for i, bad := range []func(){
		func() { bt.NewKey[string](board, "b") }, func() { bt.NewKey[*int32](board, "b") },
		func() { bt.NewKey[padded](board, "b") }, func() { bt.NewKey[int32](board, "a") },
	} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("bad key %d was made", i)
				}
			}()
			bad()
		}()
	}
}

// twoHanded runs two actions at once for one of three agents, and calls end for each.
func twoHanded(t *testing.T, end func(arena.Arena, *bt.Manager, *bt.Agent)) (a arena.Arena, m *bt.Manager, id kernel.ID) {
	a = arena.New(t, 1, 0)
	hand := bt.Action("hold", bt.Steps{
		Start: func(*bt.Agent) bool { return true },
		End:   func(who *bt.Agent, _ bt.Status) { end(a, m, who) },
	})
	m = arena.Must(bt.Attach(a.World, arena.Must(bt.Compile(bt.ParallelAll(1, hand, hand), nil)), bt.Config{}))
	id = a.Block(0, 0, 3, 3)[0]
	arena.Check(m.Add(id))
	a.Step()
	return a, m, id
}

func TestAnEndThatRespawnsLosesNoOtherEnd(t *testing.T) {
	var ended []kernel.ID
	var heir kernel.ID
	a, _, id := twoHanded(t, func(a arena.Arena, m *bt.Manager, who *bt.Agent) {
		if ended = append(ended, who.ID); heir == 0 {
			heir = a.Block(9, 9, 1, 1)[0]
			arena.Check(m.Add(heir))
		}
	})
	arena.Check(a.Remove(id))
	if a.Step(); heir.Slot() != id.Slot() || !slices.Equal(ended, []kernel.ID{id, id}) {
		t.Errorf("%v, whose heir is %v, had the Ends %v", id, heir, ended)
	}
}

func TestEachEndIsGivenTheRowAsItIsThen(t *testing.T) {
	var rows []int
	_, m, id := twoHanded(t, func(a arena.Arena, _ *bt.Manager, who *bt.Agent) {
		if rows = append(rows, who.Row); len(rows) == 1 {
			arena.Check(a.Remove(who.ID))
		}
	})
	if arena.Check(m.Halt(id)); len(rows) != 2 || rows[0] < 0 || rows[1] != -1 {
		t.Errorf("the rows were %v", rows)
	}
}

func TestAnAgentThatHasGoneHasABlankBlackboard(t *testing.T) {
	a, board := arena.New(t, 1, 0), bt.NewBoard()
	alarm := bt.NewKey[bool](board, "alarm")
	m, id := arena.Must(bt.Attach(a.World, arena.Must(bt.Compile(bt.Is(alarm, true), board)), bt.Config{})), a.Block(0, 0, 1, 1)[0]
	arena.Check(errors.Join(m.Add(id), a.Remove(id)))
	if alarm.Set(m.Agent(id), true); alarm.Get(m.Agent(id)) {
		t.Error("the key was set")
	}
}

func TestASnapshotIsRefusedIfItsBlackboardMeansSomethingElse(t *testing.T) {
	game := func(addKey func(*bt.Board), texts ...string) func(*kernel.World) {
		board := bt.NewBoard()
		addKey(board)
		for _, text := range texts {
			board.Text(text)
		}
		return func(w *kernel.World) {
			arena.Must(bt.Attach(w, arena.Must(bt.Compile(bt.Wait(1), board)), bt.Config{}))
		}
	}
	whole, fraction := func(b *bt.Board) { bt.NewKey[int32](b, "x") }, func(b *bt.Board) { bt.NewKey[float32](b, "x") }
	words := func(b *bt.Board) { bt.NewKey[struct{ Moods [2]bt.Text }](b, "x") }
	arena.WantMismatch(t, arena.Carried(t, 0, game(whole), game(fraction)), "bt.tree")
	arena.WantMismatch(t, arena.Carried(t, 0, game(words, "calm", "angry"), game(words, "angry", "calm")), "calm")
	if err := errors.Join(
		arena.Carried(t, 0, game(words, "calm"), game(words, "calm", "angry")), arena.Carried(t, 0, game(whole, "Helo"), game(whole, "Hello")),
	); err != nil {
		t.Error(err)
	}
}
