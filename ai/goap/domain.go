// Package goap plans with goal-oriented action planning: actions have preconditions, effects and costs,
// and a search backwards from a goal finds the cheapest sequence of them.
//
// A [Domain] is compiled once and shared. A [Planner] plans and runs agents without a World,
// and [Attach] does so for every agent of a World.
package goap

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"github.com/throng/throng/ai/internal/check"
)

// Limits.
const (
	MaxFacts   = 256
	MaxActions = 1 << 14
	MaxGoals   = 1 << 10
	MaxCost    = math.MaxUint16
	MaxBudget  = 1 << 22
)

// Definition describes a domain. A condition is the name of a fact, or "!" and the name for its being false.
type Definition struct {
	Facts   []string // a [Fact] is an index into these
	Actions []Action
	Goals   []Goal
	// Budget is the most subgoals that one search may consider, 65,536 by default.
	Budget int
	// Greedy gives up the cheapest plan for a search that is far smaller on hard problems.
	Greedy bool
	// Sense, if set, brings an agent's facts up to date each time that it thinks. It is called as Action.Tick is.
	Sense func(Agent)
}

// Action is something that an agent can do.
type Action struct {
	Name    string
	Needs   []string // the conditions for starting it
	Effects []string // the conditions that hold once it has succeeded
	Cost    int      // zero means 1

	// Tick carries it out, once in each think until it returns Success or Failure. Without one it succeeds at once.
	// In a World, calls for different agents overlap: it may do what a parallel stage may.
	Tick func(Agent) Status
	// Start and End, if set, are called one at a time, and may change the World. A Start that returns false
	// fails the action. Otherwise End follows exactly once, with Success, Failure or Halted.
	Start func(Agent) bool
	End   func(Agent, Status)
}

// Goal is a set of conditions to bring about.
type Goal struct {
	Name  string
	Wants []string
}

// Fact is an index into [Definition.Facts].
type Fact uint8

// Facts is the set of facts that are true. It is plain data.
type Facts [MaxFacts / 32]uint32

// FactsOf returns the set of the given facts.
func FactsOf(facts ...Fact) (set Facts) {
	for _, fact := range facts {
		set.Set(fact, true)
	}
	return set
}

// Has reports whether a fact is true.
func (f *Facts) Has(fact Fact) bool { return f[fact/32]>>(fact%32)&1 != 0 }

// Set makes a fact true or false.
func (f *Facts) Set(fact Fact, value bool) {
	f[fact/32] &^= 1 << (fact % 32)
	if value {
		f[fact/32] |= 1 << (fact % 32)
	}
}

// literal is a fact with a value. Each word of a set of them covers 32 facts:
// the low half for their being true, and the high half for false.
type literal uint16

const maxLiterals = 2 * MaxFacts

func literalOf(fact Fact, value bool) literal {
	l := literal(fact/32)*64 + literal(fact%32)
	if !value {
		return l.opposite()
	}
	return l
}

func (l literal) opposite() literal     { return l ^ 32 }
func (l literal) fact() Fact            { return Fact(l/64*32 + l%32) }
func (l literal) value() bool           { return l&32 == 0 }
func (l literal) holdsIn(f *Facts) bool { return f.Has(l.fact()) == l.value() }

// firstUnmet returns a condition that does not hold, if there is one.
func firstUnmet(conditions []literal, facts *Facts) (literal, bool) {
	for _, l := range conditions {
		if !l.holdsIn(facts) {
			return l, true
		}
	}
	return 0, false
}

type action struct {
	name           string
	needs, effects []literal // effects leave out what it needs already
	cost           int64
	start          func(Agent) bool
	tick           func(Agent) Status
	end            func(Agent, Status)
}

type goal struct {
	name     string
	wants    []literal
	relevant Facts // only these can change its plan
}

// Domain is a compiled [Definition]. It never changes, and any number of goroutines may share it.
type Domain struct {
	facts       []string
	actions     []action
	goals       []goal
	budget      int
	greedy      bool
	edition     uint32
	sense       func(Agent)
	newSearcher func() searcher
}

