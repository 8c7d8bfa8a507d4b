package goap_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/ai/goap"
	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/internal/gripper"
	"github.com/throng/throng/kernel"
)

const (
	axe goap.Fact = iota
	wood
	fire
	rain
)

// camp is one agent whose actions do what the test says, and are logged.
type camp struct {
	*goap.Planner
	state  goap.State
	result map[string]goap.Status
	log    []string
}

func newCamp() *camp {
	c := &camp{result: map[string]goap.Status{}}
	def := goap.Definition{
		Facts: []string{"axe", "wood", "fire", "rain"},
		Actions: []goap.Action{
			{Name: "take", Effects: []string{"axe"}},
			{Name: "chop", Needs: []string{"axe"}, Effects: []string{"wood"}},
			{Name: "gather", Effects: []string{"wood"}, Cost: 8},
			{Name: "light", Needs: []string{"wood", "!rain"}, Effects: []string{"fire", "!wood"}},
		},
		Goals: []goap.Goal{{Name: "warm", Wants: []string{"fire"}}, {Name: "armed", Wants: []string{"axe"}}},
	}
	for i, a := range def.Actions {
		def.Actions[i].Tick = func(goap.Agent) goap.Status {
			if status, set := c.result[a.Name]; set {
				return status
			}
			return goap.Success
		}
		def.Actions[i].End = func(_ goap.Agent, how goap.Status) { c.log = append(c.log, fmt.Sprint(a.Name, " ", how)) }
	}
	c.Planner = goap.NewPlanner(arena.Must(goap.Compile(def)))
	arena.Check(c.SetGoal(&c.state, goap.Who{}, 0))
	return c
}

func (c *camp) expect(t *testing.T, thinks int, log, why string) {
	t.Helper()
	for range thinks {
		c.Think(&c.state, goap.Who{})
	}
	if got, text := strings.Join(c.log, ", "), c.Why(&c.state).String(); got != log || !strings.Contains(text, why) {
		t.Fatalf("ended %q, want %q; and want %q in:\n%s", got, log, why, text)
	}
	c.log = nil
}

func TestPreconditionsAreCheckedBeforeEachAction(t *testing.T) {
	c := newCamp()
	c.expect(t, 2, "take success", "1. chop")
	c.state.Agent().Set(axe, false)
	c.expect(t, 1, "", "because chop needed axe")
	c.expect(t, 20, "take success, chop success, light success", "achieved")
	c.state.Agent().Set(fire, false)
	c.expect(t, 20, "chop success, light success", "achieved")
}

func TestWhatFailedIsRetriedOnlyAfterAChange(t *testing.T) {
	c := newCamp()
	c.result["chop"], c.result["gather"] = goap.Failure, goap.Failure
	c.expect(t, 50, "take success, chop failure, gather failure", "nothing gives wood")
	c.state.Agent().Retry()
	c.expect(t, 50, "chop failure, gather failure", "stuck")
	clear(c.result)
	c.expect(t, 50, "", "failed: chop, gather")
	c.state.Agent().Set(rain, true)
	c.expect(t, 50, "", "nothing gives !rain")
	c.state.Agent().Set(rain, false)
	c.expect(t, 50, "chop success, light success", "achieved")
}

func TestAnActionIsHaltedOnce(t *testing.T) {
	c := newCamp()
	c.result["take"] = goap.Running
	c.expect(t, 5, "", "acting")
	arena.Check(c.SetGoal(&c.state, goap.Who{}, 0))
	c.expect(t, 5, "", "acting")
	arena.Check(c.SetGoal(&c.state, goap.Who{}, 1))
	c.expect(t, 5, "take halted", "goal armed: acting")
	c.state.Agent().Set(axe, true)
	c.expect(t, 5, "take halted", "achieved")
	arena.Check(c.SetGoal(&c.state, goap.Who{}, goap.NoGoal))
	c.expect(t, 5, "", "no goal")
	if c.SetGoal(&c.state, goap.Who{}, 2) == nil || c.state.Agent().Has(wood) {
		t.Error("an unknown goal was taken, or wood came from nowhere")
	}
}

func TestAPlanLongerThanAnAgentKeepsIsCarriedOut(t *testing.T) {
	def, done := goap.Definition{Facts: []string{"0"}, Goals: []goap.Goal{{Name: "end", Wants: []string{"99"}}}}, 0
	for i := 1; i < 100; i++ {
		def.Facts = append(def.Facts, fmt.Sprint(i))
		def.Actions = append(def.Actions, goap.Action{
			Name: def.Facts[i], Needs: def.Facts[i-1 : i], Effects: def.Facts[i : i+1], End: func(goap.Agent, goap.Status) { done++ },
		})
	}
	planner, state := goap.NewPlanner(arena.Must(goap.Compile(def))), new(goap.State)
	state.Agent().Set(0, true)
	arena.Check(planner.SetGoal(state, goap.Who{}, 0))
	for range 200 {
		planner.Think(state, goap.Who{})
	}
	if done != 99 || state.Agent().Phase() != goap.Achieved {
		t.Errorf("%d actions: %v", done, planner.Why(state))
	}
}

