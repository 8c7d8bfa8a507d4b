package command

import "github.com/throng/throng/kernel"

// mostRuns bounds one agent's work in a step, should commands keep ending as soon as they begin.
const mostRuns = 32

// run works on a stack that is not empty, until its top command has nothing more to do in this step.
func (m *Manager) run(id kernel.ID, cause Cause, enemy kernel.Target) {
	if m.running == len(m.tasks) {
		m.tasks = append(m.tasks, &Task{manager: m})
	}
	t, slot := m.tasks[m.running], id.Slot()
	t.Agent, t.Cause, t.Outcome, t.Enemy, t.now = id, cause, Running, enemy, int64(m.world.Tick())
	t.Row, _ = m.world.Row(id)
	if s := &m.stacks[slot]; s.deferred != 0 && cause != Resumed {
		t.Cause, t.Outcome = Cause(s.deferred-1), s.outcome
	} else if cause != Resumed && m.isOverridden(id) {
		m.popAll(id, Overridden)
		return
	}
	m.running++
	defer func() { m.running-- }()
	m.stacks[slot].deferred, m.stacks[slot].outcome = 0, Running
	for range mostRuns {
		if !m.runTop(t) {
			return
		}
	}
	m.stacks[slot].deferred, m.stacks[slot].outcome = uint8(t.Cause)+1, t.Outcome
	m.alarms[slot] = alarm{owner: id, wake: t.now + 1}
}

// isOverridden reports whether someone else has given a goal to an agent that a built-in command was moving.
func (m *Manager) isOverridden(id kernel.ID) bool {
	s := &m.stacks[id.Slot()]
	n := &m.nodes[s.top]
	if row, _ := m.world.Row(id); n.Kind > KindWait || s.deferred != 0 || s.course == m.world.Course(row) {
		return false
	}
	if n.Kind == KindFollow || n.Kind == KindChase { // the World itself stops one whose target has gone
		_, found := m.world.Locate(n.Target)
		return found
	}
	return true
}

// runTop runs the top command once, and reports whether another has come to the top.
func (m *Manager) runTop(t *Task) (more bool) {
	slot := t.Agent.Slot()
	t.index = m.stacks[slot].top
	n := t.node()
	if n.interrupted || !n.begun {
		m.unpause(t.Agent)
	}
	if !n.begun {
		n.begun, n.since, n.origin, t.Cause = true, t.now, t.pos(), Begun
	}
	t.Command, t.wake, t.sight, t.parts, t.spread = n.Command, t.now+1, 0, t.parts[:0], n.spread
	outcome := m.kinds[n.Kind].Run(t)
	n, s := t.node(), &m.stacks[slot]
	n.Data, n.Point, n.Target = t.Command.Data, t.Command.Point, t.Command.Target
	t.Enemy = kernel.Target{}
	switch {
	case outcome != Running:
	case len(t.parts) == 0:
		s.course = m.world.Course(t.Row)
		m.alarms[slot] = alarm{owner: t.Agent, wake: t.wake, sight: t.sight, keen: t.Cause == Returned, audited: n.Kind <= KindWait}
		if m.world.Alive(n.Target.Agent) {
			m.alarms[slot].quarry = n.Target.Agent
		}
		return false
	case int(s.size)+len(t.parts) > MaxCommands, n.Kind > KindWait && m.checkCommands(t.Agent, 0, t.parts) != nil:
		outcome = Failed
	default:
		m.push(t.Agent, t.parts, t.spread, true)
		return true
	}
	t.Cause, t.Outcome = Resumed, Running
	part, depth := n.part, n.depth
	m.pop(t.Agent, outcome)
	if part {
		t.Cause, t.Outcome = Returned, outcome
		for outcome != Done && m.nodes[s.top].depth == depth {
			m.pop(t.Agent, Cancelled)
		}
	}
	return s.top != 0
}
