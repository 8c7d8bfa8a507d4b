package goap_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/throng/throng/ai/goap"
	"github.com/throng/throng/ai/internal/arena"
	"github.com/throng/throng/internal/gripper"
	"github.com/throng/throng/kernel"
)

var domains = flag.Int("domains", 1500, "how many random domains to check")

func plan(def goap.Definition, start goap.Facts) goap.Plan {
	return arena.Must(goap.NewPlanner(arena.Must(goap.Compile(def))).Plan(start, 0))
}

// model runs a definition forwards, and shares no code with the search.
type model struct {
	needs, effects [][]condition
	costs          []int64
	wants          []condition
}

type condition struct {
	fact  goap.Fact
	value bool
}

func modelOf(def goap.Definition) (m model) {
	parse := func(names []string) (all []condition) {
		for _, name := range names {
			all = append(all, condition{goap.Fact(slices.Index(def.Facts, strings.TrimLeft(name, "!"))), name[0] != '!'})
		}
		return all
	}
	for _, a := range def.Actions {
		m.needs, m.effects = append(m.needs, parse(a.Needs)), append(m.effects, parse(a.Effects))
		m.costs = append(m.costs, int64(max(a.Cost, 1)))
	}
	m.wants = parse(def.Goals[0].Wants)
	return m
}

func hold(all []condition, facts goap.Facts) bool {
	return !slices.ContainsFunc(all, func(c condition) bool { return facts.Has(c.fact) != c.value })
}

func (m model) after(action int, facts goap.Facts) goap.Facts {
	for _, c := range m.effects[action] {
		facts.Set(c.fact, c.value)
	}
	return facts
}

// cheapest is Dijkstra's algorithm over whole states, with a bucket for each cost. It gives -1 for no plan.
func (m model) cheapest(start goap.Facts) int64 {
	buckets, closed := map[int64][]goap.Facts{0: {start}}, map[goap.Facts]bool{}
	for cost := int64(0); len(buckets) > 0; cost++ {
		for _, facts := range buckets[cost] {
			if hold(m.wants, facts) {
				return cost
			}
			for a := 0; a < len(m.costs) && !closed[facts]; a++ {
				if hold(m.needs[a], facts) {
					buckets[cost+m.costs[a]] = append(buckets[cost+m.costs[a]], m.after(a, facts))
				}
			}
			closed[facts] = true
		}
		delete(buckets, cost)
	}
	return -1
}

func (m model) works(p goap.Plan, facts goap.Facts) bool {
	for _, a := range p.Actions {
		if !hold(m.needs[a], facts) {
			return false
		}
		facts, p.Cost = m.after(a, facts), p.Cost-m.costs[a]
	}
	return p.Outcome == goap.Found && p.Cost == 0 && hold(m.wants, facts)
}

// randomDomain spreads a few facts in use over a range of any width.
func randomDomain(random *rand.Rand) (def goap.Definition, start goap.Facts) {
	for i := range []int{10, 32, 64, 65, 200, 256}[random.IntN(6)] {
		def.Facts = append(def.Facts, fmt.Sprint("f", i))
		start.Set(goap.Fact(i), random.IntN(3) == 0)
	}
	used, signs := random.Perm(len(def.Facts))[:5+random.IntN(5)], 2+random.IntN(3)/2+random.IntN(2)
	some := func(n int) (names []string) {
		for _, i := range random.Perm(len(used))[:n] {
			names = append(names, []string{"", "", "!", "!"}[random.IntN(signs)]+def.Facts[used[i]])
		}
		return names
	}
	for i := range 4 + random.IntN(8*signs) {
		a := goap.Action{Name: fmt.Sprint("a", i), Needs: some(random.IntN(4)), Effects: some(1 + random.IntN(3)), Cost: random.IntN(7)}
		if len(a.Needs) > 0 && random.IntN(20) < 1+5*(signs-2) { // it uses something up
			name := strings.TrimLeft(a.Needs[0], "!")
			a.Effects = slices.DeleteFunc(a.Effects, func(e string) bool { return strings.TrimLeft(e, "!") == name })
			a.Effects = append(a.Effects, strings.TrimPrefix("!"+a.Needs[0], "!!"))
		}
		def.Actions = append(def.Actions, a)
	}
	def.Goals, def.Budget = []goap.Goal{{Name: "goal", Wants: some(2 + random.IntN(4))}}, 2048
	return def, start
}

