package mind

import (
	"slices"

	"github.com/throng/throng/ai"
	"github.com/throng/throng/kernel"
)

// Mode is one of several things of which an agent is in at most one, such as a state or a chosen action.
type Mode struct{ Enter, Exit func(ai.Agent) }

// Switch calls the hooks for a change of mode. -1 is no mode.
func Switch(modes []Mode, a ai.Agent, from, to int) {
	if from >= 0 && modes[from].Exit != nil {
		modes[from].Exit(a)
	}
	if to >= 0 && modes[to].Enter != nil {
		modes[to].Enter(a)
	}
}

// Modes calls the hooks of a Stage's members, so that each Enter is followed by exactly one Exit,
// whatever the hooks themselves do.
type Modes struct {
	stage         *Stage
	modes         []Mode
	current       func(row int) int
	hooked        bool
	entered       []int32 // the mode plus one, by the slot of the agent's id
	exits, enters kernel.Message[kernel.ID]
}

// NewModes registers its state with the World. current gives the mode that a member is to be in, or -1.
func NewModes(s *Stage, modes []Mode, current func(row int) int) *Modes {
	m := &Modes{stage: s, modes: modes, current: current}
	for _, mode := range modes {
		m.hooked = m.hooked || mode.Enter != nil || mode.Exit != nil
	}
	m.exits = kernel.AddMessage(s.World, func(id kernel.ID) {
		if s.Has(id) {
			m.Exit(s.Agent(id))
		}
	})
	m.enters = kernel.AddMessage(s.World, m.enter)
	kernel.AddState(s.World, s.Name+".entered", &m.entered)
	s.CheckRestored("the modes that agents have entered", func(int) bool {
		return !slices.ContainsFunc(m.entered, func(mode int32) bool { return mode < 0 || int(mode) > len(modes) })
	})
	return m
}

// Changed has the hooks called after the stage, all Exits before any Enter.
func (m *Modes) Changed(b *kernel.Batch, row int) {
	if m.hooked {
		m.exits.Send(b, b.IDs[row])
		m.enters.Send(b, b.IDs[row])
	}
}

// Change calls the hooks at once.
func (m *Modes) Change(a ai.Agent) {
	m.Exit(a)
	m.enter(a.ID)
}

// Exit leaves the mode that an agent has entered, if any.
func (m *Modes) Exit(a ai.Agent) {
	if slot := int(a.ID.Slot()); slot < len(m.entered) {
		from := int(m.entered[slot]) - 1
		m.entered[slot] = 0
		Switch(m.modes, a, from, -1)
	}
}

func (m *Modes) enter(id kernel.ID) {
	if !m.hooked || !m.stage.Has(id) {
		return
	}
	if m.entered = Grown(m.entered, int(id.Slot())); m.entered[id.Slot()] == 0 {
		a := m.stage.Agent(id)
		to := m.current(a.Row)
		m.entered[id.Slot()] = int32(to + 1)
		Switch(m.modes, a, -1, to)
	}
}
