package htn_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/ai/htn"
	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// crew is a team without a World, whose tasks run until the test ends them.
type crew struct {
	*htn.Teams
	facts  string
	result map[string]htn.Status
	log    []string
}

func newCrew(def htn.Definition, facts, task string, members ...int) *crew {
	c := &crew{facts: facts, result: map[string]htn.Status{}}
	var domain *htn.Domain
	def.Sense = func(s *htn.Situation) { arena.Check(s.Parse(c.facts)) }
	for i := range def.Operators {
		def.Operators[i].Start = func(who htn.Who, task htn.Task) bool {
			c.log = append(c.log, fmt.Sprint(who.Row, " starts ", domain.Describe(task)))
			return true
		}
		def.Operators[i].Tick = func(_ htn.Who, task htn.Task) htn.Status {
			if status, set := c.result[domain.Describe(task)]; set {
				return status
			}
			return htn.Running
		}
		def.Operators[i].End = func(who htn.Who, _ htn.Task, how htn.Status) { c.log = append(c.log, fmt.Sprint(who.Row, " ", how)) }
	}
	domain = arena.Must(htn.Compile(def))
	c.Teams = htn.NewTeams(domain)
	arena.Check(c.Form(arena.Must(domain.Task(task)), members...))
	return c
}

func (c *crew) expect(t *testing.T, log, why string) {
	t.Helper()
	for tick := range uint64(4) {
		c.Think(tick)
	}
	if got, text := strings.Join(c.log, ", "), c.Why(0).String(); got != log || !strings.Contains(text, why) {
		t.Fatalf("got %q, want %q; and want %q in:\n%s", got, log, why, text)
	}
	c.log = nil
}

func bridge() htn.Definition {
	return htn.Definition{
		Predicates: []string{"built(?part)", "dry"},
		Operators: []htn.Operator{
			{Task: "build(?part)", If: "not built(?part)", Effects: "built(?part)"},
			{Task: "cross(?who)", By: "?who", If: "built(1), built(2), built(3)"},
		},
		Methods: []htn.Method{{Name: "all", Task: "bridge", If: "dry, member(?a)", Do: "build(1), build(2), build(3), cross(1)"}},
	}
}

func TestMembersRunTogetherAndEachInOrder(t *testing.T) {
	c := newCrew(bridge(), "dry", "bridge", 0, 1)
	c.expect(t, "0 starts build(1), 1 starts build(2)", "to do: build(1), build(3)")
	c.facts, c.result["build(2)"] = "dry, built(2)", htn.Success
	c.expect(t, "1 success", "0 of 4 preconditions broken") // it waits for the other's work, and its own has broken nothing
	c.facts, c.result["build(1)"] = "dry, built(1), built(2)", htn.Success
	c.expect(t, "0 success, 0 starts build(3)", "build(1): done")
	c.facts, c.result["build(3)"], c.result["cross(1)"] = "dry, built(1), built(2), built(3)", htn.Success, htn.Success
	c.expect(t, "0 success, 1 starts cross(1), 1 success", "bridge: finished\nplan 1,")
}

func TestATeamWithoutAPlanWaitsForAChange(t *testing.T) {
	c := newCrew(bridge(), "", "bridge", 0)
	c.expect(t, "", "stuck\nplan 1, because the task was new\n0 of 0 preconditions broken\nimpossible: got as far as bridge; \"all\" needs dry")
	c.facts = "dry"
	c.expect(t, "", "plan 2, because a fact changed\n0 of 0 preconditions broken\nimpossible: got as far as cross(1); \"cross\" names no member")
	arena.Check(c.Join(0, 1))
	c.expect(t, "0 starts build(1), 1 starts build(2)", "plan 3")
	if c.Join(0, 1) == nil || c.Join(7, 2) == nil || c.Join(0, 2, 2) == nil || c.Join(0, -1) == nil || c.Form(htn.Task{}, 2) == nil {
		t.Error("a bad call was taken")
	}
	c.Drop(0, 1, 5)
	c.expect(t, "0 halted, 1 halted", "no team")
}