func set(a goap.Agent, facts goap.Facts) {
	for fact := range goap.Fact(32) {
		a.Set(fact, facts.Has(fact))
	}
}

// porters has agents solve gripper over and over, from random starts and with actions that may fail.
// With churn, hooks also remove and drop agents and change their goals. It counts the Ends owed, by slot.
type porters struct {
	*goap.Manager
	world *kernel.World
	owed  []int32
}

func newPorters(w *kernel.World, agents int, config goap.Config, churn bool) *porters {
	const balls = 3
	p := &porters{world: w, owed: make([]int32, agents)}
	kernel.AddState(w, "owed", &p.owed)
	def, start := gripper.New(balls)
	def.Goals = append(def.Goals, goap.Goal{Name: "go", Wants: []string{"robot in B"}})
	def.Sense = func(a goap.Agent) {
		if a.Phase() == goap.Stuck {
			a.Retry()
		}
		if a.Phase() == goap.Achieved || !a.Has(0) && !a.Has(1) {
			set(a, gripper.Scatter(start, balls, a.Batch.Rand(a.Row).Uint64()))
		}
	}
	meddle := func(a goap.Agent, salt uint64) {
		if !churn {
			return
		}
		ids, luck := w.View().IDs, (a.Tick*31+uint64(a.ID.Slot()))*salt%97
		id := []kernel.ID{a.ID, ids[(a.Tick+uint64(a.ID.Slot()))%uint64(len(ids))]}[luck%2]
		switch luck / 2 { // errors are for agents that have gone already
		case 0:
			if w.Remove(id) == nil {
				p.spawn(int(id.Slot()))
			}
		case 1:
			_, _, _ = p.Drop(id), p.Add(id), p.SetGoal(0, id)
		case 2:
			_ = p.SetGoal(int(a.Tick%2), id)
		}
	}
	for i := range def.Actions {
		def.Actions[i].Tick = func(a goap.Agent) goap.Status {
			return []goap.Status{goap.Failure, goap.Running, goap.Success}[min(a.Batch.Rand(a.Row).IntN(12), 2)]
		}
		def.Actions[i].Start = func(a goap.Agent) bool {
			starts := (a.Tick+uint64(i))%13 != 0
			if meddle(a, 5); starts {
				p.owed[a.ID.Slot()]++
			}
			return starts
		}
		def.Actions[i].End = func(a goap.Agent, _ goap.Status) { p.owed[a.ID.Slot()]--; meddle(a, 11) }
	}
	p.Manager = arena.Must(goap.Attach(w, arena.Must(goap.Compile(def)), config))
	for i := range agents {
		p.spawn(i)
	}
	return p
}

func (p *porters) spawn(place int) {
	id := arena.Must(p.world.Spawn(kernel.Agent{Pos: geom.V(float32(place%40*2), float32(place/40*2)), Radius: 0.5}))
	_, _ = p.Add(id), p.SetGoal(0, id) // an End that Add calls may remove it
}

var tight = goap.Config{Every: 2, TickBudget: 1000, Cache: 32}

func TestEachStartHasOneEndOnAnyWorkers(t *testing.T) {
	arena.SameForAnyWorkers(t, func(workers int) (hashes []uint64) {
		a, waited := arena.New(t, workers, 0), 0
		p := newPorters(a.World, 1200, tight, true)
		a.Run(3, func() {
			hashes, waited = append(hashes, a.Hash()), waited+p.Stats().Waiting
			for _, id := range a.View().IDs {
				if owed := p.owed[id.Slot()]; owed != 0 && owed != 1 || (owed == 1) != (p.Agent(id).Phase() == goap.Acting) {
					t.Fatalf("tick %d: agent %v is owed %d ends: %v", a.Tick(), id, owed, p.Why(id))
				}
			}
		})
		if waited == 0 || slices.Max(p.owed) == 0 {
			t.Error("the budget never bound, or nobody acts")
		}
		return hashes
	})
}

func TestTheBudgetSpreadsSearchesAndTheCacheSavesThem(t *testing.T) {
	a, searches := arena.New(t, 1, 0), 0
	def, start := gripper.New(4)
	def.Actions[0].Tick = func(goap.Agent) goap.Status { return goap.Running }
	m := arena.Must(goap.Attach(a.World, arena.Must(goap.Compile(def)), goap.Config{TickBudget: 500}))
	ids := a.Block(0, 0, 30, 900)
	arena.Check(m.Add(ids...))
	arena.Check(m.SetGoal(0, ids...))
	for i, id := range ids {
		set(m.Agent(id), gripper.Scatter(start, 4, uint64(i%15)<<1))
	}
	took := a.Until(t, 1, "all have plans", func() bool {
		if searches += m.Stats().Searches; m.Stats().Work > 1500 {
			t.Errorf("%+v", m.Stats())
		}
		return !slices.ContainsFunc(ids, func(id kernel.ID) bool { return m.Agent(id).Phase() == goap.Planning })
	})
	if searches != 15 || took*arena.Second < 2 {
		t.Errorf("%d searches in %v s for 15 different starts", searches, took)
	}
}

