package command

import (
	"cmp"
	"iter"
	"slices"

	"github.com/throng/throng/geom"
	"github.com/throng/throng/kernel"
)

// alarm is the little of a stack that every step reads.
type alarm struct {
	owner   kernel.ID // zero while the stack is empty
	quarry  kernel.ID // the target of its top command, whose removal wakes that
	wake    int64     // the tick on which to run it
	sight   float32   // how far it looks for enemies
	keen    bool      // it is to look at once, as after a fight
	audited bool      // it is built in, and so ends if someone else gives the agent a goal
	_       uint16
}

// stack is a list of nodes, from the top down.
type stack struct {
	course            kernel.Course // as its top command left it
	top, bottom, size int32
	deferred          uint8   // one more than the Cause of a run that was left for the next step
	outcome           Outcome // and its Outcome
	_                 uint16
}

// node is a command in a stack.
type node struct {
	Command
	since   int64 // the tick on which it began, moved on by the length of each interruption
	paused  int64 // the tick on which the present one began
	origin  geom.Vec2
	scratch scratch
	spread  float32 // of the group that it was given to
	next    int32
	depth   uint16 // the same for commands that were added together, and more than that of any below them

	part, begun, interrupted bool
	_                        [3]uint8
}

// scratch is the memory of the built-in kinds.
type scratch struct {
	until  int64
	length float32
	step   uint16
	misses uint16
}

// stackOf returns nil for an agent that has no commands. The result is valid until a command runs.
func (m *Manager) stackOf(id kernel.ID) *stack {
	if slot := id.Slot(); id != 0 && uint64(slot) < uint64(len(m.alarms)) && m.alarms[slot].owner == id {
		return &m.stacks[slot]
	}
	return nil
}

// adopt returns the stack for an agent, after clearing it of one that was removed.
func (m *Manager) adopt(id kernel.ID) *stack {
	slot := int(id.Slot())
	for slot >= len(m.alarms) {
		m.alarms, m.stacks = append(m.alarms, alarm{}), append(m.stacks, stack{})
	}
	if owner := m.alarms[slot].owner; owner != id {
		m.popAll(owner, Removed)
	}
	return &m.stacks[slot]
}

func (m *Manager) newNode(n node) int32 {
	i := m.nodes[0].next
	if i == 0 {
		m.nodes = append(m.nodes, n)
		return int32(len(m.nodes) - 1)
	}
	m.nodes[0].next, m.nodes[i] = m.nodes[i].next, n
	return i
}

// push puts commands on top of a stack, the first uppermost.
func (m *Manager) push(id kernel.ID, commands []Command, spread float32, parts bool) {
	s := &m.stacks[id.Slot()]
	n := node{spread: spread, part: parts}
	var tag uint32
	if s.top != 0 {
		n.depth = m.nodes[s.top].depth + 1
	}
	if parts {
		tag = m.nodes[s.top].Tag
	}
	for _, c := range slices.Backward(commands) {
		n.Command, n.next = c, s.top
		n.Tag = cmp.Or(n.Tag, tag)
		s.top = m.newNode(n)
		s.bottom, s.size, m.alarms[id.Slot()].owner = cmp.Or(s.bottom, s.top), s.size+1, id
	}
}

// append adds commands to the bottom of a stack that is not empty.
func (m *Manager) append(id kernel.ID, commands []Command, spread float32) {
	s := &m.stacks[id.Slot()]
	for _, c := range commands {
		i := m.newNode(node{Command: c, spread: spread})
		m.nodes[s.bottom].next, s.bottom, s.size = i, i, s.size+1
	}
}

// lineage yields the top command of a stack, and those that it is part of.
func (m *Manager) lineage(id kernel.ID) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for n := &m.nodes[m.stacks[id.Slot()].top]; yield(n) && n.part; {
			for depth := n.depth; n.depth == depth; {
				n = &m.nodes[n.next]
			}
		}
	}
}

func (m *Manager) pause(id kernel.ID) {
	for n := range m.lineage(id) {
		if !n.begun || n.interrupted {
			continue
		}
		n.interrupted, n.paused = true, int64(m.world.Tick())
		if pause := m.kinds[n.Kind].Pause; pause != nil {
			m.sealed = true
			pause(id, n.Command)
			m.sealed = false
		}
	}
}

func (m *Manager) unpause(id kernel.ID) {
	for n := range m.lineage(id) {
		if n.interrupted {
			n.since, n.paused, n.interrupted = n.since+int64(m.world.Tick())-n.paused, 0, false
		}
	}
}

// pop is the only way out of a stack.
func (m *Manager) pop(id kernel.ID, outcome Outcome) {
	s := &m.stacks[id.Slot()]
	i := s.top
	n := &m.nodes[i]
	event := Event{id, n.Command, outcome, n.part, n.begun}
	if s.top, s.size = n.next, s.size-1; s.top == 0 {
		*s, m.alarms[id.Slot()] = stack{}, alarm{}
	}
	*n, m.nodes[0].next = node{next: m.nodes[0].next}, i
	m.pending = append(m.pending, event)
	if end := m.kinds[event.Command.Kind].End; end != nil && event.Begun {
		m.sealed = true
		end(event)
		m.sealed = false
	}
}

func (m *Manager) popAll(id kernel.ID, outcome Outcome) {
	for m.stackOf(id) != nil {
		m.pop(id, outcome)
	}
}