func watches(threshold float32) htn.Definition {
	return htn.Definition{
		Predicates: []string{"post(?p)", "open(?p)"}, Notes: []string{"open"}, Threshold: threshold,
		Operators: []htn.Operator{{Task: "stand(?p)", If: "post(?p)", Effects: "not open(?p)"}},
		Methods:   []htn.Method{{Name: "next", Task: "guard", If: "open(?p)", Do: "stand(?p), guard"}, {Name: "done", Task: "guard"}},
	}
}

func posts(numbers ...int) string {
	return list(numbers, func(n int) string { return fmt.Sprintf("post(%d), open(%d)", n, n) })
}

const allStart = "0 starts stand(1), 1 starts stand(2), 2 starts stand(3), 3 starts stand(4)"

func TestATeamReplansOnlyPastTheThreshold(t *testing.T) {
	c := newCrew(watches(0.5), posts(1, 2, 3, 4), "guard", 0, 1, 2, 3)
	c.expect(t, allStart, "0 of 4")
	c.facts = posts(1, 2, 7, 8)
	c.expect(t, "", "plan 1, because the task was new\n2 of 4 preconditions broken, such as post(3)")
	c.facts = posts(1, 6, 7) // the first member's task stays the same, and goes on
	c.expect(t, "1 halted, 2 halted, 3 halted, 1 starts stand(6), 2 starts stand(7)", "plan 2, because too many")

	c = newCrew(watches(htn.AnyBroken), posts(1, 2, 3, 4), "guard", 0, 1, 2, 3)
	c.expect(t, allStart, "0 of 4")
	c.facts = posts(1, 2, 3)
	c.expect(t, "3 halted", "plan 2")
}

func TestFailuresCountAndAStalledTeamReplans(t *testing.T) {
	c := newCrew(watches(1), posts(1, 2), "guard", 0, 1)
	c.result["stand(2)"] = htn.Failure
	c.expect(t, "0 starts stand(1), 1 starts stand(2), 1 failure", "1 of 3 preconditions broken")
	c.facts, c.result["stand(1)"] = posts(5), htn.Success
	c.expect(t, "0 success, 0 starts stand(5)", "plan 2, because no member could go on")
}

func TestALargeTeamIsPlannedInLinearWork(t *testing.T) {
	def, numbers, rows := watches(0), make([]int, 2000), make([]int, 2000)
	for i := range rows {
		numbers[i], rows[i] = i+1, i
	}
	def.Depth, def.Budget = 2001, 7*2000
	c := newCrew(def, posts(numbers...), "guard", rows...)
	c.Think(0)
	if why := c.Why(1999); !slices.Equal(why.Tasks, []string{"stand(2000)"}) {
		t.Errorf("%v: %v", why.Phase, why.Tasks)
	}
}

// squads are teams of three whose posts change at random. With churn, hooks also remove, drop and move members.
type squads struct {
	*htn.Manager
	world *kernel.World
	task  htn.Task
	owed  []int32 // Ends, by slot
}

func newSquads(w *kernel.World, agents int, churn bool) *squads {
	s := &squads{world: w, owed: make([]int32, agents)}
	kernel.AddState(w, "owed", &s.owed)
	meddle := func(who htn.Who, salt uint64) {
		if !churn {
			return
		}
		ids, luck := w.View().IDs, (who.Tick*31+uint64(who.ID.Slot()))*salt%53
		other := ids[(who.Tick+uint64(who.ID.Slot()))%uint64(len(ids))]
		switch id := []kernel.ID{who.ID, other}[luck%2]; luck / 2 { // errors are for agents that have gone already
		case 0:
			if w.Remove(id) == nil {
				_ = s.Add(s.task, s.spawn(int(id.Slot())))
			}
		case 1:
			_, _ = s.Drop(id), s.Join(ids[0], id)
		case 2:
			_ = s.SetTask(id, s.task)
		}
	}
	def := watches(0.3)
	def.Repeat = true
	def.Sense = func(t *htn.Situation) {
		first := t.Members[0]
		for post := range htn.Value(1 + (first.Tick/5+uint64(first.ID))%9) {
			t.Add(0, post+htn.Value(first.Tick/7%3))
			t.Add(1, post+htn.Value(first.Tick/7%3))
		}
	}
	def.Operators[0].Tick = func(who htn.Who, _ htn.Task) htn.Status {
		return []htn.Status{htn.Failure, htn.Running, htn.Running, htn.Success}[min(who.Batch.Rand(who.Row).IntN(8), 3)]
	}
	def.Operators[0].Start = func(who htn.Who, _ htn.Task) bool {
		starts := (who.Tick+uint64(who.ID))%13 != 0
		if meddle(who, 5); starts {
			s.owed[who.ID.Slot()]++
		}
		return starts
	}
	def.Operators[0].End = func(who htn.Who, _ htn.Task, _ htn.Status) { s.owed[who.ID.Slot()]--; meddle(who, 11) }
	domain := arena.Must(htn.Compile(def))
	s.Manager, s.task = arena.Must(htn.Attach(w, domain, htn.Config{Every: 2})), arena.Must(domain.Task("guard"))
	for i := 0; i < agents; i += 3 {
		arena.Check(s.Form(s.task, s.spawn(i), s.spawn(i+1), s.spawn(i+2)))
	}
	return s
}

