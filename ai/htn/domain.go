// Package htn plans with hierarchical task networks, in total order as SHOP does: methods break a task
// into smaller ones, until only operators are left. These are dealt to the members of a team.
//
// A [Domain] is compiled once and shared. A [Planner] makes one plan, [Teams] runs teams without a World,
// and [Attach] runs them in one.
package htn

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/throng/throng/ai"
	"github.com/throng/throng/ai/internal/check"
)

// Limits.
const (
	MaxArgs       = 4
	MaxConditions = 255     // of one method or operator
	MaxRules      = 1 << 15 // methods and operators together; also of predicates
	MaxBudget     = 1 << 19
	MaxMembers    = 4096 // of one team
)

// Definition describes a domain. docs/htn.md has the notation of its texts.
type Definition struct {
	// Predicates declares the kinds of fact, such as "at(?who, ?place)". A [Predicate] is an index into them.
	// One more is built in: member(?who) holds for each member of the team.
	Predicates []string
	// Notes names those of them that are the planner's own bookkeeping, which a team never checks afterwards.
	Notes []string
	// Symbols declares the names that can be arguments. See [Symbol].
	Symbols   []string
	Operators []Operator
	Methods   []Method // those for one task are tried in order

	Depth  int // how deeply tasks may nest, 256 by default
	Budget int // the most tasks, conditions and facts that one search may try, 65,536 by default

	// Sense adds the facts that are true now, each time that a team thinks. It is called as Operator.Tick is.
	Sense func(*Situation)
	// Threshold is the share of its plan's preconditions that a team can see broken without planning again.
	// The default is 0.25; with AnyBroken, one is enough.
	Threshold float32
	// Repeat makes a team plan its task again whenever it has finished.
	Repeat bool
}

// AnyBroken is the lowest Threshold.
const AnyBroken = 1e-9

// Operator is a primitive task.
type Operator struct {
	Task    string // such as "capture(?bot, ?point)"
	If      string // its preconditions, such as "point(?point), not ours(?point)"
	Effects string // what a plan may count on after it, such as "ours(?point), not free(?bot)"
	By      string // the variable of Task that names who does it; without one, the member with the fewest tasks

	// Tick carries it out, once in each think until it returns Success or Failure. Without one it succeeds at once.
	// In a World, calls for different teams overlap: it may do what a parallel stage may, for the team's rows.
	Tick func(Who, Task) Status
	// Start and End, if set, are called one at a time, and may change the World. A Start that returns false
	// fails the task. Otherwise End follows exactly once, with Success, Failure or Halted.
	Start func(Who, Task) bool
	End   func(Who, Task, Status)
}

// Method is one way to do a compound task.
type Method struct {
	Name string
	Task string // such as "hold(?point)"
	If   string // its preconditions, which may bind more variables: "free(?bot)"
	Do   string // its subtasks, in order: "capture(?bot, ?point), patrol(?bot, ?point)"
}

// Status is how a task stands. It is the same type as in the package bt.
type Status = ai.Status

// The statuses.
const (
	Running = ai.Running
	Success = ai.Success
	Failure = ai.Failure
	Halted  = ai.Halted // for End alone: the plan changed, or the member was dropped or removed
)

// Who says whom a callback is about: the ID, Row, Tick and Batch.
// [ai.Agent] has the fields.
type Who = ai.Agent

// Value is an argument: a whole number, an agent's ID, or a symbol.
type Value int64

const firstSymbol = -1 << 62

// Symbol returns the value of the symbol with an index in [Definition.Symbols].
func Symbol(index int) Value { return firstSymbol + Value(index) }

// Predicate is an index into [Definition.Predicates].
type Predicate uint16

// Task is a task and its arguments, from [Domain.Task]. It is plain data.
type Task struct {
	Args [MaxArgs]Value
	kind uint16 // plus one
}

type predicate struct {
	name  string
	arity int
	note  bool
}

// taskKind is all the ways to do tasks of one name.
type taskKind struct {
	name      string
	arity     int
	primitive bool
	rules     []uint16
}

// rule is a compiled method or operator.
type rule struct {
	name       string
	head       pattern
	conditions []condition
	subtasks   []pattern
	effects    []effect // removals first
	variables  int
	operator   *Operator // nil for a method
	by         int       // which argument names the member, or -1
}

type effect struct {
	pattern
	remove bool
}

