package goap

import (
	"slices"

	"github.com/throng/throng/ai"
	"github.com/throng/throng/internal/enum"
	"github.com/throng/throng/soa"
)

// Status is how an action stands. It is the same type as in the package bt.
type Status = ai.Status

// The statuses.
const (
	Running = ai.Running
	Success = ai.Success
	Failure = ai.Failure
	Halted  = ai.Halted // for End alone: the goal was met or changed, or the agent was dropped or removed
)

// Who says whom a callback is about: the ID, Row, Tick and Batch.
// [ai.Agent] has the fields.
type Who = ai.Agent

// Agent is an agent and its facts.
type Agent struct {
	Who
	own    *progress
	column *soa.Column[progress] // where rows may move, in place of own
}

// progress is nil once the agent has been removed.
func (a *Agent) progress() *progress {
	if a.column != nil {
		return a.column.Of(a.ID)
	}
	return a.own
}

// relocated returns the agent in the row that a hook has left it in.
func (a Agent) relocated() Agent {
	if a.column != nil {
		var alive bool
		if a.Row, alive = a.column.Table().Row(a.ID); !alive {
			a.Row = -1
		}
	}
	return a
}

// Has reports whether a fact is true for the agent. For one that has been removed, none is.
func (a Agent) Has(fact Fact) bool {
	p := a.progress()
	return p != nil && p.facts.Has(fact)
}

// Set makes a fact true or false for the agent. A change lets it try again what has failed.
func (a Agent) Set(fact Fact, value bool) {
	if p := a.progress(); p != nil && p.facts.Has(fact) != value {
		p.facts.Set(fact, value)
		p.changed = true
	}
}

// Retry lets the agent try again what has failed, after a change that is in none of its facts.
func (a Agent) Retry() {
	if p := a.progress(); p != nil {
		p.changed = true
	}
}

// Phase returns how the agent stands with its goal.
func (a Agent) Phase() Phase {
	if p := a.progress(); p != nil {
		return p.phase
	}
	return Idle
}

// Phase is how an agent stands with its goal.
type Phase uint8

// The phases.
const (
	Idle     Phase = iota // it has no goal
	Planning              // it needs a plan
	Ready                 // it is about to start an action
	Acting
	Achieved // its goal is met; it plans again if that is undone
	Stuck    // it has no plan, and waits for a fact to change
)

// String returns the phase's name in lower case.
func (p Phase) String() string {
	return enum.Name(p, "idle", "planning", "ready", "acting", "achieved", "stuck")
}

// cause is why an agent last needed a plan.
type cause uint8

const (
	newGoal cause = iota
	broken        // the culprit needed something that no longer held
	failed        // the culprit failed
	ranOut
	changed
)

// progress is all that is kept for an agent, but for its debt.
type progress struct {
	facts   Facts
	plan    answer
	banned  bans
	goal    uint16
	culprit uint16
	unmet   literal
	at      uint8 // in the plan
	phase   Phase
	cause   cause
	changed bool // a fact has, since the last failure or plan, other than by the agent's own actions
}

// debt is the call of End that an agent is owed. It is kept apart, to outlast the agent.
type debt struct {
	action uint16 // plus one
	how    Status
}

// chore is what a think leaves to be done one agent at a time.
type chore uint8

const (
	noChore chore = iota
	toEnd
	toSearch
	toStart
)

// think touches nothing but the agent's own state, and only reads the cache.
func (d *Domain) think(a Agent, owed *debt, known cache) chore {
	if d.sense != nil {
		d.sense(a)
	}
	p := a.own
	switch {
	case p.phase == Idle, p.phase >= Achieved && !p.changed:
		return noChore
	case p.phase == Acting:
		return d.act(a, owed)
	case d.met(p):
		p.phase, p.banned, p.changed = Achieved, bans{}, false
		return noChore
	case p.phase >= Achieved:
		p.replan(changed)
	case p.phase == Ready && d.mayStart(p):
		return d.begin(p)
	}
	if p.changed {
		p.banned, p.changed = bans{}, false
	}
	q := d.ask(&p.facts, int(p.goal), p.banned)
	if found := known.find(&q); found != nil {
		return d.adopt(p, found)
	}
	return toSearch
}