// Compile checks a definition and prepares it for searching.
func Compile(def Definition) (*Domain, error) {
	if err := cmp.Or(
		check.Range("the number of facts", len(def.Facts), 1, MaxFacts),
		check.Range("the number of actions", len(def.Actions), 0, MaxActions),
		check.Range("the number of goals", len(def.Goals), 1, MaxGoals),
		check.Range("Budget", def.Budget, 0, MaxBudget),
	); err != nil {
		return nil, err
	}
	if err := cmp.Or(
		check.Names("fact", def.Facts, func(name string) string { return name }),
		check.Names("action", def.Actions, func(a Action) string { return a.Name }),
		check.Names("goal", def.Goals, func(g Goal) string { return g.Name }),
	); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(def.Facts, func(name string) bool { return name[0] == '!' }); i >= 0 {
		return nil, check.Invalid("fact %q begins with the sign for false", def.Facts[i])
	}
	d := &Domain{facts: slices.Clone(def.Facts), budget: cmp.Or(def.Budget, 1<<16), greedy: def.Greedy, sense: def.Sense}
	for _, a := range def.Actions {
		needs, needsErr := d.parse(a.Needs)
		effects, effectsErr := d.parse(a.Effects)
		if err := cmp.Or(needsErr, effectsErr, check.Range("Cost", a.Cost, 0, MaxCost)); err != nil {
			return nil, fmt.Errorf("action %q: %w", a.Name, err)
		}
		effects = slices.DeleteFunc(effects, func(l literal) bool { return slices.Contains(needs, l) })
		d.actions = append(d.actions, action{a.Name, needs, effects, int64(max(a.Cost, 1)), a.Start, a.Tick, a.End})
	}
	for _, g := range def.Goals {
		wants, err := d.parse(g.Wants)
		if err != nil {
			return nil, fmt.Errorf("goal %q: %w", g.Name, err)
		}
		d.goals = append(d.goals, goal{name: g.Name, wants: wants})
	}
	d.edition = d.checksum()
	switch n := len(d.facts); { // narrow sets are faster
	case n <= 32:
		compileProblems[[1]uint64](d)
	case n <= 64:
		compileProblems[[2]uint64](d)
	case n <= 128:
		compileProblems[[4]uint64](d)
	default:
		compileProblems[[8]uint64](d)
	}
	return d, nil
}

// checksum covers all that a plan depends on, beside its question.
func (d *Domain) checksum() uint32 {
	sum := crc32.NewIEEE()
	fmt.Fprintln(sum, d.budget, d.greedy)
	for _, a := range d.actions {
		fmt.Fprintln(sum, a.needs, a.effects, a.cost)
	}
	for _, g := range d.goals {
		fmt.Fprintln(sum, g.wants)
	}
	return sum.Sum32()
}

func (d *Domain) parse(conditions []string) ([]literal, error) {
	var literals []literal
	for _, condition := range conditions {
		name, negated := strings.CutPrefix(condition, "!")
		fact, err := d.Fact(name)
		if err != nil {
			return nil, err
		}
		l := literalOf(fact, !negated)
		if slices.Contains(literals, l.opposite()) {
			return nil, check.Invalid("%q is both true and false", name)
		}
		if !slices.Contains(literals, l) {
			literals = append(literals, l)
		}
	}
	return literals, nil
}

// Fact finds a fact by its name.
func (d *Domain) Fact(name string) (Fact, error) {
	i := slices.Index(d.facts, name)
	if i < 0 {
		return 0, check.Invalid("no fact is named %q", name)
	}
	return Fact(i), nil
}

// Facts returns the set of the named facts.
func (d *Domain) Facts(names ...string) (Facts, error) {
	var set Facts
	for _, name := range names {
		fact, err := d.Fact(name)
		if err != nil {
			return Facts{}, err
		}
		set.Set(fact, true)
	}
	return set, nil
}

// ActionName returns the name of the action with an index in [Definition.Actions].
func (d *Domain) ActionName(action int) string { return d.actions[action].name }

func (d *Domain) checkGoal(goal int) error {
	if goal >= 0 && goal < len(d.goals) {
		return nil
	}
	return check.Range("the goal", goal, 0, len(d.goals)-1)
}
