package goap

import (
	"cmp"
	"math"
	"slices"

	"github.com/throng/throng/ai"
	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/ai/internal/mind"
	"github.com/throng/throng/kernel"
	"github.com/throng/throng/soa"
)

// Config says when agents think, and how much they may search. The zero Config works.
type Config struct {
	Name  string // of the stage and its state, "goap" by default
	Every int    // each agent thinks once in this many ticks; zero means 1

	// These two decide on which tick an agent gets its plan, so lockstep peers must agree on them.
	TickBudget int // no search begins once this many subgoals have been considered in a tick; 32,768 by default
	Cache      int // how many plans are remembered, 4,096 by default
}

// Manager runs the agents of a World that were added to it.
type Manager struct {
	domain     *Domain
	stage      *mind.Stage
	progress   *soa.Column[progress]
	debts      []debt  // by slot
	known      []entry // a cache. It is state, since a hit spares the budget
	tickBudget int

	ends, starts, searches kernel.Message[kernel.ID]
	waiting                []kernel.ID // for a search, within a step
	wave                   wave
	stats                  Stats
}

// Stats counts the planning of the last step.
type Stats struct {
	Searches int
	Work     int // as the tick's budget counts it
	Waiting  int // agents that the budget has left for their next think
}

// Attach adds stages to a World, in which agents plan and act by a domain.
func Attach(w *kernel.World, d *Domain, config Config) (*Manager, error) {
	if err := cmp.Or(check.Range("TickBudget", config.TickBudget, 0, math.MaxInt32), check.Range("Cache", config.Cache, 0, 1<<22)); err != nil {
		return nil, err
	}
	m := &Manager{domain: d, tickBudget: cmp.Or(config.TickBudget, 1<<15), known: newCache(cmp.Or(config.Cache, usualCache))}
	var err error
	m.stage, err = mind.NewStage(w, "goap", ai.Config{Name: config.Name, Every: config.Every}, mind.Hooks{Think: m.think, Join: m.join, Leave: m.leave})
	if err != nil {
		return nil, err
	}
	name := m.stage.Name
	m.progress = kernel.AddColumn[progress](w, name+".progress")
	kernel.AddState(w, name+".debts", &m.debts)
	kernel.AddState(w, name+".cache", &m.known)
	m.ends = kernel.AddMessage(w, m.end)
	m.starts = kernel.AddMessage(w, m.start)
	m.searches = kernel.AddMessage(w, func(id kernel.ID) { m.waiting = append(m.waiting, id) })
	m.wave.setUp(d, w.Config().Workers)
	d.mark(m.stage)
	m.stage.CheckRestored("the plans", m.fits)
	return m, w.AddStage(kernel.Stage{Name: name + ".search", NoRows: true, Run: m.search})
}

func (d *Domain) mark(stage *mind.Stage) {
	for i, name := range d.facts {
		stage.Mark("fact %d %s", i, name)
	}
	for i := range d.actions {
		stage.Mark("action %d %s", i, d.actions[i].name)
	}
	for i := range d.goals {
		stage.Mark("goal %d %s", i, d.goals[i].name)
	}
}

// Add lets agents think. They start with no goal and no fact that is true.
func (m *Manager) Add(ids ...kernel.ID) error { return m.stage.Add(ids...) }

// Drop halts agents' actions, and forgets their goals and facts.
func (m *Manager) Drop(ids ...kernel.ID) error { return m.stage.Drop(ids...) }

// SetGoal gives agents the goal with an index in [Definition.Goals], or NoGoal.
// The action of one that had another goal is halted at once.
func (m *Manager) SetGoal(goal int, ids ...kernel.ID) error {
	if err := m.domain.checkGoal(goal); err != nil && goal != NoGoal {
		return err
	}
	return m.stage.Each(ids, func(who Who) { m.domain.setGoal(m.Agent(who.ID), &m.debts[who.ID.Slot()], goal) })
}

// Agent gives access to an agent's facts and phase. A parallel stage may use it for its own rows.
func (m *Manager) Agent(id kernel.ID) Agent { return Agent{Who: m.stage.Agent(id), column: m.progress} }

// Why explains what an agent is doing.
func (m *Manager) Why(id kernel.ID) Explanation {
	if !m.stage.Has(id) {
		return Explanation{}
	}
	return m.domain.explain(m.progress.Of(id))
}

// Stats counts the planning of the last step.
func (m *Manager) Stats() Stats { return m.stats }

func (m *Manager) join(who Who) {
	m.debts = mind.Grown(m.debts, int(who.ID.Slot()))
	*m.progress.Of(who.ID) = progress{}
}

func (m *Manager) leave(who Who) {
	if p := m.progress.Of(who.ID); p != nil {
		*p = progress{facts: p.facts}
	}
	m.domain.settle(m.Agent(who.ID), &m.debts[who.ID.Slot()])
}

func (m *Manager) think(b *kernel.Batch, rows []int) {
	all := m.progress.Rows()
	for _, row := range rows {
		id := b.IDs[row]
		a := Agent{Who: Who{ID: id, Row: row, Tick: b.Tick, Batch: b}, own: &all[row]}
		m.send(b, id, m.domain.think(a, &m.debts[id.Slot()], m.known))
	}
}

func (m *Manager) send(b *kernel.Batch, id kernel.ID, todo chore) {
	switch todo {
	case toEnd:
		m.ends.Send(b, id)
	case toStart:
		m.starts.Send(b, id)
	case toSearch:
		m.searches.Send(b, id)
	default:
	}
}

// end leaves an agent that has gone since to leave.
func (m *Manager) end(id kernel.ID) {
	if m.stage.Has(id) {
		m.domain.settle(m.Agent(id), &m.debts[id.Slot()])
	}
}

func (m *Manager) start(id kernel.ID) {
	if owed := m.domain.start(m.Agent(id)); owed.action != 0 {
		m.debts[id.Slot()] = owed
	}
}

// fits reports whether restored state can be run.
func (m *Manager) fits(slots int) bool {
	d := m.domain
	known := func(action uint16) bool { return int(action) < max(len(d.actions), 1) }
	fits := func(a *answer) bool {
		return int(a.length) <= len(a.steps) && !slices.ContainsFunc(a.steps[:], func(step uint16) bool { return !known(step) })
	}
	ok := len(m.known) > 0 && len(m.known)%ways == 0 && len(m.debts) >= slots
	for i := range m.known {
		ok = ok && fits(&m.known[i].answer)
	}
	for _, owed := range m.debts {
		ok = ok && int(owed.action) <= len(d.actions)
	}
	for row := range m.progress.Rows() {
		p := &m.progress.Rows()[row]
		ok = ok && fits(&p.plan) && int(p.goal) < len(d.goals) && known(p.culprit) && int(slices.Max(p.banned[:])) <= len(d.actions) &&
			p.at <= p.plan.length && (p.phase != Acting || p.at < p.plan.length) && int(p.unmet.fact()) < len(d.facts)
	}
	return ok
}