func (d *Domain) met(p *progress) bool {
	_, unmet := firstUnmet(d.goals[p.goal].wants, &p.facts)
	return !unmet
}

// mayStart checks the next action's preconditions, and otherwise asks for a new plan.
func (d *Domain) mayStart(p *progress) bool {
	if p.at == p.plan.length {
		p.replan(ranOut)
		return false
	}
	l, unmet := firstUnmet(d.actions[p.action()].needs, &p.facts)
	if unmet {
		p.culprit, p.unmet = p.action(), l
		p.replan(broken)
	}
	return !unmet
}

func (d *Domain) adopt(p *progress, plan *answer) chore {
	p.plan, p.at, p.phase = *plan, 0, Ready
	switch {
	case plan.outcome != Found:
		p.phase = Stuck
	case plan.length > 0:
		return d.begin(p)
	}
	return noChore
}

func (d *Domain) begin(p *progress) chore {
	if next := &d.actions[p.action()]; next.start != nil || next.end != nil {
		return toStart
	}
	p.phase = Acting
	return noChore
}

// act ticks the action. The next one waits for the next think, by when End has run and the facts are fresh.
func (d *Domain) act(a Agent, owed *debt) chore {
	p, status := a.own, Success
	current := &d.actions[p.action()]
	if current.tick != nil {
		status = current.tick(a)
	}
	switch {
	case status == Success:
		for _, l := range current.effects {
			p.facts.Set(l.fact(), l.value())
		}
		p.at, p.phase = p.at+1, Ready
	case status != Running:
		status = Failure
		p.fail()
	case d.met(p):
		status, p.phase = Halted, Ready
	default:
		return noChore
	}
	if owed.action == 0 {
		return noChore
	}
	owed.how = status
	return toEnd
}

// start calls Start, and returns what the agent is owed for that.
func (d *Domain) start(a Agent) debt {
	p := a.progress()
	if p == nil || p.phase != Ready || !d.mayStart(p) { // another agent's hook may have come between
		return debt{}
	}
	owed := debt{p.action() + 1, Halted}
	current := &d.actions[p.action()]
	started := current.start == nil || current.start(a)
	p = a.progress()
	switch wanted := p != nil && p.phase == Ready; { // Start may have removed it, or given it another goal
	case started && wanted:
		p.phase = Acting
		return owed
	case started:
		d.settle(a.relocated(), &owed)
	case wanted:
		p.fail()
	}
	return debt{}
}

// settle calls End if that is owed.
func (d *Domain) settle(a Agent, owed *debt) {
	due := *owed
	if *owed = (debt{}); due.action != 0 && d.actions[due.action-1].end != nil {
		d.actions[due.action-1].end(a, due.how)
	}
}

// setGoal changes nothing for the goal that the agent has already.
func (d *Domain) setGoal(a Agent, owed *debt, goal int) {
	p := a.progress()
	switch {
	case goal == NoGoal:
		*p = progress{facts: p.facts}
	case p.phase == Idle || goal != int(p.goal):
		*p = progress{facts: p.facts, goal: uint16(goal), phase: Planning}
	default:
		return
	}
	d.settle(a, owed)
}

// NoGoal takes an agent's goal away.
const NoGoal = -1

func (p *progress) action() uint16 { return p.plan.steps[p.at] }

func (p *progress) replan(why cause) { p.phase, p.cause = Planning, why }

// fail keeps the action out of plans until a fact changes. With no room for that, the agent waits for the change.
func (p *progress) fail() {
	if p.changed {
		p.banned, p.changed = bans{}, false
	}
	p.culprit = p.action()
	p.replan(failed)
	if free := slices.Index(p.banned[:], 0); free >= 0 {
		p.banned[free] = p.culprit + 1
	} else {
		p.phase = Stuck
	}
}