// Domain is a compiled [Definition]. It never changes, and any number of goroutines may share it.
type Domain struct {
	predicates []predicate
	member     uint16
	symbols    []string
	kinds      []taskKind
	rules      []rule

	depth, budget int
	sense         func(*Situation)
	threshold     float32
	repeat        bool
}

// Compile checks a definition and prepares it for searching.
func Compile(def Definition) (*Domain, error) {
	if err := cmp.Or(
		check.Range("the number of predicates", len(def.Predicates), 0, MaxRules),
		check.Range("the number of methods and operators", len(def.Methods)+len(def.Operators), 1, MaxRules),
		check.Range("Depth", def.Depth, 0, MaxBudget), check.Range("Budget", def.Budget, 0, MaxBudget),
		check.Range("Threshold", def.Threshold, 0, 1),
		check.Names("symbol", def.Symbols, func(name string) string { return name }),
		check.Names("method", def.Methods, func(m Method) string { return m.Name }),
	); err != nil {
		return nil, err
	}
	d := &Domain{
		symbols: slices.Clone(def.Symbols), depth: cmp.Or(def.Depth, 256), budget: cmp.Or(def.Budget, 1<<16),
		sense: def.Sense, threshold: cmp.Or(def.Threshold, 0.25), repeat: def.Repeat,
	}
	if err := cmp.Or(d.declarePredicates(&def), d.declareTasks(&def)); err != nil {
		return nil, err
	}
	for _, op := range def.Operators {
		r, err := d.compileOperator(&op)
		if err != nil {
			return nil, fmt.Errorf("operator %q: %w", op.Task, err)
		}
		d.rules = append(d.rules, r)
	}
	for _, m := range def.Methods {
		r, err := d.compileMethod(m)
		if err != nil {
			return nil, fmt.Errorf("method %q: %w", m.Name, err)
		}
		d.rules = append(d.rules, r)
	}
	return d, nil
}

func (d *Domain) declarePredicates(def *Definition) error {
	d.member = uint16(len(def.Predicates))
	for _, text := range append(slices.Clone(def.Predicates), "member(?who)") {
		name, args, err := splitAtom(text)
		if err != nil {
			return fmt.Errorf("predicate: %w", err)
		}
		d.predicates = append(d.predicates, predicate{name: name, arity: len(args)})
	}
	for _, name := range def.Notes {
		i := d.predicateNamed(name)
		if i < 0 {
			return check.Invalid("the note %q is no predicate's name", name)
		}
		d.predicates[i].note = true
	}
	return check.Names("predicate", d.predicates, func(p predicate) string { return p.name })
}

func (d *Domain) declareTasks(def *Definition) error {
	var heads []string
	for _, op := range def.Operators {
		heads = append(heads, op.Task)
	}
	for _, m := range def.Methods {
		heads = append(heads, m.Task)
	}
	for number, head := range heads {
		name, args, err := splitAtom(head)
		if err != nil {
			return fmt.Errorf("task: %w", err)
		}
		i := d.kindNamed(name)
		if i < 0 {
			i, d.kinds = len(d.kinds), append(d.kinds, taskKind{name: name, arity: len(args), primitive: number < len(def.Operators)})
		} else if d.kinds[i].primitive {
			return check.Invalid("the task %s has an operator, and so can have no other operator or method", name)
		}
		d.kinds[i].rules = append(d.kinds[i].rules, uint16(number))
	}
	return nil
}

func (d *Domain) predicateNamed(name string) int {
	return slices.IndexFunc(d.predicates, func(p predicate) bool { return p.name == name })
}

func (d *Domain) kindNamed(name string) int {
	return slices.IndexFunc(d.kinds, func(k taskKind) bool { return k.name == name })
}

// Task reads a task, such as "deliver(parcel, 3)". Its Args may be changed afterwards.
func (d *Domain) Task(text string) (Task, error) {
	p := parser{Domain: d}
	task := p.task(text, known)
	if p.err != nil {
		return Task{}, p.err
	}
	return Task{Args: task.ground(nil), kind: task.name + 1}, nil
}

func (d *Domain) checkTask(task Task) error {
	if task.kind == 0 || int(task.kind) > len(d.kinds) {
		return check.Invalid("the task is not from this domain's Task")
	}
	return nil
}

// operatorOf takes a primitive task.
func (d *Domain) operatorOf(task *Task) *Operator {
	return d.rules[d.kinds[task.kind-1].rules[0]].operator
}
