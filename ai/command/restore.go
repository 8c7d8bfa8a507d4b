package command

import (
	"cmp"
	"errors"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/kernel"
)

var errTangled = errors.New("the command stacks are tangled")

// checkRestored makes sure that each node is in one list at most, and that each list ends.
func (m *Manager) checkRestored() error {
	if len(m.nodes) == 0 || len(m.stacks) != len(m.alarms) {
		return errTangled
	}
	seen := make([]bool, len(m.nodes))
	enter := func(i int32) bool {
		if i < 0 || int(i) >= len(seen) || seen[i] {
			return false
		}
		seen[i] = true
		return true
	}
	for i := m.nodes[0].next; i != 0; i = m.nodes[i].next {
		if !enter(i) {
			return errTangled
		}
	}
	for slot, s := range m.stacks {
		owner, size, last := m.alarms[slot].owner, int32(0), int32(0)
		for i := s.top; i != 0; last, i, size = i, m.nodes[i].next, size+1 {
			if !enter(i) {
				return errTangled
			}
			if err := m.checkNode(i, last); err != nil {
				return err
			}
		}
		if size != s.size || last != s.bottom || (size == 0) != (owner == 0) || size > 0 && int(owner.Slot()) != slot {
			return errTangled
		}
		if err := check.Length("Sight", m.alarms[slot].sight); err != nil {
			return err
		}
	}
	return nil
}

// checkNode leaves alone what a command of the game's own may have written while it ran.
func (m *Manager) checkNode(i, above int32) error {
	n := &m.nodes[i]
	if n.part && (n.depth == 0 || n.next == 0) || above != 0 && (n.depth > m.nodes[above].depth || n.depth == m.nodes[above].depth && n.part != m.nodes[above].part) {
		return errTangled
	}
	err := check.Range("Kind", n.Kind, KindMove, Kind(len(m.kinds)-1))
	if n.Kind <= KindWait {
		err = cmp.Or(err, n.check(^kernel.ID(0), len(m.kinds)), check.Range("a group's spread", n.spread, 0, 1e11))
	}
	return err
}
