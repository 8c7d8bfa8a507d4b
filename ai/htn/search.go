package htn

import (
	"slices"

	"github.com/throng/throng/internal/enum"
)

// Outcome is how a search ended.
type Outcome uint8

// The outcomes.
const (
	Found      Outcome = iota
	Impossible         // no plan exists
	TooDeep            // none does within the depth limit
	OverBudget         // the search gave up
)

// String returns the outcome in words.
func (o Outcome) String() string {
	return enum.Name(o, "found", "impossible", "too deep", "over budget")
}

const none = -1

// node is a task in the tree of a plan, which is kept in pre-order.
type node struct {
	task   Task
	parent int32
	rule   uint16
	// For the first few rules of the task, how many conditions held at best: why they were passed over.
	held [4]uint8

	// The rest is for a primitive task that has been dealt.
	progress progress
	next     int32 // the same member's next task
	premise  int32 // the first of its own premises
}

// premise is a precondition that a plan rests on.
type premise struct {
	atom
	count int32 // of the facts that the atom covers, or atLeastOne
	node  int32
	// The last task before it that changes it, and the first from then on.
	maker, spoiler int32
	unwatched      bool // it covers several facts that members change, in no fixed order
}

const atLeastOne = -1

func (p *premise) holds(facts *Facts) bool {
	if p.count > 0 {
		return facts.count(&p.atom) == p.count
	}
	return facts.first(&p.atom) >= 0 == (p.count == atLeastOne)
}

// pending is a task on the agenda, which is a list that shares its tail with those that were before it.
type pending struct {
	task                Task
	parent, next, depth int32
}

// change is what an operator did to the facts, for taking it back.
type change struct {
	fact, node int32
	removed    bool
}

// search is the scratch memory of one goroutine, which grows to fit the largest plan.
type search struct {
	*Domain
	facts   *Facts
	forTeam bool // operators must name members

	nodes     []node
	premises  []premise
	agenda    []pending
	variables []Value
	trail     []change

	work    int
	tooDeep bool
	snag    node // the task that could not be done, in the attempt that got furthest
	reach   int
}

// solve leaves the changes of a plan in the facts, until undo. Without a plan, the only node is the snag.
func (s *search) solve(facts *Facts, task Task) Outcome {
	s.facts, s.work, s.tooDeep, s.reach = facts, 0, false, none
	s.nodes, s.premises, s.variables, s.trail = s.nodes[:0], s.premises[:0], s.variables[:0], s.trail[:0]
	s.agenda = append(s.agenda[:0], pending{task: task, parent: none, next: none})
	if s.seek(0) {
		return Found
	}
	s.nodes = append(s.nodes, s.snag)
	switch {
	case s.work > s.budget:
		return OverBudget
	case s.tooDeep:
		return TooDeep
	default:
		return Impossible
	}
}

func (s *search) spend() bool {
	s.work++
	return s.work <= s.budget
}

// attempt is one rule being tried for the task at the top of the agenda.
type attempt struct {
	*rule
	node, top int32
	frame     int // where its variables begin
	held      uint8
}

// seek plans the agenda from top on. If it fails, it has changed nothing.
func (s *search) seek(top int32) bool {
	if top == none {
		return true
	}
	at, todo := len(s.nodes), &s.agenda[top]
	kind, deep := &s.kinds[todo.task.kind-1], int(todo.depth) >= s.depth
	s.nodes = append(s.nodes, node{task: todo.task, parent: todo.parent})
	rules := kind.rules
	if deep && !kind.primitive {
		s.tooDeep, rules = true, nil
	}
	for i, number := range rules {
		if !s.spend() {
			break
		}
		try := attempt{rule: &s.rules[number], node: int32(at), top: top, frame: len(s.variables)}
		s.variables = slices.Grow(s.variables, try.variables)[:try.frame+try.variables]
		s.nodes[at].rule = number
		if try.head.bind(&s.nodes[at].task.Args, s.variables[try.frame:]) && s.satisfy(&try, 0) {
			return true
		}
		if s.variables = s.variables[:try.frame]; i < len(node{}.held) {
			s.nodes[at].held[i] = try.held
		}
	}
	if at > s.reach {
		s.snag, s.reach = s.nodes[at], at
	}
	s.nodes = s.nodes[:at]
	return false
}

