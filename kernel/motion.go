package kernel

import (
	"github.com/throng/throng/geom"
	"github.com/throng/throng/soa"
)

// motion turns preferred velocities into new velocities and positions.
type motion struct {
	bin, avoid, move func() // its stages
}

func newMotion(w *World) *motion {
	a := &w.agents
	return &motion{
		bin: func() {},
		avoid: w.overRows(func(s span) {
			for row := s.lo; row < s.hi; row++ {
				if a.flags.Rows()[row]&(flagSuspended|flagHeld) == 0 {
					a.setVel(row, geom.V(a.prefX.Rows()[row], a.prefY.Rows()[row]).Limit(a.maxSpeed.Rows()[row]))
				}
			}
		}),
		move: w.overRows(func(s span) {
			for row := s.lo; row < s.hi; row++ {
				a.setPos(row, a.pos(row).Add(a.vel(row).Scale(w.config.Dt)))
			}
		}),
	}
}

// hash adds what motion remembers from tick to tick, other than in columns.
func (m *motion) hash(*soa.Hasher) {}