func (s *squads) spawn(place int) kernel.ID {
	return arena.Must(s.world.Spawn(kernel.Agent{Pos: geom.V(float32(place%40*2), float32(place/40*2)), Radius: 0.5}))
}

func TestEachStartHasOneEndOnAnyWorkers(t *testing.T) {
	arena.SameForAnyWorkers(t, func(workers int) (hashes []uint64) {
		a := arena.New(t, workers, 0)
		s := newSquads(a.World, 1200, true)
		a.Run(4, func() {
			if hashes = append(hashes, a.Hash()); slices.Min(s.owed) < 0 || slices.Max(s.owed) > 1 {
				t.Fatalf("tick %d: from %d to %d ends are owed", a.Tick(), slices.Min(s.owed), slices.Max(s.owed))
			}
		})
		working := slices.Max(s.owed)
		for a.Len() > 0 {
			arena.Check(a.Remove(a.View().IDs[0]))
		}
		arena.Must(a.Spawn(kernel.Agent{Radius: 1})) // for the hooks to meddle with
		if a.Step(); working != 1 || slices.Min(s.owed) != 0 || slices.Max(s.owed) != 0 {
			t.Error("nobody worked, or a member that was removed got no End")
		}
		return hashes
	})
}

func TestThinkingAllocatesNothing(t *testing.T) {
	a := arena.New(t, 1, 0)
	s := newSquads(a.World, 300, false)
	a.Run(10)
	id := a.View().IDs[0]
	before := s.Why(id).Plans
	if allocs := testing.AllocsPerRun(40, a.Step); allocs != 0 || s.Why(id).Plans == before {
		t.Errorf("%v allocations a tick: %v", allocs, s.Why(id))
	}
}

func TestSnapshots(t *testing.T) {
	arena.RollsBack(t, 40, func(w *kernel.World) { newSquads(w, 600, true) })
}

func TestASnapshotIsRefusedIfItsNumbersMeanSomethingElse(t *testing.T) {
	game := func(change func(*htn.Definition)) func(*kernel.World) {
		def := bridge()
		def.Symbols = []string{"north", "south"}
		change(&def)
		return func(w *kernel.World) { arena.Must(htn.Attach(w, arena.Must(htn.Compile(def)), htn.Config{})) }
	}
	same, idle := game(func(*htn.Definition) {}), htn.Method{Name: "wait", Task: "bridge"}
	for name, change := range map[string]func(*htn.Definition){
		"htn.predicate ": func(d *htn.Definition) { slices.Reverse(d.Predicates) },
		"htn.symbol ":    func(d *htn.Definition) { slices.Reverse(d.Symbols) },
		"build":          func(d *htn.Definition) { slices.Reverse(d.Operators) },
		"htn.rule ":      func(d *htn.Definition) { d.Methods = slices.Insert(d.Methods, 0, idle) },
	} {
		arena.WantMismatch(t, arena.Carried(t, 1, same, game(change)), name)
	}
	if err := arena.Carried(t, 1, same, game(func(d *htn.Definition) { d.Methods = append(d.Methods, idle) })); err != nil {
		t.Errorf("with a method more: %v", err)
	}
}