// satisfy tries each way to meet a rule's conditions from some index on, and with each the rest of the plan.
func (s *search) satisfy(try *attempt, index int) bool {
	try.held = max(try.held, uint8(index))
	if index == len(try.conditions) {
		return s.apply(try)
	}
	if !s.spend() {
		return false
	}
	c, variables := &try.conditions[index], s.variables[try.frame:]
	if c.kind >= comparing {
		return c.evaluate(variables) && s.satisfy(try, index+1)
	}
	p := premise{atom: atom{c.fact.ground(variables), c.fact.name, c.fact.open}, count: atLeastOne, node: try.node}
	switch {
	case c.kind == counting:
		p.count = s.facts.count(&p.atom)
		return c.result.unify(Value(p.count), variables) && s.assume(try, index, &p)
	case c.kind == absent:
		p.count = 0
		fallthrough
	case c.fact.open == c.fact.wild: // it binds nothing
		return p.holds(s.facts) && s.assume(try, index, &p)
	}
	wanted := p.atom
	for list, i := s.facts.candidates(&wanted); i >= 0 && s.spend(); i = list.after(i) {
		if fact := &s.facts.atoms[i]; fact.predicate == wanted.predicate && c.fact.bind(&fact.args, s.variables[try.frame:]) {
			if p.args, p.open = fact.args, c.fact.wild; s.assume(try, index, &p) {
				return true
			}
		}
	}
	return false
}

func (s *search) assume(try *attempt, index int, p *premise) bool {
	before := len(s.premises)
	if s.forTeam && !s.predicates[p.predicate].note {
		s.premises = append(s.premises, *p)
	}
	if s.satisfy(try, index+1) {
		return true
	}
	s.premises = s.premises[:before]
	return false
}

func (s *search) apply(try *attempt) bool {
	variables, done := s.variables[try.frame:], s.agenda[try.top]
	if try.by >= 0 && s.forTeam && s.memberIndex(done.task.Args[try.by]) < 0 {
		return false
	}
	agenda, trail, top := len(s.agenda), len(s.trail), done.next
	for i := len(try.subtasks) - 1; i >= 0; i-- {
		sub := &try.subtasks[i]
		s.agenda = append(s.agenda, pending{Task{sub.ground(variables), sub.name + 1}, try.node, top, done.depth + 1})
		top = int32(len(s.agenda) - 1)
	}
	for i := range try.effects {
		e := &try.effects[i]
		fact := atom{args: e.ground(variables), predicate: e.name}
		if at := s.facts.first(&fact); e.remove && at >= 0 {
			s.facts.byPredicate.takeOut(at)
			s.facts.byFirst.takeOut(at)
			s.trail = append(s.trail, change{at, try.node, true})
		} else if !e.remove && at < 0 {
			s.trail = append(s.trail, change{int32(len(s.facts.atoms)), try.node, false})
			s.facts.push(&fact)
		}
	}
	if s.seek(top) {
		return true
	}
	s.agenda = s.agenda[:agenda]
	s.undo(trail)
	return false
}

// memberIndex relies on the members' being the first facts.
func (s *search) memberIndex(who Value) int32 {
	return s.facts.first(&atom{args: [MaxArgs]Value{who}, predicate: s.member})
}

func (s *search) undo(keep int) {
	for _, c := range slices.Backward(s.trail[keep:]) {
		if c.removed {
			s.facts.byPredicate.putBack(c.fact)
			s.facts.byFirst.putBack(c.fact)
		} else {
			s.facts.pop()
		}
	}
	s.trail = s.trail[:keep]
}

func (t term) unify(value Value, variables []Value) bool {
	if t.role == binding {
		variables[t.value] = value
		return true
	}
	return t.in(variables) == value
}

func (c *condition) evaluate(variables []Value) bool {
	a, b := c.left.in(variables), c.right.in(variables)
	switch c.sign {
	case "=":
		return a == b
	case "!=":
		return a != b
	case "<":
		return a < b
	case "<=":
		return a <= b
	case ">":
		return a > b
	case ">=":
		return a >= b
	case "+":
		return c.result.unify(a+b, variables)
	case "-":
		return c.result.unify(a-b, variables)
	case "*":
		return c.result.unify(a*b, variables)
	default:
		return b != 0 && c.result.unify(a/b, variables)
	}
}