func TestPlansAreTheCheapestThatForwardSearchFinds(t *testing.T) {
	var impossible, long, hard, dearer int
	for seed := range uint64(*domains) {
		def, start := randomDomain(rand.New(rand.NewPCG(seed, 1)))
		m, got := modelOf(def), plan(def, start)
		def.Greedy = true
		want, greedy := m.cheapest(start), plan(def, start)
		if want < 0 {
			if impossible++; got.Outcome != goap.Impossible || greedy.Outcome != goap.Impossible {
				t.Fatalf("seed %d: no plan exists, but got %+v and %+v", seed, got, greedy)
			}
			continue
		}
		if got.Cost != want || !m.works(got, start) || !m.works(greedy, start) {
			t.Fatalf("seed %d: the cheapest costs %d, but got %+v and %+v", seed, want, got, greedy)
		}
		long, hard, dearer = long+min(len(got.Actions)/5, 1), hard+min(got.Work/53, 1), dearer+int(min(greedy.Cost-want, 1))
	}
	if min(impossible, long, hard, dearer) < 20 {
		t.Errorf("too few of some kind: %d impossible, %d long, %d hard, %d dearer if greedy", impossible, long, hard, dearer)
	}
}

func TestGripper(t *testing.T) {
	for balls, want := range map[int]int64{4: 11, 6: 17, 8: 23} {
		def, start := gripper.New(balls)
		if got := plan(def, start); got.Cost != want || !modelOf(def).works(got, start) {
			t.Errorf("%d balls: %+v, want a cost of %d", balls, got, want)
		}
	}
}

func TestBudgetAndGreed(t *testing.T) {
	def, start := gripper.New(40) // 164 facts
	for _, def.Budget = range []int{1, 2, 33, 5000} {
		if got := plan(def, start); got.Outcome != goap.OverBudget || got.Work != def.Budget {
			t.Errorf("a budget of %d: %+v", def.Budget, got)
		}
	}
	def.Greedy, def.Budget = true, 0
	if got := plan(def, start); !modelOf(def).works(got, start) {
		t.Errorf("greedy: %+v", got)
	}
}

func TestIndependentChainsDoNotMultiply(t *testing.T) {
	def := goap.Definition{Goals: []goap.Goal{{Name: "all"}}}
	for i := range 200 { // twenty chains of ten
		name := fmt.Sprint(i)
		a := goap.Action{Name: name, Effects: []string{name}, Cost: 1 + i%2}
		if i%10 > 0 {
			a.Needs = def.Facts[i-1 : i]
		}
		if def.Facts, def.Actions = append(def.Facts, name), append(def.Actions, a); i%10 == 9 {
			def.Goals[0].Wants = append(def.Goals[0].Wants, name)
		}
	}
	if got := plan(def, goap.Facts{}); got.Cost != 300 || got.Work > 5000 || !modelOf(def).works(got, goap.Facts{}) {
		t.Errorf("%+v", got)
	}
}

func TestCountingUnmetFactsWouldMislead(t *testing.T) {
	got := plan(goap.Definition{
		Facts: []string{"a", "b", "c", "x", "y", "done"},
		Actions: []goap.Action{
			{Name: "finish from abc", Needs: []string{"a", "b", "c"}, Effects: []string{"done"}},
			{Name: "make abc", Effects: []string{"a", "b", "c"}},
			{Name: "finish from y", Needs: []string{"y"}, Effects: []string{"done"}},
			{Name: "make y", Needs: []string{"x"}, Effects: []string{"y"}},
			{Name: "make x", Effects: []string{"x"}},
		},
		Goals: []goap.Goal{{Name: "done", Wants: []string{"done"}}},
	}, goap.Facts{})
	if !slices.Equal(got.Actions, []int{1, 0}) {
		t.Errorf("%+v", got)
	}
}

func TestBadDefinitionsAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*goap.Definition){
		`action "go to B": invalid value: no fact is named "robot in C"`: func(d *goap.Definition) { d.Actions[0].Needs = []string{"!robot in C"} },
		`"left free" is both true and false`:                             func(d *goap.Definition) { d.Goals[0].Wants = []string{"left free", "!left free"} },
		`more than one action named "go to B"`:                           func(d *goap.Definition) { d.Actions[1].Name = "go to B" },
		"fact 0 has no name":                                             func(d *goap.Definition) { d.Facts[0] = "" },
		"sign for false":                                                 func(d *goap.Definition) { d.Facts[0] = "!x" },
		"Cost is -1":                                                     func(d *goap.Definition) { d.Actions[0].Cost = -1 },
		"facts is 257":                                                   func(d *goap.Definition) { d.Facts = make([]string, 257) },
		"goals is 0":                                                     func(d *goap.Definition) { d.Goals = nil },
	} {
		def, _ := gripper.New(1)
		spoil(&def)
		if _, err := goap.Compile(def); !errors.Is(err, kernel.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkGripper(b *testing.B) {
	for _, balls := range []int{1, 2, 4, 5, 6, 8} {
		b.Run(fmt.Sprint(balls), func(b *testing.B) {
			def, start := gripper.New(balls)
			planner := goap.NewPlanner(arena.Must(goap.Compile(def)))
			for b.Loop() {
				_, _ = planner.Plan(start, 0)
			}
			b.ReportMetric(float64(arena.Must(planner.Plan(start, 0)).Work), "subgoals")
		})
	}
}
