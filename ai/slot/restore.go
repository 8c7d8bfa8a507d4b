package slot

import (
	"cmp"

	"github.com/throng/throng/ai/internal/check"
	"github.com/throng/throng/kernel"
)

func (m *Manager) checkRestored() error {
	err := m.layouts.Check((*Layout).check)
	for i := range m.claims.Rows() {
		c := &m.claims.Rows()[i]
		err = cmp.Or(err, c.check(), check.Range("a slot's phase", c.phase, None, Holding),
			check.Range("a slot's ring", c.ring, 0, kernel.MaxAgents), check.Range("a slot's place in its ring", c.index, 0, kernel.MaxAgents),
			check.Range("a slot's distance", c.place.Len()+c.aim.Len(), 0, 1e10))
	}
	return err
}