func TestThinkingAllocatesNothing(t *testing.T) {
	a := arena.New(t, 1, 0)
	p := newPorters(a.World, 300, goap.Config{Cache: 32}, false)
	a.Run(3)
	if allocs := testing.AllocsPerRun(20, a.Step); allocs != 0 || p.Stats().Searches == 0 {
		t.Errorf("%v allocations a tick, with %+v", allocs, p.Stats())
	}
}

func TestSnapshots(t *testing.T) {
	arena.RollsBack(t, 25, func(w *kernel.World) { newPorters(w, 600, tight, true) })
}

func TestASnapshotIsRefusedIfItsNumbersMeanSomethingElse(t *testing.T) {
	game := func(change func(*goap.Definition)) func(*kernel.World) {
		def, _ := gripper.New(1)
		change(&def)
		return func(w *kernel.World) { arena.Must(goap.Attach(w, arena.Must(goap.Compile(def)), goap.Config{})) }
	}
	same := game(func(*goap.Definition) {})
	for name, change := range map[string]func(*goap.Definition){
		"goap.fact ":   func(d *goap.Definition) { slices.Reverse(d.Facts) },
		"goap.action ": func(d *goap.Definition) { slices.Reverse(d.Actions) },
		"goap.goal ":   func(d *goap.Definition) { d.Goals = slices.Insert(d.Goals, 0, goap.Goal{Name: "rest"}) },
	} {
		arena.WantMismatch(t, arena.Carried(t, 1, same, game(change)), name)
	}
}

func TestPlansCachedByAnOlderBuildAreNotUsed(t *testing.T) {
	var m *goap.Manager
	var later arena.Arena
	game := func(walk int) func(*kernel.World) {
		return func(w *kernel.World) {
			busy := func(goap.Agent) goap.Status { return goap.Running }
			later, m = arena.Arena{World: w}, arena.Must(goap.Attach(w, arena.Must(goap.Compile(goap.Definition{
				Facts: []string{"there"}, Goals: []goap.Goal{{Name: "arrive", Wants: []string{"there"}}},
				Actions: []goap.Action{
					{Name: "walk", Effects: []string{"there"}, Cost: walk, Tick: busy}, {Name: "ride", Effects: []string{"there"}, Cost: 5, Tick: busy},
				},
			})), goap.Config{}))
			ids := later.Block(0, 0, 1, 1)
			arena.Check(errors.Join(m.Add(ids...), m.SetGoal(0, ids...)))
		}
	}
	arena.Check(arena.Carried(t, 2, game(1), game(9)))
	id := later.Block(5, 0, 1, 1)[0]
	arena.Check(errors.Join(m.Add(id), m.SetGoal(0, id)))
	if later.Step(); m.Why(id).Steps[0].Action != "ride" {
		t.Error(m.Why(id))
	}
}

func TestEndIsGivenTheRowThatStartHasLeftItIn(t *testing.T) {
	a := arena.New(t, 1, 0)
	ids, got := a.Block(0, 0, 2, 2), 99
	m := arena.Must(goap.Attach(a.World, arena.Must(goap.Compile(goap.Definition{
		Facts: []string{"done"}, Goals: []goap.Goal{{Name: "do", Wants: []string{"done"}}},
		Actions: []goap.Action{{
			Name: "explode", Effects: []string{"done"},
			Start: func(who goap.Agent) bool { return a.Remove(who.ID) == nil },
			End:   func(who goap.Agent, _ goap.Status) { got = who.Row },
		}},
	})), goap.Config{}))
	arena.Check(errors.Join(m.Add(ids[0]), m.SetGoal(0, ids[0])))
	if a.Step(); got != -1 {
		t.Errorf("the row of a removed agent is %d", got)
	}
}

func TestALongPlanIsFollowedInParts(t *testing.T) {
	def, start := gripper.New(30)
	def.Greedy = true
	planner, thinks := goap.NewPlanner(arena.Must(goap.Compile(def))), 0
	var state goap.State
	for fact := range goap.Fact(len(def.Facts)) {
		state.Agent().Set(fact, start.Has(fact))
	}
	arena.Check(planner.SetGoal(&state, goap.Who{}, 0))
	for ; planner.Think(&state, goap.Who{}) != goap.Achieved; thinks++ {
		if thinks == 400 {
			t.Fatal(planner.Why(&state))
		}
	}
}
