package token

import (
	"cmp"

	"github.com/throng/throng/ai/internal/check"
)

func (m *Manager) checkRestored() error {
	if len(m.budget) != 1 {
		return check.Invalid("there are %d budgets of tokens", len(m.budget))
	}
	err := cmp.Or(m.budget[0].check(), m.budgets.Check(func(own *ownBudget) error { return own.check() }))
	for _, h := range m.holds.Rows() {
		if int(h.fighter) >= len(m.fighters) || h.attacking && int(h.attack) >= len(m.fighters[h.fighter].Attacks) {
			return check.Invalid("there is no fighter %d with an attack %d", h.fighter, h.attack)
		}
	}
	return err
}
